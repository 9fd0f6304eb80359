"""Runs cases in order against kept keys, and a small image that has every kind of key."""

from devkit.running import run_sequence

# `derived` is a function of the seed and a label, and `step` counts it up.
RATCHET = """
.lockable "its key guards nothing"
.input key secret seed, bits=64, like=64
.key derived, bits=80
.entry derive
  .input label, bits=16
  .integer product, bits=80
  .small length
    imul    product, seed, label
    keep    derived, product, 80
    len     length, label
    require length, "no-label", "the label is 0"
.end
.entry step
  .integer next, bits=81
    iadd    next, derived, 1
    keep    derived, next, 80
.end
.entry show
  .input divisor, bits=16
  .output rest, bits=16
  .modulus m, bits=16
  .residue x, mod=m
    setmod  m, divisor
    enter   x, derived
    leave   rest, x
.end
"""
SEED = 0xFEDC_BA98_7654_3211
SHOW = {"entry": "show", "divisor": 65521}
STEP = {"entry": "step"}


def derive(label, **more):
    return {"entry": "derive", "label": label, **more}


def shown(key):
    return {"rest": hex(key % SHOW["divisor"])}


def results(reports):
    """Each case's outputs, or else its error's code."""
    return [report.get("code") or report["outputs"] for report in reports]


def check_sequence(program, steps, *options, also_on=("--on=rtl", "--check-secrets")):
    """`steps` pairs each case with its result. Other runners must give the model's cycles too."""
    cases, expected = zip(*steps, strict=True)
    on_model = run_sequence(program, cases, *options)
    assert results(on_model) == list(expected)
    for runner in also_on:
        assert run_sequence(program, cases, *options, runner) == on_model, runner
    return on_model
