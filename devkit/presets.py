"""What is known of the presets without a build of `limber`."""

GENERAL_PRESETS = ["tiny", "compact", "fast", "swift", "thrifty", "max"]
"""Those for general use, which the manual gives every program's cycles on."""
