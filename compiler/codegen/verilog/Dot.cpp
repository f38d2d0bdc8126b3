#include "codegen/verilog/Dot.h"

#include "codegen/verilog/Modules.h"
#include "codegen/verilog/Writer.h"

#include <set>

namespace stencilc::verilog {

using ir::cat;
using Form = Operation::Form;

static std::string labelOf(const Mapping &M, const Operation &O) {
  // Indexed by a comparison's set of relations, without the bit for
  // "unordered".
  constexpr std::array Relations = {"", "<", "==", "<=", ">", "!=", ">="};
  switch (O.Kind) {
  case Form::Tap:
    return cat("offset ", ir::join(std::span(O.Offset).first(M.Region.Axes)));
  case Form::Weight:
    return describeWeight(M, O.Number);
  case Form::Add:
    return "+";
  case Form::Subtract:
    return "-";
  case Form::Multiply:
    return "*";
  case Form::Divide:
    return "/";
  case Form::Compare:
    return Relations[O.Number & 7];
  default:
    return nameOf(O.Kind);
  }
}

static void drawStage(Writer &Out, const Mapping &M, size_t Stage) {
  const DataPath &P = M.Flow.Paths[Stage];
  const std::string Prefix = cat(M.Name, "_stage", Stage, "_");
  const auto Node = [&](const auto &Name, const std::string &Label,
                        const char *Shape) {
    Out.line(Prefix, Name, " [label=\"", printable(Label), "\", shape=", Shape,
             "];");
  };
  const auto Edge = [&](const auto &From, const auto &To, int Waits = 0,
                        const std::string &More = "") {
    Out.line(Prefix, From, " -> ", Prefix, To, " [label=\"",
             Waits ? cat("delay ", Waits) : "", "\"", More, "];");
  };
  const auto WaitOf = [&](int Id, int Until) {
    const Operation &O = P.Operations[Id];
    return O.Kind == Form::Weight ? 0 : Until - O.ReadyCycle;
  };

  auto Box = Out.block("subgraph cluster_", Prefix);
  const ir::Location &Where = M.Region.Stages[Stage].Where;
  Out.line("label=\"", printable(Where.File), ":", Where.Line, "\";");
  std::set<int> Inputs;
  for (size_t Id = 0; Id < P.Operations.size(); ++Id) {
    const Operation &O = P.Operations[Id];
    Node(Id, labelOf(M, O),
         O.Kind == Form::Tap      ? "diamond"
         : O.Kind == Form::Weight ? "box"
                                  : "circle");
    if (O.Kind == Form::Tap) {
      if (Inputs.insert(O.Number).second)
        Node(cat("in", O.Number), M.Region.Buffers[O.Number].Name, "invhouse");
      Edge(cat("in", O.Number), Id);
    }
    const bool Commutes = O.Kind == Form::Add || O.Kind == Form::Multiply;
    for (size_t K = 0; K < O.Inputs.size(); ++K)
      Edge(O.Inputs[K], Id, WaitOf(O.Inputs[K], O.StartCycle),
           Commutes || O.Inputs.size() < 2 ? "" : cat(", headlabel=", K + 1));
  }
  for (const auto &[Buffer, Id] : P.Results) {
    Node(cat("out", Buffer), M.Region.Buffers[Buffer].Name, "house");
    Edge(Id, cat("out", Buffer), WaitOf(Id, M.design().Latency));
  }
}

std::string emitDot(const std::vector<Mapping> &All) {
  Writer Out;
  {
    auto Graph = Out.block("digraph stencils");
    for (const Mapping &M : All)
      for (size_t Stage = 0; Stage < M.Flow.Paths.size(); ++Stage)
        drawStage(Out, M, Stage);
  }
  return Out.text();
}

} // namespace stencilc::verilog
