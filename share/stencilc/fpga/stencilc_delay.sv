// A value, CYCLES enabled cycles later.
module stencilc_delay #(
    parameter integer WIDTH  = 32,
    parameter integer CYCLES = 1
) (
    input  logic             clk,
    input  logic             enable,
    input  logic [WIDTH-1:0] value,
    output logic [WIDTH-1:0] result
);
  logic [CYCLES*WIDTH-1:0] held;
  wire  [(CYCLES+1)*WIDTH-1:0] chain = {held, value};
  always_ff @(posedge clk) if (enable) held <= chain[CYCLES*WIDTH-1:0];
  assign result = chain[CYCLES*WIDTH+:WIDTH];
endmodule
