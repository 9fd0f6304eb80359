/* Starts `signer` from a seed in the firmware's data. See docs/ssh.md. */
#ifndef LIMBER_FIRMWARE_SIGNER_H
#define LIMBER_FIRMWARE_SIGNER_H

#include "cursor.h"
#include "limber.h"

/* Loads the image, gives it the seed, locks the core, and erases the seed. `data` must be aligned to a word.
 * What it takes from `data` must stay as it leaves it; the rest may be overwritten. */
bool lock_signer(limber *core, cursor *data);

#endif
