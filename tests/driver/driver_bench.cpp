// The Verilated core as a shared library, so that Python can call the C driver on it.
#include <verilated_syms.h>

#include <cstring>

#include "core_bus.h"

extern "C" limber *bench_open() {
    static Vtop top;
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

// Copies the banks of the digit and modulus memories, and counts their digits.
extern "C" int bench_digits(uint32_t *digits) {
    int count = 0;
    for (const auto &[name, scope] : *Verilated::scopeNameMap())
        if (scope->varsp() && std::strstr(name, "datapath.memory"))
            for (const auto &[_, bank] : *scope->varsp())
                for (int i = 0; bank.udims() == 1 && i < bank.elements(1); i++)
                    digits[count++] = static_cast<const uint32_t *>(bank.datap())[i];
    return count;
}

// From now on, the core runs for a while after each write, as it does behind a serial link.
extern "C" void bench_slow_down(limber *core) {
    core->bus.write = [](void *context, uint32_t reg, uint32_t value) {
        bus_write(context, reg, value);
        for (int i = 0; i < 1000; i++) tick(top_of(context));
    };
}

// From now on, the core has no `features` register, like those of the first release.
extern "C" void bench_hide_features(limber *core) {
    core->bus.read = [](void *context, uint32_t reg) {
        return reg == LIMBER_REG_FEATURES ? 0 : bus_read(context, reg);
    };
}
