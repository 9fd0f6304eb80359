// Under the lock, a key's valid bit changes only as a run ends whose entry keeps it. That sets the bit if
// the run had no error and no abort, and else clears it. `watched` is any one key, and `keepers` are any
// entries. The host and the wiper leave a valid key's size alone.
module keeping (input clk, asks, write, ending, input [9:0] address, input [31:0] data,
  input [15:0] error, size, digit, input [31:0] other_word);
  (* anyconst *) reg [3:0] watched;
  (* anyconst *) reg [15:0] keepers;
  reg keeps, keeps_next;
  wire [31:0] watched_bit = 1 << `KEEPS_AT + watched;
  wire [31:0] directory = other_word & ~watched_bit | (keeps ? watched_bit : 0);
  `include "port.svh"
  wire abort;
  Limber_HostPort port (`PORT_INPUTS, `PORT_OUTPUTS, .io_sizes_size(size), .io_digits_digit(digit),
                        .io_run_abort(abort));

  reg locked = 0, under_way = 0, aborting = 0, ended = 0, aborted = 0;
  reg is_kept, expected;
  reg [7:0] slot_before;
  wire is_valid = valid[16 + watched];
  always @(posedge clk) if (started) begin
    assume (watched < 15);
    {keeps, keeps_next} <= {keeps_next, keepers[directory_address[3:0]]};
    slot_before <= slot;
    {aborted, aborting} <= {aborting, abort};
    ended <= under_way && !ended && (ending && running || aborting);
    if (ended) under_way <= 0;
    if (start) {under_way, is_kept} <= {1'b1, keepers[written[3:0]]};

    expected <= ended && is_kept ? error == 0 && !(aborted && `ABORT_CLEARS) : is_valid;
    if (answered && !writing && register == `REG_VAULT && answer[`LOCK_BIT]) locked <= 1;
    if (locked) begin
      assert (!load);
      assert (is_valid == expected);
      assert (!(size_write && slot_before == 16 + watched && is_valid));
    end
  end
endmodule
