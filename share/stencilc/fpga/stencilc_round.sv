// Rounds to the nearest IEEE-754 value with E exponent and M fraction bits,
// ties to even. Latency 2.
module stencilc_round #(
    parameter integer E = 8,
    parameter integer M = 23,
    parameter integer X = E + 2  // The width of the exponent that comes in.
) (
    input  logic         clk,
    input  logic         enable,
    input  logic         sign,
    input  logic         special,      // An infinity or a NaN, with this fraction.
    input  logic [X-1:0] exponent,     // Biased, in two's complement.
    input  logic [M+2:0] significand,  // Normal or zero; ends in a guard and a sticky bit.
    output logic [E+M:0] result
);
  localparam integer S = $clog2(M + 4);

  wire tiny = !special && (exponent[X-1] || exponent == '0);
  wire huge = !exponent[X-1] && exponent >= X'((1 << E) - 1) && significand[M+2];
  wire [X-1:0] deficit = X'(1) - exponent;
  wire [S-1:0] shift = !tiny ? '0 : deficit > X'(M + 3) ? S'(M + 3) : deficit[S-1:0];
  wire [M+2:0] kept = significand >> shift;
  wire lost = (significand & ~({(M + 3) {1'b1}} << shift)) != '0;

  logic sign1, up1;
  logic [E-1:0] exponent1;
  logic [M-1:0] fraction1;
  always_ff @(posedge clk)
    if (enable) begin
      sign1 <= sign;
      exponent1 <= special || huge ? '1 : kept[M+2] ? exponent[E-1:0] : '0;
      fraction1 <= huge && !special ? '0 : kept[M+1:2];
      up1 <= !special && !huge && kept[1] && (kept[2] || kept[0] || lost);
      // A carry out of the fraction raises the exponent, up to infinity.
      result <= {sign1, {exponent1, fraction1} + (E + M)'(up1)};
    end
endmodule
