#include "string.h"

#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) word;

void *memcpy(void *to, const void *from, size_t length) { return memmove(to, from, length); }

void *memmove(void *to, const void *from, size_t length) {
    uint8_t *out = to;
    const uint8_t *in = from;
    if ((uintptr_t)to - (uintptr_t)from < length) {
        while (length--) out[length] = in[length];
        return to;
    }
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0)
        for (; length >= 4; length -= 4, out += 4, in += 4) *(word *)out = *(const word *)in;
    while (length--) *out++ = *in++;
    return to;
}

void *memset(void *to, int byte, size_t length) {
    for (uint8_t *out = to; length--;) *out++ = (uint8_t)byte;
    return to;
}

int memcmp(const void *a, const void *b, size_t length) {
    for (const uint8_t *left = a, *right = b; length--; left++, right++)
        if (*left != *right) return *left - *right;
    return 0;
}
