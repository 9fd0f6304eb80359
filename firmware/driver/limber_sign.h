/* Hashes, signatures and new keys, on a core with a hash unit. These calls behave as those of limber_crypto.h
 * do. A message has at most 1,024 bytes, and a longer one is `unsupported`. See docs/driver.md. */
#ifndef LIMBER_SIGN_H
#define LIMBER_SIGN_H

#include "limber_crypto.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LIMBER_ED25519_KEY_BYTES 32u
#define LIMBER_ED25519_SIGNATURE_BYTES 64u

/* The room that limber_rsa_generate needs for a key of that many bits. */
#define LIMBER_RSA_KEY_BYTES(bits) (((bits) + 7) / 8 + 5 * (((bits) + 15) / 16))

/* The digest has 32, 48 or 64 bytes. */
limber_error limber_sha256(limber *core, uint8_t *digest, limber_number message);
limber_error limber_sha384(limber *core, uint8_t *digest, limber_number message);
limber_error limber_sha512(limber *core, uint8_t *digest, limber_number message);

/* With RFC 6979's nonce. The signature is r and then s, each of the curve's bytes. A longer hash counts by as
 * many of its first bits as the curve has. */
limber_error limber_ecdsa_p256_sign(limber *core, uint8_t *signature, limber_number hash, limber_number key);
limber_error limber_ecdsa_p384_sign(limber *core, uint8_t *signature, limber_number hash, limber_number key);
limber_error limber_ecdsa_p521_sign(limber *core, uint8_t *signature, limber_number hash, limber_number key);
limber_error limber_ecdsa_secp256k1_sign(limber *core, uint8_t *signature, limber_number hash,
                                         limber_number key);

/* The seed is the private key. The public key is a result, since a wrong one would give the seed's key away. */
limber_error limber_ed25519_sign(limber *core, uint8_t *public_key, uint8_t *signature, limber_number message,
                                 const uint8_t *seed);

/* `*valid` is false after any error. */
limber_error limber_ed25519_verify(limber *core, bool *valid, limber_number message, const uint8_t *signature,
                                   const uint8_t *public_key);

/* The key that a seed of at least 16 bytes gives. Its parts point into `room`, but for e, which stays yours. */
limber_error limber_rsa_generate(limber *core, limber_rsa_key *key, uint8_t *room, uint16_t bits,
                                 limber_number e, limber_number seed);

#ifdef __cplusplus
}
#endif

#endif
