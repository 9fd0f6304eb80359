/* The server's side of TLS's key exchange X25519MLKEM768. Its data is fresh random bytes, and then the client's share. */
#include "limber_post_quantum.h"
#include "limber_programs.h"
#include "limber_soc.h"

#ifndef LIMBER_X25519MLKEM768_ERROR_WRONG_LENGTH
#error "This core has no sponge. Give --core hybrid."
#endif

static void print_bytes(const char *name, const uint8_t *bytes, size_t length) {
    print(name);
    for (size_t i = 0; i < length; i++) {
        console_put("0123456789ABCDEF"[bytes[i] >> 4]);
        console_put("0123456789ABCDEF"[bytes[i] & 15]);
    }
    print("\n");
}

static const char *cause_of(limber_error error) {
    switch (error) {
    case LIMBER_X25519MLKEM768_ERROR_WRONG_LENGTH: return "the share has the wrong length";
    case LIMBER_X25519MLKEM768_ERROR_BAD_PUBLIC_KEY: return "the share does not start with an ML-KEM key";
    case LIMBER_X25519MLKEM768_ERROR_LOW_ORDER_POINT: return "the share ends with a point of low order";
    default: return limber_error_name(error);
    }
}

static int refuse(const char *cause) {
    print("Refused: ");
    print(cause);
    print("\n");
    return 1;
}

int main(void) {
    static uint8_t answer[LIMBER_X25519MLKEM768_CIPHERTEXT_BYTES], secret[LIMBER_X25519MLKEM768_SECRET_BYTES];
    if (soc_data_length < LIMBER_X25519MLKEM768_RANDOM_BYTES) return refuse("--data needs 64 random bytes, then the share");
    uint8_t *random = soc_workspace;
    limber_number share = limber_bytes(random + LIMBER_X25519MLKEM768_RANDOM_BYTES,
                                       soc_data_length - LIMBER_X25519MLKEM768_RANDOM_BYTES);
    limber core;
    soc_open(&core);
    limber_error error = limber_x25519mlkem768_encaps(&core, answer, secret, share, random);
    limber_erase(random, LIMBER_X25519MLKEM768_RANDOM_BYTES);
    if (error) return refuse(cause_of(error));
    print_bytes("answer ", answer, sizeof answer);
    /* A real server derives its keys from the secret, and shows it to nobody. */
    print_bytes("secret ", secret, sizeof secret);
    limber_erase(secret, sizeof secret);
    return 0;
}
