// Clocks the simulated SoC, and joins its UART to standard input and output.
// LiteX's own console drops bytes under load and spins while idle, so it cannot carry the monitor.
#include <poll.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <vector>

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

// A serial flash chip that knows one command: read, with a 24-bit address.
class Flash {
  public:
    explicit Flash(std::ifstream file) : bytes(std::istreambuf_iterator<char>(file), {}) {}

    void follow(Vtop &top) {
        bool rose = top.spiflash_clk && !clock, fell = !top.spiflash_clk && clock;
        clock = top.spiflash_clk;
        if (top.spiflash_cs_n) {
            bits = 0;
        } else if (rose) {
            if (bits++ < 32) request = request << 1 | top.spiflash_mosi;
        } else if (fell && bits >= 32 && request >> 24 == READ) {
            size_t address = (request & 0xffffff) + (bits - 32) / 8;
            top.spiflash_miso = address >= bytes.size() || bytes[address] >> (7 - bits % 8) & 1;
        }
    }

  private:
    static constexpr uint32_t READ = 3;
    std::vector<uint8_t> bytes;
    uint32_t request = 0, bits = 0;
    bool clock = false;
};

// One cycle of the CPU, and as many of the core as fall within it.
void tick(Vtop &top) {
    static uint64_t owed = 0;
    top.sys_clk = top.core_clk = 0;
    top.eval();
    for (owed += top.host_core_khz; owed >= 2 * top.host_sys_khz; owed -= top.host_sys_khz) {
        top.core_clk = 1;
        top.eval();
        top.core_clk = 0;
        top.eval();
    }
    if (owed >= top.host_sys_khz) {
        owed -= top.host_sys_khz;
        top.core_clk = 1;
    }
    top.sys_clk = 1;
    top.eval();
}

}  // namespace

int main() {
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    Vtop top;
    Input input;
    Flash flash(std::ifstream("flash.bin", std::ios::binary));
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
        flash.follow(top);
    }
    top.final();
    return top.host_status;
}
