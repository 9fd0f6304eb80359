// The generator's digits go only into the digit memory, and only while a row draws a mask. Its proof checks that
// nothing else reads the generator. So with fetching.sv, the bus sees of it only what a program puts in an output.
module masking (input clk, whole, others_idle, input [63:0] word, input [`DIGIT_BITS - 1:0] host_digit);
  reg started = 0, is_mask_row = 0, drawing = 0;
  reg [`DIGIT_BITS - 1:0] last_host_digit;
  wire [`DIGIT_BITS - 1:0] digit;
  wire taken;
  Limber_Arbiter arbiter (
      .clk, .io_resetting(!started), .io_rows_row_word(word), .io_rows_whole(whole), .io_rows_taken(taken),
      .io_othersIdle(others_idle), .io_others_taken(1'b0), .io_host_write_payload_digit(host_digit),
      .io_memory_write_payload_digit(digit));

  reg settled = 0;
  always @(posedge clk) begin
    {settled, started} <= {started, 1'b1};
    is_mask_row <= word[`ROW_BIT];
    drawing <= started && !taken && (drawing || (whole && is_mask_row));
    last_host_digit <= host_digit;
    if (settled && !drawing) assert (digit == last_host_digit);
  end
endmodule
