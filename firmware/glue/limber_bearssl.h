/* BearSSL's RSA, key exchange and ECDSA on the core. See docs/tls.md. */
#ifndef LIMBER_BEARSSL_H
#define LIMBER_BEARSSL_H

#include <bearssl.h>

#include "limber_pkcs1.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A private key, with the n and e that BearSSL's lacks. The fields are private. */
typedef struct limber_bearssl_key {
    const br_rsa_private_key *key;
    uint8_t n[LIMBER_RSA_MOST_BYTES], e[4];
    size_t n_length;
    struct limber_bearssl_key *next;
} limber_bearssl_key;

/* BearSSL's hooks carry no context, so one core serves them all. Call this first; it forgets all keys. */
void limber_bearssl_use(limber *core);

/* Works out a key's n and e, which must be below 2^32, and checks them with one operation. The private
 * operations fail for any key that was not added. Both arguments must outlive their use. */
bool limber_bearssl_add_key(limber_bearssl_key *added, const br_rsa_private_key *key);

/* A br_rsa_public, br_rsa_private, br_rsa_pkcs1_vrfy and br_rsa_pkcs1_sign. */
uint32_t limber_bearssl_rsa_public(unsigned char *x, size_t length, const br_rsa_public_key *key);
uint32_t limber_bearssl_rsa_private(unsigned char *x, const br_rsa_private_key *key);
uint32_t limber_bearssl_rsa_verify(const unsigned char *x, size_t length, const unsigned char *oid,
                                   size_t hash_length, const br_rsa_public_key *key,
                                   unsigned char *hash);
uint32_t limber_bearssl_rsa_sign(const unsigned char *oid, const unsigned char *hash,
                                 size_t hash_length, const br_rsa_private_key *key,
                                 unsigned char *x);

/* Every curve of the library, on the core: X25519, P-256, P-384 and P-521. */
const br_ec_impl *limber_bearssl_ec(void);

/* A br_ecdsa_vrfy, for signatures in ASN.1. */
uint32_t limber_bearssl_ecdsa_verify(const br_ec_impl *ec, const void *hash, size_t hash_length,
                                     const br_ec_public_key *key, const void *signature,
                                     size_t length);

/* A br_ecdsa_sign, for signatures in ASN.1. The core makes RFC 6979's nonce with the curve's own hash, so after
 * another hash its signature is valid, but not the one that the library would give. */
size_t limber_bearssl_ecdsa_sign(const br_ec_impl *ec, const br_hash_class *hasher, const void *hash,
                                 const br_ec_private_key *key, void *signature);

/* Install the hooks, after br_ssl_client_init_full, br_ssl_server_init_full_rsa or br_ssl_server_init_full_ec. */
void limber_bearssl_client(br_ssl_client_context *client, br_x509_minimal_context *x509);
void limber_bearssl_server(br_ssl_server_context *server, const br_x509_certificate *chain,
                           size_t chain_length, const br_rsa_private_key *key);
void limber_bearssl_server_ec(br_ssl_server_context *server, const br_x509_certificate *chain,
                              size_t chain_length, unsigned issuer_key_type, const br_ec_private_key *key);

#ifdef __cplusplus
}
#endif

#endif
