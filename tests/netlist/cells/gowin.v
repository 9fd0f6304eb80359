// Gowin's cells that yosys has no model of. A mode that is not modelled fails an assertion.

// Port A writes, and port B reads. This also stands for SDPX9B, whose words have 9, 18 or 36 bits.
module SDPB #(
    parameter READ_MODE = 0, BIT_WIDTH_0 = 32, BIT_WIDTH_1 = 32, BLK_SEL_0 = 0, BLK_SEL_1 = 0,
    parameter RESET_MODE = "SYNC"
) (
    input CLKA, CEA, RESETA, CLKB, CEB, RESETB, OCE,
    input [2:0] BLKSELA, BLKSELB,
    input [13:0] ADA, ADB,
    input [(BIT_WIDTH_0 % 9 ? 31 : 35):0] DI,
    output [(BIT_WIDTH_1 % 9 ? 31 : 35):0] DO
);
  assert property (READ_MODE == 0 && BLKSELA == BLK_SEL_0 && BLKSELB == BLK_SEL_1 && !RESETA);
  assert property (RESET_MODE == "SYNC" || !RESETB);

  wire [35:0] written = DI, read, unused;
  block_ram #(BIT_WIDTH_0, BIT_WIDTH_1) ram (
      {CLKB, CLKA}, {CEB, CEA}, 2'b01, {RESETB, 1'b0}, {ADB, ADA}, {36'b0, written}, {read, unused}
  );
  assign DO = read;
endmodule

module MULT18X18 #(
    parameter AREG = 0, BREG = 0, OUT_REG = 0
) (
    input [17:0] A, B, SIA, SIB,
    input ASIGN, BSIGN, ASEL, BSEL, CE, CLK, RESET,
    output reg [35:0] DOUT
);
  assert property (AREG && BREG && OUT_REG && !ASIGN && !BSIGN && !ASEL && !BSEL && !RESET);

  reg [17:0] a, b;
  always @(posedge CLK) if (CE) {a, b, DOUT} <= {A, B, {18'b0, a} * {18'b0, b}};
endmodule
