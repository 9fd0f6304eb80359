/* ECDSA, ECDH and public keys on the curves that the core has programs for. */
#include <mbedtls/platform_util.h>
#include <string.h>

#include "limber_psa_private.h"
#include "limber_sign.h"

#define MOST_POINT_BYTES (2 * LIMBER_P521_BYTES)

typedef struct {
    psa_ecc_family_t family;
    size_t bits;
    /* The hash from which the core's program makes its nonces. */
    psa_algorithm_t nonce_hash;
    /* A Weierstrass curve has these three, and a Montgomery curve the fourth. */
    limber_error (*multiply)(limber *, uint8_t *, limber_number, const uint8_t *);
    limber_error (*sign)(limber *, uint8_t *, limber_number, limber_number);
    limber_error (*verify)(limber *, bool *, limber_number, limber_number, limber_number, const uint8_t *);
    limber_error (*exchange)(limber *, bool *, uint8_t *, const uint8_t *, const uint8_t *);
    /* x and then y, or the one byte of u. */
    const char *generator;
} curve;

/* Only the curves that the library has, since each brings its images into the firmware. */
static const curve CURVES[] = {
#ifdef PSA_WANT_ECC_SECP_R1_256
    {PSA_ECC_FAMILY_SECP_R1, 256, PSA_ALG_SHA_256, limber_p256, limber_ecdsa_p256_sign,
     limber_ecdsa_p256_verify, NULL,
     "\x6b\x17\xd1\xf2\xe1\x2c\x42\x47\xf8\xbc\xe6\xe5\x63\xa4\x40\xf2\x77\x03\x7d\x81\x2d\xeb\x33\xa0"
     "\xf4\xa1\x39\x45\xd8\x98\xc2\x96\x4f\xe3\x42\xe2\xfe\x1a\x7f\x9b\x8e\xe7\xeb\x4a\x7c\x0f\x9e\x16"
     "\x2b\xce\x33\x57\x6b\x31\x5e\xce\xcb\xb6\x40\x68\x37\xbf\x51\xf5"},
#endif
#ifdef PSA_WANT_ECC_SECP_R1_384
    {PSA_ECC_FAMILY_SECP_R1, 384, PSA_ALG_SHA_384, limber_p384, limber_ecdsa_p384_sign,
     limber_ecdsa_p384_verify, NULL,
     "\xaa\x87\xca\x22\xbe\x8b\x05\x37\x8e\xb1\xc7\x1e\xf3\x20\xad\x74\x6e\x1d\x3b\x62\x8b\xa7\x9b\x98"
     "\x59\xf7\x41\xe0\x82\x54\x2a\x38\x55\x02\xf2\x5d\xbf\x55\x29\x6c\x3a\x54\x5e\x38\x72\x76\x0a\xb7"
     "\x36\x17\xde\x4a\x96\x26\x2c\x6f\x5d\x9e\x98\xbf\x92\x92\xdc\x29\xf8\xf4\x1d\xbd\x28\x9a\x14\x7c"
     "\xe9\xda\x31\x13\xb5\xf0\xb8\xc0\x0a\x60\xb1\xce\x1d\x7e\x81\x9d\x7a\x43\x1d\x7c\x90\xea\x0e\x5f"},
#endif
#ifdef PSA_WANT_ECC_SECP_R1_521
    {PSA_ECC_FAMILY_SECP_R1, 521, PSA_ALG_SHA_512, limber_p521, limber_ecdsa_p521_sign,
     limber_ecdsa_p521_verify, NULL,
     "\x00\xc6\x85\x8e\x06\xb7\x04\x04\xe9\xcd\x9e\x3e\xcb\x66\x23\x95\xb4\x42\x9c\x64\x81\x39\x05\x3f"
     "\xb5\x21\xf8\x28\xaf\x60\x6b\x4d\x3d\xba\xa1\x4b\x5e\x77\xef\xe7\x59\x28\xfe\x1d\xc1\x27\xa2\xff"
     "\xa8\xde\x33\x48\xb3\xc1\x85\x6a\x42\x9b\xf9\x7e\x7e\x31\xc2\xe5\xbd\x66\x01\x18\x39\x29\x6a\x78"
     "\x9a\x3b\xc0\x04\x5c\x8a\x5f\xb4\x2c\x7d\x1b\xd9\x98\xf5\x44\x49\x57\x9b\x44\x68\x17\xaf\xbd\x17"
     "\x27\x3e\x66\x2c\x97\xee\x72\x99\x5e\xf4\x26\x40\xc5\x50\xb9\x01\x3f\xad\x07\x61\x35\x3c\x70\x86"
     "\xa2\x72\xc2\x40\x88\xbe\x94\x76\x9f\xd1\x66\x50"},
#endif
#ifdef PSA_WANT_ECC_SECP_K1_256
    {PSA_ECC_FAMILY_SECP_K1, 256, PSA_ALG_SHA_256, limber_secp256k1, limber_ecdsa_secp256k1_sign,
     limber_ecdsa_secp256k1_verify, NULL,
     "\x79\xbe\x66\x7e\xf9\xdc\xbb\xac\x55\xa0\x62\x95\xce\x87\x0b\x07\x02\x9b\xfc\xdb\x2d\xce\x28\xd9"
     "\x59\xf2\x81\x5b\x16\xf8\x17\x98\x48\x3a\xda\x77\x26\xa3\xc4\x65\x5d\xa4\xfb\xfc\x0e\x11\x08\xa8"
     "\xfd\x17\xb4\x48\xa6\x85\x54\x19\x9c\x47\xd0\x8f\xfb\x10\xd4\xb8"},
#endif
#ifdef PSA_WANT_ECC_MONTGOMERY_255
    {PSA_ECC_FAMILY_MONTGOMERY, 255, PSA_ALG_NONE, NULL, NULL, NULL, limber_x25519_exchange, "\x09"},
#endif
#ifdef PSA_WANT_ECC_MONTGOMERY_448
    {PSA_ECC_FAMILY_MONTGOMERY, 448, PSA_ALG_NONE, NULL, NULL, NULL, limber_x448_exchange, "\x05"},
#endif
    {0, 0, PSA_ALG_NONE, NULL, NULL, NULL, NULL, NULL},
};

