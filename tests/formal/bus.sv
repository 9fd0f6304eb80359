// The bus answers every access, whatever the program and the memories do. Until it does, the gearbox moves
// a bit at least every LIMIT clocks, and it moves at most a word's bits and a digit's padding.
module bus (input clk, reset, cyc, stb, we, input [9:0] adr, input [31:0] dat_w);
  reg started = 0, waiting = 0;
  reg [`LIMIT:0] still = 0;
  reg [5:0] word_bits = 0, padding_bits = 0;
  wire ack, steps, pads;
  Limber core (.clk, .reset(reset || !started), .wb_cyc(cyc), .wb_stb(stb), .wb_we(we), .wb_adr(adr),
               .wb_dat_w(dat_w), .wb_ack(ack), .\core.port_1.gearbox.stepping (steps),
               .\core.port_1.gearbox.pads (pads));

  wire waits = started && !reset && cyc && stb && !ack;
  always @(posedge clk) begin
    started <= 1;
    waiting <= waits;
    if (waiting) assume (cyc && stb);
    still <= waits && !steps && !pads ? {still, 1'b1} : 0;
    word_bits <= waits ? word_bits + steps : 0;
    padding_bits <= waits ? padding_bits + pads : 0;
    assert (!still[`LIMIT] && word_bits <= 32 && padding_bits <= `DIGIT_BITS);
  end
endmodule
