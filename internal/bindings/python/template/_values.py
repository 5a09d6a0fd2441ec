"""Checks values on their way to JavaScript, and gives those that come back their classes.

A type is a code from the outside in, as in the tables: "ms" is a map of strings, and "l#3" a list of the file's fourth struct.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import jsii

from ._bridge import Plain, invoke, jsii_name
from ._checks import check_keys, check_meta, is_jsii_object, keys_of, mismatch, with_lists

_SETTABLE = 1


class Field(NamedTuple):
    """An argument, with its names in Python and in JavaScript."""

    name: str
    key: str
    code: str
    required: bool


class Struct:
    """The arguments of a block, or the members of an object."""

    # With these, one that is given to the library itself passes by its __jsii_ref__.
    __jsii_type__ = jsii_name("Plain")
    __jsii_name_mapping__ = None

    _tfsynth_shape: ClassVar[Shape]
    _values: dict[str, Any]

    @property
    def __jsii_ref__(self) -> object:
        shape = self._tfsynth_shape
        return Plain({**shape.meta_by_key(self._values), **shape.send(self, type(self).__name__)}).reference

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other._values == self._values

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self._values.items())
        return f"{type(self).__name__}({arguments})"


class Shape:
    """What is known of one struct. Its parameters are the table's rows that can be set, in order, and then the meta-arguments."""

    def __init__(self, struct: type[Struct], rows: list[list[Any]], types: Types) -> None:
        self.struct = struct
        self._rows = rows
        self._types = types
        struct._tfsynth_shape = self

    @functools.cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.struct.__init__).parameters.values())[1:]

    @functools.cached_property
    def _fields(self) -> list[Field]:
        rows = [row for row in self._rows if row[3] & _SETTABLE]
        fields = [Field(p.name, row[1], row[2], p.default is p.empty) for p, row in zip(self._parameters, rows)]
        # This is jsii's order, which shows where a struct is written into an expression.
        return sorted(fields, key=lambda field: (not field.required, field.key.lower()))

    def meta_arguments(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Pick those that the library takes."""
        return {p.name: check_meta(p.name, with_lists(arguments[p.name])) for p in self._parameters[len(self._fields) :]}

    def meta_by_key(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Pick those from a struct's values, by JavaScript's names."""
        return {key: values.get(name) for name, key in keys_of(self.struct.__bases__[-1]).items()}

    def given(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Pick its own arguments. A dict for a single struct holds that one's keyword arguments."""
        values = {}
        for field in self._fields:
            value = arguments[field.name]
            if field.code.startswith("#") and isinstance(value, Mapping):
                value = self._types.shape(field.code).struct(**value)
            if value is not None:
                values[field.name] = value
        return values

    def send(self, source: Struct | Mapping[str, Any], place: str) -> dict[str, Any]:
        """Check a struct, or values by their Python names, and return them by their keys."""
        sent = {}
        for field in self._fields:
            value = getattr(source, field.name) if isinstance(source, Struct) else source.get(field.name)
            if value is not None or field.required:
                sent[field.key] = self._types.send(field.code, value, f"{place}.{field.name}")
        return sent

    def send_dict(self, values: Mapping[str, Any], place: str) -> dict[str, Any]:
        """Check a dict that stands for a struct in a list or a map. It has JavaScript's keys."""
        check_keys(values, {field.name: field.key for field in self._fields}, place)
        return self.send({field.name: values.get(field.key) for field in self._fields}, place)

    def receive(self, values: Mapping[str, Any]) -> Struct:
        """Make a struct of what JavaScript holds."""
        struct = self.struct.__new__(self.struct)
        struct._values = {f.name: self._types.receive(f.code, values[f.key]) for f in self._fields if f.key in values}
        return struct


class Types:
    """The structs of one file, which its codes count."""

    def __init__(self) -> None:
        self.shapes: list[Shape] = []

    def shape(self, code: str) -> Shape:
        """Return the struct that a code such as "#3" stands for."""
        return self.shapes[int(code[1:])]

    def send(self, code: str, value: Any, place: str) -> Any:
        """Check a value, and return it as JavaScript takes it."""
        kind, inner = code[0].lower(), code[1:]
        if kind in "ax":
            return with_lists(value)
        if _is_primitive(kind, value) or (_is_token(value) and _takes_token(code)):
            return value
        if kind in "lt" and isinstance(value, Sequence) and not isinstance(value, (str, bytes)):
            return [self.send(inner, item, f"{place}[{i}]") for i, item in enumerate(value)]
        if kind == "m" and isinstance(value, Mapping):
            return {key: self.send(inner, item, f"{place}[{key!r}]") for key, item in value.items()}
        if kind == "#" and isinstance(value, self.shape(code).struct):
            return self.shape(code).send(value, place)
        if kind == "#" and isinstance(value, Mapping):
            return self.shape(code).send_dict(value, place)
        raise mismatch(place, self.shape(code).struct.__name__ if kind == "#" else _KINDS[kind], value)

    def receive(self, code: str, value: Any) -> Any:
        """Return a value from JavaScript with its structs, and with tokens that have their methods."""
        kind, inner = code[0].lower(), code[1:]
        if kind in "lt" and isinstance(value, list):
            return [self.receive(inner, item) for item in value]
        if kind == "m" and isinstance(value, dict):
            return {key: self.receive(inner, item) for key, item in value.items()}
        if kind == "#" and isinstance(value, dict):
            return self.shape(code).receive(value)
        if kind not in "ax" and _is_token(value) and not isinstance(type(value), jsii.JSIIMeta):
            return invoke("token", value)
        return value


_KINDS = {"s": "str", "n": "number", "b": "bool", "l": "list", "t": "list", "m": "dict"}


def _is_primitive(kind: str, value: object) -> bool:
    if isinstance(value, bool):
        return kind == "b"
    return isinstance(value, str) if kind == "s" else kind == "n" and isinstance(value, (int, float))


def _is_token(value: object) -> bool:
    return not isinstance(value, Struct) and is_jsii_object(value)


def _takes_token(code: str) -> bool:
    """Report whether an object can stand for such a value. A reference to a string, or to a list of them, is one itself."""
    return code not in ("s", "n", "ls", "ts", "ln", "tn", "ms", "mn", "mb", "ma")
