// Two host ports see different digits and sizes, except those of an output after a run without an error.
// They give the same answers on the same clocks, so no other number reaches the bus.
module secrets (input clk, asks, write, ending, input [9:0] address, input [31:0] data,
  input [15:0] error, size, digit, other_size, other_digit, input [29:0] place);
  (* anyconst *) reg [63:0] kinds;
  reg [1:0] kind, kind_next;
  wire [31:0] directory = {kind, place};
  `include "port.svh"

  reg ended = 0, clean = 0;
  wire released = clean && kinds[2 * directory_address[4:0] +: 2] == `RELEASED_KIND;
  always @(posedge clk) if (started) begin
    {kind, kind_next} <= {kind_next, kinds[2 * directory_address[4:0] +: 2]};
    ended <= ending && running;
    if (ended) clean <= error == 0;
    if (start || load || digit_write) clean <= 0;
  end

  wire other_answered;
  wire [31:0] other_answer;
  Limber_HostPort port (`PORT_INPUTS, `PORT_OUTPUTS, .io_sizes_size(size), .io_digits_digit(digit));
  Limber_HostPort other (`PORT_INPUTS, .io_answer_valid(other_answered), .io_answer_payload(other_answer),
                         .io_sizes_size(released ? size : other_size),
                         .io_digits_digit(released ? digit : other_digit));

  always @(posedge clk) if (started) begin
    assert (answered == other_answered);
    if (answered) assert (answer == other_answer);
  end
endmodule
