// Whatever the program, the memories and the other units do, the hash unit works only while the sequencer runs,
// and the reset that follows an abort stops it within LIMIT clocks. The host port is free, but for what
// resting.sv proves of it.
module hashing (input clk);
  reg started = 0;
  wire start, resetting, running, works, reads, writes;
  Limber_Core core (
      .clk, .port_1_io_run_start_valid(start), .port_1_io_resetting(resetting), .sequencer_io_run_running(running),
      .\datapath.arbiter.hash.plan_running (works), .\datapath.arbiter.hash_io_memory_read_valid (reads),
      .\datapath.arbiter.hash_io_memory_write_valid (writes));

  reg was_reset = 0;
  wire [1:0] resets = {was_reset, resetting};
  always @(posedge clk) begin
    started <= 1;
    was_reset <= resetting;
    assume (started || resetting);
    assume (!(start && running));
    if (started && (works || reads || writes)) assert (running && !resets[`LIMIT]);
  end
endmodule
