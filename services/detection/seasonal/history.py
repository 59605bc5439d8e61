"""What a fit keeps: the latest values of each series, so that a few new rows have a past to be judged by."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ...base.values import Floats, Ints, StoredArray, Value, array_bytes
from ...tables.timeline import Unit
from ..flags import Detection
from ..settings import DetectorSettings

_MOST_PER_SERIES, _FEWEST_PER_SERIES, _MOST_IN_ALL = 3000, 40, 60_000
_FOR_A_SPREAD = 200


class Readings(Value):
    """Series after series, each in order of time."""

    series: StoredArray
    times: StoredArray
    values: StoredArray

    @model_validator(mode="after")
    def _check(self) -> Self:
        arrays = (self.series, self.times, self.values)
        if [a.dtype.str for a in arrays] != ["<i4", "<f8", "<f8"] or {a.shape for a in arrays} != {(self.times.size,)}:
            raise ValueError("the stored series do not match their times")
        in_order = np.where(np.diff(self.series) == 0, np.diff(self.times), np.diff(self.series)) >= 0
        if not (np.isfinite(self.times).all() and np.isfinite(self.values).all() and in_order.all()):
            raise ValueError("the stored series are not finite values in order of time")
        return self

    @property
    def nbytes(self) -> int:
        return array_bytes(self)

    @classmethod
    def latest(cls, series: Ints, times: Floats, values: Floats, needed: Floats) -> "Readings":
        """`needed` says for each value how many of its series the cycles are taken from."""
        stops = np.cumsum(sizes := np.bincount(series))
        most = np.clip(_MOST_IN_ALL // max(int(np.count_nonzero(sizes)), 1), _FEWEST_PER_SERIES, _MOST_PER_SERIES)
        kept = stops[series] - np.arange(len(series)) <= np.minimum(np.maximum(needed, _FOR_A_SPREAD), most)
        return cls(series=series[kept].astype(np.int32), times=times[kept], values=values[kept])

    def continued_by(self, slots: Ints, series: Ints, times: Floats) -> tuple[Ints, Ints, int]:
        """Those that inform a table's series, the series that each informs, and how many series lie too far away.

        `slots` map the table's groups to these. At a time that both have, only the table's value counts.
        """
        places, informed, forgone = [np.empty(0, int)], [np.empty(0, int)], 0
        codes, starts = np.unique(series, return_index=True)
        for code, new in zip(codes, np.split(times, starts[1:]), strict=False):
            start, stop = self.series.searchsorted([slots[code], slots[code] + 1])
            old = self.times[start:stop]
            if len(old) and old[0] <= new[-1] and new[0] - old[-1] <= old[-1] - old[0]:
                places.append(start + np.flatnonzero(new.take(new.searchsorted(old), mode="clip") != old))
                informed.append(np.full(len(places[-1]), code))
            else:
                forgone += bool(len(old))
        return np.concatenate(places), np.concatenate(informed), forgone


class History(Detection):
    unit: Unit = "number"
    latest: dict[str, Readings] = Field(default_factory=dict)
    """For each column. Rows in file order keep none, since another file's rows are counted afresh."""

    def suits(self, step: DetectorSettings) -> bool:
        known = max(len(self.groups), 1)
        return all(((own.series >= 0) & (own.series < known)).all() for own in self.latest.values())
