"""Draws docs/ring.svg: a few products and sums on `fast`, at the cycles that the model gives."""

import json
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from devkit.isa import ISA
from devkit.paths import BINARY, DOCS, ROOT, Command

DRAWING = DOCS / "ring.svg"
BITS = 256
SOURCE = f"""
.const   P = (1 << 256) - (1 << 224) + (1 << 192) + (1 << 96) - 1
.input   a, b, bits={BITS}
.output  result
.modulus m, value=P
.residue x, y, s, d, p, q, t, mod=m
        setmod  m, P
        enter   x, a
        enter   y, b
        mul     p, x, x
        mul     q, y, y
        add     s, x, y
        sub     d, x, y
        mul     t, s, d
        add     p, p, q
        mul     t, t, p
        leave   result, t
"""
SIGNS = {"mul": "·", "add": "+", "sub": "\N{MINUS SIGN}"}
PRODUCT_COLOURS = ["#8fbcea", "#f5b971", "#9bd3a0", "#cdb0e8"]
SUM_COLOUR = "#f7e38b"

CORE = tomllib.loads((ROOT / "hw/cores/fast.toml").read_text())
QUOTIENT = ISA["quotients"][f"delay{CORE['delay']}"]
STAGES, LAG = CORE["stages"], QUOTIENT["stage_cycles"]
DIGITS = -(-(BITS + 2) // CORE["digit_bits"]) + QUOTIENT["extra_digits"]
PADDING = -(DIGITS + QUOTIENT["extra_digits"]) % STAGES
PASSES = (DIGITS + QUOTIENT["extra_digits"] + PADDING) // STAGES
PASS_CYCLES = max(DIGITS + 1, STAGES * LAG + ISA["timing"]["ring_turn"])

LEFT, CYCLE, CYCLES, LANE = 120, 3.2, 240, 14
SEQUENCER, RING = 50, 100
RESULTS = RING + STAGES * LANE + 14
SUMS = RESULTS + 36
AXIS = SUMS + 36
WIDTH, HEIGHT = LEFT + CYCLE * CYCLES + 22, AXIS + 76

Event = dict[str, Any]


def events() -> list[Event]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ring.uasm").write_text(SOURCE)
        command: Command = [BINARY, "run", "ring.uasm", "a=3", "b=2", "--timeline", "ring.json"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        every = json.loads(Path(folder, "ring.json").read_text())["traceEvents"]
    shown = [event for event in every if event["name"].split()[0] in SIGNS]
    first = min(event["ts"] for event in shown)
    return [event | {"ts": event["ts"] - first} for event in shown]


def text(x: float, y: float, words: object, anchor: str = "middle", size: int = 12) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}" font-size="{size}">{words}</text>'


def bar(cycle: int, cycles: int, y: int, height: int, fill: str, words: str = "") -> str:
    x, width = LEFT + cycle * CYCLE, cycles * CYCLE
    box = f'<rect x="{x:g}" y="{y}" width="{width:g}" height="{height}" fill="{fill}" '
    label = text(x + width / 2, y + height / 2 + 4, words, size=11) if words else ""
    return box + 'stroke="#555" stroke-width="0.5"/>' + label


def paler(colour: str) -> str:
    return "#" + bytes(255 - (255 - part) // 4 for part in bytes.fromhex(colour[1:])).hex()


def formula(event: Event) -> str:
    instruction, d, a, b = event["name"].replace(",", "").split()
    return f"{d}={a}{SIGNS[instruction]}{b}"


def product(event: Event, colour: str) -> Iterator[str]:
    enters = event["ts"] + 1 + ISA["timing"]["feed"]
    for iteration in range(PASSES * STAGES):
        turn, stage = divmod(iteration, STAGES)
        begins = enters + turn * PASS_CYCLES + stage * LAG
        fill = paler(colour) if iteration < PADDING else colour
        words = f"pass {turn + 1}" if stage == STAGES // 2 else ""
        yield bar(begins, DIGITS + 1, RING + stage * LANE, LANE, fill, words)
    first_digit = event["ts"] + event["dur"] - DIGITS
    assert first_digit == begins + LAG + QUOTIENT["exit_cycles"], "the model's ring is another"
    yield text(LEFT + (enters + DIGITS / 2) * CYCLE, RING - 6, formula(event))
    yield bar(first_digit, DIGITS, RESULTS, 22, colour, formula(event))


def frame() -> Iterator[str]:
    title = f"Four {BITS}-bit products and three sums on the preset fast"
    yield f"<title>{title}</title>"
    yield '<rect width="100%" height="100%" rx="8" fill="#fff"/>'
    yield text(WIDTH / 2, 28, title, size=15)
    for cycle in range(0, CYCLES + 1, 20):
        x = LEFT + cycle * CYCLE
        yield f'<path d="M{x:g} {SEQUENCER - 6}V{AXIS}" stroke="#e6e6e6"/>'
        yield text(x, AXIS + 14, cycle)
    lanes = {"Sequencer": SEQUENCER, "Product written": RESULTS, "Sum unit": SUMS}
    for name, y in (lanes | {"Cycle": AXIS - 1}).items():
        yield text(LEFT - 10, y + 15, name, "end")
    for stage in range(STAGES):
        yield text(LEFT - 10, RING + stage * LANE + 11, f"Stage {stage + 1}", "end", 11)
    legend = [
        (0, PRODUCT_COLOURS[0], "An iteration, in its product's colour"),
        (95, paler(PRODUCT_COLOURS[0]), "An iteration of padding"),
        (170, SUM_COLOUR, "A sum or a difference"),
    ]
    for cycle, fill, meaning in legend:
        yield bar(cycle, 8, AXIS + 40, LANE, fill)
        yield text(LEFT + (cycle + 10) * CYCLE, AXIS + 51, meaning, "start")


def drawing() -> str:
    shown = events()
    products = [event for event in shown if event["args"]["routine"] == "product"]
    colours = dict(zip((event["name"] for event in products), PRODUCT_COLOURS, strict=True))
    shapes = list(frame())
    for event in shown:
        colour, cycles = colours.get(event["name"], SUM_COLOUR), (event["ts"], event["dur"])
        if event in products:
            shapes += product(event, colour)
        elif event["args"]["routine"]:
            shapes.append(bar(*cycles, SUMS, 22, colour, formula(event)))
        else:
            shapes.append(bar(*cycles, SEQUENCER, 22, colour, event["name"].split()[0]))
    size = f'width="{WIDTH:g}" height="{HEIGHT}" viewBox="0 0 {WIDTH:g} {HEIGHT}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" fill="#222">'
    return "\n".join([head, *shapes, "</svg>\n"])


if __name__ == "__main__":
    DRAWING.write_text(drawing())
