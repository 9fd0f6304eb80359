"""Lets LiteX's own server reach the driver's bench."""

CSR_CSV = """\
constant,config_csr_data_width,32,,
constant,config_bus_address_width,32,,
memory_region,limber,0x0,4096,io
"""


class Bridge:
    """What the server takes for a link. `before[kind, offset]` is called once, at that access."""

    def open(self):
        self.driver, self.before = None, {}

    def _access(self, kind, address):
        self.before.pop((kind, address // 4), lambda: None)()
        return self.driver.core, address // 4

    def read(self, address, length, burst):
        if address == 0:
            self.driver.idle(1000)
        return [self.driver.library.bench_get(*self._access("read", address)) % 2**32]

    def write(self, address, words):
        for place, word in enumerate(words):
            self.driver.library.bench_put(*self._access("write", address + 4 * place), word)
