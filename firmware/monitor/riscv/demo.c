#include "demo.h"

#include "limber_soc.h"

enum { INPUTS = 3, MOST_RESULT_BYTES = 256 };

#define CYCLE_LIMIT (UINT64_C(1) << 32)
#define CYCLES_PER_DOT (UINT32_C(1) << 20)

typedef struct {
    uint32_t bits;
    span inputs[INPUTS]; /* base, exponent, modulus */
    span expected;
} problem;

typedef struct {
    span name;
    span image;
    uint32_t input_slots[INPUTS];
    uint32_t result_slot;
} demo;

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

static limber_error solve(limber *core, const demo *with, const problem *task, uint8_t *result) {
    limber_error error = limber_load(core, with->image.bytes, with->image.length);
    for (unsigned i = 0; i < INPUTS && !error; i++)
        error = limber_write(core, with->input_slots[i], task->bits, task->inputs[i].bytes,
                             task->inputs[i].length);
    if (!error) error = limber_start(core, 0, CYCLE_LIMIT);
    if (!error) error = await_end(core);
    if (!error) error = limber_read(core, with->result_slot, result, task->expected.length);
    return error;
}

static bool run_demo(limber *core, const demo *with, const problem *task) {
    for (size_t i = 0; i < with->name.length; i++) console_put(with->name.bytes[i]);
    print(", ");
    print_decimal(task->bits);
    print(" bits ");

    uint8_t result[MOST_RESULT_BYTES];
    limber_error error = task->expected.length <= sizeof result ? solve(core, with, task, result)
                                                                : LIMBER_ERROR_SHORT_BUFFER;
    bool right = !error;
    if (error) {
        print("\n  error  ");
        print(limber_error_name(error));
    } else {
        for (size_t i = 0; i < task->expected.length; i++)
            right &= result[i] == task->expected.bytes[i];
        print("\n  result ");
        print_hex(result, task->expected.length);
        print("\n  cycles ");
        print_decimal(limber_cycles(core));
    }
    print(right ? "\n  check  ok\n" : "\n  check  FAILED\n");
    return right;
}

static void print_number(const char *label, span number) {
    print(label);
    print_hex(number.bytes, number.length);
    print("\n");
}

bool run_demos(limber *core, cursor *list) {
    uint32_t count = take_word(list);
    if (count == 0) return true;

    static const char *const labels[INPUTS] = {"base     ", "exponent ", "modulus  "};
    problem task;
    task.bits = take_word(list);
    for (unsigned i = 0; i < INPUTS; i++) {
        task.inputs[i] = take_string(list);
        print_number(labels[i], task.inputs[i]);
    }
    task.expected = take_string(list);

    bool all_right = true;
    for (; count > 0 && !list->overrun; count--) {
        demo with;
        with.name = take_string(list);
        with.image = take_string(list);
        for (unsigned i = 0; i < INPUTS; i++) with.input_slots[i] = take_word(list);
        with.result_slot = take_word(list);
        all_right &= run_demo(core, &with, &task);
    }
    return all_right && !list->overrun;
}
