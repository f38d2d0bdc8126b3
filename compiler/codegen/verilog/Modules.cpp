#include "codegen/verilog/Modules.h"

#include "codegen/verilog/Writer.h"
#include "fpga/Job.h"

#include <ranges>

namespace stencilc::verilog {

using ir::cat;
using ir::join;
using Texts = std::vector<std::string>;

std::vector<fpga::Stream> streamsOf(const Mapping &M, int Par) {
  return fpga::streamsOf(M.design(), Par,
                         fpga::pack(fpga::blankJob(M.design(), Par)).size());
}

namespace {

template <typename Function> Texts each(size_t Count, Function Make) {
  Texts All;
  for (size_t Id = 0; Id < Count; ++Id)
    All.push_back(Make(Id));
  return All;
}

/// A concatenation with the first part lowest.
std::string vectorOf(const Texts &Parts) {
  return cat("{", join(Parts | std::views::reverse), "}");
}

std::string maskOf(const std::vector<bool> &Bits) {
  return cat(Bits.size(), "'b", join(Bits | std::views::reverse, ""));
}

/// A multiplexer with a one-hot selector. An empty choice means "don't care".
std::string choose(const std::string &OneHot, const Texts &Choices) {
  Texts Terms;
  std::string Only;
  bool Differ = false;
  for (size_t Id = 0; Id < Choices.size(); ++Id) {
    if (Choices[Id].empty())
      continue;
    Differ |= !Only.empty() && Only != Choices[Id];
    Only = Choices[Id];
    Terms.push_back(cat("(", OneHot, "[", Id, "] ? ", Only, " : '0)"));
  }
  return Differ ? join(Terms, "\n      | ") : Only;
}

class DeviceWriter {
public:
  DeviceWriter(const Mapping &M, int Par)
      : M(M), D(M.design()), Par(Par), Stages(D.Passes.size()),
        Period(ir::rotationPeriod(M.Region)) {}

  std::string write() {
    writePorts();
    writeControl();
    for (size_t Id = 0; Id < D.Reads.size(); ++Id)
      writeWindow(Id);
    for (size_t Stage = 0; Stage < Stages; ++Stage)
      writePaths(Stage);
    writeDomain();
    for (size_t Id = 0; Id < D.Writes.size(); ++Id)
      writeResults(Id);
    if (D.LinkWord) {
      writeLink("left", fpga::Left);
      writeLink("right", fpga::Right);
    } else {
      line("assign exchanged = '1;");
      Unused.insert(Unused.end(), {"exchange", "request_odd"});
    }
    Out.blank();
    line("wire unused = &{", join(Unused), "};");
    Out.line("endmodule");
    return Out.text();
  }

private:
  template <typename... Parts> void line(const Parts &...Each) {
    Out.line("  ", Each...);
  }

  template <typename... Parts> void section(const Parts &...Title) {
    Out.blank();
    line("// ", Title...);
  }

  std::string nameOf(int Buffer) const {
    return cat("'", printable(M.Region.Buffers[Buffer].Name), "'");
  }

  /// The number of the array that holds a rotating buffer. `Phase` is a one-hot
  /// signal for the step modulo the rotation's period.
  std::string arrayOf(int Buffer, const char *Phase) const {
    return choose(Phase, each(Period, [&](size_t Step) {
                    return cat("8'd", ir::storageAt(M.Region, Buffer, Step));
                  }));
  }

  void writePorts() {
    Texts Ports = {"input  logic clk", "input  logic reset"};
    for (const fpga::Stream &S : streamsOf(M, Par)) {
      const char *Direction = S.isInput() ? "input  " : "output ";
      Ports.push_back(cat(Direction, "logic ", S.Name, "_tvalid"));
      Ports.push_back(
          cat(S.isInput() ? "output" : "input ", " logic ", S.Name, "_tready"));
      for (const auto &[Signal, Bits] : {std::pair{"_tdata", 8 * S.Data},
                                         {"_tstrb", S.Strobed * S.Data},
                                         {"_tdest", 8 * S.Dest},
                                         {"_tuser", 8 * S.User}})
        if (Bits)
          Ports.push_back(cat(Direction, logicOf(Bits), " ", S.Name, Signal));
    }
    Out.line("// A device with ", Par, " data paths for each sweep.");
    Out.line("module ", M.moduleFor(Par), " (\n    ", join(Ports, ",\n    "),
             "\n);");

    const std::vector<fpga::Field> Job = fpga::blankJob(D, Par);
    const size_t Bits = 8 * fpga::pack(Job).size();
    line(logicOf(Bits), " job;");
    line("always_ff @(posedge clk) if (s_axis_job_tready) job <= "
         "s_axis_job_tdata;");
    size_t From = 0, Weight = 0;
    for (const fpga::Field &F : Job) {
      line("wire [", F.Bits.size() - 1, ":0] ", F.Name, " = job[", From,
           "+:", F.Bits.size(), "];  // ",
           *F.Meaning ? F.Meaning : "= " + describeWeight(M, Weight++));
      From += F.Bits.size();
    }
    if (From < Bits)
      Unused.push_back(cat("job[", Bits - 1, ":", From, "]"));
  }

