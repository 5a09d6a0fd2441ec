"""Loads this package's JavaScript into jsii, and calls it.

The constructs live there, as those of the library do. So an aspect or a library in JavaScript sees all of them.
"""

from __future__ import annotations

import io
import json
import os
import tarfile
import tempfile
from typing import Any, Dict

import cdktf as library
import jsii

from ._scripts import ASSEMBLY, SCRIPTS

_VERSION = "0.0.0"

# What each class of bridge.js extends in the library.
_BASES = {
    "Resource": "TerraformResource",
    "DataSource": "TerraformDataSource",
    "Ephemeral": "TerraformEphemeralResource",
    "Provider": "TerraformProvider",
    "Module": "TerraformModule",
    "Item": "ComplexObject",
    "List": "ComplexList",
    "Map": "ComplexMap",
    "Collections": "MapList",
}


def jsii_name(name: str) -> str:
    """Return the full name of a class of bridge.js."""
    return f"{ASSEMBLY}.{name}"


def _catalogue() -> dict[str, Any]:
    """Describe bridge.js as jsii's compiler would. Everything passes as `any`, since Python has checked it."""
    anything = {"primitive": "any"}
    variadic = {"variadic": True, "parameters": [{"name": "values", "type": anything, "variadic": True, "optional": True}]}
    results = dict.fromkeys(["declare", "get", "set", "call", "importable"], anything)
    results["token"] = {"fqn": f"{library.__name__}.IResolvable"}
    methods = [{"name": name, "static": True, "returns": {"type": result}, **variadic} for name, result in results.items()]
    classes: dict[str, dict[str, Any]] = {name: {"base": f"{library.__name__}.{base}"} for name, base in _BASES.items()}
    classes.update(Bridge={"methods": methods}, Plain={})
    types = {
        jsii_name(name): {"assembly": ASSEMBLY, "fqn": jsii_name(name), "kind": "class", "name": name, "initializer": variadic, **rest}
        for name, rest in classes.items()
    }
    return {"schema": "jsii/0.10.0", "jsiiVersion": "5.0.0", "name": ASSEMBLY, "version": _VERSION, "types": types}


def _load() -> None:
    """Hand jsii an archive. It is made here, so that the package is all source and needs no data files."""
    files = {**SCRIPTS, ".jsii": json.dumps(_catalogue()), "package.json": json.dumps({"name": ASSEMBLY, "version": _VERSION})}
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "package.tar")
        with tarfile.open(path, "w") as archive:
            for name, text in files.items():
                content = text.encode()
                entry = tarfile.TarInfo(f"package/{name}")
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
        jsii.load(ASSEMBLY, _VERSION, path)


_load()


class _Bridge(metaclass=jsii.JSIIMeta, jsii_type=jsii_name("Bridge")):
    pass


def invoke(method: str, *arguments: object) -> Any:
    """Call a function of bridge.js."""
    return jsii.sinvoke(_Bridge, method, list(arguments))


class Plain(Dict[str, Any], metaclass=jsii.JSIIMeta, jsii_type=jsii_name("Plain")):
    """A copy of some values, as an object of JavaScript."""

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values)
        self.reference = jsii.create(Plain, self, [values])
