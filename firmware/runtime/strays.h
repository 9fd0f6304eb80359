/* Private to the runtime: notices firmware that has strayed from its stack or its memory. */
#ifndef LIMBER_STRAYS_H
#define LIMBER_STRAYS_H

#include <stdbool.h>

bool soc_has_strayed(void);

/* Says so and exits, on a new stack. It is in start.S. */
_Noreturn void soc_leave_stray(void);

/* What firmware computed after straying may be wrong, so this comes before it is shown. */
static inline void soc_exit_if_strayed(void) {
    if (soc_has_strayed()) soc_leave_stray();
}

#endif
