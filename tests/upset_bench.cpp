// The driver on a core behind its clock crossing, while something goes wrong at a chosen cycle.
//   upset_bench abort|bus-reset|core-reset STRIDE    at every STRIDE-th cycle, at each ratio of the clocks
//   upset_bench flip COUNT                           a bit of a memory, in the halves of rsa-crt
// It prints how many upsets it made, and how many of them spoilt their operation.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "Vtop.h"
#include "limber_crypto.h"
#include "limber_programs.h"
#include "rsa_case.h"
#include "verilated_syms.h"

double sc_time_stamp() { return 0; }

namespace {

struct Periods {
    uint64_t bus, core;
};
constexpr Periods RATIOS[] = {{10, 10}, {28, 10}, {10, 23}, {73, 10}, {10, 61}, {11, 10}};

// A reset of the bus's domain restarts the CPU too.
struct Restart {};

Vtop *top;
Periods periods = RATIOS[0];
uint64_t bus_due, core_due, core_cycle;
std::function<void()> after_core_cycle;

void require(bool holds, const char *what) {
    if (holds) return;
    std::fprintf(stderr, "%s, at core cycle %lu, with periods %lu and %lu\n", what, core_cycle, periods.bus, periods.core);
    std::exit(1);
}

// Runs up to and through the bus's next rising edge. Gives the acknowledgement that the edge sampled.
bool bus_cycle(uint32_t *data = nullptr) {
    for (;;) {
        bool bus = bus_due <= core_due, core = core_due <= bus_due;
        top->sys_clk = top->core_clk = 0;
        top->eval();
        bool acknowledged = top->ack;
        if (data) *data = top->dat_r;
        top->sys_clk = bus;
        top->core_clk = core;
        top->eval();
        if (bus) bus_due += periods.bus;
        if (core) {
            core_due += periods.core;
            core_cycle++;
            if (after_core_cycle) after_core_cycle();
        }
        if (bus) return acknowledged;
    }
}

void reset_bus() {
    top->cyc = 0;
        after_core_cycle = nullptr;
    // In simulation LiteX's synchronizer is not asynchronous, so the core's clock must see the reset.
    top->sys_rst = 1;
    for (uint64_t before = core_cycle; core_cycle == before;) bus_cycle();
    top->sys_rst = 0;
    // The crossing needs these, and any CPU takes far longer to start.
for (uint64_t until = core_cycle + 4; core_cycle < until;) bus_cycle();
    for (int i = 0; i < 4; i++) bus_cycle();
}

uint32_t transfer(uint32_t reg, bool write, uint32_t value) {
    top->adr = reg;
    top->we = write;
    top->dat_w = value;
    top->cyc = 1;
    for (int cycles = 0; !bus_cycle(&value); cycles++) require(cycles < 2000, "the bus hangs");
    top->cyc = 0;
    return value;
}

limber core;
limber_error last_error;

void open_core() {
    const limber_bus bus = {
        [](void *, uint32_t reg) { return transfer(reg, false, 0); },
        [](void *, uint32_t reg, uint32_t value) { transfer(reg, true, value); }, nullptr, nullptr};
    require(limber_open(&core, &bus) == LIMBER_OK, "the core does not open");
}

// An error is in order; a wrong number never is.
bool cube(uint8_t base) {
    const uint8_t exponent = 3, modulus = 251;
    uint8_t result;
    limber_error error = limber_rsa_public(&core, &result, 1, {&base, 1}, {&modulus, 1}, {&exponent, 1});
    last_error = error;
    require(error || result == base * base * base % modulus, "a result is wrong");
    return !error;
}

// With the load of its image.
bool cube_from_scratch() {
    core.compiled_image = nullptr;
    return cube(77);
}

bool survives_abort(uint64_t cycle) {
    const uint8_t numbers[] = {251, 3, 77};
    const uint32_t slots[] = {LIMBER_RSA_PUBLIC_IN_N, LIMBER_RSA_PUBLIC_IN_E, LIMBER_RSA_PUBLIC_IN_INPUT};
    for (int i = 0; i < 3; i++) limber_write(&core, slots[i], 8, &numbers[i], 1);
    require(limber_start(&core, 0, LIMBER_NO_LIMIT) == LIMBER_OK, "it does not start");
    for (core_cycle = 0; core_cycle < cycle;) bus_cycle();
    transfer(LIMBER_REG_ABORT, true, 1);
    limber_error error;
    while ((error = limber_poll(&core)) == LIMBER_ERROR_BUSY) require(core_cycle < 100000, "it goes on");
    require(!error || error == LIMBER_ERROR_ABORTED, "an abort gives another error");
    return !error;
}

bool survives_reset(bool of_bus, uint64_t cycle) {
    core_cycle = 0;
    after_core_cycle = [=] {
        if (core_cycle == cycle && of_bus) throw Restart{};
        top->core_rst = core_cycle == cycle;
    };
    bool whole = false;
    try {
        whole = cube_from_scratch();
        // The reset may be yet to come, or on its way through the crossing.
        while (core_cycle < cycle + 16) bus_cycle();
        for (int i = 0; i < 16; i++) bus_cycle();
    } catch (Restart) {
        reset_bus();
        open_core();
    }
    after_core_cycle = nullptr;
    return whole;
}

void sweep(const std::string &upset, uint64_t stride) {
    unsigned made = 0, spoilt = 0;
    for (size_t ratio = 0; ratio < std::size(RATIOS); ratio++) {
        periods = RATIOS[ratio];
        require(cube(1), "the first operation fails");
        core_cycle = 0;
        cube_from_scratch();
        for (uint64_t end = upset == "abort" ? limber_cycles(&core) + 50 : core_cycle, cycle = 1 + ratio * stride / std::size(RATIOS); cycle < end; cycle += stride) {
            made++;
            spoilt += upset == "abort" ? !survives_abort(cycle) : !survives_reset(upset == "bus-reset", cycle);
            bool next_works = cube((uint8_t)(cycle % 251));
            require(next_works, limber_error_name(last_error));
        }
    }
    std::printf("%u %u\n", made, spoilt);
}

// The registers, the digit memories and the ring's.
std::vector<const VerilatedVar *> memories() {
    std::vector<const VerilatedVar *> found;
    for (const auto &[name, scope] : *Verilated::scopeNameMap())
        if (scope->varsp() && !std::strstr(name, "microcode"))
            for (const auto &[_, variable] : *scope->varsp())
                if (variable.udims() == 1) found.push_back(&variable);
    require(found.size() >= 5, "the memories are not public");
    return found;
}

bool signs(uint8_t (&signature)[sizeof SIGNATURE]) {
    return !limber_rsa_private(&core, signature, sizeof signature, {INPUT, sizeof INPUT}, &KEY);
}

void flips(unsigned count) {
    uint8_t signature[sizeof SIGNATURE];
    require(signs(signature), "the first signature fails");
    uint64_t cycles = limber_cycles(&core);
    std::mt19937 random(1);
    auto all = memories();
    unsigned spoilt = 0;
    for (unsigned i = 0; i < count; i++) {
        // A new image puts right any constant that was hit.
        open_core();
        limber_set_timeout(&core, 2 * cycles);
        require(limber_rsa_set_key(&core, &KEY) == LIMBER_OK, "the key does not load");
        uint64_t at = core_cycle + cycles * (HALVES_FROM + random() % (HALVES_TO - HALVES_FROM)) / 1000;
        after_core_cycle = [&] {
            if (core_cycle != at) return;
            const VerilatedVar *memory = all[random() % all.size()];
                        int at = (int)(random() % std::min(memory->elements(1), USED_WORDS));
            bool is_register = memory->elements(0) > 16;
            if (is_register && std::count(std::begin(CHECK_S_OWN), std::end(CHECK_S_OWN), at)) return;
            auto *word = (uint8_t *)memory->datap() + at * memory->entSize();
            unsigned bit = random() % memory->elements(0);
            word[bit / 8] ^= 1 << bit % 8;
        };
        bool released = !limber_rsa_use_key(&core, signature, sizeof signature, {INPUT, sizeof INPUT});
        require(!released || !std::memcmp(signature, SIGNATURE, sizeof signature), "a wrong signature is released");
        spoilt += !released;
    }
    std::printf("%u %u\n", count, spoilt);
}

}  // namespace

int main(int, char **arguments) {
    Verilated::randReset(2);
    Verilated::randSeed(1);
    Vtop model;
    top = &model;
    top->core_rst = 1;
    reset_bus();
    top->core_rst = 0;
    open_core();
    std::string upset = arguments[1];
    if (upset == "flip") flips((unsigned)std::atoi(arguments[2]));
    else sweep(upset, (uint64_t)std::atoi(arguments[2]));
}
