/* The part of the C library that compilers call on their own, even in freestanding code. */
#ifndef LIMBER_STRING_H
#define LIMBER_STRING_H

#include <stddef.h>

void *memcpy(void *to, const void *from, size_t length);
void *memmove(void *to, const void *from, size_t length);
void *memset(void *to, int byte, size_t length);
int memcmp(const void *a, const void *b, size_t length);

#endif
