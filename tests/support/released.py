"""Reads the samples in `tests/released/`, which a release's own `limber` wrote."""

import json

from devkit.paths import ROOT

RELEASED = ROOT / "tests/released"


def stored_image(path):
    """The samples hold an image as hex."""
    return bytes.fromhex(path.read_text())


def stored_cases(path):
    """The lines to run, and for each its outputs or the code of its error."""
    lines = list(map(json.loads, path.read_text().splitlines()))
    cases = [line["in"] | ({"entry": line["entry"]} if "entry" in line else {}) for line in lines]
    return cases, [line["out"] for line in lines]
