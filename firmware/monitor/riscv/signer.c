#include "signer.h"

enum { SEED_BYTES = 32 };

bool lock_signer(limber *core, cursor *data) {
    volatile uint8_t *secret = (volatile uint8_t *)data->at;
    uint32_t slot = take_word(data);
    span seed = take_bytes(data, SEED_BYTES);
    /* A reset does not fill the RAM again. It finds zeros here, and the host's bytes in place of the image. */
    if (slot == 0) return false;

    limber_error error = limber_load_compiled(core, (const uint32_t *)(const void *)data->at);
    if (!error) error = limber_write(core, slot, 8 * SEED_BYTES, seed.bytes, seed.length);
    if (!error) error = limber_lock(core);
    if (error) limber_wipe(core);
    while (secret < data->at) *secret++ = 0;
    return !error;
}
