// The Verilated core as a shared library: its bus, its reset, and its RAMs to inspect and upset.
#include <verilated_syms.h>

#include "core_bus.h"

// Verilator's default context is one for the whole process, and would show another bench's RAMs.
static VerilatedContext simulation;

static Vtop &top() {
    static Vtop model(&simulation);
    return model;
}

static limber core;

// Resets the core and loads an image. Gives 0 if all is well.
extern "C" int bench_boot(const void *image, size_t length) {
    return open_core(top(), core) ? (int)limber_load(&core, image, length) : -1;
}

// Gives what the data lines hold at the acknowledgement, after a write too.
extern "C" uint32_t bench_access(uint32_t reg, bool write, uint32_t value) {
    return transfer(top(), reg, write, value);
}

// Stops early at an interrupt.
extern "C" void bench_wait(int cycles) {
    while (cycles-- > 0 && !top().irq) tick(top());
}

// The shortest reset there is.
extern "C" void bench_reset() {
    top().reset = 1;
    tick(top());
    top().reset = 0;
}

// Finds a part of a RAM whose words have 17 to 32 bits, and counts them.
extern "C" void *bench_ram(const char *scope_name, const char *part_name, int *words) {
    const VerilatedScope *scope = simulation.scopeFind(scope_name);
    const VerilatedVar *part = scope ? scope->varFind(part_name) : nullptr;
    if (!part || part->udims() != 1 || part->entSize() != sizeof(uint32_t)) return nullptr;
    *words = part->elements(1);
    return part->datap();
}
