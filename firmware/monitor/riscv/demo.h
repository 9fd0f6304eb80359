/* The runs that are shown at power-on. asm/src/cli/demos/mod.rs writes their list. */
#ifndef LIMBER_DEMO_H
#define LIMBER_DEMO_H

#include "cursor.h"
#include "limber.h"

/* Prints each one's outputs, check and cycles. True unless one went wrong. */
bool run_demos(limber *core, cursor *list);

#endif
