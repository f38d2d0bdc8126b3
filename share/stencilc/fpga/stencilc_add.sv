// IEEE-754 a + b, or a - b. Latency 5.
module stencilc_add #(
    parameter integer E = 8,
    parameter integer M = 23,
    parameter [0:0] SUBTRACT = 1'b0
) (
    input  logic         clk,
    input  logic         enable,
    input  logic [E+M:0] a,
    input  logic [E+M:0] b,
    output logic [E+M:0] result
);
  localparam integer S = $clog2(M + 5);
  localparam [E+M-1:0] INFINITY = {{E{1'b1}}, {M{1'b0}}};

  // 1: order by magnitude. An infinity or a NaN is the larger, and has zero added to it.
  wire b_sign = b[E+M] ^ (SUBTRACT && b[E+M-1:0] <= INFINITY);
  wire swap = b[E+M-1:0] > a[E+M-1:0];
  wire [E+M-1:0] larger = swap ? b[E+M-1:0] : a[E+M-1:0];
  wire [E+M-1:0] smaller = swap ? a[E+M-1:0] : b[E+M-1:0];
  wire opposed = a[E+M] != b_sign;
  wire special = &larger[E+M-1:M];
  wire invalid = opposed && larger == INFINITY && &smaller[E+M-1:M];
  wire quiet = invalid || larger > INFINITY;
  wire larger_normal = |larger[E+M-1:M], smaller_normal = |smaller[E+M-1:M];
  wire [E-1:0] larger_exponent = larger[E+M-1:M] | E'(!larger_normal);
  wire [E-1:0] smaller_exponent = smaller[E+M-1:M] | E'(!smaller_normal);

  logic sign1, sign2, sign3, sign4, opposed1, opposed2, opposed3, up4;
  logic [E-1:0] exponent1, exponent2, exponent3, exponent4, gap1;
  logic [M:0] larger1, smaller1, larger2;
  logic [M+3:0] smaller2;
  logic [M+4:0] sum3;
  logic [M-1:0] fraction4;

  // 2: align, with a guard, a round and a sticky bit.
  wire [S-1:0] shift = gap1 > E'(M + 4) ? S'(M + 4) : gap1[S-1:0];
  wire [M+3:0] widened = {smaller1, 3'b0};
  wire lost = (widened & ~({(M + 4) {1'b1}} << shift)) != '0;

  // 4: normalise, as far as the least exponent allows.
  wire [M+4:0] normal;
  wire [E-1:0] zeros;
  stencilc_normalize #(M + 5, E) normalize (
      .value(sum3), .limit(exponent3), .shifted(normal), .count(zeros));
  wire [E-1:0] exponent = normal[M+4] ? exponent3 + E'(1) - zeros : '0;
  wire overflow = &exponent && !(&exponent3);

  always_ff @(posedge clk)
    if (enable) begin
      sign1 <= invalid || (swap ? b_sign : a[E+M]);
      opposed1 <= opposed;
      exponent1 <= larger_exponent;
      gap1 <= larger_exponent - smaller_exponent;
      larger1 <= {larger_normal, larger[M-1] || quiet, larger[M-2:0]};
      smaller1 <= special ? '0 : {smaller_normal, smaller[M-1:0]};

      {sign2, opposed2, exponent2, larger2} <= {sign1, opposed1, exponent1, larger1};
      smaller2 <= widened >> shift | (M + 4)'(lost);

      {sign3, opposed3, exponent3} <= {sign2, opposed2, exponent2};
      sum3 <= {1'b0, larger2, 3'b0} + ({1'b0, smaller2} ^ {(M + 5) {opposed2}}) + (M + 5)'(opposed2);

      sign4 <= sign3 && !(opposed3 && sum3 == '0);
      exponent4 <= exponent;
      fraction4 <= overflow ? '0 : normal[M+3:4];
      up4 <= !overflow && normal[3] && (normal[4] || |normal[2:0]);

      result <= {sign4, {exponent4, fraction4} + (E + M)'(up4)};
    end
endmodule
