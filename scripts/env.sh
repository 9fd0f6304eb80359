# Sourced by every script: moves to the top of the repository and puts the tools on PATH.
# `limber` looks in the same folder (asm/src/toolchain/tools.rs).
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tools=${LIMBER_TOOLS:-${XDG_DATA_HOME:-$HOME/.local/share}/limber}
PATH=$tools/venv/bin:$tools/bin:${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
# soc/ is embedded in the binary, so new files there would make cargo rebuild it.
export PYTHONDONTWRITEBYTECODE=1

step() { printf '\n==> %s\n' "$*" >&2; }
