// A simulation model of the ECP5's block RAM, for the modes that Limber and yosys use. Any other mode ends the
// simulation. It needs limber_block_ram.v. Never synthesize this file.
`timescale 1ns / 1ps

/* verilator lint_off WIDTH */
module DP16KD #(
    parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18, REGMODE_A = "NOREG", REGMODE_B = "NOREG",
    parameter WRITEMODE_A = "NORMAL", WRITEMODE_B = "NORMAL", CLKAMUX = "CLKA", CLKBMUX = "CLKB",
    parameter CSDECODE_A = "0b000", CSDECODE_B = "0b000", RESETMODE = "SYNC",
    parameter ASYNC_RESET_RELEASE = "SYNC", GSR = "ENABLED",
    // No real contents are all ones. Without any, the words start as unknown.
    parameter [319:0] INITVAL_00 = ~320'b0,
        INITVAL_01 = 320'b0, INITVAL_02 = 320'b0, INITVAL_03 = 320'b0, INITVAL_04 = 320'b0, INITVAL_05 = 320'b0,
        INITVAL_06 = 320'b0, INITVAL_07 = 320'b0, INITVAL_08 = 320'b0, INITVAL_09 = 320'b0, INITVAL_0A = 320'b0,
        INITVAL_0B = 320'b0, INITVAL_0C = 320'b0, INITVAL_0D = 320'b0, INITVAL_0E = 320'b0, INITVAL_0F = 320'b0,
        INITVAL_10 = 320'b0, INITVAL_11 = 320'b0, INITVAL_12 = 320'b0, INITVAL_13 = 320'b0, INITVAL_14 = 320'b0,
        INITVAL_15 = 320'b0, INITVAL_16 = 320'b0, INITVAL_17 = 320'b0, INITVAL_18 = 320'b0, INITVAL_19 = 320'b0,
        INITVAL_1A = 320'b0, INITVAL_1B = 320'b0, INITVAL_1C = 320'b0, INITVAL_1D = 320'b0, INITVAL_1E = 320'b0,
        INITVAL_1F = 320'b0, INITVAL_20 = 320'b0, INITVAL_21 = 320'b0, INITVAL_22 = 320'b0, INITVAL_23 = 320'b0,
        INITVAL_24 = 320'b0, INITVAL_25 = 320'b0, INITVAL_26 = 320'b0, INITVAL_27 = 320'b0, INITVAL_28 = 320'b0,
        INITVAL_29 = 320'b0, INITVAL_2A = 320'b0, INITVAL_2B = 320'b0, INITVAL_2C = 320'b0, INITVAL_2D = 320'b0,
        INITVAL_2E = 320'b0, INITVAL_2F = 320'b0, INITVAL_30 = 320'b0, INITVAL_31 = 320'b0, INITVAL_32 = 320'b0,
        INITVAL_33 = 320'b0, INITVAL_34 = 320'b0, INITVAL_35 = 320'b0, INITVAL_36 = 320'b0, INITVAL_37 = 320'b0,
        INITVAL_38 = 320'b0, INITVAL_39 = 320'b0, INITVAL_3A = 320'b0, INITVAL_3B = 320'b0, INITVAL_3C = 320'b0,
        INITVAL_3D = 320'b0, INITVAL_3E = 320'b0, INITVAL_3F = 320'b0
) (
    input CLKA, CEA, OCEA, WEA, RSTA, CSA0, CSA1, CSA2,
    input CLKB, CEB, OCEB, WEB, RSTB, CSB0, CSB1, CSB2,
    input ADA0, ADA1, ADA2, ADA3, ADA4, ADA5, ADA6, ADA7, ADA8, ADA9, ADA10, ADA11, ADA12, ADA13,
    input ADB0, ADB1, ADB2, ADB3, ADB4, ADB5, ADB6, ADB7, ADB8, ADB9, ADB10, ADB11, ADB12, ADB13,
    input DIA0, DIA1, DIA2, DIA3, DIA4, DIA5, DIA6, DIA7, DIA8, DIA9, DIA10, DIA11, DIA12, DIA13, DIA14,
        DIA15, DIA16, DIA17,
    input DIB0, DIB1, DIB2, DIB3, DIB4, DIB5, DIB6, DIB7, DIB8, DIB9, DIB10, DIB11, DIB12, DIB13, DIB14,
        DIB15, DIB16, DIB17,
    output DOA0, DOA1, DOA2, DOA3, DOA4, DOA5, DOA6, DOA7, DOA8, DOA9, DOA10, DOA11, DOA12, DOA13, DOA14,
        DOA15, DOA16, DOA17,
    output DOB0, DOB1, DOB2, DOB3, DOB4, DOB5, DOB6, DOB7, DOB8, DOB9, DOB10, DOB11, DOB12, DOB13, DOB14,
        DOB15, DOB16, DOB17
);
  /* verilator inline_module */
  wire [13:0] a = {ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1, ADA0};
  wire [13:0] b = {ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1, ADB0};
  wire [17:0] in_a = {DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11, DIA10, DIA9, DIA8, DIA7, DIA6, DIA5,
      DIA4, DIA3, DIA2, DIA1, DIA0};
  wire [17:0] in_b = {DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7, DIB6, DIB5,
      DIB4, DIB3, DIB2, DIB1, DIB0};

  // A word of 36 bits comes and leaves by both ports' pins.
  wire [DATA_WIDTH_A-1:0] read_a;
  wire [DATA_WIDTH_B-1:0] read_b;
  limber_block_ram #(
      DATA_WIDTH_A, DATA_WIDTH_B,
      WRITEMODE_A == "NORMAL" ? 0 : WRITEMODE_A == "WRITETHROUGH" ? 1 : 2,
      WRITEMODE_B == "NORMAL" ? 0 : WRITEMODE_B == "WRITETHROUGH" ? 1 : 2
  ) ram (
      .clock_a(CLKA), .enable_a(CEA), .write_a(WEA), .reset_a(RSTA), .address_a(a), .in_a({in_b, in_a}), .out_a(read_a),
      .clock_b(CLKB), .enable_b(CEB), .write_b(WEB), .reset_b(RSTB), .address_b(b), .in_b({18'b0, in_b}), .out_b(read_b)
  );

  localparam WIDE = DATA_WIDTH_B == 36;
  wire clock_a = WIDE ? CLKB : CLKA;
  wire [17:0] latched_a = WIDE ? read_b : read_a, latched_b = WIDE ? read_b >> 18 : read_b;
  reg [17:0] registered_a = 0, registered_b = 0;
  always @(posedge clock_a) registered_a <= RSTA ? 0 : OCEA ? latched_a : registered_a;
  always @(posedge CLKB) registered_b <= RSTB ? 0 : OCEB ? latched_b : registered_b;
  assign {DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5, DOA4, DOA3,
      DOA2, DOA1, DOA0} = REGMODE_A == "OUTREG" ? registered_a : latched_a;
  assign {DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5, DOB4, DOB3,
      DOB2, DOB1, DOB0} = REGMODE_B == "OUTREG" ? registered_b : latched_b;

  wire modelled = CSDECODE_A == "0b000" && CSDECODE_B == "0b000" && !{CSA0, CSA1, CSA2, CSB0, CSB1, CSB2}
      && CLKAMUX == "CLKA" && CLKBMUX == "CLKB" && (RESETMODE == "SYNC" || !RSTA && !RSTB)
      && (DATA_WIDTH_A % 9 == 0) == (DATA_WIDTH_B % 9 == 0);
`ifdef YOSYS
  assert property (modelled);
