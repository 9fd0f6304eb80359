// What the models of the ECP5's and Gowin's block RAMs have in common: 16 Kibit, or 18 in words of 9, 18 or
// 36 bits, behind two ports. A word's address is in the top pins. From 16 bits on, the lowest pins enable its
// bytes. A read of what the other port is writing is undefined, so it gives every bit wrong.
// Never synthesize this file.
`timescale 1ns / 1ps

/* verilator lint_off WIDTH */
/* verilator lint_off MULTIDRIVEN */
module limber_block_ram #(
    parameter WIDTH_A = 18, WIDTH_B = 18,
    // What a port's output does while it writes: 0 stays, 1 shows the new word, and 2 the old one.
    parameter MODE_A = 0, MODE_B = 0
) (
    input clock_a, enable_a, write_a, reset_a, clock_b, enable_b, write_b, reset_b,
    input [13:0] address_a, address_b,
    input [35:0] in_a, in_b,
    output [WIDTH_A-1:0] out_a,
    output [WIDTH_B-1:0] out_b
);
  /* verilator inline_module */
  localparam NARROWER = WIDTH_A < WIDTH_B ? WIDTH_A : WIDTH_B;
  localparam BYTE = NARROWER % 9 ? 8 : 9, LANE = NARROWER < BYTE ? NARROWER : BYTE;
  localparam LANE_PINS = $clog2(LANE + 1) - 1, BITS = 14 - LANE_PINS;

  reg [LANE-1:0] lanes[0:(1 << BITS) - 1];

  // Gives one of the 2,048 bytes its value at power-up.
  task fill(input integer place, input [8:0] value);
    integer part;
    for (part = 0; part < BYTE / LANE; part = part + 1) lanes[place*BYTE/LANE+part] = value >> part * LANE;
  endtask

  genvar p, i;
  generate
    for (p = 0; p < 2; p = p + 1) begin : port
      localparam WIDTH = p ? WIDTH_B : WIDTH_A, LANES = WIDTH / LANE;
      wire clock = p ? clock_b : clock_a, reset = p ? reset_b : reset_a;
      wire enable = p ? enable_b : enable_a, write = p ? write_b : write_a;
      wire [13:0] address = p ? address_b : address_a;
      wire [WIDTH-1:0] given = p ? in_b : in_a;
      wire [BITS-1:0] first = address[13:LANE_PINS] / LANES * LANES;
      wire [LANES-1:0] bytes;
      for (i = 0; i < LANES; i = i + 1) begin : lane
        assign bytes[i] = WIDTH < 16 || address[i*LANE/BYTE];
      end
    end

    for (p = 0; p < 2; p = p + 1) begin : access
      localparam WIDTH = p ? WIDTH_B : WIDTH_A, MODE = p ? MODE_B : MODE_A, LANES = WIDTH / LANE;
      localparam OTHER = 1 - p, OTHER_LANES = (p ? WIDTH_A : WIDTH_B) / LANE;
      for (i = 0; i < LANES; i = i + 1) begin : lane
        wire [BITS-1:0] at = port[p].first | i;
        wire [LANE-1:0] given = port[p].given[LANE*i+:LANE];
        wire writing = port[p].enable && port[p].write && port[p].bytes[i];
        wire spoilt = port[OTHER].enable && port[OTHER].write && port[OTHER].bytes[at%OTHER_LANES]
            && at / OTHER_LANES * OTHER_LANES == port[OTHER].first;
        reg [LANE-1:0] read = 0;
        always @(posedge port[p].clock) begin
          if (writing) lanes[at] <= given;
          if (port[p].reset) read <= 0;
          else if (port[p].enable && !(port[p].write && MODE == 0))
            read <= writing && MODE == 1 ? given : lanes[at] ^ {LANE{spoilt}};
        end
        if (p) assign out_b[LANE*i+:LANE] = read;
        else assign out_a[LANE*i+:LANE] = read;
      end
    end
  endgenerate
endmodule
/* verilator lint_on WIDTH */
/* verilator lint_on MULTIDRIVEN */
