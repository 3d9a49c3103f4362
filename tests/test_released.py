"""What release 0.2.0 wrote still opens, and its checkpoints resume."""

import json
import shutil

import pytest

import basinet

from support import ROOT

RELEASED = ROOT / "tests" / "released" / "0.2.0"
CHECKPOINTS = {
    "census": ("arabidopsis", {}),
    "screen": ("mammalian", {"double": True}),
    "ensemble": ("mammalian", {"size": 20}),
}


def stored_tasks(folder):
    return {path.name: path.stat().st_ino for path in folder.glob("*.npz")}


@pytest.mark.parametrize("lost", [slice(0), slice(1, None, 2)], ids=["whole", "half"])
@pytest.mark.parametrize("command", CHECKPOINTS)
def test_a_checkpoint_resumes_to_the_result_of_an_unbroken_run(command, lost, tmp_path):
    model, options = CHECKPOINTS[command]
    analysis, network = getattr(basinet, command), basinet.load(model)
    folder = shutil.copytree(RELEASED / command, tmp_path / command)
    for path in sorted(folder.glob("*.npz"))[lost]:
        path.unlink()
    before = stored_tasks(folder)
    resumed = analysis(network, checkpoint=folder, **options)
    assert resumed.to_dict() == analysis(network, **options).to_dict()
    after = stored_tasks(folder)
    assert after.keys() == stored_tasks(RELEASED / command).keys()
    assert before.items() <= after.items(), "stored work was done again"


def test_a_json_result_keeps_its_fields_and_serves_as_targets():
    path, network = RELEASED / "attractors.json", basinet.load("fission-yeast")
    old, new = json.loads(path.read_bytes()), basinet.attractors(network).to_dict()
    old["provenance"]["version"] = basinet.__version__
    assert {name: new[name] for name in old} == old
    targets = basinet.ensemble(attractors=path, allow_extra=True, size=1).to_dict()["targets"]
    assert [one["states"] for one in targets] == [one["states"] for one in old["attractors"]]


def test_weights_files_have_the_dynamics_that_they_were_written_with(mammalian):
    assert basinet.info(mammalian, against=RELEASED / "thresholds.csv").against.same
    expected = [one.states for one in basinet.attractors(mammalian).attractors]
    for number in (1, 2, 3):
        network = basinet.load(RELEASED / "networks" / f"network-{number:05}.csv")
        assert [one.states for one in basinet.attractors(network).attractors] == expected
