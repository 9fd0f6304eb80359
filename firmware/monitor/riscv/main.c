/* The SoC's usual firmware. It runs the demonstrations, or with MONITOR_LOCKED seeds and locks `signer`, and
 * then serves the core over the UART. asm/src/toolchain/firmware.rs writes its data. */
#include "demo.h"
#include "limber_soc.h"
#include "monitor.h"
#include "signer.h"

static int get(void *context) {
    (void)context;
    return console_get();
}

static void put(void *context, uint8_t byte) {
    (void)context;
    console_put(byte);
}

static bool demonstrate(limber *core, cursor demos) {
    bool all_right = run_demos(core, &demos);
    /* A host that has missed a reset must not run its case on a demonstration's image. */
    return limber_unload(core) == LIMBER_OK && all_right;
}

int main(void) {
    static const byte_stream console = {get, put, NULL};
    limber core;
    soc_open(&core);

    cursor data = {soc_workspace, soc_data_length, false};
    span description = take_string(&data);
    bool all_right = MONITOR_LOCKED ? lock_signer(&core, &data) : demonstrate(&core, data);

    /* The rest of the data has been used, and its memory becomes the monitor's buffer. */
    size_t kept = (size_t)(data.at - soc_workspace);
    size_t capacity = (size_t)(soc_workspace_end - soc_workspace) - kept;
    for (;;) {
        monitor_serve_described(&core, &console, soc_workspace + kept, capacity, description.bytes,
                                description.length);
        soc_try_exit(!all_right);
    }
}
