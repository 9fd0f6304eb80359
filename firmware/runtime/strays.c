#include "strays.h"

#include "csr.h"

#ifdef CSR_CTRL_BUS_ERRORS_ADDR

/* No memory lies below the stack, and LiteX counts each access that nothing answers. */
bool soc_has_strayed(void) { return CSR(CTRL_BUS_ERRORS) != 0; }

#else

/* start.S has erased the stack, so its lowest words are zero until it runs over. */
enum { GUARD_WORDS = 8 };

extern const volatile uint32_t stack_bottom[];

bool soc_has_strayed(void) {
    uint32_t written = 0;
    for (int i = 0; i < GUARD_WORDS; i++) written |= stack_bottom[i];
    return written != 0 || (uintptr_t)__builtin_frame_address(0) < (uintptr_t)stack_bottom;
}

#endif
