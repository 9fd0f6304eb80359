// The Verilated core as a shared library, so that Python can call the C driver on it.
#include <verilated_syms.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "core_bus.h"

// Verilator's default context is one for the whole process, and would show another bench's RAMs.
static VerilatedContext simulation;

extern "C" limber *bench_open() {
    static Vtop top(&simulation);
    static limber core;
    return open_core(top, core) ? &core : nullptr;
}

extern "C" bool bench_interrupt_line(limber *core) { return top_of(core->bus.context).irq; }

extern "C" uint32_t bench_get(limber *core, uint32_t reg) { return bus_read(core->bus.context, reg); }

extern "C" void bench_put(limber *core, uint32_t reg, uint32_t value) {
    bus_write(core->bus.context, reg, value);
}

extern "C" void bench_idle(limber *core, int cycles) {
    while (cycles-- > 0) tick(top_of(core->bus.context));
}

// Resets the core alone, and leaves the driver's handle as it is.
extern "C" void bench_reset(limber *core) {
    Vtop &top = top_of(core->bus.context);
    top.reset = 1;
    for (int cycles = 0; cycles < RESET_CYCLES; cycles++) tick(top);
    top.reset = 0;
}

// A RAM's banks, whose names end in rising numbers.
static std::vector<const VerilatedVar *> banks_of(const VerilatedScope &ram) {
    std::vector<const VerilatedVar *> banks;
    for (const auto &[_, variable] : *ram.varsp())
        if (variable.udims() == 1) banks.push_back(&variable);
    std::stable_sort(banks.begin(), banks.end(),
                     [](auto *a, auto *b) { return std::strlen(a->name()) < std::strlen(b->name()); });
    return banks;
}

// Copies the digit and modulus memories in the order of their addresses, and counts their digits.
extern "C" int bench_digits(uint32_t *digits) {
    std::map<std::string, std::vector<uint32_t>> rams;
    for (const auto &[name, scope] : *simulation.scopeNameMap())
        if (scope->varsp() && std::strstr(name, "datapath.memory"))
            for (const VerilatedVar *bank : banks_of(*scope))
                for (int i = 0; i < bank->elements(1); i++)
                    rams[name].push_back(static_cast<const uint32_t *>(bank->datap())[i]);

    // A memory's first RAM has its even digits, the second its odd ones, and a third any that are not shared.
    int count = 0;
    for (const auto &[name, even] : rams) {
        const auto odd = rams.find(name + "_1"), rest = rams.find(name + "_2");
        if (odd == rams.end()) continue;
        for (size_t i = 0; i < even.size(); i++) {
            digits[count++] = even[i];
            digits[count++] = odd->second[i];
        }
        if (rest != rams.end())
            for (uint32_t digit : rest->second) digits[count++] = digit;
    }
    return count;
}

// Gives every digit of the digit and modulus memories this value, as if runs had used them all.
extern "C" void bench_fill_digits(uint32_t digit) {
    for (const auto &[name, scope] : *simulation.scopeNameMap())
        if (scope->varsp() && std::strstr(name, "datapath.memory"))
            for (const VerilatedVar *bank : banks_of(*scope))
                std::fill_n(static_cast<uint32_t *>(bank->datap()), bank->elements(1), digit);
}

// Copies the bytes of the RAM with this number, and counts them. Past the last RAM, its name is null.
extern "C" const char *bench_ram(int number, char *bytes, size_t *count) {
    for (const auto &[name, scope] : *simulation.scopeNameMap())
        if (scope->varsp())
            for (const auto &[_, bank] : *scope->varsp())
                if (bank.udims() == 1 && number-- == 0) {
                    std::memcpy(bytes, bank.datap(), *count = bank.totalSize());
                    return name;
                }
    return nullptr;
}

static int edges, most_edges;

// From now on, `bench_longest_access` gives the most cycles that an access has taken.
extern "C" void bench_time_accesses(limber *core) {
    static const Vtop *top;
    top = &top_of(core->bus.context);
    record_signals = [] {
        edges = top->wb_cyc && !top->wb_ack ? edges + 1 : 0;
        most_edges = std::max(most_edges, edges);
    };
}

extern "C" int bench_longest_access() { return most_edges / 2 + 1; }

// From now on, the core runs for a while after each write, as it does behind a serial link.
extern "C" void bench_slow_down(limber *core) {
    core->bus.write = [](void *context, uint32_t reg, uint32_t value) {
        bus_write(context, reg, value);
        for (int i = 0; i < 1000; i++) tick(top_of(context));
    };
}

static std::vector<uint32_t> entropy;

// From now on, `bench_entropy` copies and counts the words that the register `entropy` has taken on the bus.
extern "C" void bench_watch_entropy(limber *core) {
    static const Vtop *top;
    top = &top_of(core->bus.context);
    entropy.clear();
    record_signals = [] {
        if (!top->clk && top->wb_ack && top->wb_we && top->wb_adr == LIMBER_REG_ENTROPY)
            entropy.push_back(top->wb_dat_w);
    };
}

extern "C" int bench_entropy(uint32_t *words) { return std::copy(entropy.begin(), entropy.end(), words) - words; }

// From now on, the register `entropy` seems to read as this.
extern "C" void bench_show_noise(limber *core, uint32_t word) {
    static uint32_t shown;
    shown = word;
    core->bus.read = [](void *context, uint32_t reg) {
        return reg == LIMBER_REG_ENTROPY ? shown : bus_read(context, reg);
    };
}

// From now on, the core seems to have no optional part.
extern "C" void bench_hide_features(limber *core) {
    core->bus.read = [](void *context, uint32_t reg) {
        return reg == LIMBER_REG_FEATURES ? 0 : bus_read(context, reg);
    };
}

// From now on, every run seems to have taken 2^32 cycles more than it has.
extern "C" void bench_add_cycles(limber *core) {
    core->bus.read = [](void *context, uint32_t reg) {
        return bus_read(context, reg) + (reg == LIMBER_REG_CYCLES_HIGH);
    };
}
