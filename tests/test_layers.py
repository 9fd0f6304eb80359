"""Imports go one way in Python and Scala. For Rust, see `asm/tests/library/imports.rs`."""

import ast
import graphlib
import re

import pytest

from devkit.paths import ROOT


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("tests", {"bench"}),
        ("soc/tests", {"bench"}),
        ("bench", {"tests"}),
        ("devkit", {"bench", "tests"}),
        ("soc/litex_limber", {"bench", "tests", "devkit"}),
    ],
)
def test_imports_go_one_way(folder, forbidden):
    found = [(path, name) for path in (ROOT / folder).rglob("*.py") for name in imported(path)]
    assert found
    assert [(path, name) for path, name in found if name.split(".")[0] in forbidden] == []


def python_modules():
    """Each module's name, with the names that it imports."""
    for folder in ("bench", "devkit", "tests", "soc/litex_limber"):
        for path in (ROOT / folder).rglob("*.py"):
            parts = path.relative_to((ROOT / folder).parent).with_suffix("").parts
            yield ".".join(parts).removesuffix(".__init__"), list(imported(path))


def scala_packages():
    for path in (ROOT / "hw/src").rglob("*.scala"):
        text = path.read_text()
        package = re.search(r"^package (\S+)", text, re.MULTILINE)[1]
        imports = re.findall(r"^ *import ([\w.]+)(?:\{([^}]*)\})?", text, re.MULTILINE)
        yield package, [stem + name.strip() for stem, names in imports for name in names.split(",")]


def circle(importers):
    """A circle among the parts of one package, or None. A part stands for all that it holds."""
    known = {name for name, _ in importers}
    graph = graphlib.TopologicalSorter()
    for name, imports in importers:
        for other in imports:
            while other and other not in known:
                other = other.rpartition(".")[0]
            own, its = name.split("."), other.split(".")
            for depth in range(1, min(len(own), len(its)) + 1):
                if own[:depth] != its[:depth]:
                    graph.add(".".join(own[:depth]), ".".join(its[:depth]))
                    break
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


@pytest.mark.parametrize(
    ("find", "backwards"),
    [
        (python_modules, ("devkit.paths", ["devkit.pages.tables.main"])),
        (scala_packages, ("limber.family", ["limber.bus.Limber"])),
    ],
)
def test_imports_have_no_circle(find, backwards):
    importers = list(find())
    assert circle(importers) is None
    assert circle([*importers, backwards]) is not None
