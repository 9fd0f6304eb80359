"""The command line's contract: values, sizes, cases, results and exit statuses."""

import json
import struct
import zlib

import pytest

from devkit.paths import ROOT
from devkit.running import run_cases

SEVEN = ["base=3", "exponent=5", "modulus=7"]


def run_lines(limber, lines, *options):
    text = "\n".join(lines)
    done = limber(
        "run", "ladder", "--json", "--cases=/dev/stdin", *options, check=False, input=text
    )
    return done, [json.loads(line) for line in done.stdout.splitlines()]


def test_one_case(limber):
    assert limber("run", "ladder", *SEVEN).stdout.startswith("result = 0x5\ncycles = ")
    padded = limber("run", "ladder", "base=0X0003", "exponent=005", "modulus=0x7", "--json").stdout
    assert padded == limber("run", "ladder", *SEVEN, "--json").stdout
    assert list(json.loads(padded)) == [
        "id",
        "outputs",
        "cycles",
        "setup_cycles",
        "products",
        "cycles_per_product",
    ]


def test_each_bad_case_is_its_own_error(limber):
    lines = {
        '{"id": "a", "base": -31337}': "bad-value",
        '{"id": 2, "base": ""}': "bad-value",
        '{"base": 31337.5}': "bad-value",
        '{"base": "0x31337g"}': "bad-value",
        '{"base": null}': "bad-value",
        '{"base": 31337, "base": 31337}': "repeated-input",
        '{"bass": 31337}': "missing-input",
        "[31337]": "bad-case",
        '{"base": 31337': "bad-case",
        '{"base": "' + "9" * 1_000_000 + '"}': "too-long",
        '{"base": 100000000000000000000000000000001, "note": 1}': None,
    }
    done, results = run_lines(limber, ["", *lines, " "], "exponent=1", "modulus=1001")
    assert [result.get("code") for result in results] == list(lines.values())
    assert [result["id"] for result in results[:3]] == ["a", 2, None]
    assert results[-1]["outputs"] == {"result": hex((10**32 + 1) % 1001)}
    assert done.returncode == 1 and "31337" not in done.stdout + done.stderr


def test_a_case_that_cannot_be_read_names_the_cause(limber):
    lines = {
        '{"base": 31337,}': "trailing comma at column 16",
        '{"base": NaN}': "expected value at column 10",
        '{"base": 31337}, {"base": 2}': "trailing characters at column 16",
        '[{"base": 31337}]': "on a line of its own",
        "{": "on a line of its own",
        "31337": "on a line of its own",
        '{"base": 31337.0}': "has a point or a comma",
        '{"base": "31,337"}': "has a point or a comma",
    }
    done, results = run_lines(limber, lines, "exponent=1", "modulus=1001")
    for result, cause in zip(results, lines.values(), strict=True):
        assert cause in result["error"]
    assert "337" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("line", "status", "mismatch"),
    [
        ('{"result": "0x5"}', 0, None),
        ('{"result": 4}', 1, ["result"]),
        ('{"exponent": 0, "result": true}', 0, None),
        ('{"result": null}', 1, ["result"]),
        ('{"modulus": 8, "result": null}', 0, None),
        ('{"modulus": 8, "result": 3}', 1, ["result"]),
    ],
)
def test_expected_values(limber, line, status, mismatch):
    done, [result] = run_lines(limber, [line], *SEVEN)
    assert (done.returncode, result.get("mismatch")) == (status, mismatch)
    assert "1 outputs checked" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["run", "ladder", "--cases=/dev/null"], 1, "empty"),
        (["run", "ladder", "base=3"], 1, "`modulus`, `exponent` are missing"),
        (["run", "ladder", *SEVEN, "base=3"], 1, "`base` is given twice"),
        (["run", "ladder", *SEVEN, "--bits=exponent=2"], 1, "declared 2 bits"),
        (
            ["run", "ladder", *SEVEN, "--bits=exponent=4097"],
            1,
            "`exponent` is longer than the 4096",
        ),
        (["run", "ladder", *SEVEN, "bass=3"], 2, "no input `bass`"),
        (["run", "ladder", "--cases=absent.jsonl"], 2, "cannot read absent.jsonl"),
        (["run", "ladder:other"], 2, "one of main"),
        (["run", "lader"], 2, "no program `lader`"),
        (["check", "ladder", "-DWINDOW=3"], 2, "no `.const WINDOW`"),
        (["check", "ladder", "--core=quick"], 2, "no core `quick`"),
        (["check", "ladder", "--set=stage=3"], 2, "unknown field `stage`"),
        (["check", "ladder", "--set=stages=0"], 2, "from 1 to 255"),
        (["check", "ladder", "--set=read_ports=1"], 2, "only one stage"),
        (["show", "nothing"], 2, "nothing built in"),
    ],
)
def test_exit_statuses(limber, arguments, status, message):
    done = limber(*arguments, check=False)
    assert done.returncode == status and message in done.stderr


