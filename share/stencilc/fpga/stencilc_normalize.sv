// Shifts a value left until its top bit is set, if LIMITED by no more than `limit`.
module stencilc_normalize #(
    parameter integer WIDTH = 24,
    parameter integer COUNT = 8,
    parameter [0:0] LIMITED = 1'b1
) (
    input  logic [WIDTH-1:0] value,
    input  logic [COUNT-1:0] limit,
    output logic [WIDTH-1:0] shifted,
    output logic [COUNT-1:0] count
);
  always_comb begin
    shifted = value;
    count   = '0;
    for (integer k = $clog2(WIDTH) - 1; k >= 0; k--)
      if (shifted >> (WIDTH - (1 << k)) == '0 &&
          (!LIMITED || (count | COUNT'(1 << k)) <= limit)) begin
        shifted  = shifted << (1 << k);
        count[k] = 1'b1;
      end
  end
endmodule
