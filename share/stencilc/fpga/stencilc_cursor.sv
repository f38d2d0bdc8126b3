// A place in a run. Each step has one pass for each stage, and each pass has
// `beats` beats. The arrays' rotation repeats after PERIOD steps.
module stencilc_cursor #(
    parameter integer STAGES = 1,
    parameter integer PERIOD = 2
) (
    input  logic              clk,
    input  logic              clear,
    input  logic              next,
    input  logic [      31:0] beats,
    output logic [      31:0] beat,
    output logic              last,   // The beat ends its pass.
    output logic              odd,    // The parity of the pass.
    output logic [STAGES-1:0] stage,  // One-hot.
    output logic [PERIOD-1:0] phase   // One-hot.
);
  wire [31:0] following = beat + 1'b1;
  assign last = following == beats;

  always_ff @(posedge clk)
    if (clear) begin
      beat  <= '0;
      odd   <= 1'b0;
      stage <= STAGES'(1);
      phase <= PERIOD'(1);
    end else if (next && last) begin
      beat  <= '0;
      odd   <= !odd;
      stage <= stage << 1 | stage >> (STAGES - 1);
      if (stage[STAGES-1]) phase <= phase << 1 | phase >> (PERIOD - 1);
    end else if (next) begin
      beat <= following;
    end
endmodule
