"""Limber, a programmable big-number coprocessor, as a LiteX peripheral."""

from litex_limber.core import Limber, add_limber

__all__ = ["Limber", "add_limber"]
