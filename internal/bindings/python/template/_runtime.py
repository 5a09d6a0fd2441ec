"""What the generated classes extend, and the table through which their members reach JavaScript."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Dict, TypeVar, Union

import cdktf as library
import jsii
from constructs import Construct
from jsii._reference_map import register_reference

from ._bridge import invoke, jsii_name
from ._checks import check_scope
from ._values import Shape, Types
from ._values import Struct as Struct

Arguments = Dict[str, Any]
Connection = Union[library.SSHProvisionerConnection, library.WinrmProvisionerConnection, Arguments]
Provisioner = Union[library.FileProvisioner, library.LocalExecProvisioner, library.RemoteExecProvisioner, Arguments]
ModuleProvider = Union[library.TerraformProvider, library.TerraformModuleProvider, Arguments]

_Reference = TypeVar("_Reference")


class Table:
    """Declares the classes of one file. Each object is its struct, and then the classes that refer to it."""

    def __init__(self, element: type[Any], config: type[Struct], table: str, *objects: Sequence[type[Any]]) -> None:
        rows, *nested = json.loads(table)
        self._element = element
        self._types = Types()
        self._config = Shape(config, rows, self._types)
        self._types.shapes = [Shape(classes[0], entry[2], self._types) for classes, entry in zip(objects, nested)]
        references = [[_declared(reference) for reference in classes[1:]] for classes in objects]
        invoke("declare", *_declared(element), getattr(element, "TF_RESOURCE_TYPE", None), table, references)

    def create(self, element: Construct, scope: Construct, name: str, arguments: Mapping[str, Any]) -> None:
        """Make a construct, for its __init__."""
        place = self._element.__name__
        check_scope(scope, place)
        self._types.send("s", name, f"the id of {place}")
        values = self._config.send(self._config.given(arguments), place)
        meta_arguments = self._config.meta_arguments(arguments)
        meta = self._config.struct.__bases__[-1](**meta_arguments) if meta_arguments else None
        jsii.create(type(element), element, [self._element._tfsynth_id, scope, name, meta, values, _caller()])

    def get(self, owner: object, name: str, code: str) -> Any:
        """Read a property."""
        return self._types.receive(code, invoke("get", owner, name))

    def set(self, owner: object, name: str, code: str, value: object) -> None:
        """Write a property. A "?" before its code says that it can be None."""
        if value is not None or not code.startswith("?"):
            value = self._types.send(code.lstrip("?"), value, _member(owner))
        invoke("set", owner, name, value)

    def put(self, owner: object, method: str, code: str, value: object) -> None:
        """Set a collection of objects."""
        invoke("call", owner, method, self._types.send(code, value, f"{_member(owner)}(value)"))

    def put_one(self, owner: object, method: str, code: str, arguments: Mapping[str, Any]) -> None:
        """Set a single object, from keyword arguments."""
        shape = self._types.shape(code)
        invoke("call", owner, method, shape.send(shape.given(arguments), shape.struct.__name__))


def _member(owner: object) -> str:
    """Name the generated member that has called the table."""
    return f"{type(owner).__name__}.{sys._getframe(2).f_code.co_name}"


def _caller() -> str:
    """Spell the app's line as Node does. It comes after create and an __init__, and after jsii's metaclass unless a subclass calls."""
    frame = sys._getframe(3)
    if frame.f_globals.get("__name__", "").startswith("jsii."):
        frame = sys._getframe(4)
    return f"at ({frame.f_code.co_filename}:{frame.f_lineno}:1)"


def _declared(generated: type[Any]) -> list[str]:
    """Return a class's name in bridge.js, and that of its base."""
    generated._tfsynth_id = f"{generated.__module__}.{generated.__name__}"
    # Or jsii would take its members for an app's overrides, and call back for them.
    generated.__jsii_declared_type__ = generated.__jsii_type__
    return [generated._tfsynth_id, generated.__bases__[0].__name__]


def fill(struct: Struct, arguments: Mapping[str, Any], meta: type[Any] | None = None) -> None:
    """Give a struct its values, for its __init__. Meta is the library's struct that it extends."""
    shape = struct._tfsynth_shape
    values = shape.given(arguments)
    shape.send(values, shape.struct.__name__)  # only so that a wrong value fails where it is written
    struct._values = {}
    if meta:
        meta.__init__(struct, **shape.meta_arguments(arguments))
    struct._values.update(values)


def member(struct: Struct, name: str) -> Any:
    """Read a struct's."""
    return struct._values.get(name)


