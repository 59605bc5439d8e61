"""Where to cut the scores. A row is flagged when its score is above the cut-off."""

import math

import numpy as np

from ...base.values import Floats


def share_cutoff(ascending_scores: Floats, share: float) -> float:
    """The finite cut-off that flags the top `share` of the rows that have a score.

    Rows tied at the edge are all flagged, unless no row scores lower than they do.
    """
    scores, wanted = _top(ascending_scores, share)
    if not len(scores) or scores[0] == np.inf:
        return 0.0
    first_flagged = np.searchsorted(scores, scores[-wanted] if wanted else np.inf)
    return float(scores[max(first_flagged - 1, 0)])


def tie_note(ascending_scores: Floats, share: float) -> str | None:
    """Says so when equal scores make `share` flag more or fewer rows than it asks for."""
    scores, wanted = _top(ascending_scores, share)
    flagged = len(scores) - int(np.searchsorted(scores, share_cutoff(scores, share), "right"))
    if flagged == wanted or not wanted:
        return None
    edge = scores[-wanted]
    tied = int(np.searchsorted(scores, edge, "right") - np.searchsorted(scores, edge, "left"))
    if flagged > wanted:
        return f"{tied:,} rows tie at the cut-off and are all flagged, which makes {flagged:,} instead of {wanted:,}."
    return f"{tied:,} rows tie for the lowest score and are not flagged, which makes {flagged:,} instead of {wanted:,}."


def _top(ascending_scores: Floats, share: float) -> tuple[Floats, int]:
    """The scores of the rows that are not blank, and how many lie above their linear (1 - share) quantile."""
    scores = ascending_scores[np.searchsorted(ascending_scores, -np.inf, "right") :]
    return scores, math.ceil(round(share * max(len(scores) - 1, 0), 7))


def score_fence(scores: Floats, tails: float) -> float:
    """The median score plus this many `tails`, where a tail is the distance from the median to the 90th percentile."""
    scores = _without_spike(scores[:: 1 + len(scores) // 100_000])
    median, upper, high = np.quantile(scores, [0.5, 0.75, 0.9], method="lower")
    # Once over a tenth of the rows are outliers, the 90th percentile is one of them; the quartile is not.
    tail = min(high - median, 4 * (upper - median)) if upper > median else high - median
    return float(median + tails * tail)


def _without_spike(scores: Floats) -> Floats:
    """When most rows are one and the same (no purchase, say), the others are judged among themselves, if not rare."""
    others = scores[scores != np.quantile(scores, 0.5, method="lower")]
    return others if max(20, 0.02 * len(scores)) <= len(others) < len(scores) / 4 else scores


def automatic_cutoff(scores: Floats, clean_top: float, nearest: float, furthest: float) -> float:
    """The top of what clean normal data would score, kept between two fences on the scores themselves.

    The near fence allows for skewed columns, whose ordinary rows outscore a normal cloud's. The far one allows for
    clusters, where much of that cloud would fall in empty space and set the cut-off above real outliers.
    """
    return min(max(clean_top, score_fence(scores, nearest)), score_fence(scores, furthest))


def skew_adjusted(limit: float, scores: Floats) -> float:
    """Raises a `limit` for squared distances to a fence on the distances under it, until that takes in no more.

    It thus follows a long tail, but stops at the gap before a group of outliers, however many they are.
    """
    # The 0.1 keeps the median from 0. The fewer the rows, the wider their chance gaps.
    distances, gap = np.sqrt(scores[:: 1 + len(scores) // 100_000] + 0.1), math.exp(3.5 / math.sqrt(len(scores)))
    edge = max(math.sqrt(limit + 0.1), float(np.median(distances)))
    while True:
        near = _without_spike(distances[distances <= edge * gap])
        median, high, end = np.quantile(near, [0.5, 0.9, 0.99], method="lower")
        # Two tails on a log scale, but capped, or a very long tail or a second cluster would hide wild values.
        if (fence := min(high**2 / median, median + 5 * (high - median), 2 * end)) <= edge:
            return float(edge**2 - 0.1)
        edge = fence


def wild_limits(standard: Floats, zero: float) -> list[float]:
    """How far below and above its median a column may go, in robust SDs, in which the value 0 lies at `zero`."""
    return [_wild_limit(side[side > 0], end) for side, end in ((-standard, -zero), (standard, zero))]


def _wild_limit(side: Floats, zero: float) -> float:
    """About half as far again as the values on one side reach without a gap, or as a fence on them if that is nearer.

    Towards a zero that no value crosses, that is on a log scale: there is little room, however wrong a value is.
    """
    fence = 1.5 * math.sqrt(skew_adjusted(4.0**2, np.append(side, 0) ** 2))
    if not len(side):
        return fence
    # The fewer the values, the wider their chance gaps. The next step of a count or a rating is no gap at all.
    values = np.unique(side)
    further, step = 1.35 + 2 / math.sqrt(len(values)), np.median(np.diff(values, prepend=0))
    reach = zero * (1 - (1 - values / zero) ** further) if values[-1] <= zero else further * values
    reach = np.maximum(reach, values + 1.5 * step)
    ends = (np.append(values[1:], np.inf) > reach) & (values >= np.quantile(side, 0.9, method="lower"))
    return min(fence, float(reach[ends][0]))
