// Once the lock is set, no access writes microcode, and no key's size or valid bit changes.
// An input's digits are written only while its valid bit is clear, so they stay too.
module lock (input clk, asks, write, ending, input [9:0] address, input [31:0] data,
  input [15:0] error, size, digit, input [31:0] directory);
  `include "port.svh"
  Limber_HostPort port (`PORT_INPUTS, `PORT_OUTPUTS, .io_sizes_size(size), .io_digits_digit(digit));

  reg locked = 0;
  reg [7:0] slot_before;
  reg [31:0] frozen;
  always @(posedge clk) if (started) begin
    slot_before <= slot;
    if (!locked) frozen <= valid;
    if (answered && !writing && register == `REG_VAULT && answer[`LOCK_BIT]) locked <= 1;
    if (locked) begin
      assert (!load);
      assert (valid[31:16] == frozen[31:16]);
      assert (!(size_write && slot_before >= 16 && slot_before < 31 && valid[slot_before[4:0]]));
    end
  end
endmodule
