// From any state at all, a wipe that is started, or follows a reset, ends within LIMIT clocks. As the
// first state is free, looking that far ahead is a whole proof.
module wipe (input clk, by_reset, all, kept, input [15:0] address, input [31:0] valid);
  reg [9:0] clock = 0;
  wire busy;
  Limber_Wiper wiper (.clk, .reset(clock == 0 && by_reset), .io_start_valid(clock == 0), .io_start_payload(all),
                      .io_kept_valid(kept), .io_kept_payload(address), .io_validSlots(valid), .io_wipe_busy(busy));

  always @(posedge clk) begin
    clock <= clock + 1;
    if (clock > `LIMIT) assert (!busy);
  end
endmodule