  void writeControl() {
    const auto Masks = [&](std::vector<bool> fpga::Pass::*Which) {
      return vectorOf(each(Stages, [&](size_t Stage) {
        return maskOf(D.Passes[Stage].*Which);
      }));
    };
    const auto Handshake = [&](const char *Name, size_t Count,
                               const char *Prefix, const char *Suffix) {
      for (const char *Signal : {"_tvalid", "_tready"})
        line("    .", Name, Signal, "(",
             vectorOf(each(
                 Count,
                 [&](size_t K) { return cat(Prefix, K, Suffix, Signal); })),
             "),");
    };
    Out.blank();
    line("logic clear, shift, enable, request_odd, write_next, write_last;");
    line("logic [1:0] exchange, exchanged;");
    line("logic [31:0] request_beat, write_beat;");
    line(logicOf(Stages), " write_stage, ack_stage;");
    line(logicOf(Period), " request_phase, write_phase, ack_phase;");
    line("stencilc_control #(.STAGES(", Stages, "), .PERIOD(", Period,
         "), .READS(", D.Reads.size(), "), .WRITES(", D.Writes.size(),
         "), .LATENCY(", D.Latency, "),");
    line("    .STAGE_READS(", Masks(&fpga::Pass::Reads), "), .STAGE_WRITES(",
         Masks(&fpga::Pass::Writes), ")) control (");
    line("    .job_tvalid(s_axis_job_tvalid), .job_tready(s_axis_job_tready),");
    line("    .done_tvalid(m_axis_done_tvalid), "
         ".done_tready(m_axis_done_tready),");
    Handshake("request", D.Reads.size(), "m_axis_read", "_address");
    Handshake("read", D.Reads.size(), "s_axis_read", "");
    Handshake("write", D.Writes.size(), "m_axis_write", "");
    Handshake("ack", D.Writes.size(), "s_axis_write", "_ack");
    line("    .clk, .reset, .clear, .passes, .beats, .lead, ",
         D.LinkWord ? ".head, .tail," : ".head(32'd0), .tail(32'd0),");
    line("    .request_beat, .request_phase, .request_odd, .exchanged, .shift, "
         ".enable,");
    line("    .write_next, .write_last, .write_beat, .write_stage, "
         ".write_phase,");
    line("    .ack_stage, .ack_phase, .exchange);");
  }

  void writeWindow(size_t Id) {
    const fpga::Channel &C = D.Reads[Id];
    const std::string Name = cat("read", Id);
    const int Bits = 8 * C.Bytes;
    section("The window of ", nameOf(C.Buffer), ".");
    line("assign m_axis_", Name, "_address_tdata = ", Name,
         "_first + request_beat;");
    line("assign m_axis_", Name,
         "_address_tdest = ", arrayOf(C.Buffer, "request_phase"), ";");
    const std::vector<fpga::Int> Gaps =
        fpga::gapsOf(C, fpga::stridesOf(D, D.Grid, Par), Par);
    std::string Beat = cat("s_axis_", Name, "_tdata");
    for (size_t K = 0; K < C.Rows.size(); ++K) {
      if (K > 0) {
        const std::string Next = cat(Name, "_beat", K);
        line(logicOf(1LL * Bits * Par), " ", Next, ";");
        line("stencilc_line #(", Bits * Par, ", ", Gaps[K - 1], ") ", Name,
             "_line", K, " (.clk, .clear, .shift, .beats(", Name, "_gap", K - 1,
             "),");
        line("    .value(", Beat, "), .result(", Next, "));");
        Beat = Next;
      }
      const fpga::Row &Each = C.Rows[K];
      const std::string Row = cat(Name, "_row", K);
      line(logicOf(Bits * (Each.Before + Par + Each.After)), " ", Row, ";");
      line("stencilc_taps #(", Bits, ", ", Par, ", ", Each.Before, ", ",
           Each.After, ", ", fpga::lagOf(C, Par), ") ", Name, "_taps", K,
           " (.clk, .shift, .value(", Beat, "), .result(", Row, "));");
      Unused.push_back(Row);
    }
  }