static size_t bytes_of(const curve *on) { return PSA_BITS_TO_BYTES(on->bits); }

static size_t public_bytes(const curve *on) { return on->exchange ? bytes_of(on) : 1 + 2 * bytes_of(on); }

static bool is_public_key(const curve *on, limber_number key) {
    return key.length == public_bytes(on) && (on->exchange || key.bytes[0] == LIMBER_PSA_UNCOMPRESSED);
}

/* NULL for a key that the core cannot use. */
static const curve *curve_of(limber_psa_key key) {
    for (const curve *on = CURVES; on->bits; on++) {
        if (on->bits != key.bits) continue;
        if (key.type == PSA_KEY_TYPE_ECC_KEY_PAIR(on->family) && key.bytes.length == bytes_of(on)) return on;
        if (key.type == PSA_KEY_TYPE_ECC_PUBLIC_KEY(on->family) && is_public_key(on, key.bytes)) return on;
    }
    return NULL;
}

static const curve *curve_of_pair(limber_psa_key key) {
    return PSA_KEY_TYPE_IS_KEY_PAIR(key.type) ? curve_of(key) : NULL;
}

/* The product of a private key and a point: x and y, or u. A point that is no use as a key is refused. */
static psa_status_t multiply(limber *core, const curve *on, uint8_t *product, limber_number key,
                             const uint8_t *point) {
    bool valid = true;
    limber_error error = on->exchange ? on->exchange(core, &valid, product, key.bytes, point)
                                      : on->multiply(core, product, key, point);
    return !error && !valid ? PSA_ERROR_INVALID_ARGUMENT : limber_psa_status(error, PSA_ERROR_INVALID_ARGUMENT);
}

psa_status_t limber_psa_curve_public_key(limber *core, limber_psa_key key, uint8_t *public_key, size_t room,
                                         size_t *length) {
    const curve *on = curve_of_pair(key);
    if (!on || room < public_bytes(on)) return PSA_ERROR_NOT_SUPPORTED;

    psa_status_t status;
    if (on->exchange) {
        const uint8_t u[LIMBER_X448_BYTES] = {(uint8_t)on->generator[0]};
        status = multiply(core, on, public_key, key.bytes, u);
    } else {
        public_key[0] = LIMBER_PSA_UNCOMPRESSED;
        status = multiply(core, on, public_key + 1, key.bytes, (const uint8_t *)on->generator);
    }
    if (status == PSA_SUCCESS) *length = public_bytes(on);
    return status;
}

psa_status_t limber_psa_curve_agree(limber *core, limber_psa_key key, limber_number peer, uint8_t *secret,
                                    size_t room, size_t *length) {
    const curve *on = curve_of_pair(key);
    if (!on || !is_public_key(on, peer) || room < bytes_of(on)) return PSA_ERROR_NOT_SUPPORTED;

    uint8_t product[MOST_POINT_BYTES];
    psa_status_t status = multiply(core, on, product, key.bytes, on->exchange ? peer.bytes : peer.bytes + 1);
    if (status == PSA_SUCCESS) {
        *length = bytes_of(on);
        memcpy(secret, product, *length);
    }
    mbedtls_platform_zeroize(product, sizeof product);
    return status;
}

psa_status_t limber_psa_ecdsa_sign(limber *core, limber_psa_key key, psa_algorithm_t alg, limber_number hash,
                                   uint8_t *signature, size_t room, size_t *length) {
    const curve *on = curve_of_pair(key);
    if (!on || !on->sign || room < 2 * bytes_of(on)) return PSA_ERROR_NOT_SUPPORTED;
    /* Deterministic ECDSA names one exact signature, which another hash for the nonce would not give. */
    if (PSA_ALG_IS_DETERMINISTIC_ECDSA(alg) && PSA_ALG_SIGN_GET_HASH(alg) != on->nonce_hash)
        return PSA_ERROR_NOT_SUPPORTED;

    limber_error error = on->sign(core, signature, hash, key.bytes);
    if (!error) *length = 2 * bytes_of(on);
    return limber_psa_status(error, PSA_ERROR_CORRUPTION_DETECTED);
}

psa_status_t limber_psa_ecdsa_verify(limber *core, limber_psa_key key, limber_number hash,
                                     limber_number signature) {
    const curve *on = curve_of(key);
    if (!on || !on->verify || signature.length != 2 * bytes_of(on)) return PSA_ERROR_NOT_SUPPORTED;

    uint8_t derived[MOST_POINT_BYTES];
    const uint8_t *point = key.bytes.bytes + 1;
    if (PSA_KEY_TYPE_IS_KEY_PAIR(key.type)) {
        psa_status_t status = multiply(core, on, derived, key.bytes, (const uint8_t *)on->generator);
        if (status != PSA_SUCCESS) return status;
        point = derived;
    }
    bool valid;
    limber_number r = {signature.bytes, bytes_of(on)}, s = {r.bytes + r.length, r.length};
    limber_error error = on->verify(core, &valid, hash, r, s, point);
    return !error && !valid ? PSA_ERROR_INVALID_SIGNATURE : limber_psa_status(error, PSA_ERROR_INVALID_SIGNATURE);
}
