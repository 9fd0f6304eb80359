// Makes something go wrong at chosen cycles, and prints a tally.
//   abort|bus-reset|core-reset cube|product|keeping STRIDE    at every STRIDE-th cycle of that operation
//   core-reset reading STRIDE
//   random-flips SIGNING COUNT
//   register-flips SIGNING MOMENTS
#include "flips.h"
#include "interruptions.h"
#include "keeping.h"

double sc_time_stamp() { return 0; }

int main(int, char **arguments) {
    Verilated::randReset(2);
    Verilated::randSeed(1);
    Vtop model;
    top = &model;
    top->core_rst = 0;
    restart();

    const std::string upset = arguments[1], subject = arguments[2];
    const unsigned count = (unsigned)std::atoi(arguments[3]);
    Tally tally;
    if (upset == "random-flips" || upset == "register-flips") {
        const Signing &signing = SIGNINGS[std::stoi(subject)];
        tally = flip(signing, (upset == "random-flips" ? random_flips : register_flips)(signing, count));
    } else if (subject == "keeping") {
        tally = interrupt_keeping(upset, count);
    } else if (subject == "reading") {
        tally = interrupt(READING, upset, count);
    } else {
        tally = interrupt(subject == "cube" ? CUBE : PRODUCT, upset, count);
    }
    std::printf("%u %u\n", tally.made, tally.spoilt);
}
