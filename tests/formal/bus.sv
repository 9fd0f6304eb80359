// The bus answers every access within LIMIT clocks, whatever the master, the program and the memories do.
module bus (input clk, reset, cyc, stb, we, input [9:0] adr, input [31:0] dat_w);
  reg started = 0;
  reg [7:0] waited = 0;
  wire ack;
  Limber core (.clk, .reset(reset || !started), .wb_cyc(cyc), .wb_stb(stb), .wb_we(we), .wb_adr(adr),
               .wb_dat_w(dat_w), .wb_ack(ack));

  always @(posedge clk) begin
    started <= 1;
    waited <= started && !reset && cyc && stb && !ack ? waited + 1 : 0;
    assert (waited < `LIMIT);
  end
endmodule
