/* Serves a Limber core over a byte stream. docs/driver.md has the protocol. */
#ifndef LIMBER_MONITOR_H
#define LIMBER_MONITOR_H

#include "frame.h"
#include "limber.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MONITOR_LEAST_BUFFER 64

/* Answers requests until one says to exit, or the stream closes. The buffer, of at least
 * MONITOR_LEAST_BUFFER bytes, limits the length of requests and replies. With 14 KiB,
 * any image can be loaded in pieces. */
void monitor_serve(limber *core, const byte_stream *stream, uint8_t *buffer, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
