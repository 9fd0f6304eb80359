// A simulation model of Gowin's multiplier, for the one mode that Limber uses: unsigned, with the A, B
// and output registers on. Any other mode ends the simulation. Never synthesize this file.
`timescale 1ns / 1ps

module MULT18X18 #(
    parameter AREG = 1'b0, BREG = 1'b0, OUT_REG = 1'b0, PIPE_REG = 1'b0
) (
    input [17:0] A, B, SIA, SIB,
    input ASIGN, BSIGN, ASEL, BSEL, CE, CLK, RESET,
    output reg [35:0] DOUT
);
  reg [17:0] a, b;

  always @(posedge CLK) if (CE) {a, b, DOUT} <= {A, B, {18'b0, a} * {18'b0, b}};

  wire modelled = AREG && BREG && OUT_REG && !PIPE_REG && !ASIGN && !BSIGN && !ASEL && !BSEL && !RESET;
`ifdef YOSYS
  assert property (modelled);
`else
  always @(posedge CLK) if (!modelled) $fatal(1, "this mode of MULT18X18 is not modelled");
`endif
endmodule
