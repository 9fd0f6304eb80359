#include "limber_crypto.h"

#include "limber_programs.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CURVE_BITS (8 * LIMBER_CURVE_BYTES)

/* No core takes a number of this many bytes. */
#define TOO_MANY_BYTES 0x10000u

void limber_set_timeout(limber *core, uint64_t cycles) { core->timeout = cycles; }

uint32_t limber_bit_length(limber_number number) {
    size_t zeros = 0;
    while (zeros < number.length && number.bytes[zeros] == 0) zeros++;
    size_t bytes = number.length - zeros;
    if (bytes == 0) return 0;
    uint32_t bits = 8 * (uint32_t)(bytes < TOO_MANY_BYTES ? bytes : TOO_MANY_BYTES);
    for (unsigned top = number.bytes[zeros]; top < 0x80; top <<= 1) bits--;
    return bits;
}

static limber_input public_input(uint32_t slot, limber_number value) {
    limber_input input = {slot, limber_bit_length(value), value};
    return input;
}

/* A secret has its usual size. Only if it is longer does its own length show, rounded up to 32 bits. */
static limber_input secret_input(uint32_t slot, limber_number value, uint32_t usual) {
    bool fits = limber_fits(usual, value.bytes, value.length);
    limber_input input = {slot, fits ? usual : (limber_bit_length(value) + 31) / 32 * 32, value};
    return input;
}

static limber_error write_inputs(limber *core, const limber_input *inputs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const limber_input *in = &inputs[i];
        limber_error error = limber_write(core, in->slot, in->bits, in->value.bytes, in->value.length);
        if (!error) continue;
        while (i > 0) limber_discard(core, inputs[--i].slot);
        return error;
    }
    return LIMBER_OK;
}

limber_error limber_call(limber *core, uint32_t entry, const limber_input *inputs, size_t input_count,
                         const limber_output *outputs, size_t output_count) {
    limber_error error = write_inputs(core, inputs, input_count);
    if (!error) error = limber_run(core, entry, core->timeout);
    for (size_t i = 0; i < output_count && !error; i++)
        error = limber_read(core, outputs[i].slot, outputs[i].bytes, outputs[i].length);
    return error;
}

/* A program that does not suit the core has no image, and a locked core takes none. */
static limber_error load_built_in(limber *core, const uint32_t *image) {
    return image ? limber_load_compiled(core, image) : LIMBER_ERROR_UNSUPPORTED;
}

static limber_error or_unsupported(limber_error error) {
    return error == LIMBER_ERROR_TOO_LONG || error == LIMBER_ERROR_LOCKED ? LIMBER_ERROR_UNSUPPORTED : error;
}

static limber_error call_built_in(limber *core, const uint32_t *image, const limber_input *inputs,
                                  size_t input_count, const limber_output *outputs,
                                  size_t output_count) {
    limber_error error = load_built_in(core, image);
    if (!error) error = limber_call(core, 0, inputs, input_count, outputs, output_count);
    return or_unsupported(error);
}

limber_error limber_modexp(limber *core, uint8_t *result, size_t length, limber_number base,
                           limber_number exponent, limber_number modulus) {
    uint32_t bits = limber_bit_length(modulus);
    const limber_input inputs[] = {
        public_input(LIMBER_FIXED_WINDOW_IN_MODULUS, modulus),
        secret_input(LIMBER_FIXED_WINDOW_IN_BASE, base, bits),
        secret_input(LIMBER_FIXED_WINDOW_IN_EXPONENT, exponent, bits),
    };
    const limber_output output = {LIMBER_FIXED_WINDOW_OUT_RESULT, result, length};
    return call_built_in(core, LIMBER_FIXED_WINDOW_IMAGE, inputs, COUNT(inputs), &output, 1);
}

limber_error limber_rsa_set_key(limber *core, const limber_rsa_key *key) {
    uint32_t p_bits = limber_bit_length(key->p), q_bits = limber_bit_length(key->q);
    const limber_input inputs[] = {
        public_input(LIMBER_RSA_CRT_IN_N, key->n),
        public_input(LIMBER_RSA_CRT_IN_E, key->e),
        {LIMBER_RSA_CRT_IN_P, p_bits, key->p},
        {LIMBER_RSA_CRT_IN_Q, q_bits, key->q},
        secret_input(LIMBER_RSA_CRT_IN_DP, key->dp, p_bits),
        secret_input(LIMBER_RSA_CRT_IN_DQ, key->dq, q_bits),
        secret_input(LIMBER_RSA_CRT_IN_QINV, key->qinv, p_bits),
    };
    limber_error error = load_built_in(core, LIMBER_RSA_CRT_IMAGE);
    if (error) return or_unsupported(error);
    error = write_inputs(core, inputs, COUNT(inputs));
    /* Part of an older key must not stay behind. */
    if (error) limber_discard_key(core);
    return or_unsupported(error);
}

static limber_error use_key(limber *core, uint8_t *result, size_t length, limber_number input,
                            uint32_t bits) {
    const limber_input sized = secret_input(LIMBER_RSA_CRT_IN_INPUT, input, bits);
    const limber_output output = {LIMBER_RSA_CRT_OUT_OUTPUT, result, length};
    return or_unsupported(limber_call(core, 0, &sized, 1, &output, 1));
}

