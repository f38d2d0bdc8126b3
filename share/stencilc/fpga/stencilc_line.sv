// The part of a window between two of its rows: the beat that came `beats`
// shifts ago, for 2 <= beats <= DEPTH.
module stencilc_line #(
    parameter integer WIDTH = 64,
    parameter integer DEPTH = 512
) (
    input  logic                       clk,
    input  logic                       clear,
    input  logic                       shift,
    input  logic [$clog2(DEPTH+1)-1:0] beats,
    input  logic [          WIDTH-1:0] value,
    output logic [          WIDTH-1:0] result
);
  localparam integer COUNT = $clog2(DEPTH + 1);

  (* ram_style = "block" *) logic [WIDTH-1:0] ring[DEPTH];
  logic [$clog2(DEPTH)-1:0] place;

  always_ff @(posedge clk) begin
    if (shift) begin
      result <= ring[place];
      ring[place] <= value;
      place <= COUNT'(place) + COUNT'(2) == beats ? '0 : place + 1'b1;
    end
    if (clear) place <= '0;
  end
endmodule
