/* The SoC's firmware: runs the demonstrations, then serves the core over the UART. */
#include <generated/mem.h>

#include "console.h"
#include "csr.h"
#include "demo.h"
#include "monitor.h"

enum { STATUS_OK, STATUS_CHECK_FAILED, STATUS_BROKEN };

/* Holds the demonstrations at power-on, and is the monitor's buffer once they have run. */
extern uint8_t workspace_start[], workspace_end[];

/* Ends a simulation. On a board there is nowhere to exit to, so it returns. */
static void try_exit(uint32_t status) {
    console_flush();
#ifdef CSR_EXIT_STATUS_ADDR
    CSR(EXIT_STATUS) = status;
#else
    (void)status;
#endif
}

static _Noreturn void give_up(void) {
    try_exit(STATUS_BROKEN);
    for (;;) {}
}

_Noreturn void firmware_trap(uint32_t cause, uint32_t address) {
    print("\nCPU trap ");
    print_decimal(cause);
    print(" at address ");
    print_decimal(address);
    print("\n");
    give_up();
}

_Noreturn void firmware_main(void) {
    limber core;
    if (limber_open_mmio(&core, LIMBER_BASE) != LIMBER_OK) {
        print("No Limber core answers\n");
        give_up();
    }

    size_t capacity = (uintptr_t)workspace_end - (uintptr_t)workspace_start;
    cursor demos = {workspace_start, capacity, false};
    uint32_t status = run_demos(&core, &demos) ? STATUS_OK : STATUS_CHECK_FAILED;
    for (;;) {
        monitor_serve(&core, &console, workspace_start, capacity);
        try_exit(status);
    }
}
