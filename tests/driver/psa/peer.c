/* One end of a TLS 1.3 connection on standard input and output, by Mbed TLS 3.6.
 * Usage: peer client CA.pem | server CERT.pem KEY.pem | signer-server CERT.pem SEED LABEL
 * The peers exchange one line, and standard error gets the one that came. */
#include <mbedtls/psa_util.h>
#include <mbedtls/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "limber_psa.h"
#include "limber_signer.h"

limber *fresh_core(void);

static void check(int error, const char *what) {
    if (!error) return;
    fprintf(stderr, "%s failed: %d\n", what, error);
    exit(1);
}

static int receive(void *unused, unsigned char *bytes, size_t most) {
    (void)unused;
    return (int)read(STDIN_FILENO, bytes, most);
}

static int transmit(void *unused, const unsigned char *bytes, size_t length) {
    (void)unused;
    return (int)write(STDOUT_FILENO, bytes, length);
}

static void use_locked_key(mbedtls_pk_context *key, const char *seed, const char *label) {
    limber *core = fresh_core();
    check(limber_signer_load(core) || limber_signer_seed(core, limber_bytes(seed, strlen(seed))) || limber_lock(core),
          "locking");
    limber_psa_use(core, core);

    psa_key_attributes_t attributes = psa_key_attributes_init();
    psa_set_key_lifetime(&attributes, LIMBER_PSA_SIGNER_LIFETIME);
    psa_set_key_type(&attributes, PSA_KEY_TYPE_ECC_KEY_PAIR(PSA_ECC_FAMILY_SECP_R1));
    psa_set_key_bits(&attributes, 256);
    psa_set_key_usage_flags(&attributes, PSA_KEY_USAGE_SIGN_HASH);
    psa_set_key_algorithm(&attributes, PSA_ALG_ECDSA(PSA_ALG_SHA_256));
    psa_key_id_t id;
    check(psa_import_key(&attributes, (const uint8_t *)label, strlen(label), &id), "importing the label");
    check(mbedtls_pk_setup_opaque(key, id), "wrapping the key");
}

int main(int count, char **arguments) {
    bool is_client = !strcmp(arguments[1], "client");
    mbedtls_x509_crt certificate;
    mbedtls_pk_context key;
    mbedtls_ssl_config config;
    mbedtls_ssl_context ssl;
    mbedtls_x509_crt_init(&certificate);
    mbedtls_pk_init(&key);
    mbedtls_ssl_config_init(&config);
    mbedtls_ssl_init(&ssl);
    check(psa_crypto_init(), "starting PSA");
    check(mbedtls_x509_crt_parse_file(&certificate, arguments[2]), "reading the certificate");

    check(mbedtls_ssl_config_defaults(&config, is_client ? MBEDTLS_SSL_IS_CLIENT : MBEDTLS_SSL_IS_SERVER,
                                      MBEDTLS_SSL_TRANSPORT_STREAM, MBEDTLS_SSL_PRESET_DEFAULT),
          "configuring");
    mbedtls_ssl_conf_min_tls_version(&config, MBEDTLS_SSL_VERSION_TLS1_3);
    mbedtls_ssl_conf_rng(&config, mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE);
    if (is_client) {
        mbedtls_ssl_conf_ca_chain(&config, &certificate, NULL);
    } else {
        if (count == 5)
            use_locked_key(&key, arguments[3], arguments[4]);
        else
            check(mbedtls_pk_parse_keyfile(&key, arguments[3], NULL, mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE),
                  "reading the key");
        check(mbedtls_ssl_conf_own_cert(&config, &certificate, &key), "choosing the key");
    }
    check(mbedtls_ssl_setup(&ssl, &config), "set-up");
    if (is_client) check(mbedtls_ssl_set_hostname(&ssl, "localhost"), "naming the server");
    mbedtls_ssl_set_bio(&ssl, NULL, transmit, receive, NULL);
    check(mbedtls_ssl_handshake(&ssl), "the handshake");

    static const unsigned char greeting[] = "hello from limber\n";
    unsigned char line[64] = {0};
    check(mbedtls_ssl_write(&ssl, greeting, sizeof greeting - 1) < 0, "writing");
    check(mbedtls_ssl_read(&ssl, line, sizeof line - 1) < 0, "reading");
    fputs((char *)line, stderr);
    mbedtls_ssl_close_notify(&ssl);
    return 0;
}
