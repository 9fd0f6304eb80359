// The driver on a core behind its clock crossing, with a hook at each of the core's cycles.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <functional>

#include "Vtop.h"
#include "limber_crypto.h"

struct Periods {
    uint64_t bus, core;
};

// How many upsets were made, and how many of them spoilt their operation.
struct Tally {
    unsigned made = 0, spoilt = 0;
};

inline Vtop *top;
inline limber core;
inline Periods periods = {10, 10};
inline uint64_t core_cycle;
inline std::function<void()> after_core_cycle, after_start;

inline void require(bool holds, const char *what) {
    if (holds) return;
    std::fprintf(stderr, "%s, at core cycle %lu, with periods %lu and %lu\n", what, core_cycle, periods.bus,
                 periods.core);
    std::_Exit(1);
}

// Runs up to and through the bus's next rising edge. Gives the acknowledgement that the edge sampled.
inline bool bus_cycle(uint32_t *data = nullptr) {
    static uint64_t bus_due, core_due;
    for (;;) {
        bool bus_rises = bus_due <= core_due, core_rises = core_due <= bus_due;
        top->sys_clk = top->core_clk = 0;
        top->eval();
        bool acknowledged = top->ack;
        if (data) *data = top->dat_r;
        top->sys_clk = bus_rises;
        top->core_clk = core_rises;
        top->eval();
        if (bus_rises) bus_due += periods.bus;
        if (core_rises) {
            core_due += periods.core;
            core_cycle++;
            if (after_core_cycle) after_core_cycle();
        }
        if (bus_rises) return acknowledged;
    }
}

inline uint32_t transfer(uint32_t reg, bool write, uint32_t value) {
    top->adr = reg & 0x3ff;
    top->we = write;
    top->dat_w = value;
    top->cyc = 1;
    for (int cycles = 0; !bus_cycle(&value); cycles++) require(cycles < 2000, "the bus hangs");
    top->cyc = 0;
    if (reg == LIMBER_REG_START && after_start) after_start();
    return value;
}

inline void open_core() {
    const limber_bus bus = {[](void *, uint32_t reg) { return transfer(reg, false, 0); },
                            [](void *, uint32_t reg, uint32_t value) { transfer(reg, true, value); }, nullptr,
                            nullptr};
    require(limber_open(&core, &bus) == LIMBER_OK, "the core does not open");
}

// The shortest reset that LiteX makes, and then the first access at once.
inline void restart() {
    after_core_cycle = nullptr;
    top->cyc = 0;
    top->sys_rst = 1;
    // In simulation LiteX's synchronizer is not asynchronous, so the core's clock must see the reset.
    for (uint64_t before = core_cycle; core_cycle < before + 2;) bus_cycle();
    bus_cycle();
    top->sys_rst = 0;
    open_core();
}
