// IEEE-754 single to double precision. Latency 1.
module stencilc_widen (
    input  logic        clk,
    input  logic        enable,
    input  logic [31:0] a,
    output logic [63:0] result
);
  wire [ 9:0] exponent;
  wire [23:0] significand;
  stencilc_unpack #(8, 23) unpack (.magnitude(a[30:0]), .exponent, .significand);
  wire special = &a[30:23];
  wire [10:0] rebiased = {exponent[9], exponent} + 11'd896;

  always_ff @(posedge clk)
    if (enable)
      result <= {a[31], special ? 11'h7ff : significand[23] ? rebiased : 11'h0,
                 significand[22] || special && a[22:0] != '0, significand[21:0], 29'b0};
endmodule
