"""Requires every public name and parameter of their bindings in ours, with types that fit wherever theirs do."""

import collections.abc
import inspect
import sys
import types
import typing


def hints(function, owner):
    # They hide their imports once a module is loaded.
    return typing.get_type_hints(function, {**function.__globals__, **vars(sys.modules[owner.__module__])})


def alternatives(hint):
    return typing.get_args(hint) if typing.get_origin(hint) in (typing.Union, types.UnionType) else (hint,)


def fits(narrow, wide):
    """Report whether each value of one type is of another. Generated classes count by name."""

    def fits_one(a, b):
        if typing.Any in (a, b):
            return b is typing.Any
        if not typing.get_origin(a) or not typing.get_origin(b):
            return a.__name__ == b.__name__ or (a, b) == (int, float)
        return issubclass(typing.get_origin(a), typing.get_origin(b)) and fits(typing.get_args(a)[-1], typing.get_args(b)[-1])

    return all(any(fits_one(a, b) for b in alternatives(wide)) for a in alternatives(narrow))


def compare_functions(theirs, ours, their_class, our_class):
    wanted, found = (inspect.signature(f).parameters for f in (theirs, ours))
    wanted_types, found_types = hints(theirs, their_class), hints(ours, our_class)
    positional = [[p.name for p in parameters.values() if p.kind != p.KEYWORD_ONLY] for parameters in (wanted, found)]
    if set(wanted) != set(found) or positional[0] != positional[1]:
        yield f"takes {list(found)}, not {list(wanted)}"
        return
    for name, parameter in wanted.items():
        if parameter.default != found[name].default:
            yield f"has {found[name]}, not {parameter}"
        if name in wanted_types and not fits(wanted_types[name], found_types[name]):
            yield f"takes {name} as {found_types[name]}, not {wanted_types[name]}"
    if not fits(found_types["return"], wanted_types["return"]):
        yield f"returns {found_types['return']}, not {wanted_types['return']}"


def functions_of(member):
    if isinstance(member, property):
        return {role: function for role, function in [("getter", member.fget), ("setter", member.fset)] if function}
    return {"function": getattr(member, "__func__", member)}


def compare_classes(theirs, ours, counts):
    for base in theirs.__bases__:
        if not issubclass(ours, base):
            yield f"is no {base.__name__}"
    for name, member in vars(theirs).items():
        if name.startswith("_") and name != "__init__":
            continue
        counts["Members"] += 1
        if not hasattr(ours, name):
            yield f"lacks {name}"
        elif name.isupper():
            if getattr(theirs, name) != getattr(ours, name):
                yield f"{name} is {getattr(ours, name)}"
        else:
            found = functions_of(inspect.getattr_static(ours, name))
            for role, function in functions_of(member).items():
                if role in found:
                    yield from (f"{name} {text}" for text in compare_functions(function, found[role], theirs, ours))
                else:
                    yield f"{name} lacks a {role}"


def compare_names(theirs, ours, counts: collections.Counter):
    for name in theirs.__all__:
        counts["Exports"] += 1
        if name not in ours.__all__ or not hasattr(ours, name):
            yield f"lacks {name}"
        elif name[0].isupper():
            yield from (f"{name} {text}" for text in compare_classes(getattr(theirs, name), getattr(ours, name), counts))
