import numpy as np
import pytest

from outlierlab.services.detection.seasonal.runs import Runs


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_windows_agree_with_numpy_on_each_slice(seed):
    random = np.random.default_rng(seed)
    bounds, half = np.append(0, random.integers(1, 40, 5).cumsum()), int(random.integers(1, 12))
    values = np.where(random.random(bounds[-1]) < 0.3, np.nan, random.integers(0, 9, bounds[-1]))
    runs, wanted = Runs(bounds), []
    for own in np.split(values, bounds[1:-1]):
        for at in range(len(own)):
            others = np.append(own[max(at - half, 0) : at], own[at + 1 : at + half + 1])
            wanted.append([np.nanmedian(np.append(others, own[at])), np.nanmedian(others), np.nanmean(others)])
    found = [runs.median(values, half), runs.median(values, half, others=True), runs.mean(values, half)]
    np.testing.assert_allclose(np.transpose(found), wanted)
