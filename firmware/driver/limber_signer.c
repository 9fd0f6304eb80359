#include "limber_signer.h"

#include "limber_built_in.h"

#define BYTES LIMBER_CURVE_BYTES
#define SEED_SLOT LIMBER_SIGNER_ED25519_PUBLIC_IN_SEED
#define LABEL_SLOT LIMBER_SIGNER_ED25519_PUBLIC_IN_LABEL
#define MESSAGE_SLOT LIMBER_SIGNER_ED25519_SIGN_IN_MESSAGE
#define LEAST_SEED_BYTES 32u
#define MOST_OUTPUTS 2

/* A stored image may have this room for a message. If it also has no RSA, its entries share no slots but the label's
 * and the seed's: each one's operands come after those of the entries before it. */
#define STORED_MESSAGE_BITS 8192u
#define STORED_LAST_INPUT_SLOT 5u
static const struct {
    uint8_t inputs, outputs;
} STORED_BEFORE[] = {{0, 0}, {0, 1}, {1, 3}, {1, 5}, {2, 7}, {2, 8}, {3, 9}, {3, 11}};

limber_error limber_signer_load(limber *core) {
    const uint32_t *image = LIMBER_SIGNER_IMAGE;
    /* Loaded again, it loses its seed. */
    if (core->compiled_image == image) core->compiled_image = NULL;
    return image ? limber_load_compiled(core, image) : LIMBER_ERROR_UNSUPPORTED;
}

/* Of the label or the message, which is the longest input in its slot. */
static uint32_t room_in(uint32_t slot) {
    static const limber_size_rule rules[] = LIMBER_SIGNER_ED25519_SIGN_SIZE_RULES;
    const limber_size_rule *rule = rules;
    while (rule->slot != slot) rule++;
    return rule->most_bits;
}

static bool has_room(limber *core, uint32_t slot, uint32_t bits) {
    return !limber_open_input(core, slot, bits) && limber_open_input(core, slot, bits + 1) == LIMBER_ERROR_TOO_LONG;
}

/* The core is asked for the room of `signer`'s inputs, so this holds whoever has loaded the image. */
static limber_error check_image(limber *core, limber_error otherwise) {
    if (limber_open_input(core, LABEL_SLOT, 1) == LIMBER_ERROR_BUSY) return LIMBER_ERROR_BUSY;
    bool is_signer = has_room(core, LABEL_SLOT, room_in(LABEL_SLOT)) &&
                     (has_room(core, MESSAGE_SLOT, room_in(MESSAGE_SLOT)) ||
                      has_room(core, MESSAGE_SLOT, STORED_MESSAGE_BITS)) &&
                     !limber_open_input(core, LIMBER_SIGNER_P256_AGREE_IN_Y, 8 * BYTES);
    return is_signer ? LIMBER_OK : otherwise;
}

static bool shares_no_slots(limber *core) {
    return has_room(core, MESSAGE_SLOT, STORED_MESSAGE_BITS) && has_room(core, STORED_LAST_INPUT_SLOT, 8 * BYTES);
}

limber_error limber_signer_seed(limber *core, limber_number seed) {
    limber_error error = check_image(core, LIMBER_ERROR_BAD_ACCESS);
    if (error) return error;
    /* The image would say so only when it is used, which may be after the lock. */
    if (seed.length < LEAST_SEED_BYTES) return LIMBER_SIGNER_ERROR_BAD_SEED;
    return limber_write(core, SEED_SLOT, as_string(SEED_SLOT, seed).bits, seed.bytes, seed.length);
}