  std::string tapOf(const Operation &O) const {
    const size_t Id = fpga::channelOf(D.Reads, O.Number);
    const std::vector<fpga::Row> &Rows = D.Reads[Id].Rows;
    fpga::Point Offset = O.Offset;
    Offset[D.inner()] = 0;
    const auto Row = std::ranges::find(Rows, Offset, &fpga::Row::Offset);
    return cat("read", Id, "_row", Row - Rows.begin(), "[", O.Bits, "*(lane+",
               Row->Before + O.Offset[D.inner()], ")+:", O.Bits, "]");
  }

  void writePaths(size_t Stage) {
    const DataPath &P = M.Flow.Paths[Stage];
    section("The data paths of stage ", Stage, ".");
    Texts Ports = {".clk", ".enable"};
    for (size_t Id = 0; Id < P.Operations.size(); ++Id)
      if (const Operation &O = P.Operations[Id]; O.Inputs.empty())
        Ports.push_back(cat(
            ".v", Id, "(",
            O.Kind == Operation::Form::Tap ? tapOf(O) : cat("weight", O.Number),
            ")"));
    for (size_t Id = 0; Id < P.Results.size(); ++Id) {
      const Result &Each = P.Results[Id];
      const int Bits = P.Operations[Each.Operation].Bits;
      const std::string Name =
          cat("stage", Stage, "_write", fpga::channelOf(D.Writes, Each.Buffer));
      line(logicOf(1LL * Bits * Par), " ", Name, ";");
      Ports.push_back(
          cat(".result", Id, "(", Name, "[", Bits, "*lane+:", Bits, "])"));
    }
    line("for (genvar lane = 0; lane < ", Par, "; lane++) begin : stage",
         Stage);
    line("  ", M.Name, "_stage", Stage, " path (\n        ",
         join(Ports, ",\n        "), ");");
    line("end");
  }

  void writeDomain() {
    section("The lanes whose points the stage has.");
    for (const auto &[Part, Bits] : {std::pair{"first", 32 * D.Axes},
                                     {"limit", 32 * D.Axes},
                                     {"first_lanes", Par},
                                     {"last_lanes", Par}})
      line("wire [", Bits - 1, ":0] box_", Part, " = ",
           choose("write_stage", each(Stages,
                                      [Name = Part](size_t Stage) {
                                        return cat("stage", Stage, "_", Name);
                                      })),
           ";");
    line(logicOf(Par), " stored;");
    line("stencilc_domain #(", D.Axes, ", ", Par,
         ") domain (.clk, .clear, .next(write_next), .last(write_last),");
    line("    .filling(write_beat < lead), .extents, .first(box_first), "
         ".limit(box_limit),");
    line("    .first_lanes(box_first_lanes), .last_lanes(box_last_lanes), "
         ".lanes(stored));");
  }

  void writeResults(size_t Id) {
    const fpga::Channel &C = D.Writes[Id];
    const std::string Port = cat("m_axis_write", Id);
    section("The results for ", nameOf(C.Buffer), ".");
    line("assign ", Port, "_tdata = ",
         choose("write_stage", each(Stages,
                                    [&](size_t Stage) {
                                      return D.Passes[Stage].Writes[Id]
                                                 ? cat("stage", Stage, "_write",
                                                       Id)
                                                 : "";
                                    })),
         ";");
    line("assign ", Port, "_tdest = ", arrayOf(C.Buffer, "write_phase"), ";");
    line("assign ", Port, "_tuser = write_first + write_beat;");
    line("for (genvar lane = 0; lane < ", Par, "; lane++) begin : strobes", Id);
    line("  assign ", Port, "_tstrb[", C.Bytes, "*lane+:", C.Bytes, "] = {",
         C.Bytes, "{stored[lane]}};");
    line("end");
  }

