/* Private to the driver: what its calls of built-in programs share. */
#ifndef LIMBER_BUILT_IN_H
#define LIMBER_BUILT_IN_H

#include "limber_crypto.h"
#include "limber_programs.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* No core takes a number of this many bytes. */
#define TOO_MANY_BYTES 0x10000u

typedef struct {
    /* NULL if the program does not suit the core. */
    const uint32_t *image;
    const limber_size_rule *rules;
    size_t rule_count;
    bool scrubs;
} built_in;

/* A program with a key is scrubbed when that is discarded. */
#define BUILT_IN(NAME, IMAGE, SCRUBS) \
    static const limber_size_rule NAME##_RULES[] = LIMBER_##NAME##_SIZE_RULES; \
    static const built_in NAME = {IMAGE, NAME##_RULES, COUNT(NAME##_RULES), SCRUBS}

static inline limber_input by_rule(uint32_t slot, limber_number value) {
    limber_input input = {slot, LIMBER_BY_RULE, value};
    return input;
}

static inline uint32_t buffer_bits(limber_number number) {
    return 8 * (uint32_t)(number.length < TOO_MANY_BYTES ? number.length : TOO_MANY_BYTES);
}

/* A string's leading zeros count. */
static inline limber_input as_string(uint32_t slot, limber_number string) {
    limber_input input = {slot, buffer_bits(string), string};
    return input;
}

/* A locked core takes no other image, and nor does a ROM core. */
static inline limber_error or_unsupported(limber_error error) {
    bool has_another = error == LIMBER_ERROR_LOCKED || error == LIMBER_ERROR_FIXED_IMAGE;
    return has_another || error == LIMBER_ERROR_TOO_LONG ? LIMBER_ERROR_UNSUPPORTED : error;
}

static inline limber_error prepare(limber *core, const built_in *program, limber_input *inputs, size_t count) {
    if (!program->image) return LIMBER_ERROR_UNSUPPORTED;
    limber_settle_sizes(program->rules, program->rule_count, inputs, count);
    return or_unsupported(limber_load_compiled(core, program->image));
}

/* limber_call with the time for numbers of that many bits, unless the caller has set a timeout. */
limber_error limber_call_on(limber *core, uint32_t bits, uint32_t entry, const limber_input *inputs,
                            size_t input_count, const limber_output *outputs, size_t output_count);

/* The largest size among the inputs that are numbers. */
static inline uint32_t longest_number(const built_in *program, const limber_input *inputs, size_t count) {
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++)
        for (const limber_size_rule *rule = program->rules; rule < program->rules + program->rule_count; rule++)
            if (rule->slot == inputs[i].slot && rule->kind != LIMBER_SIZE_STRING && inputs[i].bits > bits)
                bits = inputs[i].bits;
    return bits;
}

static inline limber_error call_built_in(limber *core, const built_in *program, limber_input *inputs,
                                         size_t input_count, const limber_output *outputs,
                                         size_t output_count) {
    limber_error error = prepare(core, program, inputs, input_count);
    if (error) return error;
    uint32_t bits = longest_number(program, inputs, input_count);
    error = or_unsupported(limber_call_on(core, bits, 0, inputs, input_count, outputs, output_count));
    if (program->scrubs) limber_scrub(core);
    return error;
}

static inline void reverse(uint8_t *to, const uint8_t *from, size_t length) {
    for (size_t i = 0; i < length; i++) to[i] = from[length - 1 - i];
}

/* A hash's leftmost bits, which go to `cut` if it has more. */
static inline limber_number leftmost(limber_number hash, uint32_t bits, uint8_t *cut) {
    uint32_t bytes = (bits + 7) / 8, excess = 8 * bytes - bits, before = 0;
    if (hash.length < bytes) return hash;
    for (uint32_t i = 0; i < bytes; i++) {
        cut[i] = (uint8_t)((before << 8 | hash.bytes[i]) >> excess);
        before = hash.bytes[i];
    }
    return limber_bytes(cut, bytes);
}

#endif
