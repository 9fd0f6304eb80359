// A simulation model of Gowin's block RAM, where port A writes and port B reads. It also stands for SDPX9B, whose
// words have 9, 18 or 36 bits. A mode that is not modelled ends the simulation. Never synthesize this file.
`timescale 1ns / 1ps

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
  wire [35:0] written = DI;
  wire [BIT_WIDTH_1-1:0] read;
  limber_block_ram #(BIT_WIDTH_0, BIT_WIDTH_1) ram (
      .clock_a(CLKA), .enable_a(CEA), .write_a(1'b1), .reset_a(1'b0), .address_a(ADA), .in_a(written), .out_a(),
      .clock_b(CLKB), .enable_b(CEB), .write_b(1'b0), .reset_b(RESETB), .address_b(ADB), .in_b(36'b0), .out_b(read)
  );
  assign DO = read;

  wire modelled = READ_MODE == 0 && BLKSELA == BLK_SEL_0 && BLKSELB == BLK_SEL_1 && !RESETA
      && (RESET_MODE == "SYNC" || !RESETB) && (BIT_WIDTH_0 % 9 == 0) == (BIT_WIDTH_1 % 9 == 0);
`ifdef YOSYS
  assert property (modelled);
`else
  always @(posedge CLKB) if (!modelled) $fatal(1, "this mode of SDPB is not modelled");
`endif
endmodule
