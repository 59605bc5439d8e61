"""What `outlierlab clean --list` prints, from the same declarations that the page's controls are built from."""

from collections.abc import Iterable, Iterator

from outlierlab.services.base.parameters import Parameter
from outlierlab.services.detection.registry import METHODS
from outlierlab.services.handling.registry import HANDLINGS


def methods_and_handlings() -> str:
    lines = ["Methods (--method), each with its parameters (--param NAME=VALUE):"]
    for method in METHODS.values():
        lines += [f"  {method.name:18}{method.help}", *_parameters(method.parameters)]
    lines += ["", "Handlings (--handling):"]
    for handling in HANDLINGS.values():
        lines += [f"  {handling.name:18}{handling.advantage}, but {handling.cost}.", *_parameters(handling.parameters)]
    return "\n".join(lines)


def _parameters(parameters: Iterable[Parameter]) -> Iterator[str]:
    for parameter in parameters:
        default = "" if parameter.default is None else f"={parameter.default}"
        choices = f" One of: {', '.join(parameter.choices)}." if parameter.kind == "choice" else ""
        yield f"      {parameter.name + default:26}{parameter.help}{choices}"
