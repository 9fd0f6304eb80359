"""Firmware that outgrows its stack, or leaves its memory, is stopped before it shows a result."""

import pytest

STRAYED = "The stack has run over, or the firmware has used an address with no memory"
GUARDED_STACK = ["--board=icebreaker", "--sim"]
"""Its stack lies just above the workspace, and its SoC counts no bus errors."""


def summing(outer_words, inner_words, shown="print_decimal(total); return 0;"):
    """Two nested functions that each fill an array on the stack, and add it up."""
    return f"""
        #include "limber_soc.h"
        __attribute__((noinline)) static uint32_t inner(void) {{
            volatile uint32_t words[{inner_words}], sum = 0;
            for (int i = 0; i < {inner_words}; i++) words[i] = 1;
            for (int i = 0; i < {inner_words}; i++) sum += words[i];
            return sum;
        }}
        int main(void) {{
            volatile uint32_t words[{outer_words}];
            words[0] = inner();
            uint32_t total = words[0];
            {shown}
        }}"""


@pytest.fixture
def boot(limber, tmp_path):
    def run(source, *options):
        (tmp_path / "main.c").write_text(source)
        return limber("boot", "--firmware", tmp_path / "main.c", *options, check=False)

    return run


@pytest.mark.parametrize("board", [[], GUARDED_STACK])
def test_nearly_all_of_the_stack_can_be_used(boot, board):
    done = boot(summing(800, 177), *board)
    assert done.stdout.endswith("177")
    assert done.returncode == 0


def test_locals_larger_than_the_stack_do_not_compile(boot):
    done = boot(summing(1200, 177))
    assert "is larger than 4096 bytes" in done.stderr
    assert done.returncode == 1


def test_a_larger_sram_gives_a_larger_stack(boot):
    done = boot(summing(1200, 177), "--integrated-sram-size=0x2000")
    assert done.stdout.endswith("177")


@pytest.mark.parametrize("board", [[], GUARDED_STACK])
@pytest.mark.parametrize(
    "shown",
    [
        "print_decimal(total); return 0;",
        "print_hex((uint8_t *)&total, 4); return 0;",
        "return total == 0;",
        "soc_try_exit(total == 0); return 0;",
    ],
)
def test_nested_calls_that_run_over_show_no_result(boot, board, shown):
    done = boot(summing(900, 177, shown), *board)
    *_, shown_before, last_line = done.stdout.splitlines()
    assert last_line.startswith(STRAYED)
    assert shown_before == ""
    assert done.returncode == 1


def test_a_read_of_no_memory_shows_no_result(boot):
    done = boot(summing(1, 1, "print_decimal(total + *(volatile int *)0x30000000); return 0;"))
    assert STRAYED in done.stdout
    assert done.returncode == 1


def test_a_slow_core_is_not_taken_for_missing_memory(boot):
    source = """
        #include "limber_crypto.h"
        #include "limber_soc.h"
        int main(void) {
            static limber core;
            uint8_t numbers[] = {5, 3, 19}, result;
            soc_open(&core);
            if (limber_modexp(&core, &result, 1, limber_bytes(numbers, 1),
                              limber_bytes(numbers + 1, 1), limber_bytes(numbers + 2, 1)))
                return 1;
            print_decimal(result);
            return 0;
        }"""
    done = boot(source, "--core=compact", "--sys-clk-freq=100e6", "--core-clk-freq=1e6")
    assert done.stdout.endswith(str(pow(5, 3, 19)))
    assert done.returncode == 0
