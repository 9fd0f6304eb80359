// Bits that flip in the registers and the digit memories while the halves of rsa-crt run.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <random>
#include <vector>

#include "bench.h"
#include "cases.h"
#include "verilated_syms.h"

struct Bit {
    const VerilatedVar *memory;
    int word, place;
};

// By the cycle of the run.
using Flips = std::multimap<uint64_t, Bit>;

// The registers, the digit memories and the ring's.
inline std::vector<const VerilatedVar *> memories() {
    std::vector<const VerilatedVar *> found;
    for (const auto &[name, scope] : *Verilated::scopeNameMap())
        if (scope->varsp() && !std::strstr(name, "microcode"))
            for (const auto &[_, variable] : *scope->varsp())
                if (variable.udims() == 1) found.push_back(&variable);
    require(found.size() >= 5, "the memories are not public");
    return found;
}

inline Flips random_flips(const Signing &signing, unsigned count) {
    const auto all = memories();
    std::mt19937 random(1);
    auto below = [&](int limit) { return (int)(random() % (unsigned)limit); };
    Flips flips;
    while (flips.size() < count) {
        const VerilatedVar *memory = all[random() % all.size()];
        uint64_t cycle = signing.halves_from + random() % (signing.halves_to - signing.halves_from);
        flips.insert({cycle, {memory, below(std::min(memory->elements(1), USED_DIGITS)), below(memory->elements(0))}});
    }
    return flips;
}

// Every bit of every register, at the halves' last cycle and at even steps back to their first.
inline Flips register_flips(const Signing &signing, unsigned moments) {
    Flips flips;
    for (const VerilatedVar *memory : memories()) {
        if (memory->elements(0) <= LIMBER_SMALL_BITS) continue;
        for (unsigned moment = 0; moment < moments; moment++) {
            uint64_t back = (signing.halves_to - signing.halves_from) * moment / std::max(moments - 1, 1u);
            for (int word = 0; word < memory->elements(1); word++)
                for (int place = 0; place < memory->elements(0); place++)
                    flips.insert({signing.halves_to - back, {memory, word, place}});
        }
    }
    return flips;
}

// The run forks at each flip, so none repeats the cycles before it, or meets what another has damaged.
inline Tally flip(const Signing &signing, const Flips &flips) {
    enum { RIGHT = 10, REFUSED, WRONG };
    auto sign = [&] {
        uint8_t signature[sizeof signing.signature];
        if (limber_rsa_use_key(&core, signature, sizeof signature, {signing.input, sizeof signing.input})) return REFUSED;
        return std::memcmp(signature, signing.signature, sizeof signature) ? WRONG : RIGHT;
    };
    require(limber_rsa_set_key(&core, &KEY) == LIMBER_OK && sign() == RIGHT, "the first signature fails");
    require(limber_cycles(&core) == signing.end, "the run is not the one that was traced");
    limber_set_timeout(&core, 2 * limber_cycles(&core));

    Tally tally;
    bool flipped = false;
    unsigned wrong = 0;
    auto at_each_cycle = [&] {
        for (auto [each, end] = flips.equal_range(core_cycle); each != end && !flipped; each++) {
            const auto [memory, word, place] = each->second;
            if ((flipped = fork() == 0)) {
                ((uint8_t *)memory->datap())[word * memory->entSize() + place / 8] ^= 1 << place % 8;
                return;
            }
            int status;
            require(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) >= RIGHT, "a flipped run breaks");
            tally.made++;
            tally.spoilt += WEXITSTATUS(status) == REFUSED;
            if (WEXITSTATUS(status) != WRONG) continue;
            wrong++;
            std::fprintf(stderr, "bit %d of word %d, of %d bits, at cycle %lu\n", place, word, memory->elements(0), core_cycle);
        }
    };
    // The scrub that follows the signature is a start too.
    after_start = [&] {
        if (after_core_cycle) return;
        core_cycle = 0;
        after_core_cycle = at_each_cycle;
    };
    auto outcome = sign();
    if (flipped) std::_Exit(outcome);
    after_start = after_core_cycle = nullptr;
    require(!wrong, "a wrong signature is released");
    require(outcome == RIGHT && tally.made == flips.size(), "some flips are not made");
    return tally;
}