/* `inputs` has room for the label in its first place. The entry works on numbers of that many bits. */
static limber_error call_on(limber *core, uint32_t bits, uint32_t entry, limber_number label, limber_input *inputs,
                            size_t input_count, const limber_output *outputs, size_t output_count) {
    if (!limber_is_given(core, SEED_SLOT)) return LIMBER_ERROR_MISSING_INPUT;
    limber_error error = check_image(core, LIMBER_ERROR_MISSING_INPUT);
    if (error) return error;
    inputs[0] = as_string(LABEL_SLOT, label);
    limber_output moved[MOST_OUTPUTS];
    if (shares_no_slots(core)) {
        if (entry >= COUNT(STORED_BEFORE)) return LIMBER_ERROR_UNSUPPORTED;
        for (size_t i = 1; i < input_count; i++) inputs[i].slot += STORED_BEFORE[entry].inputs;
        for (size_t i = 0; i < output_count; i++) {
            moved[i] = outputs[i];
            moved[i].slot += STORED_BEFORE[entry].outputs;
        }
        outputs = moved;
    }
    error = limber_call_on(core, bits, entry, inputs, input_count, outputs, output_count);
    /* The next software to use the core must not find an agreed secret there. */
    limber_scrub(core);
    return error;
}

static limber_error call(limber *core, uint32_t entry, limber_number label, limber_input *inputs,
                         size_t input_count, const limber_output *outputs, size_t output_count) {
    return call_on(core, 8 * BYTES, entry, label, inputs, input_count, outputs, output_count);
}

limber_error limber_signer_ed25519_public(limber *core, uint8_t *public_key, limber_number label) {
    limber_input input;
    const limber_output output = {LIMBER_SIGNER_ED25519_PUBLIC_OUT_PUBLIC, public_key, BYTES};
    return call(core, LIMBER_SIGNER_ENTRY_ED25519_PUBLIC, label, &input, 1, &output, 1);
}

limber_error limber_signer_ed25519_sign(limber *core, uint8_t *signature, limber_number label,
                                        limber_number message) {
    limber_input inputs[2];
    inputs[1] = as_string(LIMBER_SIGNER_ED25519_SIGN_IN_MESSAGE, message);
    const limber_output output = {LIMBER_SIGNER_ED25519_SIGN_OUT_SIGNATURE, signature, 2 * BYTES};
    return call(core, LIMBER_SIGNER_ENTRY_ED25519_SIGN, label, inputs, COUNT(inputs), &output, 1);
}

limber_error limber_signer_ecdsa_p256_public(limber *core, uint8_t *point, limber_number label) {
    limber_input input;
    const limber_output outputs[] = {
        {LIMBER_SIGNER_ECDSA_P256_PUBLIC_OUT_X, point, BYTES},
        {LIMBER_SIGNER_ECDSA_P256_PUBLIC_OUT_Y, point + BYTES, BYTES},
    };
    return call(core, LIMBER_SIGNER_ENTRY_ECDSA_P256_PUBLIC, label, &input, 1, outputs, COUNT(outputs));
}

static limber_input on_curve(uint32_t slot, limber_number number) {
    limber_input input = {slot, 8 * BYTES, number};
    return input;
}

limber_error limber_signer_ecdsa_p256_sign(limber *core, uint8_t *signature, limber_number label,
                                           limber_number hash) {
    uint8_t cut[BYTES];
    limber_input inputs[2];
    inputs[1] = on_curve(LIMBER_SIGNER_ECDSA_P256_SIGN_IN_HASH, leftmost(hash, 8 * BYTES, cut));
    const limber_output outputs[] = {
        {LIMBER_SIGNER_ECDSA_P256_SIGN_OUT_R, signature, BYTES},
        {LIMBER_SIGNER_ECDSA_P256_SIGN_OUT_S, signature + BYTES, BYTES},
    };
    return call(core, LIMBER_SIGNER_ENTRY_ECDSA_P256_SIGN, label, inputs, COUNT(inputs), outputs, COUNT(outputs));
}

/* Runs an entry whose one output is little-endian. */
static limber_error call_x25519(limber *core, uint32_t entry, limber_number label, limber_input *inputs,
                                size_t input_count, uint32_t slot, uint8_t *result) {
    uint8_t big_endian[BYTES];
    const limber_output output = {slot, big_endian, BYTES};
    limber_error error = call(core, entry, label, inputs, input_count, &output, 1);
    if (!error) reverse(result, big_endian, BYTES);
    limber_erase(big_endian, BYTES);
    return error;
}

limber_error limber_signer_x25519_public(limber *core, uint8_t *public_key, limber_number label) {
    limber_input input;
    return call_x25519(core, LIMBER_SIGNER_ENTRY_X25519_PUBLIC, label, &input, 1,
                       LIMBER_SIGNER_X25519_PUBLIC_OUT_RESULT, public_key);
}

