// The host writes a size or a digit only through a slot that the image calls an input, so never through
// that of a written key. `watched` is any one slot. A wipe writes only zeros.
module writing (input clk, asks, write, ending, input [9:0] address, input [31:0] data,
  input [15:0] error, size, digit, input [29:0] extent, input [1:0] other_kind);
  (* anyconst *) reg [4:0] watched;
  (* anyconst *) reg [1:0] watched_kind;
  reg [1:0] kind, kind_next;
  wire [31:0] directory = {kind, extent};
  `include "port.svh"

  wire wiping;
  wire [`DIGIT_BITS - 1:0] new_digit;
  wire [15:0] new_size;
  Limber_HostPort port (`PORT_INPUTS, `PORT_OUTPUTS, .io_sizes_size(size), .io_digits_digit(digit),
                        .io_digits_write_payload_digit(new_digit), .io_sizes_write_payload(new_size),
                        .vault_io_wipe_busy(wiping));

  wire is_watched = directory_address[4:0] == watched;
  always @(posedge clk) if (started) begin
    {kind, kind_next} <= {kind_next, is_watched ? watched_kind : other_kind};
    if (wiping) assert (new_digit == 0 && new_size == 0);
    if (!wiping && is_watched && watched_kind != `WRITTEN_KIND) assert (!digit_write && !size_write);
  end
endmodule
