// A serial flash chip that knows one command: read, with an address of 24 bits. It has 256 KiB.
module flash (
    input cs_n, clk, mosi,
    output reg miso
);
  localparam READ = 3;
  reg [7:0] bytes[0:(1 << 18) - 1];
  reg [31:0] request;
  reg [19:0] clocks = 0;
  wire [19:0] sent = clocks - 32;
  wire [17:0] address = request[17:0] + sent[19:3];

  always @(posedge clk) if (clocks < 32) request <= {request[30:0], mosi};
  always @(posedge clk, posedge cs_n)
    if (cs_n) clocks <= 0;
    else clocks <= clocks + 1;
  always @(negedge clk) miso <= clocks >= 32 && request[31:18] == READ << 6 ? bytes[address][~sent[2:0]] : 1;
endmodule
