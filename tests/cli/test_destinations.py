"""Where results go: files, folders, pipes and odd terminals."""

import json
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import basinet
from basinet.formats.models.weights_folder import save_networks

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permissions")


def shell(line, **environment):
    command = f'"{sys.executable}" -m basinet {line}'
    return subprocess.run(command, shell=True, capture_output=True, env=os.environ | environment)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--networks empty -o empty/result.json", "-o cannot be inside"),
        ("--networks new --checkpoint new/kept", "--checkpoint cannot be inside"),
        ("--networks new --checkpoint new", "--checkpoint cannot be inside"),
        ("--networks same.json -o same.json", "-o cannot be inside"),
        ("--networks file/new", "Not a directory"),
        ("--networks .", "new or empty"),
        ("--checkpoint empty -o empty/checkpoint.json", "would replace the checkpoint"),
        (f"-o {'x' * 300}.json", "too long"),
        ("-o one.json -o other.png", "--output takes one value, and was given 2"),
    ],
)
def test_destinations_are_refused_before_the_work(run, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "file").touch()
    status, printed, errors = run("ensemble", "mammalian", *options.split())
    assert (status, printed) == (2, "")
    assert message in errors
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["empty", "file"]


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_of_networks_appears_whole_or_not_at_all(tmp_path, mammalian, exists):
    def interrupted():
        yield mammalian
        assert not list(folder.glob("*"))
        raise KeyboardInterrupt

    folder = tmp_path / "networks"
    if exists:
        folder.mkdir()
    with pytest.raises(KeyboardInterrupt):
        save_networks(interrupted(), folder)
    assert list(tmp_path.rglob("*")) == ([folder] if exists else [])
    save_networks([mammalian, mammalian], folder)
    assert len(list(tmp_path.rglob("*"))) == 3


@posix
def test_a_loop_of_links_is_refused(run, tmp_path):
    (tmp_path / "a.json").symlink_to(tmp_path / "b.json")
    (tmp_path / "b.json").symlink_to(tmp_path / "a.json")
    for option in ("-o", "--networks", "--checkpoint"):
        status, printed, errors = run("ensemble", "mammalian", option, tmp_path / "a.json")
        assert (status, printed, errors.count("\n")) == (2, "", 1)


@posix
def test_a_replaced_file_keeps_its_permissions_and_its_links(run, write, tmp_path):
    (private := write("private.json", "old")).chmod(0o600)
    (link := tmp_path / "link.json").symlink_to(private)
    assert run("info", "mammalian", "-o", link)[0] == 0
    assert (link.is_symlink(), stat.S_IMODE(private.stat().st_mode)) == (True, 0o600)
    assert json.loads(private.read_text())["command"] == "info"


@posix
def test_a_named_pipe_is_written_to(run, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.json")
    with os.fdopen(os.open(pipe, os.O_RDWR | os.O_NONBLOCK), "rb") as reader:
        assert run("info", "mammalian", "-o", pipe)[0] == 0
        assert pipe.is_fifo()
        assert json.loads(reader.read())["command"] == "info"


@posix
@pytest.mark.parametrize("options", ["", "--json"])
@pytest.mark.slow
def test_a_closed_standard_output_still_gives_the_file(tmp_path, options):
    done = shell(f"info mammalian {options} -o {tmp_path}/out.json >&-")
    assert (done.returncode, done.stderr) == (0, b"")
    assert json.loads((tmp_path / "out.json").read_text())["command"] == "info"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("options", ["", "--json"])
@pytest.mark.slow
def test_a_full_standard_output_is_one_line(options):
    done = shell(f"info mammalian {options} >/dev/full")
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


def test_a_redirected_table_is_plain_in_any_encoding():
    printed = shell("info mammalian", PYTHONIOENCODING="cp1252").stdout
    assert b"\\u" not in printed
    assert b"\n-------" in printed


@pytest.mark.slow
def test_figures_need_no_backend_and_leave_the_user_s(tmp_path):
    code = (
        "import basinet, os, sys; result = basinet.info(basinet.load('mammalian'));"
        "result.save(sys.argv[1]); import matplotlib;"
        "print(os.environ['MPLBACKEND'], matplotlib.get_backend())"
    )

    def draw(backend, name):
        environment = os.environ | {"MPLBACKEND": backend}
        command = [sys.executable, "-c", code, tmp_path / name]
        return subprocess.check_output(command, env=environment, text=True).split()

    inline = "module://matplotlib_inline.backend_inline"
    with ThreadPoolExecutor() as pool:
        printed = list(pool.map(draw, [inline, inline, "pdf"], ["a.png", "a.html", "b.png"]))
    assert [words[0] for words in printed] == [inline, inline, "pdf"]
    assert printed[2][1] == "pdf"
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "not drawn" not in (tmp_path / "a.html").read_text()


def test_what_is_warned_of_is_in_every_json(run, write):
    model = write("m.bnet", "Myc, myc")
    for command in ("info", "attractors", "census", "screen", "orders", "thresholds", "ensemble"):
        _, printed, errors = run(command, model, "--json")
        (warning,) = json.loads(printed)["warnings"]
        assert f"Warning: {warning}\n" in errors
    assert basinet.info(basinet.load("mammalian")).to_dict()["warnings"] == []
