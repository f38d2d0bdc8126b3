// Offers one beat on several streams, each of which takes it in its own time.
module stencilc_fork #(
    parameter integer COUNT = 2
) (
    input  logic             clk,
    input  logic             clear,
    input  logic             offer,
    input  logic [COUNT-1:0] wanted,
    output logic [COUNT-1:0] tvalid,
    input  logic [COUNT-1:0] tready,
    output logic             taken   // By the last of them, in this cycle.
);
  logic [COUNT-1:0] served;
  assign tvalid = offer ? wanted & ~served : '0;
  assign taken  = offer && (tvalid & ~tready) == '0;
  always_ff @(posedge clk) served <= clear || taken ? '0 : served | tvalid & tready;
endmodule
