/* The two paddings of an RSA signature, as RFC 8017 §9 gives them. Nothing here is secret. */
#include <mbedtls/oid.h>
#include <mbedtls/psa_util.h>
#include <string.h>

#include "limber_psa_private.h"

#ifdef PSA_WANT_KEY_TYPE_RSA_PUBLIC_KEY

#define TOP_BIT 0x80
#define PSS_SEPARATOR 1
#define PSS_TRAILER 0xbc

bool limber_psa_hash_suits(size_t length, psa_algorithm_t alg, limber_number hash) {
    if (length < hash.length + 2) return false;
    return alg == PSA_ALG_RSA_PKCS1V15_SIGN_RAW ||
           (hash.length != 0 && hash.length == PSA_HASH_LENGTH(PSA_ALG_SIGN_GET_HASH(alg)));
}

static psa_status_t pad_v15(uint8_t *block, size_t length, psa_algorithm_t alg, limber_number hash) {
    const char *oid = NULL;
    size_t oid_length = 0;
    if (alg != PSA_ALG_RSA_PKCS1V15_SIGN_RAW &&
        mbedtls_oid_get_oid_by_md(mbedtls_md_type_from_psa_alg(PSA_ALG_SIGN_GET_HASH(alg)), &oid, &oid_length))
        return PSA_ERROR_NOT_SUPPORTED;
    bool fits = limber_pkcs1_pad(block, length, limber_bytes(oid, oid_length), true, hash);
    return fits ? PSA_SUCCESS : PSA_ERROR_NOT_SUPPORTED;
}

static psa_status_t check_v15(const uint8_t *block, size_t length, psa_algorithm_t alg, limber_number hash) {
    uint8_t expected[LIMBER_RSA_MOST_BYTES];
    psa_status_t status = pad_v15(expected, length, alg, hash);
    if (status != PSA_SUCCESS) return status;
    return memcmp(expected, block, length) ? PSA_ERROR_INVALID_SIGNATURE : PSA_SUCCESS;
}

/* A PSS block holds a masked field, a digest and the trailer. The field is zeros, the separator and the salt,
 * and its top bit stays clear so that the block is below the modulus. */
typedef struct {
    psa_algorithm_t hash_alg;
    uint8_t *field, *digest;
    size_t field_length, digest_length, usual_salt_length;
} pss;

static void lay_out(pss *parts, uint8_t *block, size_t length, psa_algorithm_t alg, size_t digest_length) {
    parts->hash_alg = PSA_ALG_SIGN_GET_HASH(alg);
    parts->field = block;
    parts->field_length = length - digest_length - 1;
    parts->digest = parts->field + parts->field_length;
    parts->digest_length = digest_length;
    parts->usual_salt_length = parts->field_length > digest_length ? digest_length : parts->field_length - 1;
}

static psa_status_t hash_of(const pss *parts, uint8_t *digest, const limber_number *pieces, size_t count) {
    psa_hash_operation_t operation = psa_hash_operation_init();
    psa_status_t status = psa_hash_setup(&operation, parts->hash_alg);
    for (size_t i = 0; i < count && status == PSA_SUCCESS; i++)
        status = psa_hash_update(&operation, pieces[i].bytes, pieces[i].length);
    size_t length;
    if (status == PSA_SUCCESS) status = psa_hash_finish(&operation, digest, parts->digest_length, &length);
    psa_hash_abort(&operation);
    return status;
}

static psa_status_t salted_hash(const pss *parts, uint8_t *digest, limber_number hash, size_t salt_length) {
    static const uint8_t zeros[8] = {0};
    const limber_number pieces[] = {{zeros, sizeof zeros}, hash, {parts->digest - salt_length, salt_length}};
    return hash_of(parts, digest, pieces, 3);
}

/* Puts MGF1's mask on the field, or takes it off. */
static psa_status_t toggle_mask(const pss *parts) {
    uint8_t counter[4] = {0}, mask[PSA_HASH_MAX_SIZE];
    const limber_number pieces[] = {{parts->digest, parts->digest_length}, {counter, sizeof counter}};
    /* No block has 256 digests, so the counter's last byte is enough. */
    for (size_t at = 0; at < parts->field_length; counter[3]++) {
        psa_status_t status = hash_of(parts, mask, pieces, 2);
        if (status != PSA_SUCCESS) return status;
        for (size_t i = 0; i < parts->digest_length && at < parts->field_length; i++) parts->field[at++] ^= mask[i];
    }
    parts->field[0] &= (uint8_t)~TOP_BIT;
    return PSA_SUCCESS;
}

static psa_status_t pad_pss(uint8_t *block, size_t length, psa_algorithm_t alg, limber_number hash) {
    pss parts;
    lay_out(&parts, block, length, alg, hash.length);
    /* The library lets a short key shorten the salt by two bytes at most, and so does this. */
    if (parts.usual_salt_length + 2 < hash.length) return PSA_ERROR_NOT_SUPPORTED;

    uint8_t *salt = parts.digest - parts.usual_salt_length;
    memset(block, 0, length);
    salt[-1] = PSS_SEPARATOR;
    block[length - 1] = PSS_TRAILER;
    psa_status_t status = psa_generate_random(salt, parts.usual_salt_length);
    if (status == PSA_SUCCESS) status = salted_hash(&parts, parts.digest, hash, parts.usual_salt_length);
    return status == PSA_SUCCESS ? toggle_mask(&parts) : status;
}

static psa_status_t check_pss(uint8_t *block, size_t length, psa_algorithm_t alg, limber_number hash) {
    pss parts;
    lay_out(&parts, block, length, alg, hash.length);
    if (block[0] & TOP_BIT || block[length - 1] != PSS_TRAILER) return PSA_ERROR_INVALID_SIGNATURE;
    psa_status_t status = toggle_mask(&parts);
    if (status != PSA_SUCCESS) return status;

    size_t zeros = 0;
    while (zeros < parts.field_length - 1 && parts.field[zeros] == 0) zeros++;
    size_t salt_length = parts.field_length - 1 - zeros;
    if (parts.field[zeros] != PSS_SEPARATOR) return PSA_ERROR_INVALID_SIGNATURE;
    if (!PSA_ALG_IS_RSA_PSS_ANY_SALT(alg) && salt_length != parts.usual_salt_length)
        return PSA_ERROR_INVALID_SIGNATURE;

    uint8_t expected[PSA_HASH_MAX_SIZE];
    status = salted_hash(&parts, expected, hash, salt_length);
    if (status != PSA_SUCCESS) return status;
    return memcmp(expected, parts.digest, hash.length) ? PSA_ERROR_INVALID_SIGNATURE : PSA_SUCCESS;
}

psa_status_t limber_psa_pad(uint8_t *block, size_t length, psa_algorithm_t alg, limber_number hash) {
    if (!limber_psa_hash_suits(length, alg, hash)) return PSA_ERROR_NOT_SUPPORTED;
    return PSA_ALG_IS_RSA_PSS(alg) ? pad_pss(block, length, alg, hash) : pad_v15(block, length, alg, hash);
}

psa_status_t limber_psa_check_padding(uint8_t *block, size_t length, psa_algorithm_t alg, limber_number hash) {
    return PSA_ALG_IS_RSA_PSS(alg) ? check_pss(block, length, alg, hash) : check_v15(block, length, alg, hash);
}

#endif
