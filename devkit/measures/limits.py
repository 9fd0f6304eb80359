"""Input past each limit, and input of two sizes below the limits."""

import json
from collections.abc import Callable
from pathlib import Path

Arguments = Callable[[Path], list[object]]
HEAD = ".input a\n.output r\n.small i\nmov i, 0\nmov r, a\n"
ROOMY = ["--set=program_words=32768"]


def written(folder: Path, name: str, text: str) -> Path:
    (folder / name).write_text(text)
    return folder / name


def checking(text: str, *options: str) -> Arguments:
    return lambda folder: ["check", written(folder, "p.uasm", HEAD + text), *options]


def doubling(kind: str, use: str, leaf: str, levels: int) -> str:
    """Each level uses the one below it twice."""
    bodies = [leaf, *(f"{use}{n}\n{use}{n}" for n in range(levels))]
    return (
        "".join(f"{kind} m{n}\n{body}\n.end\n" for n, body in enumerate(bodies)) + f"{use}{levels}"
    )


def including(count: int, padding: str) -> Arguments:
    def arguments(folder: Path) -> list[object]:
        for n in range(count):
            written(folder, f"{n}.inc", f'{padding}\n.include "{n + 1}.inc"')
        return checking('.include "0.inc"')(folder)

    return arguments


def running(line: str, count: int = 1) -> Arguments:
    return lambda folder: [
        "run",
        "modmul",
        "--cases",
        written(folder, "cases", f"{line}\n" * count),
    ]


WIDE = ".integer " + ", ".join(f"u{n}" for n in range(100)) + "\n"
PAST: dict[str, tuple[Arguments, str]] = {
    "A source of over 1 MiB": (checking("mov i, i\n" * 120_000), "limit of 1 MiB"),
    "Includes of over 1 MiB in all": (including(3, ";" * 500_000), "limit of 1 MiB"),
    "A line of over 256 tokens": (checking("mov i, " + "(" * 900_000), "256 tokens"),
    "Blocks over 32 deep": (checking(".when i\n" * 100_000), "32 deep"),
    "Macros over 128 deep": (checking(".macro m\nm\n.end\nm"), "nest too deep"),
    "Includes over 128 deep": (including(200, ""), "nest too deep"),
    "Over 200,000 statements, from macros": (
        checking(doubling(".macro", "m", "mov i, i + 1", 40)),
        "200000 statements",
    ),
    "The same, with long lines": (
        checking(doubling(".macro", "m", ".const X = " + "+".join(["(1 << 16000) / 3"] * 30), 40)),
        "expands to",
    ),
    "The same, with probes": (
        checking(doubling(".macro", "m", ".print " + ", ".join(["1 << 16000"] * 60), 40)),
        "expands to",
    ),
    "Over 50,000 steps, from calls": (
        checking(doubling(".proc", "call m", "mov i, i", 40)),
        "50000 steps",
    ),
    "Calls over 64 deep": (
        checking(
            "".join(f".proc p{n}\ncall p{n + 1}\n.end\n" for n in range(3000))
            + ".proc p3000\n.end\ncall p0"
        ),
        "64 deep",
    ),
    "Over 4,096 registers": (checking(doubling(".macro", "m", WIDE, 20)), "4096 registers"),
    "A constant of over 16,384 bits": (checking(".const X = " + "9" * 900_000), "16384 bits"),
    "A program too long for the core": (checking("mov i, i + 1\n" * 45_000), "program words"),
    "A name of over 256 characters": (checking("mov i, a" + ".a" * 100_000), "256 characters"),
    "Structs over 32 deep": (
        checking(".struct s0 x\n" + "".join(f".struct s{n + 1} s{n} x\n" for n in range(30_000))),
        "structs nest at most 32",
    ),
    "Structs as each other's index": (
        checking(
            f".modulus m\n.struct s x, y\n.residue s t[2], mod=m\nmov i, {'t[' * 80}i{']' * 80}"
        ),
        "cannot be an index",
    ),
    "Over 1,024 of `repoint`": (checking('repoint "all"\n' * 20_000), "at most 1024"),
    "A case of over 1,024 keys": (running("{" + '"k":1,' * 4_000_000 + '"a":1}'), "1024 keys"),
    "Many wrong lines": (checking("mvo i\n" * 150_000), "did you mean"),
    "An operand of a million digits": (
        running(json.dumps({"a": "9" * 10**6, "b": 1, "modulus": 3})),
        "too-long",
    ),
    "An endless file of cases": (lambda _: ["run", "modmul", "--cases=/dev/zero"], "64 MiB"),
    "An endless image": (lambda _: ["run", "/dev/zero"], "4 MiB"),
    "An endless loop, with a limit of 10 M cycles": (
        lambda folder: [
            "run",
            written(folder, "p.uasm", f"{HEAD}.while 1\n.end"),
            "a=1",
            "--max-cycles=10000000",
        ],
        "cycle-limit",
    ),
}

LOOP = ".when i\niadd r, r, a\n.end\n"
CASE = json.dumps({"a": hex(3**150), "b": hex(5**100), "modulus": hex(2**255 - 19)})
FIELD = (
    ".const P = (1 << 255) - 19\n.modulus m, value=P\n.residue x, y, z, mod=m\n"
    "setmod m, P\nenter x, a\nmov y, x\nmov z, x\n"
)
LINES = "mul z, x, y\nadd x, z, y\nmul z, x, x\nsub y, z, x\n"


def repeated(text: str, count: int) -> tuple[Arguments, Arguments]:
    """The text so many times and ten times as often, each time with its number in place of `#`."""

    def program(times: int) -> Arguments:
        body = "".join(text.replace("#", str(number)) for number in range(times))
        return checking(f"{FIELD}{body}leave r, x\n", "--core=max", *ROOMY)

    return program(count), program(10 * count)


GROWTH: dict[str, tuple[Arguments, Arguments]] = {
    "Assembling 100 and 1,000 blocks, of 10 words each": (
        checking(LOOP * 100, *ROOMY),
        checking(LOOP * 1000, *ROOMY),
    ),
    "Assembling 3,200 and 32,000 lines of `mul`, `add` and `sub`": repeated(LINES, 800),
    "The same in 350 and 3,500 loops": repeated(f".while i\n{LINES}.end\n", 350),
    "The same after 600 and 6,000 labels": repeated(
        "br i, at#\nhalf x, x\nat#: add y, x, y\n", 600
    ),
    "The same in 18 and 180 procedures": repeated(f"call p#\n.proc p#\n{LINES * 40}.end\n", 18),
    "The same with 400 and 4,000 registers": repeated(
        f".residue t#, mod=m\nmul t#, x, y\n{LINES}add x, x, t#\n", 400
    ),
    "Assembling 15 and 150 constants, each used 100 times": repeated("mul x, x, # + 2\n" * 100, 15),
    "Running 1,000 and 10,000 cases of `modmul`": (running(CASE, 1000), running(CASE, 10_000)),
}