def argument(name: str, code: str, value: object) -> Any:
    """Check one that is given to a provider's function."""
    return Types().send(code, value, name)


def reset(owner: object, method: str) -> None:
    """Take an argument back."""
    invoke("call", owner, method)


def refer(owner: object, name: str, reference: type[_Reference]) -> _Reference:
    """Read a property that holds objects."""
    return _adopt(invoke("get", owner, name), reference)


def item(owner: object, key: str | float, reference: type[_Reference]) -> _Reference:
    """Refer to one item of a collection."""
    code = "s" if isinstance(owner, library.ComplexMap) else "n"
    return _adopt(invoke("call", owner, "get", Types().send(code, key, "the argument of get")), reference)


def _adopt(general: Any, reference: type[_Reference]) -> _Reference:
    """Give an object its generated class, of which jsii knows only the base."""
    adopted = reference.__new__(reference)
    vars(adopted)["__jsii_ref__"] = general.__jsii_ref__
    register_reference(adopted)
    return adopted


class Importable:
    """What can be imported into a state."""

    TF_RESOURCE_TYPE: ClassVar[str]
    _tfsynth_id: ClassVar[str]

    @classmethod
    def generate_config_for_import(
        cls, scope: Construct, import_to_id: str, import_from_id: str, provider: library.TerraformProvider | None = None
    ) -> library.ImportableResource:
        """Add an import block, for which `plan -generate-config-out` writes the configuration."""
        made: library.ImportableResource = invoke("importable", cls._tfsynth_id, scope, import_to_id, import_from_id, provider)
        return made


class Resource(Importable, library.TerraformResource, metaclass=jsii.JSIIMeta, jsii_type=jsii_name("Resource")):
    """A resource block."""


class DataSource(Importable, library.TerraformDataSource, metaclass=jsii.JSIIMeta, jsii_type=jsii_name("DataSource")):
    """A data block."""


class Provider(Importable, library.TerraformProvider, metaclass=jsii.JSIIAbstractClass, jsii_type=jsii_name("Provider")):
    """A provider block."""


class Module(library.TerraformModule, metaclass=jsii.JSIIAbstractClass, jsii_type=jsii_name("Module")):
    """A call of a module."""


def _construct(reference: Any, *arguments: object) -> None:
    jsii.create(type(reference), reference, [reference._tfsynth_id, *arguments])


class _Item(library.ComplexObject, metaclass=jsii.JSIIMeta, jsii_type=jsii_name("Item")):
    pass


class Nested(_Item):
    """Refers to an object that stands by itself."""

    def __init__(self, terraform_resource: library.IInterpolatingParent, terraform_attribute: str) -> None:
        _construct(self, terraform_resource, terraform_attribute)


class Sole(Nested):
    """Refers to the one item of a list of blocks."""


class InList(_Item):
    """Refers to an object in a list or a set."""

    def __init__(
        self,
        terraform_resource: library.IInterpolatingParent,
        terraform_attribute: str,
        complex_object_index: float,
        complex_object_is_from_set: bool,
    ) -> None:
        _construct(self, terraform_resource, terraform_attribute, complex_object_index, complex_object_is_from_set)


class InMap(_Item):
    """Refers to an object in a map."""

    def __init__(self, terraform_resource: library.IInterpolatingParent, terraform_attribute: str, complex_object_key: str) -> None:
        _construct(self, terraform_resource, terraform_attribute, complex_object_key)


class ListOf(library.ComplexList, metaclass=jsii.JSIIAbstractClass, jsii_type=jsii_name("List")):
    """Refers to a list or a set of objects."""

    def __init__(self, terraform_resource: library.IInterpolatingParent, terraform_attribute: str, wraps_set: bool) -> None:
        _construct(self, terraform_resource, terraform_attribute, wraps_set)


class ListOfCollections(library.MapList, metaclass=jsii.JSIIAbstractClass, jsii_type=jsii_name("Collections")):
    """Refers to a list of lists or maps of objects."""

    def __init__(self, terraform_resource: library.IInterpolatingParent, terraform_attribute: str, wraps_set: bool) -> None:
        _construct(self, terraform_resource, terraform_attribute, wraps_set)


class MapOf(library.ComplexMap, metaclass=jsii.JSIIAbstractClass, jsii_type=jsii_name("Map")):
    """Refers to a map of objects."""

    def __init__(self, terraform_resource: library.IInterpolatingParent, terraform_attribute: str) -> None:
        _construct(self, terraform_resource, terraform_attribute)


class MapOfCollections(MapOf):
    """Refers to a map of lists or maps of objects."""
