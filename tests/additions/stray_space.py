"""A detector of a kind that the product lacks, in one file: it checks text."""

import pyarrow.compute as pc

from outlierlab.services.detection.detector import Detector
from outlierlab.services.detection.explanations import Reasons
from outlierlab.services.detection.flags import Flags


class StraySpace(Detector):
    name, label, help = "space", "Stray space", "Text with two spaces in a row."
    column_kinds, settings = ("text",), ()

    def flags(self, step, detection, table, runner):
        return SpacedCells(step, detection, table)


class SpacedCells(Flags):
    def at(self, name, rows):
        return pc.match_substring(self.table[name].cells(rows), "  ").fill_null(False).to_numpy()

    def reasons(self, name, rows):
        return Reasons.same(f"{name} has a stray space", len(rows))
