/* Starts the payload in the workspace only if the owner's key has signed it. */
#include <string.h>

#include "limber_crypto.h"
#include "limber_pkcs1.h"
#include "limber_soc.h"
#include "sha256.h"

#define SIGNATURE_BYTES 384u

/* `run` writes the file that defines it. */
extern const uint8_t owner_modulus[SIGNATURE_BYTES];
static const uint8_t EXPONENT[] = {1, 0, 1};
static const uint8_t SHA256_OID[] = {0x60, 0x86, 0x48, 1, 0x65, 3, 4, 2, 1};

typedef int payload_entry(void (*print)(const char *text));

static bool is_signed(const uint8_t *signature, const uint8_t *payload, size_t length) {
    static uint8_t opened[SIGNATURE_BYTES], expected[SIGNATURE_BYTES];
    limber core;
    soc_open(&core);
    limber_error error =
        limber_rsa_public(&core, opened, sizeof opened, limber_bytes(signature, SIGNATURE_BYTES),
                          limber_bytes(owner_modulus, SIGNATURE_BYTES),
                          limber_bytes(EXPONENT, sizeof EXPONENT));
    if (error) return false;
    print("RSA-3072 took ");
    print_decimal(limber_cycles(&core));
    print(" cycles of the core\n");

    /* The whole block is compared and nothing parsed, so a forged padding has nowhere to hide. */
    uint8_t hash[SHA256_BYTES];
    sha256(hash, payload, length);
    return limber_pkcs1_pad(expected, sizeof expected, limber_bytes(SHA256_OID, sizeof SHA256_OID), true,
                            limber_bytes(hash, sizeof hash)) &&
           memcmp(opened, expected, sizeof expected) == 0;
}

int main(void) {
    const uint8_t *payload = soc_workspace + SIGNATURE_BYTES;
    if (soc_data_length <= SIGNATURE_BYTES ||
        !is_signed(soc_workspace, payload, soc_data_length - SIGNATURE_BYTES)) {
        print("Refused: the signature does not match\n");
        return 1;
    }
    print("Verified: starting the payload\n");
    return ((payload_entry *)(uintptr_t)payload)(print);
}
