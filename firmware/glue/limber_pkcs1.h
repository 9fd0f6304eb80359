/* PKCS #1 v1.5 padding (RFC 8017), which neither library offers apart from its own RSA. */
#ifndef LIMBER_PKCS1_H
#define LIMBER_PKCS1_H

#include "limber_crypto.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LIMBER_RSA_MOST_BYTES 512u

/* Fills `block` with a signature's padding and hash. An empty `oid` leaves the DigestInfo out, as TLS 1.0
 * does. Some signers leave out its NULL parameter. False if the block is too short. */
bool limber_pkcs1_pad(uint8_t *block, size_t length, limber_number oid, bool null_parameter,
                      limber_number hash);

/* Moves a decrypted block's message to its start, in constant time. Returns all ones, and the message's
 * length in `*found`, if the padding is right and the message has at most `most` bytes; else zero. */
uint32_t limber_pkcs1_unpad(uint8_t *block, size_t length, size_t most, size_t *found);

#ifdef __cplusplus
}
#endif

#endif
