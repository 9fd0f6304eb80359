"""Limber, a programmable big-number coprocessor, as a LiteX peripheral."""

from litex_limber.core import Limber, add_limber
from litex_limber.errors import CoreError, LimberError
from litex_limber.remote import RemoteLimber, WithSize

__all__ = ["CoreError", "Limber", "LimberError", "RemoteLimber", "WithSize", "add_limber"]
