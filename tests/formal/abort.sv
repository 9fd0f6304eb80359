// LIMIT clocks after an abort, a vault has reset the sequencer and the datapath, even if the program would
// never stop. It is then busy only while a wipe goes on, and starts no other. wipe.sv bounds that wipe.
module abort (input clk, asks, write, ending, input [9:0] address, input [31:0] data,
  input [15:0] error, size, digit, input [31:0] directory);
  `include "port.svh"
  wire wiping, wipe_starts;
  Limber_HostPort port (`PORT_INPUTS, `PORT_OUTPUTS, .io_sizes_size(size), .io_digits_digit(digit),
                        .io_resetting(resetting), .vault_io_wipe_busy(wiping), .\vault.wiper_io_start_valid (wipe_starts));

  // A later write may give it new work.
  reg aborted = 0, stopped = 1, wiped = 0;
  reg [`LIMIT:0] since;
  always @(posedge clk) if (started) begin
    since <= {since, 1'b1};
    if (answered && writing) {aborted, since} <= {register == `REG_ABORT, {`LIMIT + 1{1'b0}}};
    if (access && write) aborted <= 0;
    if (resetting || ending) stopped <= 1;
    if (start) stopped <= 0;
    wiped <= wiping;
    if (aborted && since[`LIMIT]) begin
      assert (stopped && !wipe_starts);
      if (answered && register == `REG_STATUS) assert (answer[`BUSY_BIT] == wiped);
    end
  end
endmodule
