// a ? b : c. Latency 1.
module stencilc_select #(
    parameter integer WIDTH = 32
) (
    input  logic             clk,
    input  logic             enable,
    input  logic             a,
    input  logic [WIDTH-1:0] b,
    input  logic [WIDTH-1:0] c,
    output logic [WIDTH-1:0] result
);
  always_ff @(posedge clk) if (enable) result <= a ? b : c;
endmodule
