// Clocks the simulated SoC, and joins its UART to standard input and output.
// LiteX's own console drops bytes under load and spins while idle, so it cannot carry the monitor.
#include <poll.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <initializer_list>

#include "Vtop.h"

double sc_time_stamp() { return 0; }

namespace {

// The CPU's fruitless looks at the UART after which it must be waiting for the host.
// The BIOS looks a few times as well, but then goes on.
constexpr int PATIENCE = 64;
constexpr uint32_t CYCLES_BETWEEN_HOST_CHECKS = 1 << 16;

class Input {
  public:
    bool empty() const { return next == length; }
    uint8_t front() const { return bytes[next]; }
    void pop() { next++; }

    // Sleeps until bytes come. False once there can be no more.
    bool refill() {
        next = 0;
        length = read(STDIN_FILENO, bytes, sizeof bytes);
        return length > 0;
    }

  private:
    uint8_t bytes[4096] = {};
    ssize_t next = 0, length = 0;
};

bool host_has_gone() {
    pollfd output = {STDOUT_FILENO, 0, 0};
    return poll(&output, 1, 0) > 0;
}

// One cycle of the CPU is two of the core, as on a board.
void tick(Vtop &top) {
    for (int level : {0, 1}) {
        top.core_clk = 0;
        top.eval();
        top.core_clk = 1;
        top.sys_clk = level;
        top.eval();
    }
}

}  // namespace

int main() {
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    Vtop top;
    Input input;
    int fruitless_looks = 0;
    top.sys_clk = 0;
    top.serial_source_ready = 1;

    for (uint32_t cycle = 0; !top.host_exit; cycle++) {
        if (top.serial_source_valid) {
            std::putchar(top.serial_source_data);
            fruitless_looks = 0;
        }
        if (top.host_starved && input.empty() && ++fruitless_looks > PATIENCE) {
            if (!input.refill()) return 0;
            fruitless_looks = 0;
        }
        if (cycle % CYCLES_BETWEEN_HOST_CHECKS == 0 && host_has_gone()) return 0;

        top.serial_sink_valid = !input.empty() && top.serial_sink_ready;
        if (top.serial_sink_valid) {
            top.serial_sink_data = input.front();
            input.pop();
        }
        tick(top);
    }
    top.final();
    return top.host_status;
}
