// A small design for an ECP5. With FAULTY defined, it has one of each fault that a build looks for.
module soc(input sys_clk, input core_clk, input [9:0] in, output reg [31:0] word, output reg [2:0] out);
`ifdef FAULTY
    localparam SHIFTS = 600, CROSSING_LUTS = 60;
    wire enable = in[9];
`else
    localparam SHIFTS = 2, CROSSING_LUTS = 1;
    wire enable = 1;
`endif

    (* ram_style = "block" *) reg [31:0] main_ram[0:511];
    initial $readmemh("placeholder.hex", main_ram);
    always @(posedge sys_clk) word <= main_ram[in[8:0]];

    reg [3:0] slow_count, fast_count;
    always @(posedge sys_clk) slow_count <= slow_count + in[0];
    always @(posedge core_clk) fast_count <= fast_count + in[1];

    wire crossed;
    delay #(CROSSING_LUTS) crossing(slow_count[3], crossed);
    always @(posedge core_clk) out[0] <= crossed;

    // On ordinary wires, the clock reaches some of these flip-flops after their neighbour's data.
    reg [SHIFTS-1:0] shifted;
    always @(posedge core_clk) {out[1], shifted} <= {shifted, fast_count[3]};

    // Two multipliers in one block. The first takes the line CE0 for its input registers.
    wire foreign_product, own_product;
    (* BEL = "X22/Y13/MULT18_0" *)
    MULT18X18D #(.REG_INPUTA_CLK("CLK0"), .REG_INPUTB_CLK("CLK0")) foreign(
        .CLK0(core_clk), .CE0(enable), .RST0(1'b0), .A0(in[2]), .B0(in[3]), .P0(foreign_product));
    (* BEL = "X26/Y13/MULT18_4" *)
    MULT18X18D #(.REG_INPUTA_CLK("CLK0"), .REG_INPUTB_CLK("CLK0"), .REG_OUTPUT_CLK("CLK0")) own(
        .CLK0(core_clk), .CE0(1'b1), .RST0(1'b0), .A0(in[4]), .B0(in[5]), .P0(own_product));
    always @(posedge core_clk) out[2] <= foreign_product ^ own_product;
endmodule

module delay #(parameter LUTS = 1) (input early, output late);
    wire [LUTS:0] taps;
    assign {taps[0], late} = {early, taps[LUTS]};
    for (genvar i = 0; i < LUTS; i = i + 1)
        (* keep *) LUT4 #(.INIT(16'haaaa)) lut(.A(taps[i]), .B(1'b0), .C(1'b0), .D(1'b0), .Z(taps[i + 1]));
endmodule
