import numpy as np
import pytest
from sklearn.svm import OneClassSVM

from outlierlab.services.base.errors import InputError
from tests.services.detection.models.tables import cloud, fit, flagged


@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])
@pytest.mark.parametrize("gamma", [None, 0.002])
def test_scores_equal_scikit_learns(kernel, gamma):
    table = cloud(400, 3, 0.5) * 7 + 10
    peer = OneClassSVM(nu=0.2, kernel=kernel, gamma=gamma or "scale").fit(table)
    scores = fit("ocsvm", table, scale=False, nu=0.2, kernel=kernel, gamma=gamma)[1]
    np.testing.assert_allclose(scores, -peer.decision_function(table), rtol=1e-7, atol=1e-7)


def test_a_linear_boundary_puts_the_same_rows_outside_and_says_it_is_open():
    table = cloud(400, 3, 0.5) + 10
    fitted, scores = fit("ocsvm", table, scale=False, nu=0.2, kernel="linear")
    assert ((scores > 0) == (OneClassSVM(nu=0.2, kernel="linear").fit_predict(table) < 0)).mean() > 0.99
    assert "does not enclose" in fitted.notes[0]


@pytest.mark.parametrize("name", ["ocsvm", "sgd-ocsvm"])
@pytest.mark.parametrize("nu", [0.05, 0.5])
def test_about_nu_of_the_rows_score_above_zero(name, nu):
    assert (fit(name, cloud(3000, 3), nu=nu)[1] > 0).mean() == pytest.approx(nu, abs=0.01)


@pytest.mark.parametrize("name", ["ocsvm", "sgd-ocsvm"])
def test_a_small_nu_keeps_the_automatic_cutoff_rare_and_useful(name):
    found = flagged(name, [*cloud(2000, 3), [0, 9, 0]], nu=0.05)
    assert 2000 in found and len(found) <= 20


@pytest.mark.parametrize("nu", [0.05, 0.5])
def test_descent_flags_nearly_the_same_rows_as_the_exact_solution(nu):
    table = cloud(4000, 4, 0.5)
    exact, descended = (np.argsort(-fit(name, table, nu=nu)[1])[:100] for name in ("ocsvm", "sgd-ocsvm"))
    assert len(set(exact) & set(descended)) >= 85


def test_too_high_a_gamma_gets_a_small_sample_a_warning_and_few_flags():
    fitted, scores = fit("ocsvm", cloud(8000, 10), nu=0.01, gamma=5)
    assert len(fitted.scorer.centres) <= 2600 and "Gamma is so high" in fitted.notes[-1]
    assert (scores > fitted.automatic).mean() <= 0.01


@pytest.mark.filterwarnings("ignore")
def test_a_kernel_that_overflows_is_refused():
    with pytest.raises(InputError, match="poly kernel finds no boundary"):
        fit("ocsvm", [*cloud(50, 2), [1e300, 1e300]], kernel="poly", gamma=1e6)
