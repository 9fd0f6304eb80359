/* SHA-256 (FIPS 180-4) of bytes that are all in memory. It is here since `tiny` has no hash unit, and
 * distributions ship BearSSL only for their own CPU. Firmware that builds BearSSL can use `br_sha256_update`. */
#ifndef SHA256_H
#define SHA256_H

#include <stddef.h>
#include <stdint.h>

#define SHA256_BYTES 32u

void sha256(uint8_t hash[SHA256_BYTES], const uint8_t *bytes, size_t length);

#endif
