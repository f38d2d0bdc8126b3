// The parts of an IEEE-754 magnitude, with a subnormal one normalised.
module stencilc_unpack #(
    parameter integer E = 8,
    parameter integer M = 23
) (
    input  logic [E+M-1:0] magnitude,
    output logic [  E+1:0] exponent,    // Biased, in two's complement.
    output logic [    M:0] significand
);
  wire normal = |magnitude[E+M-1:M];
  wire [E+1:0] zeros;
  stencilc_normalize #(M + 1, E + 2, 1'b0) normalize (
      .value({normal, magnitude[M-1:0]}), .limit({(E + 2) {1'b1}}),
      .shifted(significand), .count(zeros));
  assign exponent = normal ? {2'b0, magnitude[E+M-1:M]} : (E + 2)'(1) - zeros;
endmodule
