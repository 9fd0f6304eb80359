"""The work that a benchmark measures, and that a test repeats to check its record."""
