/* One blocking call for each operation. Each loads its program if another is loaded.
 * Any of them gives `unsupported` for work that this core cannot do, so that a library can fall back on
 * software. One that is given a private key or exponent ends with limber_scrub. A result may overwrite an
 * input. See docs/driver.md. */
#ifndef LIMBER_CRYPTO_H
#define LIMBER_CRYPTO_H

#include "limber.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LIMBER_CURVE_BYTES 32u

/* Big-endian, with any leading zeros. */
typedef struct {
    const uint8_t *bytes;
    size_t length;
} limber_number;

static inline limber_number limber_bytes(const void *bytes, size_t length) {
    limber_number number = {(const uint8_t *)bytes, length};
    return number;
}

typedef struct {
    limber_number n, e, p, q, dp, dq, qinv;
} limber_rsa_key;

/* An input of the public size `bits`, and a buffer for an output. */
typedef struct {
    uint32_t slot;
    uint32_t bits;
    limber_number value;
} limber_input;

typedef struct {
    uint32_t slot;
    uint8_t *bytes;
    size_t length;
} limber_output;

typedef enum { LIMBER_SIZE_OWN, LIMBER_SIZE_LIKE, LIMBER_SIZE_BITS } limber_size_kind;

/* How an image sizes an input: by its own length, like the input in the slot `usual`, or at `usual` bits.
 * An image's header has these as `..._SIZE_RULES`. */
typedef struct {
    uint32_t slot;
    uint32_t most_bits;
    limber_size_kind kind;
    uint32_t usual;
} limber_size_rule;

/* In place of an input's `bits`, for limber_settle_sizes. */
#define LIMBER_BY_RULE UINT32_MAX

/* The core cycles after which the calls below give up with `cycle-limit`. It starts at 2^31. */
void limber_set_timeout(limber *core, uint64_t cycles);

/* The length of a public number. */
uint32_t limber_bit_length(limber_number number);

/* Gives each input that is LIMBER_BY_RULE the size that `limber run` would. An input that is like another
 * needs that one among the inputs, if only with its size. */
void limber_settle_sizes(const limber_size_rule *rules, size_t rule_count, limber_input *inputs,
                         size_t input_count);

/* Runs an entry of the loaded image, which may be your own. If it cannot start, it leaves none of its inputs. */
limber_error limber_call(limber *core, uint32_t entry, const limber_input *inputs, size_t input_count,
                         const limber_output *outputs, size_t output_count);

/* Constant time in the base and the exponent. The modulus is odd. */
limber_error limber_modexp(limber *core, uint8_t *result, size_t length, limber_number base,
                           limber_number exponent, limber_number modulus);

/* Raw RSA, with no padding. The private operation checks its result with e. */
limber_error limber_rsa_private(limber *core, uint8_t *result, size_t length, limber_number input,
                                const limber_rsa_key *key);
limber_error limber_rsa_public(limber *core, uint8_t *result, size_t length, limber_number input,
                               limber_number n, limber_number e);

/* limber_rsa_private in two halves. The key stays until another program is loaded, so it can be locked
 * in, and used by software that never had it. `length` is that of n. */
limber_error limber_rsa_set_key(limber *core, const limber_rsa_key *key);
limber_error limber_rsa_use_key(limber *core, uint8_t *result, size_t length, limber_number input);

/* RFC 7748's function, whose result may be zero. Each is 32 bytes, little-endian. */
limber_error limber_x25519(limber *core, uint8_t *result, const uint8_t *scalar, const uint8_t *u);

/* The same for a key exchange. `*valid` is false after any error, and if the peer has forced the secret
 * to zero. */
limber_error limber_x25519_exchange(limber *core, bool *valid, uint8_t *secret, const uint8_t *scalar,
                                    const uint8_t *peer);

/* A point is 64 bytes: x and then y. */
limber_error limber_p256(limber *core, uint8_t *result, limber_number scalar, const uint8_t *point);

/* A longer hash counts by its first 32 bytes. `*valid` is false after any error. */
limber_error limber_ecdsa_p256_verify(limber *core, bool *valid, limber_number hash, limber_number r,
                                      limber_number s, const uint8_t *point);

#ifdef __cplusplus
}
#endif

#endif
