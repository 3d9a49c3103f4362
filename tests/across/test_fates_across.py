"""`fates` across many networks."""

import numpy as np
import pytest

from basinet import InputError, Network, ensemble, fates
from basinet.model.networks import RewiredNetworks
from basinet.statistics import mean_of_shares

from across_twin import random_family
from markov_twin import Chain

SWITCH = Network({"A": "!B", "B": "!A"})
WON, LOST = Network({"A": "1", "B": "!A"}), Network({"A": "0", "B": "!A"})
ASKED = {"start": "00", "phenotype": "A wins:A=1", "runs": 400}


@pytest.mark.parametrize("seed", range(12))
def test_each_network_has_the_probabilities_of_its_twin(seed):
    networks, twins, _ = random_family(seed)
    gene, until = networks.template.free[0], 0.7 if seed % 4 == 0 else None
    result = fates(networks, start="*", phenotype=f"on:{gene}>=1", runs=4000, until=until, jobs=1)
    exact = []
    for chain in map(Chain, twins):
        start = np.full(len(chain.states), 1 / len(chain.states))
        end = chain.at(start, until) if until else chain.long_run(start)
        exact.append(end @ chain.vector(lambda values: values[gene] >= 1))
    assert result.by_network["on"] == pytest.approx(exact, abs=0.035)
    assert result.phenotypes["on"].share == pytest.approx(np.mean(exact), abs=0.02)
    assert result.genes_on[gene].share == pytest.approx(result.phenotypes["on"].share)
    if until:
        assert result.over_time.phenotypes["on"].at(-1) == pytest.approx(result.phenotypes["on"])


def test_networks_run_under_the_priority_classes_that_they_were_fitted_under(tmp_path):
    race = Network({"A": "1", "B": "B | (X & !A)", "X": "1"})
    claims = [("", "", "X=1", "never", "B")]
    found = ensemble(race, claims=claims, only_claims=True, schedule="A over *", size=20)
    found.save_networks(tmp_path / "found")
    asked = {"start": "X=1", "phenotype": "on:B=1", "runs": 50}
    for networks in (found, tmp_path / "found"):
        result = fates(networks, **asked)
        assert (result.options["schedule"], result.phenotypes["on"].share) == ("A over *", 0)
    assert fates(found, schedule="async", **asked).phenotypes["on"].share > 0
    assert fates(found, fix="A=0", **asked).phenotypes["on"].share > 0


def test_chance_within_networks_is_told_from_disagreement_between_them():
    agreed, split = fates([SWITCH] * 40, **ASKED), fates([WON, LOST] * 20, **ASKED)
    for result in (agreed, split):
        assert result.phenotypes["A wins"].share == pytest.approx(0.5, abs=0.02)
    assert agreed.spread.phenotypes["A wins"][:2] == pytest.approx((0, 0.025), abs=0.012)
    assert split.spread.phenotypes["A wins"][:4] == pytest.approx((0.5, 0, 0, 1), abs=0.01)
    assert split.phenotypes["A wins"].low < 0.36 < 0.44 < agreed.phenotypes["A wins"].low
    assert ("disagree" in str(agreed), "disagree" in str(split)) == (False, True)
    assert split.to_frame().loc[0, "likely_share"] == 0.5
    assert len(split.plot().axes[0].collections[0].get_offsets()) == 40


@pytest.mark.parametrize("shape", [(0.05, 0.05), (0.05, 2), (5, 5)])
def test_the_interval_covers_the_mean_of_all_networks(shape):
    shares = np.random.default_rng(0).beta(*shape, (30, 2000))
    _, low, high = mean_of_shares(shares.sum(0), (shares**2).sum(0), 30)
    assert np.mean((low <= shape[0] / sum(shape)) & (shape[0] / sum(shape) <= high)) > 0.94


def test_threads_and_a_checkpoint_change_nothing(tmp_path):
    networks = [SWITCH, WON, LOST]
    expected = fates(networks, jobs=1, **ASKED).to_dict()
    for _ in range(2):
        assert fates(networks, jobs=2, checkpoint=tmp_path, **ASKED).to_dict() == expected
    with pytest.raises(InputError, match="many networks"):
        fates(SWITCH, checkpoint=tmp_path, **ASKED)


def test_with_no_time_there_are_no_shares():
    result = fates([SWITCH, WON], timeout=1e-9, **ASKED)
    assert (result.certainty, result.to_dict()["phenotypes"]) == ("partial", {})
    assert ("before any network" in str(result), len(result.to_frame())) == (True, 0)


def test_chains_that_disagree_widen_the_interval():
    networks = [WON] * 16 + [LOST] * 16
    free, stuck = (
        fates(RewiredNetworks.of(networks, drawn=drawn), **ASKED | {"runs": 5})
        for drawn in ("independent", "chain")
    )
    assert free.phenotypes["A wins"] == pytest.approx((0.5, 0.336, 0.664), abs=0.001)
    assert stuck.phenotypes["A wins"] == pytest.approx((0.5, 0.215, 0.785), abs=0.001)
    assert stuck.spread.phenotypes["A wins"].likely.low == pytest.approx(0.215, abs=0.001)
    assert stuck.over_time.phenotypes["A wins"].low[-1] < 0.25
