"""`tests/` and `bench/` both import `devkit/`, and never each other."""

import ast

import pytest

from devkit.paths import ROOT


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""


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
