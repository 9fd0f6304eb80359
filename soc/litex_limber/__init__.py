"""Limber, a programmable big-number coprocessor, as a LiteX peripheral."""

from litex_limber.core import Limber, add_limber
from litex_limber.generator import LimberError

__all__ = ["Limber", "LimberError", "add_limber"]
