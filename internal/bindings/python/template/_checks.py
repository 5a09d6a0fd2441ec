"""Finds the mistakes that jsii would pass over, or would report in its own terms."""

from __future__ import annotations

import difflib
import sys
from collections.abc import Mapping
from typing import Any

import cdktf as library
from constructs import Construct

# The structs that a dict in a meta-argument may stand for.
_STRUCTS: dict[str, list[type[Any]]] = {
    "connection": [library.SSHProvisionerConnection, library.WinrmProvisionerConnection],
    "provisioners": [library.FileProvisioner, library.LocalExecProvisioner, library.RemoteExecProvisioner],
    "providers": [library.TerraformModuleProvider],
    "precondition": [library.Precondition],
    "postcondition": [library.Postcondition],
}


def is_jsii_object(value: object) -> bool:
    """Report whether a value is an object of JavaScript's, or one of the app's that implements an interface."""
    return hasattr(value, "__jsii_ref__") or hasattr(value, "__jsii_ifaces__")


def keys_of(struct: type[Any]) -> Mapping[str, str]:
    """Return JavaScript's key for each argument of one of the library's structs, and nothing for another class."""
    return getattr(struct, "__jsii_name_mapping__", None) or {}


def with_lists(value: Any) -> Any:
    """Turn each tuple into a list, since jsii takes none."""
    if isinstance(value, (list, tuple)):
        return [with_lists(item) for item in value]
    return {key: with_lists(item) for key, item in value.items()} if isinstance(value, dict) else value


def mismatch(place: str, wanted: str, value: object) -> TypeError:
    """Say what a value is instead, and never what it holds, which may be a secret."""
    found = "None" if value is None else type(value).__name__
    if found.endswith("Proxy"):
        found = "a token of no type: give it one with Token.as_string or its like"
    return TypeError(f"{place} must be a {wanted}, not {found}")


def check_keys(values: Mapping[str, Any], keys: Mapping[str, str], place: str) -> None:
    """Refuse a key that jsii would drop from a dict. Keys has the right one for each of Python's names."""
    for key, value in values.items():
        if key in keys.values() or value is None:
            continue
        meant = [keys[key]] if key in keys else difflib.get_close_matches(str(key), keys.values(), n=1)
        advice = "".join(f", or write {spelt!r} to have it take effect" for spelt in meant)
        raise TypeError(f"{place} takes no key {key!r}, and CDKTF ignores it. Remove it to keep the plan as it is{advice}")


def check_meta(name: str, value: Any) -> Any:
    """Return a meta-argument, unless it is wrong in a way that the library does not notice."""
    for item in value if isinstance(value, list) else [value]:
        if name in _STRUCTS and isinstance(item, dict):
            check_keys(item, {spelt: key for struct in _STRUCTS[name] for spelt, key in keys_of(struct).items()}, name)
        elif name == "depends_on" and item is not None and not is_jsii_object(item):
            raise mismatch("an item of depends_on", "construct", item)
    if name == "lifecycle":
        for kind in ("precondition", "postcondition"):
            check_meta(kind, value.get(kind) if isinstance(value, dict) else getattr(value, kind, None))
    if name == "for_each" and value is not None and not is_jsii_object(value):
        raise mismatch(name, "TerraformIterator", value)
    return value


def check_scope(scope: Any, place: str) -> None:
    """Refuse a stack of the other library, whose aspects would not know these constructs for resources."""
    if not isinstance(scope, Construct) and not is_jsii_object(scope):
        raise mismatch(f"the scope of {place}", "construct", scope)
    other = sys.modules.get("cdktn" if library.__name__ == "cdktf" else "cdktf")
    if other and isinstance(library.TerraformStack.of(scope), other.TerraformStack):
        advice = f"have the app's script import only {other.__name__}, and run `tfsynth get`"
        raise TypeError(f"{place} is generated for {library.__name__}, and its stack is {other.__name__}'s: {advice}")
