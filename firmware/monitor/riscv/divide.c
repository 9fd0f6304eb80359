/* 64-bit division, which only printing needs. libgcc's is quicker, but takes 2 KiB of main RAM. */
#include <stdint.h>

/* The compiler makes its calls to these after it has dropped what seems unused. */
__attribute__((used)) uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) {
    uint64_t rest = 0;
    for (unsigned bit = 0; bit < 64; bit++) {
        rest = rest << 1 | dividend >> 63;
        dividend <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            dividend |= 1;
        }
    }
    return dividend;
}

__attribute__((used)) uint64_t __umoddi3(uint64_t dividend, uint64_t divisor) {
    return dividend - divisor * __udivdi3(dividend, divisor);
}
