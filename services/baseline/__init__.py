"""Whether a recipe helps a model."""

from .comparison import CONFIDENCE, Baseline, Comparison, compare_models

__all__ = ["CONFIDENCE", "Baseline", "Comparison", "compare_models"]
