#include "console.h"

#include "csr.h"

enum { RECEIVE_EVENT = 2 };

static int get(void *context) {
    (void)context;
    while (CSR(UART_RXEMPTY)) {}
    int byte = CSR(UART_RXTX) & 0xff;
    /* Clearing the event is what takes the byte off the queue. */
    CSR(UART_EV_PENDING) = RECEIVE_EVENT;
    return byte;
}

static void put(void *context, uint8_t byte) {
    (void)context;
    while (CSR(UART_TXFULL)) {}
    CSR(UART_RXTX) = byte;
}

const byte_stream console = {get, put, NULL};

void console_flush(void) {
    while (!CSR(UART_TXEMPTY)) {}
}

void print(const char *text) {
    for (; *text; text++) {
        if (*text == '\n') put(NULL, '\r');
        put(NULL, (uint8_t)*text);
    }
}

void print_text(span text) {
    for (size_t i = 0; i < text.length; i++) put(NULL, text.bytes[i]);
}

void print_decimal(uint64_t number) {
    if (number >= 10) print_decimal(number / 10);
    put(NULL, (uint8_t)('0' + number % 10));
}

void print_hex(span number) {
    bool started = false;
    print("0x");
    for (size_t i = 0; i < 2 * number.length; i++) {
        unsigned digit = number.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15;
        started |= digit != 0;
        if (started) put(NULL, (uint8_t) "0123456789abcdef"[digit]);
    }
    if (!started) print("0");
}
