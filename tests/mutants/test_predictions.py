"""Agreement between schedules is shown with the prediction that they agree on."""

import basinet
from basinet import Network
from basinet.mutants.result import Agreement


def test_every_output_says_what_was_predicted():
    network = Network({"Signal": "Signal", "Kinase": "Signal", "Surv": "Kinase"})
    result = basinet.screen(network, genes="Kinase", phenotype="Surv:Surv=1", schedules=5)
    lines = [" ".join(line.split()) for line in str(result).splitlines()]
    assert "Kinase=0 never reaches Surv all 5 schedules agree" in lines
    report = result.to_dict()
    assert report["mutants"][0]["robustness"]["reaches_Surv"]["predicted"] == "never reaches Surv"
    assert (
        report["wild_type"]["robustness"]["reaches_Surv"]["predicted"]
        == "never reaches Surv at Signal=0, but can reach Surv at Signal=1"
    )
    wild = result.to_frame().query("mutant == 'wild type'")
    assert wild["predicted_reaches_Surv"].tolist() == ["never reaches Surv", "can reach Surv"]
    assert wild["agree_reaches_Surv"].tolist() == [5, 5]
    drawn = [text.get_text() for axes in result.plot().axes for text in axes.texts]
    assert "never reaches Surv; all 5 schedules agree" in drawn


def test_undecided_schedules_may_agree_or_not():
    share = Agreement(agree=10, decided=20, tried=100).to_dict()
    assert share["low"] < 0.1
    assert share["high"] == 1
