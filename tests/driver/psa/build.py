"""Builds Mbed TLS 3.6 for the host, with the PSA driver over a Verilated core."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from devkit.mbedtls import GLUE, copy_with_driver
from devkit.paths import ROOT
from tests.support import verilator

HERE = Path(__file__).parent

# `fast`, with room for all of `signer`.
CORE = ["--set=program_words=8192", "--set=memory_digits=12288"]
FLAGS = ["-fPIC", "-I.", "-Iglue/psa", "-Imbedtls/include", "-Imbedtls/library"]
FLAGS += ["-Imbedtls/tests/include", "-Imbedtls/framework/tests/include"]
FLAGS += [f"-DMBEDTLS_{name}" for name in ["USE_PSA_CRYPTO", "THREADING_C", "THREADING_PTHREAD"]]
# The rest would take longer to optimize than it runs.
HOT_FILES = r"bignum|ecp_curves|sha|constant_time"


class Build:
    """In a folder that `limber verilog` has written."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.library = folder, folder / "libpsa.so"
        copy_with_driver(folder / "mbedtls")
        shutil.copytree(GLUE, folder / "glue", dirs_exist_ok=True)
        shutil.copytree(HERE, folder / "harness", dirs_exist_ok=True)
        shutil.copy(ROOT / "asm/src/toolchain/harness/core_bus.h", folder)

        objects = self.compiled("*.c", "glue/limber_pkcs1.c", "glue/psa/*.c", "mbedtls/library/*.c")
        command = [*verilator.BUILD, "-Wno-fatal", "-Wno-lint"]
        command += ["--prefix", "Vtop", "--top-module", "Limber", "-o", "../libpsa.so"]
        command += ["-CFLAGS", "-fPIC -I..", "-LDFLAGS"]
        # The tests' process may hold Mbed TLS 2.28 too, under the same names.
        command += [" ".join(["-shared -Wl,-Bsymbolic", *(f"../{name}" for name in objects)])]
        self.run(*command, "Limber.v", "harness/core.cpp")

    def run(self, *command: str | Path) -> None:
        subprocess.run(command, cwd=self.folder, check=True)

    def compiled(self, *patterns: str) -> list[str]:
        # With relative paths, ccache knows the files again in another folder.
        found = (path for pattern in patterns for path in sorted(self.folder.glob(pattern)))
        sources = [path.relative_to(self.folder) for path in found]
        for source in sources:
            level = "-O1" if re.match(HOT_FILES, source.name) else "-O0"
            self.run("ccache", "gcc", level, *FLAGS, "-c", source, "-o", source.with_suffix(".o"))
        return [str(source.with_suffix(".o")) for source in sources]

    def program(self, name: str, patterns: Iterable[str]) -> Path:
        objects = self.compiled("harness/on_core.c", *patterns)
        self.run("gcc", *objects, "-L.", "-lpsa", "-Wl,-rpath,$ORIGIN", "-pthread", "-o", name)
        return self.folder / name

    def suite(self, name: str) -> list[Path]:
        """The command that runs one of Mbed TLS's own suites."""
        suites, functions = "mbedtls/tests/suites", name.split(".")[0]
        (self.folder / "suites").mkdir(exist_ok=True)
        self.run(
            *(sys.executable, "mbedtls/framework/scripts/generate_test_code.py", "-o", "suites"),
            *("-f", f"{suites}/{functions}.function", "-d", f"{suites}/{name}.data", "-s", suites),
            *("-t", f"{suites}/main_test.function", "-p", f"{suites}/host_test.function"),
            *("--helpers-file", f"{suites}/helpers.function"),
        )
        helpers = ["mbedtls/framework/tests/src/*.c", "mbedtls/tests/src/*.c"]
        program = self.program(name, [f"suites/{name}.c", *helpers])
        return [program, self.folder / f"suites/{name}.datax"]


def counts(printed: str) -> dict[str, int]:
    """Those of the driver's counts that are not zero, as on_core.c prints them."""
    pairs = re.findall(r"(\w+)=(\d+)", printed.splitlines()[-1])
    assert len(pairs) == 5, printed
    return {name: int(count) for name, count in pairs if count != "0"}
