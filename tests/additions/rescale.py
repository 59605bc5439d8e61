"""A handling that the product lacks, in one file. It learns something, and has no pandas or SQL form."""

import numpy as np

from outlierlab.services.base.parameters import Parameter
from outlierlab.services.handling.handling import ColumnTreatment, Handling


class Size(ColumnTreatment):
    usual: float


class Rescale(Handling):
    name, label, verb = "rescale", "Rescale", "Rescaled"
    advantage, cost = "Undoes a slip of units", "takes every outlier for one"
    parameters = (Parameter("base", "Base", "Values move by a power of this.", 10.0, minimum=2),)
    learned = Size

    def learn(self, flags, name, options):
        return Size(usual=flags.inliers(name).quantile(0.5)[0])

    def new_values(self, targets, learned):
        base = targets.options["base"]
        return targets.old / base ** np.rint(np.log(targets.old / learned.usual) / np.log(base))
