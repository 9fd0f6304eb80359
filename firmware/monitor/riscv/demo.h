/* The exponentiations that run at power-on. asm/src/cli/boot.rs writes their list. */
#ifndef LIMBER_DEMO_H
#define LIMBER_DEMO_H

#include "cursor.h"
#include "limber.h"

/* Prints each one's result, check and cycles. True unless one went wrong. */
bool run_demos(limber *core, cursor *list);

#endif
