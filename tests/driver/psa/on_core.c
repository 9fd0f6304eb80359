/* Gives the core to a program that knows only Mbed TLS, and prints the driver's counts when it ends. */
#include <stdio.h>

#include "limber_psa.h"

limber *fresh_core(void);

__attribute__((constructor)) static void begin(void) { limber_psa_use(fresh_core(), NULL); }

__attribute__((destructor)) static void end(void) {
    limber_psa_counts counts = limber_psa_counted();
    fprintf(stderr, "signatures=%u verifications=%u agreements=%u public_keys=%u handed_back=%u\n",
            counts.signatures, counts.verifications, counts.agreements, counts.public_keys, counts.handed_back);
}
