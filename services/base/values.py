"""The building blocks of stored values: a frozen pydantic base, and arrays that survive JSON bit for bit."""

import base64
from typing import Annotated, Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator, ValidationError

from .cache import digest
from .lazy import lazy
from .validation import plain_error

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = Ints | slice

_STORED_TYPES = ("<f8", "<f4", "<i8", "<i4", "<i2", "|u1", "|b1")


class Value(BaseModel):
    """Immutable, and strict about unknown fields. Schemas are built on first use to keep start-up short."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="strings", ignored_types=(lazy,)
    )

    @lazy
    def digest(self) -> str:
        return digest(self.model_dump_json())


class Editable(Value):
    @classmethod
    def checked(cls, fields: Any) -> Self:
        return checked(cls, fields)

    def but(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.checked({name: getattr(self, name) for name in type(self).model_fields} | changes)


class Learned(Value):
    """What a detector or a handling has learned. Format 1 stored the fields of all of them in each."""

    model_config = ConfigDict(extra="ignore")


Checked = TypeVar("Checked", bound=Value)


def _read_array(stored: Any) -> NDArray[Any]:
    if isinstance(stored, np.ndarray):
        return stored
    match stored:
        case {"type": str(kind), "shape": [*shape], "base64": str(data)} if kind in _STORED_TYPES:
            if all(isinstance(size, int) for size in shape):
                return np.frombuffer(bytearray(base64.b64decode(data, validate=True)), kind).reshape(shape)
    raise ValueError("not a stored array of numbers")


def _write_array(array: NDArray[Any]) -> dict[str, Any]:
    return {"type": array.dtype.str, "shape": array.shape, "base64": base64.b64encode(array.tobytes()).decode()}


StoredArray: TypeAlias = Annotated[
    NDArray[Any], PlainValidator(_read_array), PlainSerializer(_write_array, when_used="json")
]


def checked(kind: type[Checked], fields: Any) -> Checked:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise plain_error(error) from None


def array_bytes(value: object) -> int:
    """The size of all the arrays inside a value."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    parts = value.__dict__.values() if isinstance(value, BaseModel) else value if isinstance(value, tuple) else ()
    return sum(map(array_bytes, parts))
