"""The netlist that `limber synth` makes of each family's core, against the model."""

import copy
import json
import random
from functools import cache

import pytest

from devkit import reference
from devkit.running import run_cases
from tests.netlist import design
from tests.netlist.circuit import Circuit
from tests.netlist.families.ecp5 import Ecp5
from tests.netlist.families.gowin import Gowin
from tests.netlist.families.ice40 import Ice40
from tests.netlist.wishbone import Host

pytestmark = pytest.mark.long

# Yosys would pack this one's two products into one DSP block, if it were let.
PIPELINED = "tiny --set=quotient=pipelined --set=delay=1"
CHIPS = {
    "ecp5-25f": (Ecp5(), ["fast"], "MULT18X18D"),
    "gw2a-18": (Gowin(), ["fast"], "MULT18X18"),
    "ice40-up5k": (Ice40(), ["tiny", "least", PIPELINED], "SB_MAC16"),
}
BUILDS = [(chip, preset) for chip, (_, presets, _) in CHIPS.items() for preset in presets]


def seeded(bits_by_program):
    return {name: reference.seeded_case(name, bits) for name, bits in bits_by_program.items()}


# X25519 keeps the sum unit busy, and SHA-512 the hash unit. Only `fast` has those.
CASES = {
    "least": seeded({"modmul": 2048, "rsa-public": 512, "ladder": 64}),
    PIPELINED: seeded({"modmul": 1024}),
    "tiny": seeded({"modmul": 3072, "rsa-public": 1024, "csd": 160, "rsa-crt": 256}),
    "fast": seeded({"modmul": 4096, "rsa-public": 2048, "csd": 160, "rsa-crt": 512, "x25519": 255})
    | {"sha512": {"message": random.Random(1).randbytes(200)}},
}


class Core:
    def __init__(self, limber, folder, chip, preset):
        self.limber, self.image = limber, folder / "image"
        self.preset, self.options = preset, f"--core={preset}".split()
        self.family, _, self.multiplier = CHIPS[chip]
        report = limber("synth", "--device", chip, *self.options, "--json")
        self.design = design.read(json.loads(report.stdout)["netlist"])
        self.family.adapt(self.design)
        self.host = self.powered_up(self.design)

    def powered_up(self, netlist):
        return Host(Circuit(netlist, self.family.models()))

    def beside_the_model(self, host, program):
        """The outputs and the cycles of the netlist, and those of the model."""
        case = CASES[self.preset][program]
        [model] = run_cases(program, [case], *self.options)
        expected = {
            name: int.from_bytes(value) if isinstance(value, bytes) else value
            for name, value in model.outputs.items()
        }
        self.limber("asm", program, *self.options, "--format=image", "-o", self.image)
        host.load(self.image.read_bytes())
        return host.run(case), (expected, model.cycles)


@pytest.fixture(scope="module")
def cores(limber, tmp_path_factory):
    return cache(lambda *build: Core(limber, tmp_path_factory.mktemp("netlist"), *build))


@pytest.mark.parametrize(
    ("chip", "preset", "program"),
    [(chip, preset, program) for chip, preset in BUILDS for program in CASES[preset]],
)
def test_the_netlist_gives_the_model_s_outputs_in_the_model_s_cycles(cores, chip, preset, program):
    core = cores(chip, preset)
    on_netlist, on_model = core.beside_the_model(core.host, program)
    assert on_netlist == on_model


@pytest.mark.parametrize("chip", CHIPS)
def test_a_stuck_pin_of_a_multiplier_shows(cores, chip):
    _, (preset, *_), _ = CHIPS[chip]
    core = cores(chip, preset)
    broken = copy.deepcopy(core.design)
    multiplier, *_ = broken.of_type(core.multiplier).values()
    [pin] = multiplier.inputs.keys() & {"A", "A0"}
    multiplier.inputs[pin][0] = design.LOW
    (outputs, _), (expected, _) = core.beside_the_model(core.powered_up(broken), "rsa-public")
    assert outputs != expected
