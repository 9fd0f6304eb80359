/* What firmware can use on the SoCs of `limber boot`. It starts at `int main(void)`. See docs/boards.md. */
#ifndef LIMBER_SOC_H
#define LIMBER_SOC_H

#include "limber.h"

/* The stack is the SRAM. Locals that cannot fit its usual size are refused, if there is a SoC to compile for. */
#if __has_include(<generated/mem.h>)
#include <generated/mem.h>
#if SRAM_SIZE <= 4096
#pragma GCC diagnostic error "-Wframe-larger-than=4096"
#endif
#endif

/* Free main RAM. It starts with the `soc_data_length` bytes that were given with the firmware. */
extern uint8_t soc_workspace[], soc_workspace_end[];
extern const uint32_t soc_data_length;

/* Opens the core, or exits. */
void soc_open(limber *core);

/* The CPU's clocks since the start, modulo 2^32, by LiteX's timer. A SoC without one exits. */
uint32_t soc_clocks(void);

/* Ends a simulation with this status. A board has nowhere to exit to, so there it returns. */
void soc_try_exit(int status);

/* The UART, polled. */
uint8_t console_get(void);
/* Waits a few seconds at most for a byte, and says whether `console_get` has one. */
bool console_await(void);
/* The byte that `console_get` has, or -1 if none has come. */
int console_peek(void);
void console_put(uint8_t byte);
void console_put_text(const char *text);

/* These exit instead, if the stack has run over or the firmware has used an address with no memory. */
void print(const char *text);
void print_decimal(uint64_t number);
/* A big-endian number, without its leading zeros. */
void print_hex(const uint8_t *bytes, size_t length);

#endif
