"""Compares two folders of bindings: compare.py LIBRARY THEIRS OURS. It prints what it has counted, or fails with the differences."""

import collections
import importlib
import json
import pathlib
import sys

from meaning import Programs
from names import compare_names

library_name, theirs, ours = sys.argv[1:]
sys.path.insert(0, ".")
library = importlib.import_module(library_name)
counts = collections.Counter()
differences = []

# cdktn's own provider imports its functions from where they are not.
for folder in pathlib.Path(theirs).glob("*/provider_functions"):
    (folder.parent / "provider" / "functions.py").write_text("from ..provider_functions import *\n")

for file in sorted(pathlib.Path(theirs).rglob("__init__.py")):
    package = ".".join(file.parent.parts[1:])
    if package.endswith("_jsii"):
        continue
    modules = [importlib.import_module(f"{folder}.{package}") for folder in (theirs, ours)]
    counts["Files"] += 1
    found = list(compare_names(*modules, counts)) or Programs(library, *modules).compare(counts)
    differences += [f"{package}: {text}" for text in found]

if differences:
    sys.exit("\n".join([*differences[:50], f"{len(differences)} differences"]))
print(json.dumps(counts))
