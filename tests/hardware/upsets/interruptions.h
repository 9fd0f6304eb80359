// Aborts and resets, at each cycle in turn and at several ratios of the clocks.
#pragma once

#include <string>

#include "bench.h"
#include "cases.h"
#include "limber_programs.h"

constexpr Periods RATIOS[] = {{10, 10}, {28, 10}, {10, 23}, {73, 10}, {10, 61}, {11, 10}};

// An error is in order in `run`; a wrong number, or a success that was not earned, never is.
struct Operation {
    // Loads the image and any key, unless they are still there.
    limber_error (*prepare)();
    // Writes the inputs that a run uses up.
    void (*give)();
    limber_error (*run)(uint8_t input);
};

inline const uint8_t THREE = 3, PRIME = 251;

inline const Operation CUBE = {
    [] { return limber_load_compiled(&core, LIMBER_RSA_PUBLIC_IMAGE); },
    [] {
        limber_write(&core, LIMBER_RSA_PUBLIC_IN_N, 8, &PRIME, 1);
        limber_write(&core, LIMBER_RSA_PUBLIC_IN_E, 8, &THREE, 1);
        limber_write(&core, LIMBER_RSA_PUBLIC_IN_INPUT, 8, &THREE, 1);
    },
    [](uint8_t base) {
        uint8_t result;
        limber_error error = limber_rsa_public(&core, &result, 1, {&base, 1}, {&PRIME, 1}, {&THREE, 1});
        require(error || result == base * base * base % PRIME, "a cube is wrong");
        return error;
    },
};

// Short enough to be reset at every cycle, with a key that an abort must leave alone.
inline const Operation PRODUCT = {
    [] {
        if (limber_is_given(&core, PRODUCT_FACTOR)) return (limber_error)LIMBER_OK;
        limber_error error = limber_load_compiled(&core, PRODUCT_IMAGE);
        return error ? error : limber_write(&core, PRODUCT_FACTOR, 8, &PRIME, 1);
    },
    [] { limber_write(&core, PRODUCT_A, 8, &THREE, 1); },
    [](uint8_t a) {
        const uint8_t zero = 0;
        const limber_input refused = {PRODUCT_A, 8, {&zero, 1}}, input = {PRODUCT_A, 8, {&a, 1}};
        require(limber_call(&core, 0, &refused, 1, nullptr, 0) != LIMBER_OK, "a failing run passes");
        uint8_t result[2];
        const limber_output output = {PRODUCT_RESULT, result, 2};
        limber_error error = limber_call(&core, 0, &input, 1, &output, 1);
        require(error || (result[0] << 8 | result[1]) == a * PRIME, "a product is wrong");
        return error;
    },
};

// The driver notices a reset, and so would hide a crossing that answers one read with another's data.
inline const Operation READING = {
    [] { return (limber_error)LIMBER_OK; },
    [] {},
    [](uint8_t) {
        for (int turn = 0; turn < 4; turn++) {
            require(transfer(LIMBER_REG_MAGIC, false, 0) == LIMBER_CORE_MAGIC, "a read gets a wrong answer");
            require(transfer(LIMBER_REG_MAX_BITS, false, 0) == 64, "a read gets a wrong answer");
        }
        return (limber_error)LIMBER_OK;
    },
};

inline limber_error from_scratch(const Operation &operation, uint8_t input) {
    limber_error error = operation.prepare();
    return error ? error : operation.run(input);
}

// So that the next operation begins with its load.
inline void forget_image() {
    core.compiled_image = nullptr;
    limber_discard_key(&core);
    core_cycle = 0;
}

inline bool survives_abort(const Operation &operation, uint64_t cycle) {
    operation.give();
    require(limber_start(&core, 0, LIMBER_NO_LIMIT) == LIMBER_OK, "it does not start");
    for (core_cycle = 0; core_cycle < cycle;) bus_cycle();
    transfer(LIMBER_REG_ABORT, true, 1);
    limber_error error;
    while ((error = limber_poll(&core)) == LIMBER_ERROR_BUSY) require(core_cycle < 100000, "it goes on");
    require(!error || error == LIMBER_ERROR_ABORTED, "an abort gives another error");
    return !error;
}

inline bool survives_reset(const Operation &operation, bool of_bus, uint64_t cycle) {
    // A reset of the bus's domain restarts the CPU too.
    struct Restart {};
    after_core_cycle = [=] {
        if (core_cycle == cycle && of_bus) throw Restart{};
        top->core_rst = core_cycle == cycle;
    };
    bool whole = false;
    try {
        whole = !from_scratch(operation, 77);
        while (core_cycle <= cycle) bus_cycle();
    } catch (Restart) {
        restart();
    }
    after_core_cycle = nullptr;
    return whole;
}

inline Tally interrupt(const Operation &operation, const std::string &upset, uint64_t stride) {
    Tally tally;
    for (size_t ratio = 0; ratio < std::size(RATIOS); ratio++) {
        periods = RATIOS[ratio];
        forget_image();
        require(!from_scratch(operation, 77), "the first operation fails");
        bool aborts = upset == "abort";
        uint64_t end = aborts ? limber_cycles(&core) + 50 : core_cycle;
        for (uint64_t cycle = 1 + ratio * stride / std::size(RATIOS); cycle < end; cycle += stride) {
            tally.made++;
            if (!aborts) forget_image();
            tally.spoilt += aborts ? !survives_abort(operation, cycle)
                                   : !survives_reset(operation, upset == "bus-reset", cycle);
            uint8_t input = (uint8_t)(1 + cycle % 250);
            limber_error next = aborts ? operation.run(input) : from_scratch(operation, input);
            require(!next, limber_error_name(next));
        }
    }
    return tally;
}
