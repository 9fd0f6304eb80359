"""The files that a check depends on, and their hashes. A source is a file or a folder."""

import ast
import hashlib
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from devkit.paths import ROOT

Sources = frozenset[str]


def named(names: str) -> Sources:
    return frozenset(names.split())


SPEC = named(
    "Cargo.toml Cargo.lock asm/build.rs asm/src/lib.rs asm/src/spec asm/src/support "
    "hw/isa.toml hw/keys.toml hw/cores"
)
LIBRARY = SPEC | named("asm/src/assembler asm/src/model asm/src/inspect firmware/microcode")
COMMAND = SPEC | named("asm/src firmware/microcode")
VERILOG = SPEC | named("hw/src build.sc asm/src/toolchain/generator.rs")
HOST = named("firmware/driver firmware/monitor")
RTL = VERILOG | HOST | named("hw/sim asm/src/toolchain asm/src/client")
SOC = RTL | named("firmware/runtime soc/litex_limber soc/boards.toml")
GLUE = named("firmware/glue")
PACKAGES = named("scripts/requirements.txt")


def files_of(root: Path) -> list[str]:
    """Those that git has, or would add."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = set(subprocess.check_output(listing, cwd=root, text=True).split("\0"))
    return sorted(name for name in names if (root / name).is_file())


def is_in(name: str, source: str) -> bool:
    return name == source or name.startswith(f"{source}/")


def short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class Tree:
    """A checkout's files, as they are at one moment."""

    def __init__(self, root: Path) -> None:
        self.contents = {name: (root / name).read_bytes() for name in files_of(root)}
        self.hash_of = cache(self._hash_of)

    def _hash_of(self, source: str) -> str:
        names = [name for name in self.contents if is_in(name, source)]
        if not names:
            raise FileNotFoundError(f"a check depends on {source}, which is not there")
        texts = [(name, self.contents[name].replace(b"\r\n", b"\n")) for name in names]
        return short_hash(repr(texts).encode())

    def hashes(self, sources: Sources) -> dict[str, str]:
        within_another = {a for a in sources for b in sources if a != b and is_in(a, b)}
        return {source: self.hash_of(source) for source in sorted(sources - within_another)}


def imported_modules(text: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@cache
def imported_sources(name: str) -> Sources:
    if not name.endswith(".py"):
        return frozenset()
    modules = set(imported_modules((ROOT / name).read_text()))
    paths = {module.replace(".", "/") + ".py" for module in modules}
    uses_package = any(module.startswith("litex_limber") for module in modules)
    package = named("soc/litex_limber" if uses_package else "")
    return package | {path for path in paths if (ROOT / path).exists()}


def with_imports(names: Iterable[str]) -> Sources:
    """These Python files, and all of the project that they import, however indirectly."""
    found: set[str] = set()
    new = set(names)
    while new:
        found |= new
        new = {source for name in new for source in imported_sources(name)} - found
    return frozenset(found)
