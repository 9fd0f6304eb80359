// The Verilated core as a shared library, so that Python can call the C driver on it.
#include "core_bus.h"

extern "C" limber *bench_open() {
    static Vtop top;
    static limber core;
    return open_core(top, core) ? &core : nullptr;
}

extern "C" bool bench_interrupt_line(limber *core) { return top_of(core->bus.context).irq; }
