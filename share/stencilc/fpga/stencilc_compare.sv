// Whether the IEEE-754 relation of a to b is one of a set. Latency 1.
module stencilc_compare #(
    parameter integer E = 8,
    parameter integer M = 23,
    parameter [3:0] RELATIONS = 4'b0001  // Unordered, greater, equal, less.
) (
    input  logic         clk,
    input  logic         enable,
    input  logic [E+M:0] a,
    input  logic [E+M:0] b,
    output logic         result
);
  localparam [E+M-1:0] INFINITY = {{E{1'b1}}, {M{1'b0}}};

  wire unordered = a[E+M-1:0] > INFINITY || b[E+M-1:0] > INFINITY;
  wire equal = a == b || (a[E+M-1:0] | b[E+M-1:0]) == '0;
  wire less = a[E+M] != b[E+M] ? a[E+M] : (a[E+M-1:0] < b[E+M-1:0]) != a[E+M];

  always_ff @(posedge clk)
    if (enable)
      result <= unordered ? RELATIONS[3] : equal ? RELATIONS[1] : less ? RELATIONS[0] : RELATIONS[2];
endmodule