  void writeWalker(const std::string &Name, fpga::Side Which,
                   const std::string &Ports) {
    std::vector<bool> Doubles;
    Doubles.reserve(D.Writes.size());
    for (const fpga::Channel &C : D.Writes)
      Doubles.push_back(C.Bytes == 8);
    line("stencilc_halo #(", D.Writes.size(), ", ", D.LinkWord, ", ",
         maskOf(Doubles), ") ", Name, " (.clk, .clear, .start(exchange[", Which,
         "]), .pitch,");
    line("    .channels(halo_channels), .arrays(halo_arrays), .first(", Name,
         "_first), .length(", Name, "_length),");
    line("    .rows(", Name, "_rows), .odd(", Name, "_odd),");
    line("    ", Ports, ");");
  }

  void writeLink(const std::string &Side, fpga::Side Which) {
    if (Which == fpga::Left) {
      section("What the neighbours need of the pass that memory acknowledges.");
      line("wire [", D.Writes.size() - 1, ":0] halo_channels = ",
           choose("ack_stage", each(Stages,
                                    [&](size_t Stage) {
                                      return maskOf(D.Passes[Stage].Exchanges);
                                    })),
           ";");
      line("wire [", 8 * D.Writes.size() - 1, ":0] halo_arrays = ",
           vectorOf(each(D.Writes.size(),
                         [&](size_t Id) {
                           return arrayOf(D.Writes[Id].Buffer, "ack_phase");
                         })),
           ";");
    }
    const std::string ReadAddress = cat("m_axis_", Side, "_read_address_"),
                      Read = cat("s_axis_", Side, "_read_"),
                      Send = cat("m_axis_", Side, "_link_"),
                      Receive = cat("s_axis_", Side, "_link_"),
                      Write = cat("m_axis_", Side, "_write_"),
                      Ack = cat("s_axis_", Side, "_write_ack_");
    section("The ", Side,
            " link. A halo waits on it until the pass is done "
            "with the old one.");
    line("logic ", Side, "_read_odd, ", Side, "_write_odd, ", Side,
         "_expects;");
    line(logicOf(D.LinkWord), " ", Side, "_strobe;");
    Unused.push_back(Side + "_strobe");
    writeWalker(Side + "_read", Which,
                cat(".valid(", ReadAddress, "tvalid), .ready(", ReadAddress,
                    "tready),\n      ", ".array(", ReadAddress,
                    "tdest), .address(", ReadAddress, "tdata),\n      ",
                    ".strobe(", Side, "_strobe), .answered(", Send,
                    "tvalid && ", Send, "tready)"));
    line("assign {", Send, "tvalid, ", Send, "tdata} = {", Read, "tvalid, ",
         Read, "tdata};");
    line("assign ", Read, "tready = ", Send, "tready;");
    writeWalker(Side + "_write", Which,
                cat(".valid(", Side, "_expects), .ready(", Receive,
                    "tvalid && ", Write, "tready),\n      .array(", Write,
                    "tdest), .address(", Write, "tuser),\n      .strobe(",
                    Write, "tstrb), .answered(", Ack, "tvalid)"));
    line("assign ", Write, "tvalid = ", Side, "_expects && ", Receive,
         "tvalid;");
    line("assign ", Write, "tdata = ", Receive, "tdata;");
    line("assign ", Receive, "tready = ", Side, "_expects && ", Write,
         "tready;");
    line("assign ", Ack, "tready = 1'b1;");
    line("assign exchanged[", Which, "] = !", Side, "_linked || {", Side,
         "_read_odd, ", Side, "_write_odd} == {2{request_odd}};");
  }

  const Mapping &M;
  const fpga::Design &D;
  int Par;
  size_t Stages, Period;
  Writer Out;
  /// Signals that some designs use only in part. They are tied to a dummy wire,
  /// so that linters do not warn.
  Texts Unused = {"request_phase", "write_phase", "ack_phase", "write_stage",
                  "ack_stage"};
};

} // namespace

std::string emitModules(const Mapping &M) {
  const ir::Location &Where = M.Region.Where;
  std::string Text =
      cat("// The loop at ", printable(Where.File), ":", Where.Line, ".\n");
  for (size_t Id = 0; Id < M.Target.Devices.size(); ++Id)
    Text += cat("// Device ", printable(M.Target.Devices[Id].Name), " runs ",
                M.moduleFor(M.design().Nodes[Id].par), ".\n");
  for (size_t Stage = 0; Stage < M.Flow.Paths.size(); ++Stage)
    Text += "\n" + emitDataPath(M, Stage, cat(M.Name, "_stage", Stage));
  for (const int Par : M.pars())
    Text += "\n" + DeviceWriter(M, Par).write();
  return Text;
}

} // namespace stencilc::verilog
