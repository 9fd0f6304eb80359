/* Uses the driver's calls, with the released image as its data. It prints the number of a line that
 * goes wrong. */
#include <string.h>

#include "limber_crypto.h"
#include "limber_soc.h"

#define EXPECT(test) \
    if (!(test)) return print_decimal(__LINE__), 1

/* The slots and the entry that the released image has. */
enum { BASE = 0, RESULT = 16, EXPONENT = 29, MODULUS = 30, POWER = 0 };

static limber_number byte(const uint8_t *value) { return limber_bytes(value, 1); }

static int own_image(limber *core) {
    static const uint8_t base = 5, exponent = 3, modulus = 19;
    uint8_t result[2];
    uint32_t bits;
    EXPECT(limber_load(core, soc_workspace, soc_data_length) == LIMBER_OK);
    EXPECT(limber_write(core, MODULUS, 5, &modulus, 1) == LIMBER_OK);
    EXPECT(limber_write(core, EXPONENT, 5, &exponent, 1) == LIMBER_OK);
    EXPECT(limber_run(core, POWER, LIMBER_NO_LIMIT) == LIMBER_ERROR_MISSING_INPUT);
    EXPECT(limber_error_address(core) > 0 && limber_is_given(core, MODULUS));

    const limber_input input = {BASE, 5, byte(&base)};
    const limber_output output = {RESULT, result, sizeof result};
    EXPECT(limber_call(core, POWER, &input, 1, &output, 1) == LIMBER_OK && result[1] == 11);
    EXPECT(limber_cycles(core) > limber_product_cycles(core) && limber_products(core) > 0);

    limber_interrupt(core, false);
    EXPECT(limber_write(core, BASE, 5, &exponent, 1) == LIMBER_OK);
    EXPECT(limber_start(core, POWER, 1000000) == LIMBER_OK);
    while (limber_poll(core) == LIMBER_ERROR_BUSY) {}
    EXPECT(limber_abort(core) == LIMBER_OK && limber_output_bits(core, RESULT, &bits) == LIMBER_OK);
    EXPECT(limber_read(core, RESULT, result, 1) == LIMBER_OK && result[0] == 8);
    EXPECT(limber_fits(bits, result, 1) && limber_discard(core, MODULUS) == LIMBER_OK);
    limber_discard_key(core);
    EXPECT(!limber_is_given(core, EXPONENT));
    EXPECT(limber_wipe(core) == LIMBER_ERROR_UNSUPPORTED && limber_lock(core) == LIMBER_ERROR_UNSUPPORTED);
    EXPECT(!memcmp(limber_error_name(LIMBER_ERROR_BUSY), "busy", 5));
    EXPECT(limber_crc32(0, "123456789", 9) == 0xcbf43926);
    return 0;
}

static int rsa(limber *core) {
    static const uint8_t n = 187, e = 3, p = 17, q = 11, dp = 11, dq = 7, qinv = 14, five = 5, cube = 125;
    const limber_rsa_key key = {byte(&n),  byte(&e),  byte(&p),   byte(&q),
                                byte(&dp), byte(&dq), byte(&qinv)};
    uint8_t out;
    EXPECT(limber_bit_length(key.p) == 5);
    EXPECT(!limber_modexp(core, &out, 1, byte(&five), key.e, key.n) && out == cube);
    EXPECT(!limber_rsa_public(core, &out, 1, byte(&five), key.n, key.e) && out == cube);
    EXPECT(!limber_rsa_private(core, &out, 1, byte(&cube), &key) && out == five);
    EXPECT(!limber_rsa_set_key(core, &key));
    EXPECT(!limber_rsa_use_key(core, &out, 1, byte(&cube)) && out == five);
    return 0;
}

static int curves(limber *core) {
    static const uint8_t zeros[2 * LIMBER_CURVE_BYTES] = {0}, one = 1;
    uint8_t out[2 * LIMBER_CURVE_BYTES] = {1};
    bool valid = true;
    EXPECT(!limber_x25519(core, out, zeros, zeros) && out[0] == 0);
    EXPECT(!limber_ecdsa_p256_verify(core, &valid, byte(&one), byte(&one), byte(&one), zeros) && !valid);
    limber_set_timeout(core, 10);
    EXPECT(limber_p256(core, out, byte(&one), zeros) == LIMBER_ERROR_CYCLE_LIMIT);
    return 0;
}

int main(void) {
    limber core;
    soc_open(&core);
    return own_image(&core) || rsa(&core) || curves(&core);
}
