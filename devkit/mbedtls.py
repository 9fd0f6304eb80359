"""Mbed TLS 3.6's source, which is fetched when it is first needed."""

import shutil
import subprocess
import sys
from pathlib import Path

from devkit.paths import ROOT, Command

GLUE = ROOT / "firmware/glue"
ADD_DRIVER: Command = [sys.executable, GLUE / "psa/add_to_mbedtls.py"]


def fetched() -> Path:
    return Path(subprocess.check_output([ROOT / "scripts/fetch-mbedtls"], text=True).strip())


def copy_with_driver(folder: Path) -> Path:
    shutil.copytree(fetched(), folder)
    subprocess.run([*ADD_DRIVER, folder], check=True, stdout=subprocess.DEVNULL)
    return folder
