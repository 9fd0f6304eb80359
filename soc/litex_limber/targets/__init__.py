"""The SoCs that `limber boot` builds."""
