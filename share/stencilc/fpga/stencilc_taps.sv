// One row of a window, which all data paths share: the PAR elements of the beat
// that came LAG shifts before the last, with BEFORE and AFTER their neighbours.
module stencilc_taps #(
    parameter integer WIDTH  = 32,
    parameter integer PAR    = 2,
    parameter integer BEFORE = 1,
    parameter integer AFTER  = 1,
    parameter integer LAG    = 1   // LAG * PAR >= AFTER
) (
    input  logic                                clk,
    input  logic                                shift,
    input  logic [               PAR*WIDTH-1:0] value,
    output logic [(BEFORE+PAR+AFTER)*WIDTH-1:0] result
);
  localparam integer BITS = (BEFORE + (LAG + 1) * PAR) * WIDTH;

  logic [BITS-1:0] held;
  always_ff @(posedge clk) if (shift) held <= BITS'({value, held} >> PAR * WIDTH);
  assign result = held[(BEFORE+PAR+AFTER)*WIDTH-1:0];
endmodule
