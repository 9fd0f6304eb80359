// One host port, which a master uses one access at a time. The rest of the core is free inputs.
reg started = 0, waiting = 0, running = 0, writing;
reg [9:0] register;
reg [31:0] written;
wire access = asks && started && !waiting;
wire answered, start, load, size_write, digit_write, resetting;
wire [31:0] answer, valid;
wire [7:0] slot, directory_address;

always @(posedge clk) begin
  started <= 1;
  if (access) {waiting, writing, register, written} <= {1'b1, write, address, data};
  if (started && answered) waiting <= 0;
  if (ending) running <= 0;
  if (started && start) running <= 1;
end

`define PORT_INPUTS \
  .clk, .reset(!started), .io_access_valid(access), .io_access_payload_write(write), \
  .io_access_payload_address(address), .io_access_payload_data(data), .io_run_running(running), \
  .io_run_ending(ending && running), .io_run_error_code(error), .io_run_error_address(error), \
  .io_directoryWord(directory), .io_products_issued(1'b0), .io_products_begun(1'b0)

`define PORT_OUTPUTS \
  .io_answer_valid(answered), .io_answer_payload(answer), .io_run_start_valid(start), \
  .io_run_validSlots(valid), .io_load_valid(load), .io_sizes_write_valid(size_write), \
  .io_sizes_slot(slot), .io_digits_write_valid(digit_write), .io_directoryAddress(directory_address)
