/* Times each public-key step of a TLS 1.3 handshake, by the PSA calls that Mbed TLS makes for it. */
#include <mbedtls/memory_buffer_alloc.h>

#include "limber_psa.h"
#include "limber_soc.h"

#define ECDSA PSA_ALG_DETERMINISTIC_ECDSA(PSA_ALG_SHA_256)
#define PSS PSA_ALG_RSA_PSS(PSA_ALG_SHA_256)

static uint8_t result[256];
static size_t result_length;
static uint32_t started;

/* Not random at all, so that every run takes the same clocks. */
psa_status_t mbedtls_psa_external_get_random(mbedtls_psa_external_random_context_t *context, uint8_t *bytes,
                                             size_t wanted, size_t *given) {
    static uint32_t state = 1;
    (void)context;
    for (*given = 0; *given < wanted; ++*given) {
        state = state * 1664525 + 1013904223;
        bytes[*given] = (uint8_t)(state >> 24);
    }
    return PSA_SUCCESS;
}

/* The library clears numbers all the time, and the runtime's memset goes a byte at a time. */
void *word_memset(void *to, int byte, size_t length) {
    typedef uint32_t __attribute__((may_alias)) word;
    uint8_t *at = to;
    if ((uintptr_t)at % 4 == 0)
        for (; length >= 4; length -= 4, at += 4) *(word *)at = (uint8_t)byte * 0x01010101u;
    while (length--) *at++ = (uint8_t)byte;
    return to;
}

/* Each string of the data is a two-byte length and then its bytes. */
static const uint8_t *next(size_t *length) {
    static const uint8_t *at = soc_workspace;
    *length = (size_t)at[0] << 8 | at[1];
    at += 2 + *length;
    return at - *length;
}

static void check(psa_status_t status) {
    if (status == PSA_SUCCESS) return;
    print("PSA error -");
    print_decimal((uint32_t)-status);
    print("\n");
    soc_try_exit(1);
}

/* Prints a step's clocks and its result, and starts the next step. */
static void lap(const char *kind, const char *step) {
    uint32_t clocks = soc_clocks() - started;
    print(kind);
    print(step);
    print_decimal(clocks);
    print(" ");
    print_hex(result, result_length);
    print("\n");
    started = soc_clocks();
}

static psa_key_id_t import_next(psa_key_type_t type, psa_key_usage_t usage, psa_algorithm_t alg) {
    psa_key_attributes_t attributes = psa_key_attributes_init();
    psa_set_key_type(&attributes, type);
    psa_set_key_usage_flags(&attributes, usage);
    psa_set_key_algorithm(&attributes, alg);
    psa_key_id_t key;
    size_t length;
    const uint8_t *bytes = next(&length);
    check(psa_import_key(&attributes, bytes, length, &key));
    return key;
}

/* The key is imported where TLS would draw it, so that the results can be checked. */
static void exchange(void) {
    psa_key_id_t key =
        import_next(PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_MONTGOMERY), PSA_KEY_USAGE_DERIVE, PSA_ALG_ECDH);
    check(psa_export_public_key(key, result, sizeof result, &result_length));
    lap("x25519", "_share ");

    size_t length;
    const uint8_t *peer = next(&length);
    check(psa_raw_key_agreement(PSA_ALG_ECDH, key, peer, length, result, sizeof result, &result_length));
    check(psa_destroy_key(key));
    lap("x25519", "_agree ");
}

static void authenticate(const char *kind, psa_key_type_t pair, psa_algorithm_t alg) {
    size_t length;
    const uint8_t *hash = next(&length);
    psa_key_id_t key = import_next(pair, PSA_KEY_USAGE_SIGN_HASH, alg);
    check(psa_sign_hash(key, alg, hash, length, result, sizeof result, &result_length));
    check(psa_destroy_key(key));
    lap(kind, "_sign ");

    key = import_next(PSA_KEY_TYPE_PUBLIC_KEY_OF_KEY_PAIR(pair), PSA_KEY_USAGE_VERIFY_HASH, alg);
    check(psa_verify_hash(key, alg, hash, length, result, result_length));
    check(psa_destroy_key(key));
    lap(kind, "_verify ");
}

int main(void) {
    static unsigned char heap[32768];
    static limber core;
    mbedtls_memory_buffer_alloc_init(heap, sizeof heap);
    soc_open(&core);
    size_t length;
    bool with_core = *next(&length);
    limber_psa_use(with_core ? &core : NULL, NULL);
    check(psa_crypto_init());

    started = soc_clocks();
    exchange();
    authenticate("p256", PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1), ECDSA);
    authenticate("rsa", PSA_KEY_TYPE_RSA_KEY_PAIR, PSS);
    print("handed back ");
    print_decimal(limber_psa_counted().handed_back);
    print("\n");
    return 0;
}
