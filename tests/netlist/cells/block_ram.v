// What the block RAMs of the ECP5 and of Gowin have in common: 16 Kibit, or 18 in words of 9, 18 or 36
// bits, behind two ports. A word's address is in the top pins. From 16 bits on, the lowest pins enable
// its bytes. A read of what the other port is writing is undefined, so it gives every bit wrong.
module block_ram #(
    parameter WIDTH_A = 18, WIDTH_B = 18,
    // What a port's output does while it writes: 0 stays, 1 shows the new word, and 2 the old one.
    parameter MODE_A = 0, MODE_B = 0
) (
    input [1:0] clock, enable, write, reset,
    input [27:0] addresses,
    input [71:0] data_in,
    output [71:0] data_out
);
  localparam NARROWER = WIDTH_A < WIDTH_B ? WIDTH_A : WIDTH_B;
  localparam BYTE = NARROWER % 9 ? 8 : 9, LANE = NARROWER < BYTE ? NARROWER : BYTE;
  localparam LANE_PINS = $clog2(LANE + 1) - 1, BITS = 14 - LANE_PINS;
  assert property ((WIDTH_A % 9 == 0) == (WIDTH_B % 9 == 0));

  reg [LANE-1:0] lanes[0:(1 << BITS) - 1];

  for (genvar p = 0; p < 2; p++) begin : port
    localparam WIDTH = p ? WIDTH_B : WIDTH_A, LANES = WIDTH / LANE;
    wire [13:0] address = addresses[14*p+:14];
    wire [WIDTH-1:0] given = data_in[36*p+:WIDTH];
    wire [BITS-1:0] first = address[13:LANE_PINS] / LANES * LANES;
    wire [LANES-1:0] writing;
    for (genvar i = 0; i < LANES; i++)
      assign writing[i] = enable[p] && write[p] && (WIDTH < 16 || address[i*LANE/BYTE]);
  end

  for (genvar p = 0; p < 2; p++) begin : access
    localparam WIDTH = p ? WIDTH_B : WIDTH_A, MODE = p ? MODE_B : MODE_A, LANES = WIDTH / LANE;
    localparam OTHER_LANES = (p ? WIDTH_A : WIDTH_B) / LANE;
    for (genvar i = 0; i < LANES; i++) begin
      wire [BITS-1:0] at = port[p].first | i;
      wire [LANE-1:0] given = port[p].given[LANE*i+:LANE];
      wire spoilt = at / OTHER_LANES * OTHER_LANES == port[1-p].first && port[1-p].writing[at%OTHER_LANES];
      reg [LANE-1:0] read = 0;
      always @(posedge clock[p]) begin
        if (port[p].writing[i]) lanes[at] <= given;
        if (reset[p]) read <= 0;
        else if (enable[p] && !(write[p] && MODE == 0))
          read <= port[p].writing[i] && MODE == 1 ? given : lanes[at] ^ {LANE{spoilt}};
      end
      assign data_out[36*p+LANE*i+:LANE] = read;
    end
  end
endmodule
