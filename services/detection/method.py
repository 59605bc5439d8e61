"""What every detection method declares about itself."""

from typing import ClassVar

from ..base.parameters import Parameter, Params


class Method:
    name: ClassVar[str]
    """As written in recipes and on the command line."""
    label: ClassVar[str]
    help: ClassVar[str]
    """One line, for someone who is not a statistician."""
    parameters: ClassVar[tuple[Parameter, ...]] = ()

    @property
    def thresholds(self) -> list[Parameter]:
        """The parameters that decide how much is flagged. The page shows them up front and folds the rest away."""
        return [parameter for parameter in self.parameters if parameter.name == "threshold"]

    def check(self, params: Params) -> None:
        """Raises InputError for parameters that are each valid but do not fit together."""
