// The Verilated core behind the driver and monitor, which speak on standard input and output.
#include <cstdio>
#include <vector>

#include "core_bus.h"
#include "monitor.h"

namespace {

constexpr size_t BUFFER_BYTES = 4 << 20;

int get_byte(void *) {
    std::fflush(stdout);
    return std::getchar();
}

void put_byte(void *, uint8_t byte) { std::putchar(byte); }

}  // namespace

int main() {
    Vtop top;
    limber core;
    if (!open_core(top, core)) {
        std::fputs("the core's magic register is wrong\n", stderr);
        return 2;
    }
    std::vector<uint8_t> buffer(BUFFER_BYTES);
    const byte_stream stream = {get_byte, put_byte, nullptr};
    monitor_serve(&core, &stream, buffer.data(), buffer.size());
    top.final();
}
