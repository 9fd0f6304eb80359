// bare_bench.cpp for a simulator with four states. An answer with an unknown bit is no number.
// It also takes `reset`, which lasts for one clock.
`timescale 1ns / 1ps

module bench;
  localparam STDIN = 32'h8000_0000, PATIENCE = 100000;

  reg clk = 0, reset = 1, asking = 0, writing = 0;
  reg [9:0] address = 0;
  reg [31:0] data = 0, answer;
  reg [39:0] command;
  wire [31:0] read;
  wire ack, irq;
  integer clocks;

  Limber core (.clk(clk), .reset(reset), .irq(irq), .wb_cyc(asking), .wb_stb(asking), .wb_we(writing),
      .wb_adr(address), .wb_dat_w(data), .wb_dat_r(read), .wb_ack(ack));

  task tick;
    begin
      #1 clk = 1;
      #1 clk = 0;
    end
  endtask

  task tick_until(input is_interrupt);
    for (clocks = 0; (is_interrupt ? irq : ack) !== 1; clocks = clocks + 1) begin
      if (clocks == PATIENCE || ^{ack, irq} === 1'bx) $fatal(1, "ack is %b and irq is %b", ack, irq);
      tick;
    end
  endtask

  initial begin
    tick;
    reset = 0;
    while ($fscanf(STDIN, "%s %d %d", command, address, data) == 3) begin
      reset = command == "reset";
      {asking, writing} = {!reset, command != "read"};
      if (asking) tick_until(0);
      answer = writing ? 0 : read;
      tick;
      {asking, reset} = 0;
      if (command == "time") begin
        tick_until(1);
        answer = clocks;
      end
      $display("%0d", answer);
      $fflush;
    end
    $finish;
  end
endmodule
