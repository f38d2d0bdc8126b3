// Which lanes of a beat of results lie in a box. The last axis counts beats.
module stencilc_domain #(
    parameter integer AXES = 2,
    parameter integer PAR  = 2
) (
    input  logic               clk,
    input  logic               clear,
    input  logic               next,
    input  logic               last,
    input  logic               filling,     // The windows have not reached the first point.
    input  logic [32*AXES-1:0] extents,
    input  logic [32*AXES-1:0] first,
    input  logic [32*AXES-1:0] limit,       // One past the last.
    input  logic [    PAR-1:0] first_lanes,
    input  logic [    PAR-1:0] last_lanes,
    output logic [    PAR-1:0] lanes
);
  wire [AXES-1:0] inside_box, at_end;

  for (genvar a = 0; a < AXES; a++) begin : axis
    logic [31:0] x;
    wire  [31:0] following = x + 1'b1;
    wire carry = &(at_end | AXES'((2 << a) - 1));
    assign at_end[a] = following == extents[32*a+:32];
    assign inside_box[a] = x >= first[32*a+:32] && x < limit[32*a+:32];
    always_ff @(posedge clk)
      if (clear || next && last) x <= '0;
      else if (next && !filling && carry) x <= at_end[a] ? '0 : following;
  end

  wire starts = axis[AXES-1].x == first[32*AXES-1-:32];
  wire ends = axis[AXES-1].following == limit[32*AXES-1-:32];
  assign lanes = filling || !(&inside_box) ? '0
      : (starts ? first_lanes : '1) & (ends ? last_lanes : '1);
endmodule
