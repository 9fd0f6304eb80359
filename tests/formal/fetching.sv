// Digits are fetched only for an output, after a run without an error. At any other time, a read of an
// operand's data or size gives 0. `watched` is any one slot.
module fetching (input clk, asks, write, ending, input [9:0] address, input [31:0] data,
  input [15:0] error, size, digit, input [29:0] extent, input [1:0] other_kind);
  (* anyconst *) reg [4:0] watched;
  (* anyconst *) reg [1:0] watched_kind;
  reg [1:0] kind, kind_next;
  wire [31:0] directory = {kind, extent};
  `include "port.svh"

  wire fetches;
  Limber_HostPort port (`PORT_INPUTS, `PORT_OUTPUTS, .io_sizes_size(size), .io_digits_digit(digit),
                        .io_digits_read_valid(fetches));

  reg ended = 0, clean = 0;
  wire is_watched = directory_address[4:0] == watched;
  wire reads_operand = answered && !writing && (register == `REG_DATA || register == `REG_SIZE);
  always @(posedge clk) if (started) begin
    {kind, kind_next} <= {kind_next, is_watched ? watched_kind : other_kind};
    ended <= ending && running;
    if (ended) clean <= error == 0;
    if (start) clean <= 0;
    if (is_watched && !(clean && watched_kind == `RELEASED_KIND))
      assert (!fetches && !(reads_operand && answer != 0));
    // The gearbox may still hold the last word of an input.
    if (answered && writing && register == `REG_DATA) assert (answer == 0);
  end
endmodule
