// A value, CYCLES enabled cycles later. A long delay is a ring in LUT memory,
// which tools handle far faster than thousands of registers.
module stencilc_delay #(
    parameter integer WIDTH  = 32,
    parameter integer CYCLES = 1
) (
    input  logic             clk,
    input  logic             enable,
    input  logic [WIDTH-1:0] value,
    output logic [WIDTH-1:0] result
);
  if (CYCLES <= 8) begin : registers
    logic [CYCLES*WIDTH-1:0] held;
    wire [(CYCLES+1)*WIDTH-1:0] chain = {held, value};
    always_ff @(posedge clk) if (enable) held <= chain[CYCLES*WIDTH-1:0];
    assign result = chain[CYCLES*WIDTH+:WIDTH];
  end else begin : memory
    localparam integer COUNT = $clog2(CYCLES - 1);
    (* ram_style = "distributed" *) logic [WIDTH-1:0] ring[CYCLES-1];
    logic [COUNT-1:0] place = '0;
    always_ff @(posedge clk)
      if (enable) begin
        result <= ring[place];
        ring[place] <= value;
        place <= place == COUNT'(CYCLES - 2) ? '0 : place + 1'b1;
      end
  end
endmodule
