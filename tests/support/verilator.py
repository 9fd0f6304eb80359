"""How the tests' own benches are compiled. asm/src/toolchain/verilator.rs says why."""

BUILD = ["verilator", "--cc", "--exe", "--build", "-j", "2", "-O3", "-MAKEFLAGS", "OPT_FAST=-O1"]
BUILD += ["--output-split", "0", "--output-split-cfuncs", "1000"]
