/* Recovers an RSA key's e from p and dp. */
#ifndef LIMBER_EXPONENT_H
#define LIMBER_EXPONENT_H

#include "limber_crypto.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Right if e is below 2^32, dp is below p, and p has at least 120 bits. Check the result by using it. */
uint32_t limber_public_exponent(limber_number p, limber_number dp);

#ifdef __cplusplus
}
#endif

#endif
