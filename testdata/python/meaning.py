"""Runs the same programs on both bindings, and compares the JSON. The programs come from their types alone."""

import collections.abc
import inspect
import json
import re
import typing

from names import alternatives, hints


def is_struct(hint):
    return hasattr(hint, "__jsii_name_mapping__")


def first_difference(theirs, ours, place):
    # We write null for every unset member of an object type, where they have a list of such members.
    if isinstance(theirs, dict) and isinstance(ours, dict):
        pairs = [(theirs.get(key), ours.get(key), key) for key in {**theirs, **ours} if key in ours or theirs[key] is not None]
        pairs += [("null", "nothing", key) for key in theirs if key not in ours]
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        pairs = zip(theirs, ours, range(len(ours)), strict=True)
    else:
        return None if theirs == ours else f"{place} is {ours!r}, not {theirs!r}"
    return next(filter(None, (first_difference(a, b, f"{place}/{key}") for a, b, key in pairs)), None)


class Run:
    """One program on one side. A style says what it does with an argument.

    It sets all, or only the required ones; it gives references, empty blocks or dicts.
    """

    def __init__(self, library, theirs, side, style):
        self.library = library
        self.theirs = theirs
        self.side = side
        self.style = style

    def is_generated(self, hint):
        return getattr(hint, "__module__", None) == self.theirs.__name__

    def arguments(self, function, owner, above, as_keys=None):
        given = {}
        types = hints(function, owner)
        meta = inspect.signature(self.library.TerraformMetaArguments).parameters
        for name, parameter in inspect.signature(function).parameters.items():
            is_meta = not above and name in [*meta, "providers", "skip_asset_creation_from_local_modules"]
            is_left_out = parameter.default is None and (
                self.style == "required" or (self.style == "hollow" and above) or above.count(owner) > 1
            )
            if parameter.kind == parameter.KEYWORD_ONLY and not is_meta and not is_left_out:
                given[as_keys[name] if as_keys else name] = self.value(types[name], name, [*above, owner], in_keywords=not as_keys)
        return given

    def value(self, hint, name, above, in_keywords=False):
        parts = [part for part in alternatives(hint) if part is not type(None)]
        if self.library.IResolvable in parts and (self.style == "references" or len(parts) == 1):
            return self.library.Token.as_any(self.library.Fn.lookup({}, name))
        part = next(part for part in parts if part is not self.library.IResolvable)
        if typing.get_origin(part):
            item = self.value(typing.get_args(part)[-1], name, above)
            return {"someKey": item} if issubclass(typing.get_origin(part), collections.abc.Mapping) else [item]
        if not is_struct(part):
            return {str: f"{name} text", int: len(name), bool: len(name) % 2 == 0, typing.Any: {"snake_key": [name], "camelKey": 1}}[part]
        if self.style != "dicts" or dict[str, typing.Any] not in parts:
            return getattr(self.side, part.__name__)(**self.arguments(part.__init__, part, above))
        return self.arguments(part.__init__, part, above, as_keys=None if in_keywords else part.__jsii_name_mapping__)

    def read(self, value, above=()):
        """Return what every getter gives, with the class of each result."""
        name = type(value).__name__
        kind = getattr(self.theirs, name, None)
        if isinstance(value, list):
            return [self.read(item, above) for item in value]
        if isinstance(value, dict):
            return {key: self.read(item, above) for key, item in value.items()}
        if name.endswith("ProviderFunctions"):
            return name
        if not self.is_generated(kind):
            is_token = hasattr(value, "__jsii_ref__")
            return [name, value.lookup("key") if hasattr(value, "lookup") else value] if is_token else value
        if above.count(kind) > 1:
            return "again"
        found = {"class": name}
        if inspect.isfunction(vars(kind).get("get")):
            found["item"] = self.read(value.get(1 if "index" in hints(kind.get, kind) else "key"), (*above, kind))
        for member_name, member in vars(kind).items():
            # Reading the whole of each block again at every level would only take time.
            is_repeat = len(above) > 2 and member_name.endswith(("_input", "internal_value"))
            if isinstance(member, property) and not member_name.startswith("_") and not is_repeat:
                found[f".{member_name}"] = self.read(getattr(value, member_name), (*above, kind))
        return found

    def set_later(self, element, kind):
        for name, member in vars(kind).items():
            if isinstance(member, property) and member.fset:
                setattr(element, name, self.value(hints(member.fset, kind)["value"], name, [kind]))
            elif name.startswith("put_") and inspect.isfunction(member):
                parameter = inspect.signature(member).parameters.get("value")
                takes_one = parameter and parameter.kind != parameter.KEYWORD_ONLY
                positional = [self.value(hints(member, kind)["value"], name, [kind])] if takes_one else []
                getattr(element, name)(*positional, **self.arguments(member, kind, [kind]))

    def meta_arguments(self, kind, stack):
        parameters = inspect.signature(kind.__init__).parameters
        first = self.library.TerraformResource(stack, "first", terraform_resource_type="any_thing")
        wanted = {"skip_asset_creation_from_local_modules": True}
        if self.style in ("all", "dicts"):
            wanted.update(depends_on=[first], for_each=self.library.TerraformIterator.from_list(["a"]))
        if self.style == "dicts" and "provisioners" in parameters:
            wanted.update(lifecycle={"prevent_destroy": True}, provisioners=[{"type": "local-exec", "command": "a", "workingDir": "b"}])
        return {name: value for name, value in wanted.items() if name in parameters}

    def construct(self, kind, change):
        stack = self.library.TerraformStack(self.library.Testing.app(stub_version=True), "stack")
        arguments = {**self.arguments(kind.__init__, kind, []), **self.meta_arguments(kind, stack)}
        element = getattr(self.side, kind.__name__)(stack, "it", **arguments)
        if change == "reset":
            for name, member in vars(kind).items():
                if name.startswith("reset_") and inspect.isfunction(member):
                    getattr(element, name)()
        elif change:
            Run(self.library, self.theirs, self.side, change).set_later(element, kind)
        if hasattr(kind, "generate_config_for_import"):
            type(element).generate_config_for_import(stack, "to", "from")
        self.library.TerraformLocal(stack, "read", self.read(element))
        # A struct can be given to the library too. jsii refuses theirs if it has no members.
        given = [value for name, value in arguments.items() if name not in META and "()" not in repr(value)]
        self.library.TerraformLocal(stack, "given", [given, self.library.Fn.jsonencode(given)])
        return self.synthesize(stack)

    def call_functions(self, kind):
        stack = self.library.TerraformStack(self.library.Testing.app(stub_version=True), "stack")
        for name, member in vars(kind).items():
            if not name.startswith("_"):
                arguments = {key: self.value(hint, key, []) for key, hint in hints(member, kind).items() if key != "return"}
                self.library.TerraformLocal(stack, name, getattr(getattr(self.side, kind.__name__)("local"), name)(**arguments))
        return self.synthesize(stack)

    def synthesize(self, stack):
        text = json.dumps(stack.to_terraform())
        return json.loads(re.sub(r"TOKEN\.\d+", "TOKEN", text))


