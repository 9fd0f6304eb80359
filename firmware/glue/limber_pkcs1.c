#include "limber_pkcs1.h"

/* 00, the block's type, eight bytes of padding, and 00. */
#define LEAST_PADDING 11u

enum { SEQUENCE = 0x30, OBJECT_IDENTIFIER = 6, NULL_TAG = 5, OCTET_STRING = 4, LONGEST_FIELD = 0x7f };

static uint8_t *append(uint8_t *at, limber_number bytes) {
    for (size_t i = 0; i < bytes.length; i++) *at++ = bytes.bytes[i];
    return at;
}

static uint8_t *begin_field(uint8_t *at, uint8_t tag, size_t length) {
    at[0] = tag;
    at[1] = (uint8_t)length;
    return at + 2;
}

bool limber_pkcs1_pad(uint8_t *block, size_t length, limber_number oid, bool null_parameter,
                      limber_number hash) {
    size_t algorithm = 2 + oid.length + (null_parameter ? 2 : 0);
    size_t info = 2 + algorithm + 2 + hash.length;
    size_t tail = oid.length ? 2 + info : hash.length;
    if (hash.length > length || tail + LEAST_PADDING > length || (oid.length && info > LONGEST_FIELD))
        return false;

    uint8_t *at = block + length - tail;
    for (size_t i = 2; i < length - tail; i++) block[i] = 0xff;
    block[0] = at[-1] = 0;
    block[1] = 1;
    if (oid.length) {
        at = begin_field(begin_field(at, SEQUENCE, info), SEQUENCE, algorithm);
        at = append(begin_field(at, OBJECT_IDENTIFIER, oid.length), oid);
        if (null_parameter) at = begin_field(at, NULL_TAG, 0);
        at = begin_field(at, OCTET_STRING, hash.length);
    }
    append(at, hash);
    return true;
}

/* All ones if a < b, for values below 2^31. The volatile keeps compilers from making a branch of it. */
static uint32_t below(uint32_t a, uint32_t b) {
    volatile uint32_t mask = 0 - ((a - b) >> 31);
    return mask;
}

uint32_t limber_pkcs1_unpad(uint8_t *block, size_t length, size_t most, size_t *found) {
    *found = 0;
    if (length < LEAST_PADDING || length > LIMBER_RSA_MOST_BYTES) return 0;
    uint32_t bytes = (uint32_t)length, start = 0;
    for (uint32_t i = 2; i < bytes; i++) start |= below(start, 1) & below(block[i], 1) & (i + 1);
    uint32_t right = below(block[0], 1) & below(block[1] ^ 2u, 1) & ~below(start, LEAST_PADDING) &
                     ~below((uint32_t)(most < length ? most : length), bytes - start);

    /* A pass for each bit of the distance, so that no address follows it. */
    for (uint32_t step = 1; step <= bytes; step *= 2) {
        uint32_t stays = below(start & step, 1);
        for (uint32_t i = 0; i < bytes; i++) {
            uint32_t further = i + step < bytes ? block[i + step] : 0;
            block[i] = (uint8_t)(((block[i] & stays) | (further & ~stays)) & right);
        }
    }
    *found = (bytes - start) & right;
    return right;
}
