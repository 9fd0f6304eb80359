// A simulation model of the ECP5's multiplier, with its A, B and output registers all on CLK0, or all off.
// Any other mode ends the simulation. Never synthesize this file.
`timescale 1ns / 1ps

module MULT18X18D #(
    parameter REG_INPUTA_CLK = "NONE", REG_INPUTB_CLK = "NONE", REG_OUTPUT_CLK = "NONE",
    parameter REG_INPUTA_CE = "CE0", REG_INPUTB_CE = "CE0", REG_OUTPUT_CE = "CE0"
) (
    input CLK0, CE0, CE1, RST0, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB,
    input A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13, A14, A15, A16, A17,
    input B0, B1, B2, B3, B4, B5, B6, B7, B8, B9, B10, B11, B12, B13, B14, B15, B16, B17,
    input C0, C1, C2, C3, C4, C5, C6, C7, C8, C9, C10, C11, C12, C13, C14, C15, C16, C17,
    output P0, P1, P2, P3, P4, P5, P6, P7, P8, P9, P10, P11, P12, P13, P14, P15, P16, P17,
    output P18, P19, P20, P21, P22, P23, P24, P25, P26, P27, P28, P29, P30, P31, P32, P33, P34, P35
);
  /* verilator inline_module */
  localparam REGISTERED = REG_OUTPUT_CLK == "CLK0";
  wire [17:0] given_a = {A17, A16, A15, A14, A13, A12, A11, A10, A9, A8, A7, A6, A5, A4, A3, A2, A1, A0};
  wire [17:0] given_b = {B17, B16, B15, B14, B13, B12, B11, B10, B9, B8, B7, B6, B5, B4, B3, B2, B1, B0};
  reg [17:0] held_a, held_b;
  reg [35:0] held_product;
  wire [17:0] a = REGISTERED ? held_a : given_a, b = REGISTERED ? held_b : given_b;
  wire [35:0] product = {{18{SIGNEDA && a[17]}}, a} * {{18{SIGNEDB && b[17]}}, b};

  always @(posedge CLK0) begin
    if (REG_INPUTA_CE == "CE1" ? CE1 : CE0) held_a <= given_a;
    if (REG_INPUTB_CE == "CE1" ? CE1 : CE0) held_b <= given_b;
    // On the chip this register obeys CE0, whatever REG_OUTPUT_CE says.
    if (CE0) held_product <= product;
  end

  wire [35:0] p = REGISTERED ? held_product : product;
  assign {P35, P34, P33, P32, P31, P30, P29, P28, P27, P26, P25, P24, P23, P22, P21, P20, P19, P18} = p[35:18];
  assign {P17, P16, P15, P14, P13, P12, P11, P10, P9, P8, P7, P6, P5, P4, P3, P2, P1, P0} = p[17:0];

  wire modelled = (REGISTERED || REG_OUTPUT_CLK == "NONE") && !RST0 && !SOURCEA && !SOURCEB
      && REG_INPUTA_CLK == REG_OUTPUT_CLK && (REG_INPUTA_CE == "CE0" || REG_INPUTA_CE == "CE1")
      && REG_INPUTB_CLK == REG_OUTPUT_CLK && (REG_INPUTB_CE == "CE0" || REG_INPUTB_CE == "CE1");
`ifdef YOSYS
  assert property (modelled);
`else
  always @(posedge CLK0) if (!modelled) $fatal(1, "this mode of MULT18X18D is not modelled");
`endif
endmodule
