/* LiteX's UART, polled. */
#ifndef LIMBER_CONSOLE_H
#define LIMBER_CONSOLE_H

#include "cursor.h"
#include "frame.h"

extern const byte_stream console;

void print(const char *text);
void print_text(span text);
void print_decimal(uint64_t number);
/* A big-endian number, without its leading zeros. */
void print_hex(span number);
/* Waits until the UART has taken every byte. */
void console_flush(void);

#endif
