// The Verilated core, for C and Python that call it through PSA.
#include "core_bus.h"

// Resets the core, and gives its handle.
extern "C" limber *fresh_core() {
    static Vtop top;
    static limber core;
    if (!open_core(top, core)) std::abort();
    return &core;
}
