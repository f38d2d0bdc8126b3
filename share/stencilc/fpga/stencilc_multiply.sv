// IEEE-754 a * b. Latency 6.
module stencilc_multiply #(
    parameter integer E = 8,
    parameter integer M = 23
) (
    input  logic         clk,
    input  logic         enable,
    input  logic [E+M:0] a,
    input  logic [E+M:0] b,
    output logic [E+M:0] result
);
  localparam [E+M-1:0] INFINITY = {{E{1'b1}}, {M{1'b0}}};
  localparam [E+1:0] BIAS = (1 << (E - 1)) - 1;

  // 1: order by magnitude. Only the smaller needs normalising, since two
  // subnormals give zero. An infinity or a NaN is multiplied by one.
  wire swap = b[E+M-1:0] > a[E+M-1:0];
  wire [E+M:0] larger = swap ? b : a;
  wire [E+M-1:0] smaller = swap ? a[E+M-1:0] : b[E+M-1:0];
  wire special = &larger[E+M-1:M];
  wire nan = larger[E+M-1:0] > INFINITY;
  wire invalid = special && !nan && smaller == '0;

  logic [3:0] signs, specials;
  logic [E+M-1:0] larger1, smaller1;
  logic [E+1:0] exponent2, exponent3, exponent4;
  logic [M:0] larger2, smaller2;
  logic [2*M+1:0] product3;
  logic [M+2:0] significand4;

  wire [E+1:0] smaller_exponent;
  wire [M:0] smaller_significand;
  stencilc_unpack #(E, M) unpack (
      .magnitude(smaller1), .exponent(smaller_exponent), .significand(smaller_significand));

  always_ff @(posedge clk)
    if (enable) begin
      signs <= {signs[2:0], nan ? larger[E+M] : invalid || a[E+M] != b[E+M]};
      specials <= {specials[2:0], special};
      larger1 <= {larger[E+M-1:M], larger[M-1] || nan || invalid, larger[M-2:0]};
      smaller1 <= special ? INFINITY : smaller;

      exponent2 <= {2'b0, larger1[E+M-1:M]} + smaller_exponent - BIAS;
      larger2 <= {|larger1[E+M-1:M], larger1[M-1:0]};
      smaller2 <= smaller_significand;

      exponent3 <= exponent2;
      product3 <= larger2 * smaller2;

      exponent4 <= exponent3 + (E + 2)'(product3[2*M+1]);
      significand4 <= product3[2*M+1] ? {product3[2*M+1:M], |product3[M-1:0]}
                                      : {product3[2*M:M-1], |product3[M-2:0]};
    end

  stencilc_round #(E, M) round (
      .clk, .enable, .sign(signs[3]), .special(specials[3]), .exponent(exponent4),
      .significand(significand4), .result);
endmodule
