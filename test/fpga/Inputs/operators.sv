// Every operator in one precision, side by side.
module operators_in #(parameter integer E = 8, M = 23) (
    input logic clk, enable,
    input logic [E+M:0] a, b,
    output logic [E+M:0] sum, difference, product, quotient,
    output logic [3:0] relation);
  stencilc_add #(E, M, 1'b0) add (.clk, .enable, .a, .b, .result(sum));
  stencilc_add #(E, M, 1'b1) subtract (.clk, .enable, .a, .b, .result(difference));
  stencilc_multiply #(E, M) multiply (.clk, .enable, .a, .b, .result(product));
  stencilc_divide #(E, M) divide (.clk, .enable, .a, .b, .result(quotient));
  for (genvar k = 0; k < 4; k++) begin : each
    stencilc_compare #(E, M, 4'(1 << k)) compare (.clk, .enable, .a, .b, .result(relation[k]));
  end
endmodule

module operators (
    input logic clk, enable,
    input logic [31:0] a32, b32,
    input logic [63:0] a64, b64,
    output logic [31:0] sum32, difference32, product32, quotient32, narrowed,
    output logic [63:0] sum64, difference64, product64, quotient64, widened,
    output logic [3:0] relation32, relation64);
  operators_in #(8, 23) singles (clk, enable, a32, b32, sum32, difference32, product32, quotient32, relation32);
  operators_in #(11, 52) doubles (clk, enable, a64, b64, sum64, difference64, product64, quotient64, relation64);
  stencilc_widen widen (.clk, .enable, .a(a32), .result(widened));
  stencilc_narrow narrow (.clk, .enable, .a(a64), .result(narrowed));
endmodule
