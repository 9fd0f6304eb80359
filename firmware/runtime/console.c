#include <generated/soc.h>

#include "csr.h"
#include "limber_soc.h"
#include "strays.h"

enum { RECEIVE_EVENT = 2 };

/* Looks at the UART that take a few seconds. Not every SoC has a timer. */
#if defined CONFIG_LOOKS_IN_A_PAUSE
enum { PATIENCE = CONFIG_LOOKS_IN_A_PAUSE };
#elif defined CONFIG_CPU_TYPE_SERV
enum { PATIENCE = CONFIG_CLOCK_FREQUENCY / 128 };
#else
enum { PATIENCE = CONFIG_CLOCK_FREQUENCY / 8 };
#endif

bool console_await(void) {
    for (uint32_t looks = PATIENCE; looks > 0; looks--)
        if (!CSR(UART_RXEMPTY)) return true;
    return false;
}

/* A simulator takes looks at RXEMPTY to mean that the CPU has nothing else to do. */
int console_peek(void) { return CSR(UART_EV_STATUS) & RECEIVE_EVENT ? (uint8_t)CSR(UART_RXTX) : -1; }

uint8_t console_get(void) {
    while (CSR(UART_RXEMPTY)) {}
    uint8_t byte = (uint8_t)CSR(UART_RXTX);
    /* Clearing the event is what takes the byte off the queue. */
    CSR(UART_EV_PENDING) = RECEIVE_EVENT;
    return byte;
}

void console_put(uint8_t byte) {
    while (CSR(UART_TXFULL)) {}
    CSR(UART_RXTX) = byte;
}

void console_put_text(const char *text) {
    for (; *text; text++) {
        if (*text == '\n') console_put('\r');
        console_put((uint8_t)*text);
    }
}

void print(const char *text) {
    soc_exit_if_strayed();
    console_put_text(text);
}

void print_decimal(uint64_t number) {
    if (number >= 10) print_decimal(number / 10);
    else soc_exit_if_strayed();
    console_put((uint8_t)('0' + number % 10));
}

void print_hex(const uint8_t *bytes, size_t length) {
    bool started = false;
    print("0x");
    for (size_t i = 0; i < 2 * length; i++) {
        unsigned digit = bytes[i / 2] >> (i % 2 ? 0 : 4) & 15;
        started |= digit != 0;
        if (started) console_put((uint8_t) "0123456789abcdef"[digit]);
    }
    if (!started) print("0");
}
