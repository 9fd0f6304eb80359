"""Makes a copy of Mbed TLS 3.6's source call Limber's PSA driver. It is safe to run again.

Mbed TLS 3.6 generates only some of a driver's calls from its description, and leaves the rest to be
written into its dispatchers by hand. This writes them all.
"""

import argparse
import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

MARK = "/* Limber's PSA driver */"
BOTH, OPAQUE = ["OPAQUE", "TRANSPARENT"], ["OPAQUE"]
STATIC_DISPATCHERS = {
    "sign_hash": BOTH,
    "verify_hash": BOTH,
    "key_agreement": BOTH,
    "sign_message": OPAQUE,
    "import_key": OPAQUE,
    "get_key_buffer_size_from_key_data": OPAQUE,
}
OTHER_DISPATCHERS = {"export_public_key": BOTH}


class UnexpectedSource(Exception):
    pass


def definition(text: str, function: str) -> re.Match[str]:
    """Its groups are the function's parameters and its body."""
    pattern = rf"^(?:static inline )?psa_status_t {function}\(([^)]*)\)\s*\{{(.*?)^\}}"
    found = re.search(pattern, text, re.MULTILINE | re.DOTALL)
    if not found:
        raise UnexpectedSource(f"it does not define {function}")
    return found


def with_calls(text: str, dispatchers: dict[str, list[str]]) -> str:
    for entry, kinds in dispatchers.items():
        found = definition(text, f"psa_driver_wrapper_{entry}")
        arguments = ", ".join(re.findall(r"(\w+)\s*(?:,|$)", found[1]))
        calls = "".join(f"\n    LIMBER_PSA_{kind}({entry}, {arguments}); {MARK}" for kind in kinds)
        text = text[: found.start(2)] + calls + text[found.start(2) :]
    last_header = "/* END-driver headers */"
    if last_header not in text:
        raise UnexpectedSource("it has no place for a driver's headers")
    return text.replace(last_header, f'#include "limber_psa_entry_points.h" {MARK}\n{last_header}')


def with_opaque_agreement(text: str) -> str:
    """The library has a dispatcher for this, but refuses an opaque key before it gets there."""
    refusing = "psa_get_and_lock_transparent_key_slot_with_policy("
    for function in ["psa_raw_key_agreement", "psa_key_derivation_key_agreement"]:
        found = definition(text, function)
        body = found[2].replace(refusing, f"psa_get_and_lock_key_slot_with_policy( {MARK}")
        text = text[: found.start(2)] + body + text[found.end(2) :]
    return text


def with_pure_eddsa(text: str) -> str:
    """It also refuses a message for any algorithm that names no hash, and Ed25519 names none."""
    refusal = "if (hash_alg == 0 && input_is_message"
    return text.replace(f"{refusal}) {{", f"{refusal} && alg != PSA_ALG_PURE_EDDSA) {{ {MARK}")


def edits(source: Path) -> dict[Path, Callable[[str], str]]:
    """The templates come first, so that `make` finds the generated files newer."""
    generated: dict[str, Callable[[str], str]] = {
        "psa_crypto_driver_wrappers.h": lambda text: with_calls(text, STATIC_DISPATCHERS),
        "psa_crypto_driver_wrappers_no_static.c": lambda text: with_calls(text, OTHER_DISPATCHERS),
    }
    found: dict[Path, Callable[[str], str]] = {}
    for name, edit in generated.items():
        # A git checkout has only the template, and a pruned copy only what it generates.
        library = source / "library" / name
        places = [source / f"scripts/data_files/driver_templates/{name}.jinja", library]
        found |= dict.fromkeys([path for path in places if path.exists()] or [library], edit)
    found[source / "library/psa_crypto.c"] = lambda text: with_pure_eddsa(
        with_opaque_agreement(text)
    )
    return found


def check_version(source: Path) -> None:
    header = source / "include/mbedtls/build_info.h"
    text = header.read_text(errors="replace") if header.is_file() else ""
    version = re.search(r'#define MBEDTLS_VERSION_STRING\s+"(.*)"', text)
    if not version:
        raise UnexpectedSource(f"{source} is not the top folder of Mbed TLS 3.6's source")
    if not version[1].startswith("3.6."):
        raise UnexpectedSource(f"{source} is Mbed TLS {version[1]}, and the driver needs 3.6")


def add_driver(source: Path) -> list[Path]:
    """Gives the files that it changed. It changes none unless it understands all of them."""
    check_version(source)
    changed = {}
    for path, edit in edits(source).items():
        old = path.read_bytes().decode("latin-1")
        if MARK in old:
            continue
        try:
            new = edit(old.replace("\r\n", "\n"))
        except UnexpectedSource as error:
            raise UnexpectedSource(f"cannot add the driver to {path}: {error}") from None
        if MARK in new:
            changed[path] = new.replace("\n", "\r\n") if "\r\n" in old else new
    for path, text in changed.items():
        whole = path.with_name(f"{path.name}.new")
        whole.write_bytes(text.encode("latin-1"))
        shutil.copymode(path, whole)
        os.replace(whole, path)
    return list(changed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder that holds library/ and include/")
    try:
        changed = add_driver(parser.parse_args().source)
    except (UnexpectedSource, OSError) as error:
        sys.exit(f"error: {error}")
    print("\n".join(f"changed {path}" for path in changed) or "the driver is there already")


if __name__ == "__main__":
    main()
