"""Keys that stay, and what a host or a later program can learn of them."""

import ctypes
import subprocess

import pytest

from devkit import reference
from devkit.paths import BINARY
from devkit.running import run_cases
from tests.driver.driver_bench import CORE, Driver, Input, Number, number, rsa_key
from tests.support.images import slots_of

SECRET, INPUT = 0xC0FFEE_0DDBA11_5EED_F00D_FACE_1, 0xABCDEF_0123_4567_89
PROGRAM = """
.lockable "its key guards nothing"
.input key modulus, bits=144
.input key secret factor, bits=144
.modulus m, bits=144
.residue x, y, mod=m
.small good
.macro work input, result
    setmod m, modulus
    enter x, input
    enter y, factor
    mul x, x, y
    leave result, x
.end
.entry product
  .input secret a, bits=144
  .output result, bits=144
    work a, result
    bits good, a, 0, 16
    require good & 1, "even", "a is even"
.end
.entry endless
  .input secret b, bits=144
  .output never, bits=144
    work b, never
  .while 1
    mul x, x, x
  .end
.end
"""

# Machine code that shows the host both digit memories, and whether the registers hold anything.
WINDOW, MODULUS_WINDOW, LEFT_OVER = 20, 21, 22
DIGITS = 3000
THIEF = f"""
.entry thief, at=steal
    .output window, slot={WINDOW}, at=0, bits={18 * DIGITS}
    .output moduli, slot={MODULUS_WINDOW}, at={DIGITS}, bits=1800
    .output left_over, slot={LEFT_OVER}, at={DIGITS + 200}, bits=18
.end
steal:
{"".join(f"or r8, r8, r{n}{chr(10)}" for n in [*range(9, 224), *range(240, 256)])}
    take r9, 0
    or r8, r8, r9
    take r9, 1
    or r8, r8, r9
    li r9, {DIGITS + 200}
    setlen r9, r9, 1
    run literal, r9, r8
    li r8, 1
    li r9, {DIGITS}
    setlen r9, r9, 100
    run literal, r9, r8
    li r10, 32768
    setlen r10, r10, 100
    run halve, r9, r10
    li r{255 - WINDOW}, {18 * DIGITS}
    li r{255 - MODULUS_WINDOW}, 1800
    li r{255 - LEFT_OVER}, 18
    halt
"""
PRODUCT, ENDLESS, STEAL = range(3)
MODULUS = 2**127 - 1


