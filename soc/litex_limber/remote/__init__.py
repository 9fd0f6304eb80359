"""Runs programs on a core from another computer, through `litex_server`."""

from litex_limber.remote.host import RemoteLimber
from litex_limber.remote.operands import WithSize

__all__ = ["RemoteLimber", "WithSize"]
