/* GCC calls these for Mbed TLS on a CPU with no instruction for it, and LiteX's compiler library lacks them. */
#include <stdint.h>

__attribute__((weak, used)) uint32_t __bswapsi2(uint32_t word);
__attribute__((weak, used)) uint64_t __bswapdi2(uint64_t words);

uint32_t __bswapsi2(uint32_t word) { return word << 24 | (word & 0xff00) << 8 | (word >> 8 & 0xff00) | word >> 24; }

uint64_t __bswapdi2(uint64_t words) {
    return (uint64_t)__bswapsi2((uint32_t)words) << 32 | __bswapsi2((uint32_t)(words >> 32));
}
