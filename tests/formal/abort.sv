// After an abort, a vault resets the sequencer and the datapath, and is idle within LIMIT clocks,
// even if the program would never end or stop.
module abort (input clk, asks, write, ending, input [9:0] address, input [31:0] data,
  input [15:0] error, size, digit, input [31:0] directory);
  `include "port.svh"
  Limber_HostPort port (`PORT_INPUTS, `PORT_OUTPUTS, .io_sizes_size(size), .io_digits_digit(digit),
                        .io_resetting(resetting));

  // A later write may give it new work.
  reg aborted = 0, stopped = 1;
  reg [8:0] since;
  always @(posedge clk) if (started) begin
    if (since < `LIMIT) since <= since + 1;
    if (answered && writing) {aborted, since} <= {register == `REG_ABORT, 9'd0};
    if (resetting || ending) stopped <= 1;
    if (start) stopped <= 0;
    if (aborted && since == `LIMIT && answered && !writing && register == `REG_STATUS)
      assert (!answer[0] && stopped);
  end
endmodule
