// Walks over the link words of a halo, in each array that a pass wrote: once to
// read them for a neighbour, or to write those that came from it.
module stencilc_halo #(
    parameter integer WRITES = 1,
    parameter integer WORD = 16,  // Bytes.
    parameter [WRITES-1:0] DOUBLES = '0
) (
    input  logic                clk,
    input  logic                clear,
    input  logic                start,
    input  logic [  WRITES-1:0] channels,  // Read at the start.
    input  logic [8*WRITES-1:0] arrays,    // Read at the start.
    // In elements.
    input  logic [        31:0] first,
    input  logic [        31:0] length,
    input  logic [        31:0] pitch,
    input  logic [        31:0] rows,
    output logic                valid,
    input  logic                ready,
    output logic [         7:0] array,
    output logic [        31:0] address,   // In bytes.
    output logic [    WORD-1:0] strobe,
    input  logic                answered,  // Memory has dealt with a word.
    output logic                odd        // The parity of the walks that are complete.
);
  logic busy, wide;
  logic [WRITES-1:0] waiting;
  logic [8*WRITES-1:0] held;
  logic [31:0] row, column, rows_left, unanswered;

  wire [WRITES-1:0] chosen = waiting & -waiting;
  wire [31:0] stride = wide ? WORD / 8 : WORD / 4;
  wire [31:0] left = length - column, element = row + column;
  wire row_ends = left <= stride;
  wire moves = valid && ready;
  assign address = wide ? element << 3 : element << 2;
  for (genvar k = 0; k < WORD; k++) begin : bytes
    assign strobe[k] = !row_ends || left[7:0] > (wide ? 8'(k / 8) : 8'(k / 4));
  end

  always_ff @(posedge clk) begin
    unanswered <= unanswered + (moves == answered ? 32'd0 : moves ? 32'd1 : '1);
    if (start) begin
      busy <= 1'b1;
      waiting <= rows == '0 ? '0 : channels;
      held <= arrays;
    end else if (valid) begin
      if (ready) column <= row_ends ? '0 : column + stride;
      if (ready && row_ends) begin
        row <= row + pitch;
        rows_left <= rows_left - 1'b1;
        valid <= rows_left != 32'd1;
      end
    end else if (waiting != '0) begin
      waiting <= waiting & ~chosen;
      for (integer w = 0; w < WRITES; w++) if (chosen[w]) array <= held[8*w+:8];
      wide <= (chosen & DOUBLES) != '0;
      {valid, row, column, rows_left} <= {1'b1, first, 32'd0, rows};
    end else if (busy && unanswered == '0) begin
      busy <= 1'b0;
      odd  <= !odd;
    end
    if (clear) {busy, valid, odd, waiting, unanswered} <= '0;
  end
endmodule
