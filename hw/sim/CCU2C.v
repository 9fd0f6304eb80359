// A simulation model of two bits of the ECP5's carry chain, with no injection. Never synthesize this file.
`timescale 1ns / 1ps

module CCU2C #(
    parameter [15:0] INIT0 = 0, INIT1 = 0,
    parameter INJECT1_0 = "YES", INJECT1_1 = "YES"
) (
    input CIN, A0, B0, C0, D0, A1, B1, C1, D1,
    output S0, S1, COUT
);
  // A bit passes its carry on where its whole table gives 1. Otherwise the table's first quarter gives the carry.
  wire passes0 = INIT0[{D0, C0, B0, A0}], passes1 = INIT1[{D1, C1, B1, A1}];
  wire middle = passes0 ? CIN : INIT0[{2'b0, B0, A0}];
  assign COUT = passes1 ? middle : INIT1[{2'b0, B1, A1}];
  assign S0 = passes0 ^ CIN;
  assign S1 = passes1 ^ middle;

  initial if (INJECT1_0 != "NO" || INJECT1_1 != "NO") $fatal(1, "this mode of CCU2C is not modelled");
endmodule
