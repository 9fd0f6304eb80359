"""Input past a limit gets a message that names it, and users' text stays text."""

import json
import subprocess

import pytest

from devkit.measures import limits


@pytest.mark.parametrize("name", limits.PAST)
def test_input_past_a_limit_is_refused(limber, name, tmp_path):
    arguments, message = limits.PAST[name]
    done = limber(*arguments(tmp_path), check=False)
    assert done.returncode == 1 and message in done.stdout + done.stderr


ODD_NAME = '-*\\ "x"; $(touch made) `y`\n#error <b>.uasm'
ODD_TEXT = "*/ #error \\ </text> '; $(touch made) {}"


def test_names_and_messages_stay_text(limber, tmp_path):
    source = tmp_path / ODD_NAME
    source.write_text(f'.input a\n.output r\nmov r, a\nrequire size(a), "bad-1", "{ODD_TEXT}"\n')
    (tmp_path / "image.c").write_text(limber("asm", source, "--format=c").stdout)
    subprocess.run(
        ["gcc", "-Wall", "-Werror", "-Wno-unused", "-c", "image.c"], cwd=tmp_path, check=True
    )

    timeline = tmp_path / "timeline.json"
    done = limber("run", source, "a=0", "--json", "--timeline", timeline, check=False)
    assert json.loads(done.stdout)["error"] == ODD_TEXT
    events = json.loads(timeline.read_text())["traceEvents"]
    assert any(ODD_TEXT in event["name"] and ODD_NAME in event["args"]["line"] for event in events)

    limber("disasm", source, "-o", tmp_path / "machine.uasm")
    assert ODD_TEXT in limber("run", tmp_path / "machine.uasm", "a=0", check=False).stderr


ESCAPES = "\x1b]0;title\x07\x9b2J\x7f\u202e"


@pytest.fixture
def escaped_files(limber, tmp_path):
    program = f".input a\n.input secret k\n.output r\n.small i\nmov r, a ; {ESCAPES}\nlen i, k\n"
    program += f'reveal i, "{ESCAPES}"\n.print "{ESCAPES}"\nfail "bad", "{ESCAPES}"\n'
    files = {
        "good.uasm": program,
        "bad.uasm": f'mvo r, a ; {ESCAPES}\n{ESCAPES}\n.include "{ESCAPES}"\n',
        "refusing.uasm": f'.error "{ESCAPES}"\n',
        "cases": json.dumps({"id": ESCAPES, "a": 1, "k": 1}, ensure_ascii=False),
    }
    paths = {name: tmp_path / f"{ESCAPES}{name}" for name in [*files, "image", "missing"]}
    for name, text in files.items():
        paths[name].write_text(text)
    limber("asm", paths["good.uasm"], "-o", paths["image"])
    return paths


@pytest.mark.parametrize(
    "command",
    [
        "check bad.uasm",
        "check refusing.uasm",
        "check good.uasm",
        "run missing",
        "run good.uasm a=1 k=1 --trace --profile",
        "run image --cases cases",
        "run image --cases cases --json",
        "asm good.uasm --format=listing",
        "disasm image",
    ],
)
def test_control_characters_are_shown_as_text(limber, escaped_files, command):
    done = limber(*(escaped_files.get(word, word) for word in command.split()), check=False)
    shown = done.stdout + done.stderr
    assert "]0;title" in shown and not set(shown) & set("\x1b\x07\x9b\x7f\u202e")
    assert "--json" not in command or json.loads(done.stdout)["id"] == ESCAPES


@pytest.mark.parametrize(
    "command",
    [
        ["asm", "ladder", "--set=program_words=64", "-o"],
        ["disasm", "README.md", "-o"],
        ["run", "ladder", "--cases=/dev/null", "--timeline"],
        ["run", "ladder", "lost=1", "--on=rtl", "--wave"],
    ],
)
def test_a_failed_command_leaves_the_old_output(limber, tmp_path, command):
    (tmp_path / "kept").write_text("old")
    assert limber(*command, tmp_path / "kept", check=False).returncode != 0
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
