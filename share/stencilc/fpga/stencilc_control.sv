// Moves the beats of a run through four places: the request to memory, the entry
// to the windows, the exit from the data paths, and memory's acknowledgement.
// A pass follows the one before without a gap. Only requests ever wait: for the
// writes of the pass before, and for the neighbours' halos.
module stencilc_control #(
    parameter integer STAGES = 1,
    parameter integer PERIOD = 2,
    parameter integer READS = 1,
    parameter integer WRITES = 1,
    parameter integer LATENCY = 1,  // Of the data paths.
    // For each stage, the channels that it uses: at least one of each kind.
    parameter [STAGES*READS-1:0] STAGE_READS = '1,
    parameter [STAGES*WRITES-1:0] STAGE_WRITES = '1
) (
    input  logic              clk,
    input  logic              reset,
    input  logic              job_tvalid,
    output logic              job_tready,
    output logic              done_tvalid,
    input  logic              done_tready,
    output logic              clear,
    input  logic [      31:0] passes,
    input  logic [      31:0] beats,
    input  logic [      31:0] lead,
    input  logic [      31:0] head,
    input  logic [      31:0] tail,

    output logic [ READS-1:0] request_tvalid,
    input  logic [ READS-1:0] request_tready,
    output logic [      31:0] request_beat,
    output logic [PERIOD-1:0] request_phase,
    output logic              request_odd,
    input  logic [       1:0] exchanged,       // The left and right halos are up to date.

    input  logic [ READS-1:0] read_tvalid,
    output logic [ READS-1:0] read_tready,
    output logic              shift,           // The windows take a beat.
    output logic              enable,          // The data paths move.

    output logic [WRITES-1:0] write_tvalid,
    input  logic [WRITES-1:0] write_tready,
    output logic              write_next,
    output logic              write_last,
    output logic [      31:0] write_beat,
    output logic [STAGES-1:0] write_stage,
    output logic [PERIOD-1:0] write_phase,

    input  logic [WRITES-1:0] ack_tvalid,
    output logic [WRITES-1:0] ack_tready,
    output logic [STAGES-1:0] ack_stage,
    output logic [PERIOD-1:0] ack_phase,
    output logic [       1:0] exchange         // Starts the left and right exchanges.
);
  function automatic [READS-1:0] reads_of(input [STAGES-1:0] stage);
    reads_of = '0;
    for (integer s = 0; s < STAGES; s++)
      if (stage[s]) reads_of = reads_of | STAGE_READS[s*READS+:READS];
  endfunction

  function automatic [WRITES-1:0] writes_of(input [STAGES-1:0] stage);
    writes_of = '0;
    for (integer s = 0; s < STAGES; s++)
      if (stage[s]) writes_of = writes_of | STAGE_WRITES[s*WRITES+:WRITES];
  endfunction

  logic running;
  logic [31:0] requested, completed;  // Passes.
  logic [LATENCY:0] filled;

  wire request_next, request_last, ack_next, ack_last, ack_odd;
  wire [31:0] unused_read_beat, ack_beat;
  wire [STAGES-1:0] request_stage, read_stage;
  wire unused_read_last, unused_read_odd, unused_write_odd;
  wire [PERIOD-1:0] unused_read_phase;
  stencilc_cursor #(STAGES, PERIOD) request_cursor (
      .clk, .clear, .beats, .next(request_next), .beat(request_beat), .last(request_last),
      .odd(request_odd), .stage(request_stage), .phase(request_phase));
  stencilc_cursor #(STAGES, PERIOD) read_cursor (
      .clk, .clear, .beats, .next(shift), .beat(unused_read_beat), .last(unused_read_last),
      .odd(unused_read_odd), .stage(read_stage), .phase(unused_read_phase));
  stencilc_cursor #(STAGES, PERIOD) write_cursor (
      .clk, .clear, .beats, .next(write_next), .beat(write_beat), .last(write_last),
      .odd(unused_write_odd), .stage(write_stage), .phase(write_phase));
  stencilc_cursor #(STAGES, PERIOD) ack_cursor (
      .clk, .clear, .beats, .next(ack_next), .beat(ack_beat), .last(ack_last),
      .odd(ack_odd), .stage(ack_stage), .phase(ack_phase));

  assign job_tready = !running && !reset;
  assign clear = !running || reset;
  assign done_tvalid = !clear && completed == passes;

  // Beat b reads no further than what beat b + lead of the pass before writes.
  wire written = ack_odd == request_odd || ack_beat > request_beat + lead;
  wire halos = (request_beat != '0 || exchanged[0]) && (request_beat != tail || exchanged[1]);
  stencilc_fork #(READS) request_fork (
      .clk, .clear, .offer(!clear && requested != passes && written && halos),
      .wanted(reads_of(request_stage)), .tvalid(request_tvalid), .tready(request_tready),
      .taken(request_next));

  assign enable = !filled[LATENCY] || write_next;
  assign shift = !clear && enable && (reads_of(read_stage) & ~read_tvalid) == '0;
  assign read_tready = shift ? reads_of(read_stage) : '0;

  stencilc_fork #(WRITES) write_fork (
      .clk, .clear, .offer(!clear && filled[LATENCY]), .wanted(writes_of(write_stage)),
      .tvalid(write_tvalid), .tready(write_tready), .taken(write_next));

  assign ack_next = !clear && (writes_of(ack_stage) & ~ack_tvalid) == '0;
  assign ack_tready = ack_next ? writes_of(ack_stage) : '0;
  assign exchange = ack_next && completed + 1'b1 != passes ? {ack_last, ack_beat == head} : '0;

  always_ff @(posedge clk) begin
    running <= !reset && (running ? !(done_tvalid && done_tready) : job_tvalid);
    if (clear) begin
      requested <= '0;
      completed <= '0;
      filled <= '0;
    end else begin
      if (request_next && request_last) requested <= requested + 1'b1;
      if (ack_next && ack_last) completed <= completed + 1'b1;
      if (enable) filled <= {filled[LATENCY-1:0], shift};
    end
  end
endmodule
