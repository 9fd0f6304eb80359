/* Reads little-endian fields from a buffer. Past its end, every field is empty. */
#ifndef LIMBER_CURSOR_H
#define LIMBER_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *at;
    size_t left;
    bool overrun;
} cursor;

typedef struct {
    const uint8_t *bytes;
    size_t length;
} span;

static inline span take_bytes(cursor *from, size_t length) {
    if (length > from->left) {
        from->overrun = true;
        from->left = length = 0;
    }
    span taken = {from->at, length};
    from->at += length;
    from->left -= length;
    return taken;
}

static inline uint32_t take_word(cursor *from) {
    span taken = take_bytes(from, 4);
    uint32_t word = 0;
    while (taken.length > 0) word = word << 8 | taken.bytes[--taken.length];
    return word;
}

/* A length, then that many bytes. */
static inline span take_string(cursor *from) { return take_bytes(from, take_word(from)); }

#endif
