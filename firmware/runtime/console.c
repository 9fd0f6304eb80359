#include "csr.h"
#include "limber_soc.h"

enum { RECEIVE_EVENT = 2 };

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

void print(const char *text) {
    for (; *text; text++) {
        if (*text == '\n') console_put('\r');
        console_put((uint8_t)*text);
    }
}

void print_decimal(uint64_t number) {
    if (number >= 10) print_decimal(number / 10);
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