`else
  always @(posedge CLKB) if (!modelled) $fatal(1, "this mode of DP16KD is not modelled");

  // Each 20 bits of these hold two bytes of 9 bits, of which words of 2 or 4 bits use 8.
  localparam [64*320-1:0] INITIAL = {
      INITVAL_3F, INITVAL_3E, INITVAL_3D, INITVAL_3C, INITVAL_3B, INITVAL_3A, INITVAL_39, INITVAL_38,
      INITVAL_37, INITVAL_36, INITVAL_35, INITVAL_34, INITVAL_33, INITVAL_32, INITVAL_31, INITVAL_30,
      INITVAL_2F, INITVAL_2E, INITVAL_2D, INITVAL_2C, INITVAL_2B, INITVAL_2A, INITVAL_29, INITVAL_28,
      INITVAL_27, INITVAL_26, INITVAL_25, INITVAL_24, INITVAL_23, INITVAL_22, INITVAL_21, INITVAL_20,
      INITVAL_1F, INITVAL_1E, INITVAL_1D, INITVAL_1C, INITVAL_1B, INITVAL_1A, INITVAL_19, INITVAL_18,
      INITVAL_17, INITVAL_16, INITVAL_15, INITVAL_14, INITVAL_13, INITVAL_12, INITVAL_11, INITVAL_10,
      INITVAL_0F, INITVAL_0E, INITVAL_0D, INITVAL_0C, INITVAL_0B, INITVAL_0A, INITVAL_09, INITVAL_08,
      INITVAL_07, INITVAL_06, INITVAL_05, INITVAL_04, INITVAL_03, INITVAL_02, INITVAL_01, INITVAL_00};
  reg [319:0] row;
  integer place;
  initial
    for (place = 0; place < 2048 && !(&INITVAL_00); place = place + 1) begin
      if (place % 32 == 0) row = INITIAL[place/32*320+:320];
      ram.fill(place, row[place%32/2*20+place%2*9+:9]);
    end
`endif
endmodule
/* verilator lint_on WIDTH */