META = ["depends_on", "for_each", "lifecycle", "provisioners"]

PROGRAMS = {
    "sets every argument": ("all", None),
    "sets what is required": ("required", None),
    "gives references": ("references", None),
    "gives empty blocks": ("hollow", None),
    "gives dicts": ("dicts", None),
    "resets every argument": ("all", "reset"),
    "sets every argument later": ("required", "all"),
    "gives dicts later": ("required", "dicts"),
}


class Programs:
    def __init__(self, library, theirs, ours):
        self.library = library
        self.sides = [theirs, ours]

    def difference(self, style, program):
        return first_difference(*(program(Run(self.library, self.sides[0], side, style)) for side in self.sides), "")

    def compare(self, counts):
        for kind in (getattr(self.sides[0], name) for name in self.sides[0].__all__ if name[0].isupper()):
            found = {}
            if issubclass(kind, self.library.TerraformElement):
                for title, (style, change) in PROGRAMS.items():
                    found[title] = self.difference(style, lambda run, kind=kind, change=change: run.construct(kind, change))
            elif kind.__name__.endswith("ProviderFunctions"):
                found["calls every function"] = self.difference("all", lambda run, kind=kind: run.call_functions(kind))
            counts["Programs"] += len(found)
            yield from (f"a program that {title}: {text[:300]}" for title, text in found.items() if text)
