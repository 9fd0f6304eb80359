// The Verilated core behind the driver and monitor, which speak on standard input and output.
#include <cstdio>
#include <memory>
#include <vector>

#include "core_bus.h"
#include "monitor.h"

#if VM_TRACE
#include "verilated_fst_c.h"
#include "wave_file.h"
#endif

namespace {

constexpr size_t BUFFER_BYTES = 4 << 20;

int get_byte(void *) {
    std::fflush(stdout);
    return std::getchar();
}

void put_byte(void *, uint8_t byte) { std::putchar(byte); }

#if VM_TRACE
std::unique_ptr<VerilatedFstC> wave;

// A clock is shown as 10 ns, in Verilator's picoseconds.
void start_wave(Vtop &top) {
    Verilated::traceEverOn(true);
    wave = std::make_unique<VerilatedFstC>();
    top.trace(wave.get(), 99);
    wave->open(WAVE_FILE);
    record_signals = [] {
        static uint64_t edges = 0;
        wave->dump(5000 * edges++);
    };
}

// It must go before the model that it watches.
void end_wave() { wave.reset(); }
#else
void start_wave(Vtop &) {}
void end_wave() {}
#endif

}  // namespace

int main() {
    Vtop top;
    start_wave(top);
    limber core;
    if (!open_core(top, core)) {
        std::fputs("the core's magic register is wrong\n", stderr);
        return 2;
    }
    std::vector<uint8_t> buffer(BUFFER_BYTES);
    const byte_stream stream = {get_byte, put_byte, nullptr};
    monitor_serve(&core, &stream, buffer.data(), buffer.size());
    top.final();
    end_wave();
}
