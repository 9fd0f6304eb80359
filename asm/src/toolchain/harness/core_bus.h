// The driver's hooks for the Verilated core: real Wishbone cycles.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "Vtop.h"
#include "limber.h"

double sc_time_stamp() { return 0; }

namespace {

constexpr int RESET_CYCLES = 16;
constexpr int BUS_TIMEOUT_CYCLES = 100000;
constexpr int CYCLES_BETWEEN_POLLS = 4096;

// Called after each change of the clock, if set.
void (*record_signals)() = nullptr;

void set_clock(Vtop &top, bool level) {
    top.clk = level;
    top.eval();
    if (record_signals) record_signals();
}

void tick(Vtop &top) {
    set_clock(top, false);
    set_clock(top, true);
}

uint32_t transfer(Vtop &top, uint32_t reg, bool write, uint32_t value) {
    top.wb_adr = reg;
    top.wb_we = write;
    top.wb_dat_w = value;
    top.wb_cyc = top.wb_stb = 1;
    for (int cycles = 0; cycles < BUS_TIMEOUT_CYCLES; cycles++) {
        // As a clocked master does: sample before the edge, and hold the request through it.
        set_clock(top, false);
        bool acknowledged = top.wb_ack;
        uint32_t data = top.wb_dat_r;
        set_clock(top, true);
        if (acknowledged) {
            top.wb_cyc = top.wb_stb = 0;
            return data;
        }
    }
    std::fprintf(stderr, "the core did not answer an access to register %u\n", reg);
    std::exit(2);
}

Vtop &top_of(void *context) { return *static_cast<Vtop *>(context); }

uint32_t bus_read(void *context, uint32_t reg) { return transfer(top_of(context), reg, false, 0); }

void bus_write(void *context, uint32_t reg, uint32_t value) {
    transfer(top_of(context), reg, true, value);
}

void await_interrupt(void *context) {
    Vtop &top = top_of(context);
    std::fflush(stdout);
    for (int cycles = 0; cycles < CYCLES_BETWEEN_POLLS && !top.irq; cycles++) tick(top);
}

// Resets the core, and opens it with its interrupt enabled.
bool open_core(Vtop &top, limber &core) {
    top.wb_cyc = top.wb_stb = 0;
    top.reset = 1;
    for (int cycles = 0; cycles < RESET_CYCLES; cycles++) tick(top);
    top.reset = 0;

    const limber_bus bus = {bus_read, bus_write, await_interrupt, &top};
    if (limber_open(&core, &bus) != LIMBER_OK) return false;
    limber_interrupt(&core, true);
    return true;
}

}  // namespace
