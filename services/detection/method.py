"""What every detection method declares about itself."""

from ..base.parameters import Parameter, Params


class Method:
    name: str
    """As written in recipes and on the command line."""
    label: str
    help: str
    """One line, for someone who is not a statistician."""
    common = False
    """Whether a menu shows it at once, and not under "More"."""
    parameters: tuple[Parameter, ...] = ()

    @property
    def means(self) -> str:
        """Completes "... by"."""
        return self.label

    def check(self, params: Params) -> None:
        """Raises InputError for parameters that are each valid but do not fit together."""
