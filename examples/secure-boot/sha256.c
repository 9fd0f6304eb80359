#include "sha256.h"

/* The fractions of the first primes' square roots, and of their cube roots. */
static const uint32_t INITIAL[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};
static const uint32_t ROUND[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

enum { A, B, C, D, E, F, G, H, WORDS };

static uint32_t turn(uint32_t word, unsigned bits) { return word >> bits | word << (32 - bits); }

static void compress(uint32_t state[WORDS], uint32_t w[64]) {
    uint32_t v[WORDS];
    for (unsigned i = 0; i < WORDS; i++) v[i] = state[i];
    for (unsigned t = 0; t < 64; t++) {
        if (t >= 16) {
            uint32_t far = w[t - 15], near = w[t - 2];
            w[t] = w[t - 16] + (turn(far, 7) ^ turn(far, 18) ^ far >> 3) + w[t - 7] +
                   (turn(near, 17) ^ turn(near, 19) ^ near >> 10);
        }
        uint32_t choice = (v[E] & v[F]) | (~v[E] & v[G]);
        uint32_t majority = (v[A] & v[B]) | (v[C] & (v[A] | v[B]));
        uint32_t sum = v[H] + (turn(v[E], 6) ^ turn(v[E], 11) ^ turn(v[E], 25)) + choice + ROUND[t] + w[t];
        for (unsigned i = H; i > A; i--) v[i] = v[i - 1];
        v[E] += sum;
        v[A] = sum + (turn(v[B], 2) ^ turn(v[B], 13) ^ turn(v[B], 22)) + majority;
    }
    for (unsigned i = 0; i < WORDS; i++) state[i] += v[i];
}

void sha256(uint8_t hash[SHA256_BYTES], const uint8_t *bytes, size_t length) {
    uint32_t state[WORDS], w[64] = {0};
    for (unsigned i = 0; i < WORDS; i++) state[i] = INITIAL[i];

    /* After the bytes come a one bit, zeros, and the length in bits as the last two words. */
    size_t padded = (length + 8) / 64 * 64 + 64;
    for (size_t at = 0; at < padded; at++) {
        uint32_t *word = &w[at % 64 / 4];
        *word = *word << 8 | (at < length ? bytes[at] : at == length ? 0x80u : 0);
        if (at == padded - 1) {
            w[14] = (uint32_t)((uint64_t)length >> 29);
            w[15] = (uint32_t)length << 3;
        }
        if (at % 64 == 63) compress(state, w);
    }
    for (unsigned i = 0; i < SHA256_BYTES; i++) hash[i] = (uint8_t)(state[i / 4] >> (24 - 8 * (i % 4)));
}
