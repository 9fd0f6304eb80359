// Aborts and resets while an entry replaces two written keys.
#pragma once

#include <array>

#include "interruptions.h"

using KeyPair = std::array<uint8_t, 6>;

// They differ in every digit, and in their sizes.
constexpr KeyPair OLD_KEYS = {0x00, 0x11, 0x22, 0x00, 0x33, 0x44}, NEW_KEYS = {0x99, 0xaa, 0xbb, 0xcc, 0xdd, 0xee};

inline limber_error give_keys(const KeyPair &keys) {
    const uint32_t bits = keys[0] ? 24 : 16;
    limber_error error = limber_write(&core, KEEPING_A, bits, &keys[0], 3);
    return error ? error : limber_write(&core, KEEPING_B, bits, &keys[3], 3);
}

inline limber_error keep_keys(const KeyPair &keys) {
    limber_error error = give_keys(keys);
    return error ? error : limber_run(&core, 0, LIMBER_NO_LIMIT);
}

// Whether the keys are there. If so, they are the old pair or the new one, whole.
inline bool holds_keys(bool must_be_new) {
    while (limber_poll(&core) == LIMBER_ERROR_BUSY) {}
    require(limber_is_given(&core, KEEPING_FIRST) == limber_is_given(&core, KEEPING_SECOND), "one key is left");
    KeyPair found;
    const limber_output outputs[] = {{KEEPING_X, &found[0], 3}, {KEEPING_Y, &found[3], 3}};
    limber_error error = limber_call(&core, 1, nullptr, 0, outputs, 2);
    require(!error || error == LIMBER_ERROR_MISSING_INPUT || error == LIMBER_ERROR_NO_SUCH_ENTRY, limber_error_name(error));
    require(error || found == NEW_KEYS || (found == OLD_KEYS && !must_be_new), "a key is half written");
    return !error;
}

inline const Operation KEEPING = {
    [] { return (limber_error)LIMBER_OK; },
    [] { give_keys(NEW_KEYS); },
    [](uint8_t) { return keep_keys(NEW_KEYS); },
};

inline void keep_old_keys() {
    require(!limber_load_compiled(&core, KEEPING_IMAGE) && !keep_keys(OLD_KEYS), "the old keys are not kept");
    core_cycle = 0;
}

inline Tally interrupt_keeping(const std::string &upset, uint64_t stride) {
    Tally tally;
    for (size_t ratio = 0; ratio < std::size(RATIOS); ratio++) {
        periods = RATIOS[ratio];
        keep_old_keys();
        require(!keep_keys(NEW_KEYS), "the new keys are not kept");
        bool aborts = upset == "abort";
        uint64_t end = aborts ? limber_cycles(&core) + 50 : core_cycle;
        require(holds_keys(true), "the new keys are missing");
        for (uint64_t cycle = ratio * stride / std::size(RATIOS) + !aborts; cycle < end; cycle += stride) {
            keep_old_keys();
            bool ended_well = aborts ? survives_abort(KEEPING, cycle) : survives_reset(KEEPING, upset == "bus-reset", cycle);
            bool held = holds_keys(ended_well);
            require(!aborts || held == ended_well, "the keys do not follow how the run has ended");
            tally.made++;
            tally.spoilt += !held;
        }
    }
    return tally;
}
