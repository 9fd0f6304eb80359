/* The SoC's usual firmware: runs the demonstrations, then serves the core over the UART. */
#include "demo.h"
#include "limber_soc.h"
#include "monitor.h"

static int get(void *context) {
    (void)context;
    return console_get();
}

static void put(void *context, uint8_t byte) {
    (void)context;
    console_put(byte);
}

int main(void) {
    static const byte_stream console = {get, put, NULL};
    limber core;
    soc_open(&core);

    /* Once they have run, their memory is the monitor's buffer. */
    cursor demos = {soc_workspace, soc_data_length, false};
    bool all_right = run_demos(&core, &demos);
    /* A host that has missed a reset must not run its case on a demonstration's image. */
    all_right &= limber_unload(&core) == LIMBER_OK;
    for (;;) {
        monitor_serve(&core, &console, soc_workspace, (size_t)(soc_workspace_end - soc_workspace));
        soc_try_exit(!all_right);
    }
}
