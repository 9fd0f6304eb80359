"""The manual's drawings say what the model and the definitions do."""

from xml.etree import ElementTree

from devkit.isa import ISA
from devkit.pages import ring
from devkit.paths import DOCS


def test_the_ring_is_drawn_at_the_model_s_cycles():
    assert ring.DRAWING.read_text() == ring.drawing(), "run `scripts/python -m devkit.pages.ring`"


def test_the_memory_map_has_every_register_at_its_address():
    texts = ElementTree.parse(DOCS / "memory.svg").iterfind(".//{*}text")
    lines = {text.text for text in texts}
    assert {f"{4 * row['at']:#05x} {name}" for name, row in ISA["registers"].items()} <= lines