limber_error limber_rsa_use_key(limber *core, uint8_t *result, size_t length, limber_number input) {
    if (length >= TOO_MANY_BYTES) return LIMBER_ERROR_UNSUPPORTED;
    /* No other built-in program has a key, so none is run in its place. */
    if (!limber_is_given(core, LIMBER_RSA_CRT_IN_QINV)) return LIMBER_ERROR_MISSING_INPUT;
    return use_key(core, result, length, input, 8 * (uint32_t)length);
}

limber_error limber_rsa_private(limber *core, uint8_t *result, size_t length, limber_number input,
                                const limber_rsa_key *key) {
    limber_error error = limber_rsa_set_key(core, key);
    if (error) return error;
    error = use_key(core, result, length, input, limber_bit_length(key->n));
    limber_discard_key(core);
    return error;
}

limber_error limber_rsa_public(limber *core, uint8_t *result, size_t length, limber_number input,
                               limber_number n, limber_number e) {
    const limber_input inputs[] = {
        public_input(LIMBER_RSA_PUBLIC_IN_N, n),
        public_input(LIMBER_RSA_PUBLIC_IN_E, e),
        /* What is encrypted is a secret too. */
        secret_input(LIMBER_RSA_PUBLIC_IN_INPUT, input, limber_bit_length(n)),
    };
    const limber_output output = {LIMBER_RSA_PUBLIC_OUT_OUTPUT, result, length};
    return call_built_in(core, LIMBER_RSA_PUBLIC_IMAGE, inputs, COUNT(inputs), &output, 1);
}

static void reverse(volatile uint8_t *to, const uint8_t *from) {
    for (size_t i = 0; i < LIMBER_CURVE_BYTES; i++) to[i] = from[LIMBER_CURVE_BYTES - 1 - i];
}

limber_error limber_x25519(limber *core, uint8_t *result, const uint8_t *scalar, const uint8_t *u) {
    static const uint8_t zeros[LIMBER_CURVE_BYTES] = {0};
    uint8_t big_scalar[LIMBER_CURVE_BYTES], big_u[LIMBER_CURVE_BYTES];
    reverse(big_scalar, scalar);
    reverse(big_u, u);
    const limber_input inputs[] = {
        {LIMBER_X25519_IN_SCALAR, CURVE_BITS, {big_scalar, sizeof big_scalar}},
        {LIMBER_X25519_IN_U, CURVE_BITS, {big_u, sizeof big_u}},
    };
    const limber_output output = {LIMBER_X25519_OUT_RESULT, big_u, sizeof big_u};
    limber_error error = call_built_in(core, LIMBER_X25519_IMAGE, inputs, COUNT(inputs), &output, 1);
    if (!error) reverse(result, big_u);
    reverse(big_scalar, zeros);
    reverse(big_u, zeros);
    return error;
}

limber_error limber_p256(limber *core, uint8_t *result, limber_number scalar, const uint8_t *point) {
    const limber_input inputs[] = {
        {LIMBER_P256_IN_SCALAR, CURVE_BITS, scalar},
        {LIMBER_P256_IN_X, CURVE_BITS, limber_bytes(point, LIMBER_CURVE_BYTES)},
        {LIMBER_P256_IN_Y, CURVE_BITS, limber_bytes(point + LIMBER_CURVE_BYTES, LIMBER_CURVE_BYTES)},
    };
    const limber_output outputs[] = {
        {LIMBER_P256_OUT_RESULT_X, result, LIMBER_CURVE_BYTES},
        {LIMBER_P256_OUT_RESULT_Y, result + LIMBER_CURVE_BYTES, LIMBER_CURVE_BYTES},
    };
    return call_built_in(core, LIMBER_P256_IMAGE, inputs, COUNT(inputs), outputs, COUNT(outputs));
}

limber_error limber_ecdsa_p256_verify(limber *core, bool *valid, limber_number hash, limber_number r,
                                      limber_number s, const uint8_t *point) {
    *valid = false;
    if (limber_bit_length(r) > CURVE_BITS || limber_bit_length(s) > CURVE_BITS) return LIMBER_OK;
    if (hash.length > LIMBER_CURVE_BYTES) hash.length = LIMBER_CURVE_BYTES;
    const limber_input inputs[] = {
        public_input(LIMBER_ECDSA_P256_VERIFY_IN_HASH, hash),
        public_input(LIMBER_ECDSA_P256_VERIFY_IN_R, r),
        public_input(LIMBER_ECDSA_P256_VERIFY_IN_S, s),
        public_input(LIMBER_ECDSA_P256_VERIFY_IN_X, limber_bytes(point, LIMBER_CURVE_BYTES)),
        public_input(LIMBER_ECDSA_P256_VERIFY_IN_Y,
                     limber_bytes(point + LIMBER_CURVE_BYTES, LIMBER_CURVE_BYTES)),
    };
    uint8_t answer = 0;
    const limber_output output = {LIMBER_ECDSA_P256_VERIFY_OUT_VALID, &answer, 1};
    limber_error error =
        call_built_in(core, LIMBER_ECDSA_P256_VERIFY_IMAGE, inputs, COUNT(inputs), &output, 1);
    *valid = !error && answer == 1;
    return error;
}
