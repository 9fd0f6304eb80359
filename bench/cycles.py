"""Prints the manual's table of cycles."""

import argparse

from devkit.measures.cycles import rows

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", choices=["model", "rtl"], default="rtl")
    print("\n".join(rows(parser.parse_args().on)))