limber_error limber_signer_x25519_agree(limber *core, uint8_t *secret, limber_number label, const uint8_t *peer) {
    uint8_t u[BYTES];
    reverse(u, peer, BYTES);
    limber_input inputs[2];
    inputs[1] = on_curve(LIMBER_SIGNER_X25519_AGREE_IN_U, limber_bytes(u, BYTES));
    return call_x25519(core, LIMBER_SIGNER_ENTRY_X25519_AGREE, label, inputs, COUNT(inputs),
                       LIMBER_SIGNER_X25519_AGREE_OUT_RESULT, secret);
}

limber_error limber_signer_p256_public(limber *core, uint8_t *point, limber_number label) {
    limber_input input;
    const limber_output outputs[] = {
        {LIMBER_SIGNER_P256_PUBLIC_OUT_X, point, BYTES},
        {LIMBER_SIGNER_P256_PUBLIC_OUT_Y, point + BYTES, BYTES},
    };
    return call(core, LIMBER_SIGNER_ENTRY_P256_PUBLIC, label, &input, 1, outputs, COUNT(outputs));
}

limber_error limber_signer_p256_agree(limber *core, uint8_t *secret, limber_number label, const uint8_t *peer) {
    limber_input inputs[3];
    inputs[1] = on_curve(LIMBER_SIGNER_P256_AGREE_IN_X, limber_bytes(peer, BYTES));
    inputs[2] = on_curve(LIMBER_SIGNER_P256_AGREE_IN_Y, limber_bytes(peer + BYTES, BYTES));
    const limber_output output = {LIMBER_SIGNER_P256_AGREE_OUT_RESULT, secret, BYTES};
    return call(core, LIMBER_SIGNER_ENTRY_P256_AGREE, label, inputs, COUNT(inputs), &output, 1);
}

#ifdef LIMBER_SIGNER_ENTRY_RSA_SIGN

limber_error limber_signer_rsa_generate(limber *core, uint8_t *n, limber_number label, uint16_t bits,
                                        limber_number e) {
    const uint8_t length[] = {(uint8_t)(bits >> 8), (uint8_t)bits};
    const limber_input exponent = {LIMBER_SIGNER_RSA_GENERATE_IN_E, limber_bit_length(e), e};
    limber_input inputs[3];
    inputs[1] = as_string(LIMBER_SIGNER_RSA_GENERATE_IN_LENGTH, limber_bytes(length, sizeof length));
    inputs[2] = exponent;
    const limber_output output = {LIMBER_SIGNER_RSA_GENERATE_OUT_N, n, (bits + 7u) / 8};
    return call_on(core, bits, LIMBER_SIGNER_ENTRY_RSA_GENERATE, label, inputs, COUNT(inputs), &output, 1);
}

limber_error limber_signer_rsa_sign(limber *core, uint8_t *signature, size_t length, limber_number label,
                                    limber_number input) {
    const limber_input number = {LIMBER_SIGNER_RSA_SIGN_IN_INPUT, limber_bit_length(input), input};
    limber_input inputs[2];
    inputs[1] = number;
    const limber_output output = {LIMBER_SIGNER_RSA_SIGN_OUT_OUTPUT, signature, length};
    return call_on(core, buffer_bits(limber_bytes(signature, length)), LIMBER_SIGNER_ENTRY_RSA_SIGN, label, inputs,
                   COUNT(inputs), &output, 1);
}

#else

limber_error limber_signer_rsa_generate(limber *core, uint8_t *n, limber_number label, uint16_t bits,
                                        limber_number e) {
    (void)core, (void)n, (void)label, (void)bits, (void)e;
    return LIMBER_ERROR_UNSUPPORTED;
}

limber_error limber_signer_rsa_sign(limber *core, uint8_t *signature, size_t length, limber_number label,
                                    limber_number input) {
    (void)core, (void)signature, (void)length, (void)label, (void)input;
    return LIMBER_ERROR_UNSUPPORTED;
}

#endif
