"""What `prove.py` proves: each file of tests/formal, on which core, and with what cut away."""

from dataclasses import dataclass, field

from devkit.isa import ISA

KINDS = ISA["layouts"]["operand"]["kind"]["values"]
SUM_UNIT = "quotient=pipelined sum_unit=true modulus_digits=32"
SIGNING = "vault=true digit_bits=8 hash_unit=true written_keys=true"
BLINDING = f"{SIGNING} mask_unit=true"
MASKS = "vault=true mask_unit=true"

Defines = dict[str, int]
Fault = tuple[str, str]
"""A piece of the Verilog, and what replaces it."""


@dataclass(frozen=True)
class Property:
    top: str
    keys: str
    holds: Defines
    fails: Defines
    preparation: list[str] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    has_twins: bool = False
    """It compares two copies of a part."""


# What it asserts holds whatever these do.
CUT = ["cutpoint t:Limber_Sequencer t:Limber_Datapath t:Limber_Microcode"]
GEARBOX_SHOWN = ["flatten Limber", "expose Limber/w:*gearbox.stepping Limber/w:*gearbox.pads"]
# The wiper's phases may then have any length, which spares the prover hundreds of clocks.
ANY_WIPE = ["cutpoint Limber_Wiper/w:last"]
ONE_READER = [
    "opt_clean",
    "select -assert-count 1 Limber_HostPort/w:io_digits_digit %a %co1 c:* %i",
]
ANY_COUNTS = [
    "cutpoint t:Limber_CycleCounter t:Limber_ProductMeter",
    "cutpoint Limber_Gearbox/w:bitsLeft Limber_Gearbox/w:word",
]
WIPER_SHOWN = [
    "flatten Limber_HostPort/vault",
    "expose */w:vault_io_wipe_busy */w:vault.wiper_io_start_valid",
]
# What a borrower is given and gives back does not matter, nor what the other units compute.
AROUND_BORROWERS = [
    "cutpoint t:Limber_HostPort t:Limber_Microcode t:Limber_ScalarAlu t:Limber_DigitMemory",
    "cutpoint t:Limber_LinearUnit Limber_Sequencer/t:Limber_BlockRam*",
    "cutpoint Limber_RowIssuer/w:freeNext Limber_RowIssuer/w:stagedIsClear",
    "cutpoint Limber_RowIssuer/w:io_idle Limber_RowIssuer/w:io_linearQuiet",
    "flatten Limber_Core",
    "expose Limber_Core/w:port_1_io_run_start_valid Limber_Core/w:port_1_io_resetting",
    "expose Limber_Core/w:sequencer_io_run_running Limber_Core/w:microcode_io_controlWord",
]
SPONGE_SHOWN = [
    "cutpoint Limber_Keccak/w:readPorts_*_byte Limber_Keccak/w:readPorts_*_side",
    "flatten Limber_SpongeUnit",
    "expose Limber_SpongeUnit/w:blocks.open_1 Limber_SpongeUnit/w:asked_starts",
    "expose Limber_SpongeUnit/w:keccak.io_byte Limber_SpongeUnit/w:keccak.lanes_*_stored",
]
SPONGE_FIELD = ISA["layouts"]["control"]["sponge"]
NO_START = {"SPONGE_AT": SPONGE_FIELD["at"], "START": SPONGE_FIELD["values"].index("start")}
# A polynomial row may then have any length, and drop any of its results.
ANY_COEFFICIENTS = " ".join(
    f"Limber_PolynomialUnit/w:{wire}"
    for wire in (
        "settings_*",
        "reader_step",
        "*_cursor_crosses",
        "dropped",
        "writer_kept",
        "writer_position",
    )
)
UNIT_FIELDS = {
    f"{name.upper()}_AT": ISA["layouts"]["control"][name]["at"] for name in ("hash", "mask")
}
ANY_WORDS, ONE_UNIT = (UNIT_FIELDS | {"LIMIT": 1, "ONE_UNIT": assumed} for assumed in (0, 1))
GENERATOR_WIRES = "Limber/t:Limber_MaskGenerator %co1 %a"
# Of the whole core, only the arbiter's port for masks reads anything of the generator.
ONLY_TO_ARBITER = [
    "setattr -mod -set keep_hierarchy 1 Limber_Arbiter Limber_MaskGenerator",
    "flatten Limber",
    "opt_clean",
    f"select -assert-count 1 {GENERATOR_WIRES} %co1:-Limber_Arbiter[io_mask] c:* %i",
    f"select -assert-none {GENERATOR_WIRES} o:* %i",
    "setattr -mod -unset keep_hierarchy Limber_Arbiter",
]
GENERATOR_FAULTS = [
    # The register `entropy` shows a bit of the generator.
    ("(masks_monitor_io_healthy ", "(masks_monitor_io_healthy ^ masks_generator_io_digit[0]"),
    # The mask unit writes with no row.
    ("io_memory_write_valid = writes;", "io_memory_write_valid = !running;"),
]
OUTPUTS, INPUTS, UNUSED = (
    {"RELEASED_KIND": KINDS.index(kind)} for kind in ["output", "input", "unused"]
)
LOCK_BIT, PRESENT_BIT = (
    {"LOCK_BIT": ISA["layouts"]["vault"][name]["at"]} for name in ["lock", "present"]
)

KEEPING = LOCK_BIT | {"KEEPS_AT": ISA["layouts"]["entry"]["keeps"]["at"], "ABORT_CLEARS": 1}


