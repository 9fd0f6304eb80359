/* LiteX's control registers. */
#ifndef LIMBER_CSR_H
#define LIMBER_CSR_H

#include <stdint.h>

#include <generated/csr_addresses.h>

#define CSR(name) (*(volatile uint32_t *)CSR_##name##_ADDR)

#endif