@pytest.fixture(scope="module")
def image(limber, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vault")
    (folder / "p.uasm").write_text(PROGRAM)
    (folder / "both.uasm").write_text(limber("disasm", folder / "p.uasm", *CORE).stdout + THIEF)
    limber("asm", folder / "both.uasm", "-o", folder / "both.img")
    return (folder / "both.img").read_bytes()


class Vault(Driver):
    def __init__(self, library, image):
        super().__init__(library)
        self.image, self.slots = image, slots_of(image)
        assert self.load(image) == "ok"

    def give(self, **inputs):
        return [self.write(self.slots[name], 127, value) for name, value in inputs.items()]

    def product(self, a):
        self.give(a=a)
        error = self.run(PRODUCT)
        return self.read(self.slots["result"], 20)[1] if error == "ok" else error

    def loot(self):
        """The digit memory, and whether the modulus memory and the registers hold anything."""
        assert self.run(STEAL) == "ok"
        found = [self.read(slot, 7000) for slot in (WINDOW, MODULUS_WINDOW, LEFT_OVER)]
        assert [error for error, _ in found] == ["ok"] * 3
        return found[0][1], bool(found[1][1]), bool(found[2][1])


@pytest.fixture
def vault(library, image):
    vault = Vault(library, image)
    assert vault.give(modulus=MODULUS, factor=SECRET) == ["ok", "ok"]
    return vault


def holds(memory, number):
    return f"{number:b}" in f"{memory:b}"


def works(vault):
    return vault.product(INPUT) == INPUT * SECRET % MODULUS


def end_with_error(vault):
    assert vault.product(INPUT + 1) == "program-error"


def end_with_abort(vault):
    vault.give(b=INPUT)
    assert vault.run(ENDLESS, limit=10_000) == "cycle-limit"


def test_the_thief_finds_everything_after_a_clean_run(vault):
    assert works(vault)
    memory, moduli, registers = vault.loot()
    assert holds(memory, SECRET) and holds(memory, INPUT) and moduli and registers


def cycles_of_a_product(vault):
    assert works(vault)
    return vault.cycles()


def end_one_cycle_late(vault):
    limit = cycles_of_a_product(vault) - 1
    vault.give(a=INPUT)
    assert vault.run(PRODUCT, limit) == "cycle-limit"


def end_long_before_the_poll(vault):
    cycles = cycles_of_a_product(vault)
    vault.give(a=INPUT)
    assert vault.start(PRODUCT, limit=10) == "ok"
    vault.idle(2 * cycles)
    assert vault.call("poll") == vault.call("poll") == "cycle-limit"
    assert vault.cycles() == cycles


def call_with(vault, entry, *sizes):
    inputs = (Input * len(sizes))(
        *(Input(vault.slots[n], bits, number(INPUT)) for n, bits in sizes)
    )
    return vault.call("call", entry, inputs, ctypes.c_size_t(len(sizes)), None, ctypes.c_size_t(0))


def end_with_a_refused_input(vault):
    assert call_with(vault, PRODUCT, ("a", 127), ("b", 8)) == "too-long"


def end_with_no_such_entry(vault):
    assert call_with(vault, 9, ("a", 127)) == "no-such-entry"


@pytest.mark.parametrize("locked", [False, True])
@pytest.mark.parametrize(
    "end",
    [
        end_with_error,
        end_with_abort,
        end_one_cycle_late,
        end_long_before_the_poll,
        end_with_a_refused_input,
        end_with_no_such_entry,
    ],
)
def test_a_failed_run_leaves_only_the_key(vault, end, locked):
    before, *_ = vault.loot()
    assert not locked or vault.call("lock") == "ok"
    end(vault)
    vault.put("select", vault.slots["result"])
    assert (vault.get("size"), vault.get("data")) == (0, 0)
    assert vault.read(vault.slots["result"], 20) == ("bad-access", 0)
    assert vault.loot() == (before, False, False) and holds(before, SECRET)
    assert works(vault) and works(vault)


def test_no_limit_near_a_run_s_end_lets_it_stand(vault):
    """The run may end between the poll that finds it late and the abort."""
    cycles = cycles_of_a_product(vault)
    for early in range(0, 80, 3):
        vault.give(a=INPUT)
        assert vault.start(PRODUCT, limit=10) == "ok"
        vault.idle(cycles - early)
        assert vault.call("poll") == "cycle-limit"
        assert not holds(vault.digit_memory(), INPUT)


def test_a_scrub_keeps_the_report_the_interrupt_line_and_waiting_inputs(vault):
    def report():
        counts = (vault.library.limber_products, vault.library.limber_product_cycles)
        return vault.call("poll"), vault.cycles(), *(count(vault.core) for count in counts)

    assert works(vault)
    before = report()
    assert vault.call("scrub") == "ok" and vault.interrupt_line()
    vault.library.limber_interrupt(vault.core, True)
    assert vault.call("scrub") == "ok" and not vault.interrupt_line()
    assert report() == before

    vault.give(a=INPUT)
    assert vault.call("scrub") == "busy"
    assert vault.run(PRODUCT) == "ok" and vault.interrupt_line()


def test_a_scrub_gets_past_an_entry_that_ends_before_its_abort(limber, library, tmp_path):
    (tmp_path / "p.uasm").write_text(".entry nothing\n.end\n" + PROGRAM)
    limber("asm", tmp_path / "p.uasm", *CORE, "-o", tmp_path / "p.img")
    vault = Vault(library, (tmp_path / "p.img").read_bytes())
    vault.give(modulus=MODULUS, factor=SECRET, a=INPUT)
    assert vault.run(1 + PRODUCT) == "ok" and holds(vault.digit_memory(), INPUT)
    vault.library.bench_slow_down(vault.core)
    assert vault.call("scrub") == "ok" and not holds(vault.digit_memory(), INPUT)


@pytest.mark.parametrize("by", ["its writer", "another handle", "a shorter key"])
def test_a_discarded_key_is_erased(library, image, by):
    vault = Vault(library, image)
    clean = vault.digit_memory()
    vault.give(modulus=MODULUS, factor=SECRET)
    assert works(vault) and holds(vault.digit_memory(), SECRET)
    if by == "another handle":
        assert vault.call("open", vault.core) == "ok"  # a handle begins with its bus
    if by == "a shorter key":
        assert vault.write(vault.slots["factor"], 1, 1) == "ok"
    library.limber_discard_key(vault.core)
    assert vault.digit_memory() == clean
    vault.give(modulus=MODULUS, factor=SECRET)
    assert works(vault), "the image stays"


@pytest.mark.parametrize("function", ["rsa_private", "modexp", "x25519", "p256"])
def test_a_call_leaves_only_its_image_s_constants(library, function):
    driver, result = Driver(library), ctypes.create_string_buffer(64)
    length, case = ctypes.c_size_t(64), reference.seeded_case("rsa-crt", 512, 0)
    generator = b"".join(each.to_bytes(32) for each in reference.G)
    arguments = {
        "rsa_private": (length, number(INPUT), rsa_key(case)),
        "modexp": (length, number(INPUT), number(SECRET), number(MODULUS)),
        "x25519": (SECRET.to_bytes(32), INPUT.to_bytes(32)),
        "p256": (number(SECRET), generator),
    }
    assert driver.call(function, result, *arguments[function]) == "ok"
    assert driver.cycles() > 10_000, "the operation's cycles, and not the scrub's"
    left = driver.digit_memory()
    assert driver.call("wipe") == "ok"
    library.limber_set_timeout(driver.core, ctypes.c_uint64(10))
    assert driver.call(function, result, *arguments[function]) == "cycle-limit"
    assert left == driver.digit_memory() and not holds(left, case["p"])


@pytest.mark.parametrize("how", ["wipe", "reset", "image"])
def test_nothing_outlasts(library, image, vault, how):
    clean = Vault(library, image).loot()
    vault.load(image)
    vault.give(modulus=MODULUS, factor=SECRET)
    assert works(vault)
    if how == "wipe":
        assert vault.call("wipe") == "ok"
        assert vault.loot() == (0, False, False)
    elif how == "reset":
        vault = Vault(library, image)
    else:
        assert vault.load(image) == "ok"
    assert how == "wipe" or vault.loot() == clean
    assert vault.product(INPUT) == "missing-input"


def test_one_entry_s_output_shows_nothing_of_another(limber, library, tmp_path):
    """Entries share slots, so `shown` is a second output, which `closed` has no use for."""
    (tmp_path / "p.uasm").write_text(
        ".input secret a, bits=128\n"
        ".entry open\n.output first, shown\nmov first, 0\nmov shown, a\n.end\n"
        ".entry closed\n.output length\n.integer copy\n.small i\n"
        "mov copy, a\nlen i, copy\nmov length, i\n.end\n"
    )
    limber("asm", tmp_path / "p.uasm", *CORE, "-o", tmp_path / "p.img")
    vault = Vault(library, (tmp_path / "p.img").read_bytes())
    for entry, a, shown in [(0, INPUT, INPUT), (1, SECRET, 0)]:
        vault.give(a=a)
        assert vault.run(entry) == "ok"
        assert vault.read(vault.slots["shown"], 20) == ("ok", shown)


def test_a_locked_key_can_be_used_but_not_changed(library, vault, image):
    assert vault.call("lock") == "ok"
    assert vault.load(image) == vault.call("wipe") == "locked"
    assert vault.give(modulus=3, factor=1) == ["locked", "locked"]
    assert vault.write(31, 1, 0) == vault.call("discard", vault.slots["factor"]) == "locked"
    for slot in (vault.slots["modulus"], vault.slots["factor"]):
        assert works(vault) and vault.read(slot, 20) == ("bad-access", 0)
    end_with_error(vault)
    end_with_abort(vault)
    assert works(vault)
    assert Vault(library, image).give(factor=1) == ["ok"]


def test_later_software_signs_with_a_locked_rsa_key(library):
    case = reference.seeded_case("rsa-crt", 512, 0)
    numbers = {name: Number(value.to_bytes(64), 64) for name, value in case.items()}
    key = (Number * 7)(*(numbers[name] for name in ["n", "e", "p", "q", "dp", "dq", "qinv"]))
    driver, output, length = Driver(library), ctypes.create_string_buffer(64), ctypes.c_size_t(64)

    def sign(input):
        return driver.call("rsa_use_key", output, length, numbers[input])

    assert driver.call("rsa_private", output, length, numbers["input"], key) == "ok"
    assert sign("input") == "missing-input", "a single operation leaves no key behind"
    assert driver.call("rsa_set_key", key) == driver.call("lock") == "ok"
    assert driver.call("rsa_set_key", key) == "unsupported"
    assert driver.call("x25519", output, output, output) == "unsupported"
    assert (sign("n"), sign("input")) == ("program-error", "ok")
    assert int.from_bytes(output.raw) == reference.expected("rsa-crt", case)["output"]


def machine_code(tmp_path, body, core):
    heading = subprocess.check_output([BINARY, "disasm", "modmul", *core], text=True).splitlines()[
        0
    ]
    path = tmp_path / "machine.uasm"
    path.write_text(f"{heading}\n.entry main, at=0\n.end\n{body}\n")
    return path


@pytest.mark.parametrize("body", ["li r8, 1", "jmp 200", ".word 0x7e000000"])
def test_a_program_that_strays_meets_an_illegal_word(limber, library, image, tmp_path, body):
    path = machine_code(tmp_path, body, [])
    for runner in ("model", "rtl"):
        assert run_cases(path, [{}], "--on", runner)[0].code == "illegal-instruction"

    # An older and longer program must not run in its place.
    vault = Vault(library, image)
    routines = "\n".join(limber("disasm", "modmul", *CORE).stdout.split("\n\n")[2:-1])
    limber("asm", machine_code(tmp_path, f"{routines}\n{body}", CORE), "-o", tmp_path / "stray.img")
    assert vault.load((tmp_path / "stray.img").read_bytes()) == "ok"
    assert vault.run() == "illegal-instruction"


@pytest.mark.parametrize(
    ("body", "cause"),
    [("li r8, 1\n" * 2048, "off its end"), ("jmp 2048", "past the end")],
    ids=["full", "jump"],
)
def test_a_program_must_not_leave_the_core_s_words(limber, tmp_path, body, cause):
    done = limber("run", machine_code(tmp_path, body, []), check=False)
    assert done.returncode == 1 and cause in done.stderr


def test_a_vault_stops_a_routine_that_never_ends(limber, tmp_path):
    core = ["--core=tiny", "--set=max_bits=64", "--set=memory_digits=512"]
    words = "\n".join(f".control {address}, 0" for address in range(48, 256))
    path = machine_code(tmp_path, f"run 48\n{words}", core)
    results = run_cases(path, [{}, {}], *core, "--on=rtl", "--max-cycles=20000")
    assert [result.code for result in results] == ["cycle-limit"] * 2
