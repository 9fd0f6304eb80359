"""The two scripts that get Mbed TLS and add the driver to it."""

import shutil
import subprocess
from pathlib import Path

import pytest

from devkit.mbedtls import ADD_DRIVER, GLUE, fetched


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True)


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("library/*")}


@pytest.fixture
def source(tmp_path: Path) -> Path:
    for part in ("include", "library"):
        shutil.copytree(fetched() / part, tmp_path / "with space" / part)
    return tmp_path / "with space"


def test_another_folder_or_version_is_named(tmp_path: Path) -> None:
    assert "is not the top folder" in run(*ADD_DRIVER, tmp_path).stderr
    (tmp_path / "include/mbedtls").mkdir(parents=True)
    (tmp_path / "include/mbedtls/build_info.h").write_text('#define MBEDTLS_VERSION_STRING "3.5.2"')
    done = run(*ADD_DRIVER, tmp_path)
    assert done.returncode == 1 and "is Mbed TLS 3.5.2, and the driver needs 3.6" in done.stderr


def test_another_archive_is_not_unpacked(tmp_path: Path) -> None:
    (archive := tmp_path / "archive").write_text("other")
    done = run("bash", GLUE / "psa/fetch_mbedtls.sh", tmp_path / "mbedtls", archive)
    assert done.returncode == 1 and "its SHA-256 differs" in done.stderr
    assert list(tmp_path.iterdir()) == [archive]


@pytest.mark.long
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_the_driver_goes_in_once_and_line_ends_stay(source: Path, newline: bytes) -> None:
    for path in source.glob("library/psa_*"):
        path.write_bytes(path.read_bytes().replace(b"\n", newline))
    assert run(*ADD_DRIVER, source).stdout.count("changed") == 3
    once = contents(source)
    text = once["psa_crypto_driver_wrappers.h"]
    assert text.count(b"\n") == text.count(newline) and b"\r\r" not in text
    assert run(*ADD_DRIVER, source).stdout == "the driver is there already\n"
    assert contents(source) == once


@pytest.mark.long
def test_source_that_is_not_understood_stays_as_it_is(source: Path) -> None:
    (source / "library/psa_crypto.c").write_text("")
    before = contents(source)
    assert "does not define psa_raw_key_agreement" in run(*ADD_DRIVER, source).stderr
    assert contents(source) == before
