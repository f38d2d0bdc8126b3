// IEEE-754 a / b, by restoring division with a bit in each stage. Latency M + 8.
module stencilc_divide #(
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
  localparam integer BITS = M + 3;

  // 1: a result that is infinite, NaN or zero by rule becomes itself over one.
  wire [E+M-1:0] top = a[E+M-1:0], bottom = b[E+M-1:0];
  wire nan = top > INFINITY || bottom > INFINITY;
  wire invalid = top == bottom && (top == '0 || top == INFINITY);
  wire special = nan || top == INFINITY || bottom == '0;
  wire vanishes = bottom == INFINITY;
  wire [M-1:0] payload = top > INFINITY ? a[M-1:0] : nan ? b[M-1:0] : '0;
  wire sign = top > INFINITY ? a[E+M] : nan ? b[E+M] : invalid || a[E+M] != b[E+M];

  logic [1:0] flags1, flags2, flags_out;
  logic [E+M-1:0] top1, bottom1;
  logic [E+1:0] exponent2, exponent_out;
  logic [M:0] top2, bottom2;
  logic [M+2:0] significand_out;

  wire [E+1:0] top_exponent, bottom_exponent;
  wire [M:0] top_significand, bottom_significand;
  stencilc_unpack #(E, M) unpack_top (
      .magnitude(top1), .exponent(top_exponent), .significand(top_significand));
  stencilc_unpack #(E, M) unpack_bottom (
      .magnitude(bottom1), .exponent(bottom_exponent), .significand(bottom_significand));

  for (genvar k = 0; k < BITS; k++) begin : digit
    wire [M+1:0] dividend;
    wire [M:0] divisor;
    wire [M+1:0] difference = dividend - {1'b0, divisor};
    logic [M:0] remainder;
    logic [k:0] quotient;
    always_ff @(posedge clk)
      if (enable) remainder <= difference[M+1] ? dividend[M:0] : difference[M:0];
    if (k == 0) begin : first
      assign dividend = {1'b0, top2};
      assign divisor  = bottom2;
      always_ff @(posedge clk) if (enable) quotient <= !difference[M+1];
    end else begin : later
      logic [M:0] passed;
      assign dividend = {digit[k-1].remainder, 1'b0};
      assign divisor  = passed;
      always_ff @(posedge clk)
        if (enable) begin
          passed   <= digit[k-1].divisor;
          quotient <= {digit[k-1].quotient, !difference[M+1]};
        end
    end
  end

  wire [1:0] flags;
  wire [E+1:0] exponent;
  stencilc_delay #(E + 4, BITS) beside (
      .clk, .enable, .value({flags2, exponent2}), .result({flags, exponent}));
  wire [M+2:0] whole = digit[BITS-1].quotient;
  wire inexact = digit[BITS-1].remainder != '0;

  always_ff @(posedge clk)
    if (enable) begin
      flags1 <= {sign, special};
      top1 <= special ? INFINITY | {{E{1'b0}}, payload[M-1] || nan || invalid, payload[M-2:0]}
                      : vanishes ? '0 : top;
      bottom1 <= special ? INFINITY : bottom;

      flags2 <= flags1;
      exponent2 <= top_exponent - bottom_exponent + BIAS;
      top2 <= top_significand;
      bottom2 <= bottom_significand;

      flags_out <= flags;
      exponent_out <= exponent - (E + 2)'(!whole[M+2]);
      significand_out <= whole[M+2] ? {whole[M+2:1], whole[0] || inexact} : {whole[M+1:0], inexact};
    end

  stencilc_round #(E, M) round (
      .clk, .enable, .sign(flags_out[1]), .special(flags_out[0]), .exponent(exponent_out),
      .significand(significand_out), .result);
endmodule
