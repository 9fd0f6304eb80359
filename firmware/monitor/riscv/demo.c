#include "demo.h"

#include "limber_soc.h"

#define CYCLE_LIMIT (UINT64_C(1) << 32)
#define CYCLES_PER_DOT (UINT32_C(1) << 20)

static void print_text(span text) {
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == '\n') console_put('\r');
        console_put(text.bytes[i]);
    }
}

/* The dots show a person, and the host's watchdog, that a long run is alive. */
static limber_error await_end(limber *core) {
    limber_error error;
    for (uint64_t shown = 0; (error = limber_poll(core)) == LIMBER_ERROR_BUSY;) {
        if (limber_cycles(core) - shown < CYCLES_PER_DOT) continue;
        print(".");
        shown += CYCLES_PER_DOT;
    }
    return error;
}

/* Prints those that have a label. After an error, it only takes them from the list. */
static limber_error give_inputs(limber *core, cursor *list, limber_error error) {
    for (uint32_t count = take_word(list); count > 0 && !list->overrun; count--) {
        span label = take_string(list);
        uint32_t slot = take_word(list);
        uint32_t bits = take_word(list);
        span value = take_string(list);
        if (label.length > 0) {
            print_text(label);
            print_hex(value.bytes, value.length);
            print("\n");
        }
        if (!error) error = limber_write(core, slot, bits, value.bytes, value.length);
        /* It may be the user's secret. */
        limber_erase(soc_workspace + (value.bytes - soc_workspace), value.length);
    }
    return error;
}

/* An output is read into the workspace after the list. */
static bool show_output(limber *core, cursor *list) {
    span label = take_string(list);
    uint32_t slot = take_word(list);
    span expected = take_string(list);
    uint8_t *value = soc_workspace + soc_data_length;
    bool right = expected.length <= (size_t)(soc_workspace_end - value) &&
                 limber_read(core, slot, value, expected.length) == LIMBER_OK;
    print_text(label);
    if (!right) return false;
    print_hex(value, expected.length);
    for (size_t i = 0; i < expected.length; i++) right &= value[i] == expected.bytes[i];
    limber_erase(value, expected.length);
    return right;
}

static bool run_demo(limber *core, cursor *list) {
    span image = take_string(list);
    limber_error error = image.length > 0 ? limber_load(core, image.bytes, image.length) : LIMBER_OK;
    error = give_inputs(core, list, error);
    print_text(take_string(list));
    uint32_t entry = take_word(list);
    if (!error) error = limber_start(core, entry, CYCLE_LIMIT);
    if (!error) error = await_end(core);

    bool right = error == take_word(list);
    for (uint32_t count = take_word(list); count > 0 && !list->overrun; count--) right &= show_output(core, list);
    print(error ? "\n  error  " : "\n  cycles ");
    if (error) print(limber_error_name(error));
    else print_decimal(limber_cycles(core));
    print(right ? "\n  check  ok\n" : "\n  check  FAILED\n");
    return right;
}

bool run_demos(limber *core, cursor *list) {
    if (list->left == 0) return true;
    bool all_right = true;
    for (uint32_t count = take_word(list); count > 0 && !list->overrun; count--) all_right &= run_demo(core, list);
    return all_right && !list->overrun;
}
