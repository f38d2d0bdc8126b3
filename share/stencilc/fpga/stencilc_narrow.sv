// IEEE-754 double to single precision. Latency 2.
module stencilc_narrow (
    input  logic        clk,
    input  logic        enable,
    input  logic [63:0] a,
    output logic [31:0] result
);
  wire special = &a[62:52];
  stencilc_round #(8, 23, 12) round (
      .clk, .enable, .sign(a[63]), .special, .exponent({1'b0, a[62:52]} - 12'd896),
      .significand({|a[62:52], a[51] || special && a[51:0] != '0, a[50:28], |a[27:0]}), .result);
endmodule
