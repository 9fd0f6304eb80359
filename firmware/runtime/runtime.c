/* From start.S to main, and on to the end of the simulation. */
#include <generated/mem.h>

#include "csr.h"
#include "limber_soc.h"
#include "strays.h"

enum { STATUS_BROKEN = 2 };

int main(void);

static void give_status(int status) {
    while (!CSR(UART_TXEMPTY)) {}
#ifdef CSR_EXIT_STATUS_ADDR
    /* The register has eight bits, and 256 must not pass for 0. */
    CSR(EXIT_STATUS) = (unsigned)status > 255 ? 255 : (unsigned)status;
#else
    (void)status;
#endif
}

void soc_try_exit(int status) {
    soc_exit_if_strayed();
    give_status(status);
}

static _Noreturn void stop(int status) {
    give_status(status);
    for (;;) {}
}

void soc_open(limber *core) {
    if (limber_open_mmio(core, LIMBER_BASE) == LIMBER_OK) return;
    console_put_text("No Limber core answers\n");
    stop(STATUS_BROKEN);
}

uint32_t soc_clocks(void) {
#ifdef CSR_TIMER0_EN_ADDR
    CSR(TIMER0_UPDATE_VALUE) = 1;
    return ~CSR(TIMER0_VALUE);
#else
    print("This SoC has no timer\n");
    stop(STATUS_BROKEN);
#endif
}

static void print_word(const char *label, uint32_t word) {
    print(label);
    for (int shift = 28; shift >= 0; shift -= 4) console_put((uint8_t) "0123456789abcdef"[word >> shift & 15]);
}

_Noreturn void soc_report_stray(void) {
    console_put_text("\nThe stack has run over, or the firmware has used an address with no memory. "
                     "Make large arrays static.\n");
    stop(STATUS_BROKEN);
}

_Noreturn void soc_trap(uint32_t cause, uint32_t address) {
    soc_exit_if_strayed();
    print_word("\nCPU trap 0x", cause);
    print_word(" at address 0x", address);
    print("\n");
    stop(STATUS_BROKEN);
}

_Noreturn void soc_start(void) {
#ifdef CSR_TIMER0_EN_ADDR
    CSR(TIMER0_EN) = 0;
    CSR(TIMER0_LOAD) = CSR(TIMER0_RELOAD) = UINT32_MAX;
    CSR(TIMER0_EN) = 1;
#endif
    int status = main();
    soc_exit_if_strayed();
    stop(status);
}
