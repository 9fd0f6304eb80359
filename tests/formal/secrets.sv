// A digit that is not fetched changes nothing, as a second gearbox that sees other digits shows. Its proof
// checks that digits go nowhere else. With fetching.sv, no number reaches the bus but an output's.
module secrets (input clk, opens, puts, gets, input [15:0] pointer, size, digit, other_digit, input [31:0] word);
  reg started = 0;
  reg [`LATENCY - 1:0] fetched = 0;
  wire [1:0] fetches, busy, exhausted, overlong;
  wire [63:0] words;
  for (genvar i = 0; i < 2; i++)
    Limber_Gearbox gearbox (
        .clk, .reset(!started), .io_open_valid(opens), .io_open_payload_pointer(pointer),
        .io_open_payload_size(size), .io_put_valid(puts), .io_put_payload(word), .io_get(gets),
        .io_word(words[32 * i +: 32]), .io_busy(busy[i]), .io_exhausted(exhausted[i]),
        .io_overlong(overlong[i]), .io_memory_read_valid(fetches[i]),
        .io_memory_digit(i == 0 || fetched[`LATENCY - 1] ? digit : other_digit));

  always @(posedge clk) begin
    started <= 1;
    fetched <= started ? {fetched, fetches[0]} : 0;
    assert (words[31:0] == words[63:32] && !(^fetches || ^busy || ^exhausted || ^overlong));
  end
endmodule