def test_sizes_follow_the_modulus_unless_a_secret_outgrows_it(limber):
    def cycles(exponent, *options):
        case = {"base": 2, "exponent": exponent, "modulus": 2**39 + 1}
        return run_cases("ladder", [case], *options)[0].cycles

    assert cycles(0) == cycles(2**40 - 1) == cycles(1, "--bits=exponent=40")
    assert cycles(2**40) == cycles(2**64 - 1) == cycles(1, "--bits=exponent=4096") > cycles(0)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_change_nothing(limber, tmp_path, line_end):
    lines = ['{"base": 2, "result": 4}', '{"base": 3, "result": 5}']
    (tmp_path / "cases.jsonl").write_bytes(line_end.join(lines).encode("utf-8-sig"))
    done = limber("run", "ladder", "--json", "--cases", tmp_path / "cases.jsonl", *SEVEN)
    assert done.stdout == run_lines(limber, lines, *SEVEN)[0].stdout


def test_the_cycle_limit_is_exact(limber):
    case = {"base": 3, "exponent": 5, "modulus": 7}
    [result] = run_cases("ladder", [case])
    assert run_cases("ladder", [case], f"--max-cycles={result.cycles}") == [result]
    assert run_cases("ladder", [case], f"--max-cycles={result.cycles - 1}")[0].code == "cycle-limit"


def test_lists(limber, tmp_path):
    cores = map(json.loads, limber("cores", "--json").stdout.splitlines())
    multipliers = {core["name"]: core["multipliers"] for core in cores}
    assert multipliers == {"tiny": 3, "compact": 5, "fast": 22, "max": 122} | {
        "least": 2,
        "swift": 38,
        "hybrid": 27,
        "thrifty": 24,
        "karatsuba": 36,
        "orup": 16,
        "systolic": 132,
        "multiplexed": 36,
        "multiplierless": 0,
    }
    assert multipliers.keys() == {path.stem for path in (ROOT / "hw/cores").glob("*.toml")}
    programs = map(json.loads, limber("programs", "--json").stdout.splitlines())
    sources = (ROOT / "firmware/microcode/programs").glob("*.uasm")
    assert [program["name"] for program in programs] == sorted(path.stem for path in sources)
    (tmp_path / "mine.toml").write_text(limber("show", "tiny").stdout.upper())
    from_file = limber("run", "ladder", *SEVEN, "--core", tmp_path / "mine.toml")
    assert from_file.stdout == limber("run", "ladder", *SEVEN, "--core=tiny").stdout


def test_an_empty_core_file_is_refused(limber, tmp_path):
    (tmp_path / "empty.toml").write_text("# nothing\n")
    done = limber("check", "ladder", "--core", tmp_path / "empty.toml", check=False)
    assert done.returncode == 2 and "sets no keys" in done.stderr


def newer(image):
    body = image[:4] + struct.pack("<I", 2) + image[8:-4]
    return body + struct.pack("<I", zlib.crc32(body))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda image: image[:-4], [], "truncated or corrupt"),
        (lambda image: image[:9], [], "truncated or corrupt"),
        (lambda image: image[:99] + bytes([image[99] ^ 1]) + image[100:], [], "corrupt"),
        (lambda image: b"text", [], "not a Limber image"),
        (lambda image: image.hex().encode(), [], "the binary file that `limber asm` writes"),
        (lambda image: b"halt\n", [], "a source's name ends in .uasm"),
        (newer, [], "needs a newer limber"),
        (bytes, ["--core=max"], "11 stage"),
        (bytes, ["--set=memory_digits=1024"], "needs memory_digits"),
    ],
)
def test_an_image_runs_only_whole_and_on_its_core(limber, tmp_path, change, options, message):
    image = tmp_path / "ladder.img"
    limber("asm", "ladder", "-o", image)
    assert limber("run", image, *SEVEN).stdout == limber("run", "ladder", *SEVEN).stdout
    image.write_bytes(change(image.read_bytes()))
    done = limber("run", image, *SEVEN, *options, check=False)
    assert done.returncode == 1 and message in done.stderr
