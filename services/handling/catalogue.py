"""The handlings on offer, each declared once."""

from dataclasses import dataclass
from itertools import pairwise

from ..base.errors import InputError
from ..base.parameters import Parameter, Params
from ..detection.method import Method
from ..detection.models.model import Model
from ..detection.rules.codes import Codes
from ..detection.rules.rolling import RollingRule

MOST_BINS = 1000


@dataclass(frozen=True)
class Handling:
    name: str
    label: str
    verb: str
    advantage: str
    cost: str
    parameters: tuple[Parameter, ...] = ()
    changes_values: bool = True
    needs_fences: bool = False

    def unsuited_to(self, method: Method) -> str | None:
        """Why this handling makes no sense with `method`, if so."""
        if self.needs_fences and isinstance(method, Model | Codes):
            return f"{self.label} needs a fence per column, and {method.label} has none."
        return None


FILL = Parameter(
    "fill",
    "Fill with",
    "Learned from the values that were not flagged.",
    "median",
    kind="choice",
    choices={
        "median": "Median",
        "mean": "Mean",
        "mode": "Most frequent value",
        "constant": "A constant",
        "knn": "Similar rows (nearest neighbours)",
        "interpolate": "A line between neighbours in time",
    },
)
_IMPUTE = (
    FILL,
    Parameter("fill_value", "Constant", "Goes into every flagged cell.", 0.0, only_if={"fill": ("constant",)}),
)
_DISCRETISE = (
    Parameter(
        "binning",
        "Bins of",
        "Each value becomes the middle of its bin.",
        "width",
        kind="choice",
        choices={"width": "Equal width", "frequency": "Equal frequency", "edges": "Given edges"},
    ),
    Parameter(
        "bins",
        "Number of bins",
        "Outliers go into the first and the last.",
        10,
        kind="integer",
        minimum=2,
        maximum=MOST_BINS,
        only_if={"binning": ("width", "frequency")},
    ),
    Parameter(
        "edges", "Edges", "Rising, such as 0, 18, 65, 100.", None, kind="numbers", only_if={"binning": ("edges",)}
    ),
)

HANDLINGS = {
    handling.name: handling
    for handling in (
        Handling("cap", "Cap", "Capped", "Keeps every row", "piles values up at the fence", needs_fences=True),
        Handling("flag", "Flag", "Flagged", "Changes nothing", "outliers still sway the mean", changes_values=False),
        Handling("trim", "Trim", "Removed", "Invents no values", "loses whole rows", changes_values=False),
        Handling("missing", "Set to missing", "Blanked", "Keeps the rest of the row", "leaves blanks to deal with"),
        Handling("impute", "Impute", "Replaced", "Leaves no gaps", "the new values are guesses", _IMPUTE),
        Handling(
            "discretise",
            "Discretise",
            "Binned",
            "Tames any extreme",
            "blurs every value",
            _DISCRETISE,
            needs_fences=True,
        ),
    )
}


def handling_named(name: str) -> Handling:
    if name not in HANDLINGS:
        raise InputError(f"There is no handling {name!r}. Choose from: {', '.join(HANDLINGS)}.")
    return HANDLINGS[name]


def can_interpolate(method: Method) -> bool:
    return isinstance(method, RollingRule)


def check_handling(handling: Handling, options: Params, method: Method) -> None:
    if reason := handling.unsuited_to(method):
        raise InputError(f"{reason} Use flag, trim, missing or impute.")
    if options.get("fill") == "interpolate" and not can_interpolate(method):
        raise InputError("Interpolation needs rows in time order. Use it with the Hampel filter.")
    if options.get("binning") == "edges":
        edges = options["edges"] or ()
        if not 2 <= len(edges) <= MOST_BINS + 1 or any(low >= high for low, high in pairwise(edges)):
            raise InputError(f"Edges must be 2 to {MOST_BINS + 1:,} rising numbers, such as 0, 18, 65, 100.")