def borrowing(
    unit: str,
    works: str,
    keys: str,
    holds: Defines = ANY_WORDS,
    fails: Defines = ANY_WORDS | {"LIMIT": 0},
    free: str = "",
) -> Property:
    """Of the arbiter's `unit`, whose wire `works` is high while it runs a row.

    `free` selects those of its parts that may do anything.
    """
    wires = {
        "unit_works": f"datapath.arbiter.{unit}.{works}",
        "unit_reads": f"datapath.arbiter.{unit}_io_memory_read_valid",
        "unit_writes": f"datapath.arbiter.{unit}_io_memory_write_valid",
    }
    shown = [f"expose Limber_Core/w:{wire}" for wire in wires.values()]
    renamed = ["cd Limber_Core", *(f"rename {wire} {pin}" for pin, wire in wires.items()), "cd"]
    cut = [f"cutpoint {free}"] if free else []
    return Property("borrowing", keys, holds, fails, cut + AROUND_BORROWERS + shown + renamed)


PROPERTIES = {
    "bus": Property("bus", "vault=false", {"LIMIT": 16}, {"LIMIT": 8}, CUT + GEARBOX_SHOWN),
    "bus-vault": Property(
        "bus", "vault=true", {"LIMIT": 16}, {"LIMIT": 8}, CUT + ANY_WIPE + GEARBOX_SHOWN
    ),
    "abort": Property(
        "abort",
        "vault=true",
        {"LIMIT": 3, "BUSY_BIT": 0},
        {"LIMIT": 3, "BUSY_BIT": 1},
        ANY_WIPE + WIPER_SHOWN,
    ),
    "abort-sums": Property(
        "abort",
        f"vault=true {SUM_UNIT}",
        {"LIMIT": 3, "BUSY_BIT": 0},
        {"LIMIT": 3, "BUSY_BIT": 1},
        ANY_WIPE + WIPER_SHOWN,
    ),
    "wipe": Property("wipe", "vault=true", {"LIMIT": 344}, {"LIMIT": 343}),
    "wipe-sums": Property("wipe", f"vault=true {SUM_UNIT}", {"LIMIT": 264}, {"LIMIT": 263}),
    "lock": Property("lock", "vault=true", LOCK_BIT, PRESENT_BIT, ANY_WIPE),
    "fetching": Property("fetching", "vault=false", OUTPUTS, INPUTS, ANY_COUNTS),
    "fetching-vault": Property("fetching", "vault=true", OUTPUTS, INPUTS, ANY_COUNTS + ANY_WIPE),
    "fetching-hardwired": Property(
        "fetching", "vault=false control=hardwired", OUTPUTS, INPUTS, ANY_COUNTS
    ),
    "secrets": Property(
        "secrets", "vault=false", {"LATENCY": 4}, {"LATENCY": 3}, ONE_READER, has_twins=True
    ),
    "secrets-vault": Property(
        "secrets", "vault=true", {"LATENCY": 4}, {"LATENCY": 3}, ONE_READER, has_twins=True
    ),
    "bus-signing": Property(
        "bus", SIGNING, {"LIMIT": 16}, {"LIMIT": 8}, CUT + ANY_WIPE + GEARBOX_SHOWN
    ),
    "abort-signing": Property(
        "abort",
        SIGNING,
        {"LIMIT": 3, "BUSY_BIT": 0},
        {"LIMIT": 3, "BUSY_BIT": 1},
        ANY_WIPE + WIPER_SHOWN,
    ),
    "fetching-signing": Property("fetching", SIGNING, OUTPUTS, UNUSED, ANY_COUNTS + ANY_WIPE),
    "secrets-signing": Property(
        "secrets", SIGNING, {"LATENCY": 5}, {"LATENCY": 4}, ONE_READER, has_twins=True
    ),
    "writing": Property(
        "writing",
        SIGNING,
        {"WRITTEN_KIND": KINDS.index("input")},
        {"WRITTEN_KIND": KINDS.index("unused")},
        ANY_COUNTS + ANY_WIPE + WIPER_SHOWN,
    ),
    "keeping": Property(
        "keeping", SIGNING, KEEPING, KEEPING | {"ABORT_CLEARS": 0}, ANY_COUNTS + ANY_WIPE
    ),
    "forgetting": Property(
        "forgetting",
        f"{SIGNING} sponge_unit=true",
        NO_START | {"LIMIT": 29},
        NO_START | {"LIMIT": 28},
        SPONGE_SHOWN,
    ),
    "hashing": borrowing("hash", "plan_running", SIGNING),
    # Without the assumption, the mask unit can end a row that the hash unit is still running.
    "hashing-masks": borrowing("hash", "plan_running", BLINDING, holds=ONE_UNIT, fails=ANY_WORDS),
    "sponging": borrowing(
        "sponge",
        "busy",
        f"{MASKS} digit_bits=8 sponge_unit=true",
        free="t:Limber_Blocks t:Limber_Keccak",
    ),
    "polynomials": borrowing(
        "polynomial", "busy", f"{MASKS} digit_bits=18 polynomial_unit=true", free=ANY_COEFFICIENTS
    ),
    "masking": Property(
        "masking",
        MASKS,
        {"ROW_BIT": ISA["layouts"]["control"]["mask"]["at"]},
        {"ROW_BIT": ISA["layouts"]["control"]["write"]["at"]},
        ONLY_TO_ARBITER,
        GENERATOR_FAULTS,
    ),
    "resting": Property(
        "resting", BLINDING, {"ANSWERS_TOO": 0}, {"ANSWERS_TOO": 1}, ANY_COUNTS + ANY_WIPE
    ),
    "twins": Property("twins", "vault=false", {"LEAKS": 0}, {"LEAKS": 1}, has_twins=True),
    "twins-sums": Property(
        "twins", f"vault=false {SUM_UNIT}", {"LEAKS": 0}, {"LEAKS": 1}, has_twins=True
    ),
}
