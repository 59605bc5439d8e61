import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from outlierlab.services.detection.models.cutoff import share_cutoff, tie_note


def count_flagged(scores, share):
    scores = np.array(scores, float)
    cutoff = share_cutoff(scores, share)
    assert np.isfinite(cutoff)
    return (scores > cutoff).sum()


@given(st.integers(1, 500), st.integers(0, 100))
def test_without_ties_a_share_flags_the_rows_above_the_linear_quantile(rows, percent):
    scores = np.arange(float(rows))
    assert count_flagged(scores, percent / 100) == (scores > np.percentile(scores, 100 - percent) + 1e-9).sum()
    assert tie_note(scores, percent / 100) is None


def test_rows_tied_at_the_edge_are_all_flagged_and_the_tie_is_stated():
    scores = np.array([*range(16), 99, 99, 99, 99], float)
    assert count_flagged(scores, 0.1) == 4
    assert tie_note(scores, 0.1) == "4 rows tie at the cut-off and are all flagged, which makes 4 instead of 2."


def test_rows_tied_for_the_lowest_score_are_never_flagged():
    scores = np.array([1.0] * 19 + [5])
    assert (count_flagged(scores, 0.25), count_flagged(scores[:19], 0.25)) == (1, 0)
    assert tie_note(scores, 0.25).startswith("19 rows tie for the lowest score")


def test_blank_rows_are_neither_counted_nor_flagged():
    assert count_flagged([-np.inf] * 90 + [*range(10)], 0.2) == 2
    assert count_flagged([-np.inf] * 90 + [*range(10)], 1) == 9


@pytest.mark.parametrize("share", [0, 0.01, 0.2])
def test_infinities_are_always_flagged(share):
    assert count_flagged([*range(7), np.inf, np.inf, np.inf], share) == 3


def test_scores_with_nothing_finite_still_give_a_cutoff():
    assert [count_flagged(scores, 0.5) for scores in ([], [-np.inf], [-np.inf, np.inf])] == [0, 0, 1]
