/* What Mbed TLS calls, with the names and parameters of PSA's driver interface.
 * add_to_mbedtls.py puts one of the macros below at the start of each of the library's dispatchers. */
#ifndef LIMBER_PSA_ENTRY_POINTS_H
#define LIMBER_PSA_ENTRY_POINTS_H

#include "limber_psa.h"

#define LIMBER_PSA_KEY const psa_key_attributes_t *attributes, const uint8_t *key, size_t key_length

typedef psa_status_t limber_psa_sign(LIMBER_PSA_KEY, psa_algorithm_t alg, const uint8_t *input,
                                     size_t input_length, uint8_t *signature, size_t room, size_t *length);
typedef psa_status_t limber_psa_verify(LIMBER_PSA_KEY, psa_algorithm_t alg, const uint8_t *hash,
                                       size_t hash_length, const uint8_t *signature, size_t length);
typedef psa_status_t limber_psa_agree(LIMBER_PSA_KEY, psa_algorithm_t alg, const uint8_t *peer,
                                      size_t peer_length, uint8_t *secret, size_t room, size_t *length);
typedef psa_status_t limber_psa_export(LIMBER_PSA_KEY, uint8_t *public_key, size_t room, size_t *length);

limber_psa_sign limber_transparent_sign_hash, limber_opaque_sign_hash, limber_opaque_sign_message;
limber_psa_verify limber_transparent_verify_hash, limber_opaque_verify_hash;
limber_psa_agree limber_transparent_key_agreement, limber_opaque_key_agreement;
limber_psa_export limber_transparent_export_public_key, limber_opaque_export_public_key;

psa_status_t limber_opaque_get_key_buffer_size_from_key_data(const psa_key_attributes_t *attributes,
                                                             const uint8_t *label, size_t label_length,
                                                             size_t *room);
psa_status_t limber_opaque_import_key(const psa_key_attributes_t *attributes, const uint8_t *label,
                                      size_t label_length, uint8_t *key, size_t room, size_t *length,
                                      size_t *bits);

#define LIMBER_PSA_IS_AT(attributes, location) \
    (PSA_KEY_LIFETIME_GET_LOCATION(psa_get_key_lifetime(attributes)) == (location))

#define LIMBER_PSA_OPAQUE(entry, attributes, ...) \
    if (LIMBER_PSA_IS_AT(attributes, LIMBER_PSA_LOCATION)) return limber_opaque_##entry(attributes, __VA_ARGS__)

/* The dispatcher goes on, to other drivers and then to software, if the core does not take the work. */
#define LIMBER_PSA_TRANSPARENT(entry, attributes, ...) \
    do { \
        if (!LIMBER_PSA_IS_AT(attributes, PSA_KEY_LOCATION_LOCAL_STORAGE)) break; \
        psa_status_t answer = limber_transparent_##entry(attributes, __VA_ARGS__); \
        if (answer != PSA_ERROR_NOT_SUPPORTED) return answer; \
    } while (0)

#endif
