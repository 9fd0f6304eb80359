"""The tests of erasure are only as good as the bench's view of the RAMs."""

import ctypes
import shutil

from tests.driver.driver_bench import Driver


def test_each_bench_of_a_process_shows_its_own_rams(bench, driver, tmp_path):
    other = Driver(ctypes.CDLL(shutil.copy(bench / "obj_dir/bench.so", tmp_path / "other.so")))
    for each, digit in [(driver, 1), (other, 2)]:
        each.library.bench_fill_digits(digit)
    assert [set(each.digits()) for each in (driver, other)] == [{1}, {2}]
