// The ECP5's cells that yosys has no model of. Numbered pins, such as A0 to A17, are one vector here.
// A mode that is not modelled fails an assertion.

module DP16KD #(
    parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18, REGMODE_A = "NOREG", REGMODE_B = "NOREG",
    parameter WRITEMODE_A = "NORMAL", WRITEMODE_B = "NORMAL", CLKAMUX = "CLKA", CLKBMUX = "CLKB",
    parameter CSDECODE_A = "0b000", CSDECODE_B = "0b000", RESETMODE = "SYNC",
    parameter ASYNC_RESET_RELEASE = "SYNC", GSR = "ENABLED"
) (
    input CLKA, CEA, OCEA, WEA, RSTA, CLKB, CEB, OCEB, WEB, RSTB,
    input [2:0] CSA, CSB,
    input [13:0] ADA, ADB,
    input [17:0] DIA, DIB,
    output [17:0] DOA, DOB
);
  assert property (CSDECODE_A == "0b000" && CSDECODE_B == "0b000" && !CSA && !CSB);
  assert property (CLKAMUX == "CLKA" && CLKBMUX == "CLKB");
  assert property (RESETMODE == "SYNC" || !RSTA && !RSTB);

  wire [35:0] read_a, read_b;
  block_ram #(
      DATA_WIDTH_A, DATA_WIDTH_B,
      WRITEMODE_A == "NORMAL" ? 0 : WRITEMODE_A == "WRITETHROUGH" ? 1 : 2,
      WRITEMODE_B == "NORMAL" ? 0 : WRITEMODE_B == "WRITETHROUGH" ? 1 : 2
  ) ram ({CLKB, CLKA}, {CEB, CEA}, {WEB, WEA}, {RSTB, RSTA}, {ADB, ADA}, {18'b0, DIB, DIB, DIA}, {read_b, read_a});

  // A word of 36 bits leaves by both ports' pins.
  localparam WIDE = DATA_WIDTH_B == 36;
  wire clock_a = WIDE ? CLKB : CLKA;
  wire [17:0] latched_a = WIDE ? read_b[17:0] : read_a[17:0], latched_b = WIDE ? read_b[35:18] : read_b[17:0];
  reg [17:0] registered_a = 0, registered_b = 0;
  always @(posedge clock_a) registered_a <= RSTA ? 0 : OCEA ? latched_a : registered_a;
  always @(posedge CLKB) registered_b <= RSTB ? 0 : OCEB ? latched_b : registered_b;
  assign DOA = REGMODE_A == "OUTREG" ? registered_a : latched_a;
  assign DOB = REGMODE_B == "OUTREG" ? registered_b : latched_b;
endmodule

module MULT18X18D #(
    parameter REG_INPUTA_CLK = "NONE", REG_INPUTB_CLK = "NONE", REG_OUTPUT_CLK = "NONE",
    parameter REG_INPUTA_CE = "CE0", REG_INPUTB_CE = "CE0", REG_OUTPUT_CE = "CE0"
) (
    input [3:0] CLK, CE, RST,
    input SIGNEDA, SIGNEDB, SOURCEA, SOURCEB,
    input [17:0] A, B, C,
    output [35:0] P
);
  localparam REGISTERED = REG_OUTPUT_CLK == "CLK0";
  assert property (REG_INPUTA_CLK == REG_OUTPUT_CLK && REG_INPUTB_CLK == REG_OUTPUT_CLK);
  assert property ((REGISTERED || REG_OUTPUT_CLK == "NONE") && !RST && !SOURCEA && !SOURCEB);

  reg [17:0] held_a, held_b;
  reg [35:0] held_product;
  wire [17:0] a = REGISTERED ? held_a : A, b = REGISTERED ? held_b : B;
  wire [35:0] product = {{18{SIGNEDA && a[17]}}, a} * {{18{SIGNEDB && b[17]}}, b};
  assign P = REGISTERED ? held_product : product;

  always @(posedge CLK[0]) begin
    if (CE[REG_INPUTA_CE-"CE0"]) held_a <= A;
    if (CE[REG_INPUTB_CE-"CE0"]) held_b <= B;
    // On the chip this register obeys CE0, whatever REG_OUTPUT_CE says.
    if (CE[0]) held_product <= product;
  end
endmodule
