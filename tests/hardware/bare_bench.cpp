// A Wishbone master for the generated Verilog that shares no code with the driver or the harnesses.
// Each line of input is `read ADDRESS 0`, `write ADDRESS DATA` or `time ADDRESS DATA`, and gets one
// line in answer. `time` writes, and counts the clocks from the acknowledgement to the interrupt.
// An argument is the seed of the state at power-on.

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string>

#include "VLimber.h"
#include "verilated.h"

constexpr uint64_t PATIENCE = 50'000'000;

static void tick(VLimber &core) {
    core.clk = 0;
    core.eval();
    core.clk = 1;
    core.eval();
}

static uint64_t clocks_until(VLimber &core, const CData &signal) {
    for (uint64_t clocks = 0; clocks < PATIENCE; clocks++) {
        if (signal) return clocks;
        tick(core);
    }
    std::cerr << "the core does not answer\n";
    std::exit(1);
}

int main(int count, char **arguments) {
    // Nothing may depend on what the memories and registers hold at power-on.
    Verilated::randReset(2);
    Verilated::randSeed(count > 1 ? std::atoi(arguments[1]) : 1);
    VLimber core;
    core.wb_cyc = core.wb_stb = 0;
    core.reset = 1;
    tick(core);
    core.reset = 0;

    std::string command;
    uint32_t address, data;
    while (std::cin >> command >> address >> data) {
        core.wb_cyc = core.wb_stb = 1;
        core.wb_we = command != "read";
        core.wb_adr = address;
        core.wb_dat_w = data;
        clocks_until(core, core.wb_ack);
        uint64_t answer = core.wb_dat_r;
        tick(core);
        core.wb_cyc = core.wb_stb = 0;
        // A run begins with the clock that answers its start, and the interrupt follows a clock after it.
        if (command == "time") answer = clocks_until(core, core.irq);
        std::cout << answer << std::endl;
    }
}
