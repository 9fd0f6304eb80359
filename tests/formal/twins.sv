// Two whole cores get the same image and modulus, and any two bases and exponents. They finish on the same
// clock, and within the bound. script.svh has the bus's writes.
module twins (input clk);
  (* anyconst *) reg [7:0] base_0, base_1, exponent_0, exponent_1;
  reg started = 0;
  reg [15:0] step = 0, clock = 0;
  reg [9:0] adr;
  reg [31:0] data_0, data_1;
  reg writing;
  always @* begin
    writing = 1;
    case (step)
      `include "script.svh"
      default: {writing, adr, data_0, data_1} = 0;
    endcase
  end

  wire [1:0] ack, irq;
  Limber first (.clk, .reset(!started), .wb_cyc(writing), .wb_stb(writing), .wb_we(1'b1), .wb_adr(adr),
                .wb_dat_w(data_0), .wb_ack(ack[0]), .irq(irq[0]));
  Limber second (.clk, .reset(!started), .wb_cyc(writing), .wb_stb(writing), .wb_we(1'b1), .wb_adr(adr),
                 .wb_dat_w(data_1), .wb_ack(ack[1]), .irq(irq[1]));

  reg [15:0] run = 0;
  always @(posedge clk) begin
    started <= 1;
    clock <= clock + 1;
    if (started && ack[0]) step <= step + 1;
    if (!writing && !irq[0]) run <= run + 1;
    if (started) assert (ack[0] == ack[1] && irq[0] == irq[1]);
    // It is the whole program that ran, and not an early error.
    if (clock == `LIMIT) assert (irq[0] && run == `CYCLES);
  end
endmodule
