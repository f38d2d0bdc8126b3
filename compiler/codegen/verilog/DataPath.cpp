// The module of one data path.
#include "codegen/verilog/Modules.h"
#include "codegen/verilog/Writer.h"
#include "ir/Printer.h"

#include <bitset>
#include <charconv>

namespace stencilc::verilog {

using ir::cat;
using Form = Operation::Form;

std::string printable(std::string Text) {
  for (char &Letter : Text)
    if (Letter < ' ' || Letter > '~' || Letter == '\\' || Letter == '"' ||
        Letter == '`')
      Letter = '?';
  return Text;
}

std::string describeWeight(const Mapping &M, size_t Number) {
  ir::Expr E = M.Flow.Weights[Number];
  if (E->Kind != ir::Op::Real)
    return printable(ir::print(M.Region, E));
  char Digits[32];
  return {Digits,
          E->ValueType == ir::Type::F32
              ? std::to_chars(Digits, std::end(Digits),
                              static_cast<float>(E->RealValue))
                    .ptr
              : std::to_chars(Digits, std::end(Digits), E->RealValue).ptr};
}

std::string logicOf(int64_t Bits) { return cat("logic [", Bits - 1, ":0]"); }

namespace {

struct DataPathWriter {
  const DataPath &P;
  Writer Out{};

  std::string valueAt(int Id, int Cycle) const {
    const Operation &O = P.Operations[Id];
    return O.Kind == Form::Weight || Cycle == O.ReadyCycle
               ? cat("v", Id)
               : cat("v", Id, "_at", Cycle);
  }

  std::string moduleOf(const Operation &O) const {
    const char *Format =
        P.Operations[O.Inputs[0]].Bits == 32 ? "8, 23" : "11, 52";
    std::string Name = cat("stencilc_", nameOf(O.Kind));
    switch (O.Kind) {
    case Form::Subtract:
      return cat("stencilc_add #(", Format, ", 1'b1)");
    case Form::Compare:
      return cat(Name, " #(", Format, ", 4'b", std::bitset<4>(O.Number), ")");
    case Form::Select:
      return cat(Name, " #(", O.Bits, ")");
    case Form::Widen:
    case Form::Narrow:
      return Name;
    default:
      return cat(Name, " #(", Format, ")");
    }
  }

  void writeOperation(int Id) {
    const Operation &O = P.Operations[Id];
    const std::string Name = valueAt(Id, O.ReadyCycle);
    const auto Input = [&](size_t K) {
      return valueAt(O.Inputs[K], O.StartCycle);
    };
    Out.line("  ", logicOf(O.Bits), " ", Name, ";");
    if (O.Kind == Form::Not) {
      Out.line("  assign ", Name, " = !", Input(0), ";");
    } else if (O.Kind == Form::Negate || O.Kind == Form::Absolute) {
      Out.line("  assign ", Name, " = ", Input(0),
               O.Kind == Form::Negate ? " ^ " : " & ~", "{1'b1, ", O.Bits - 1,
               "'b0};");
    } else {
      std::string Ports;
      for (size_t K = 0; K < O.Inputs.size(); ++K)
        Ports += cat(".", "abc"[K], "(", Input(K), "), ");
      Out.line("  ", moduleOf(O), " ", nameOf(O.Kind), Id, " (.clk, .enable, ",
               Ports, ".result(", Name, "));");
    }
  }

  void writeDelays(int Id) {
    const Operation &O = P.Operations[Id];
    int From = O.ReadyCycle;
    for (const int To : O.DelayedUses) {
      Out.line("  ", logicOf(O.Bits), " ", valueAt(Id, To), ";");
      Out.line("  stencilc_delay #(", O.Bits, ", ", To - From, ") delay", Id,
               "_", To, " (.clk, .enable, .value(", valueAt(Id, From),
               "), .result(", valueAt(Id, To), "));");
      From = To;
    }
  }
};

} // namespace

std::string emitDataPath(const Mapping &M, size_t Stage,
                         const std::string &Name) {
  const DataPath &P = M.Flow.Paths[Stage];
  DataPathWriter W{P};
  Writer &Out = W.Out;
  Out.line("// One point of the sweep at line ",
           M.Region.Stages[Stage].Where.Line, ", in ", M.design().Latency,
           " cycles.");
  // Public inputs let Verilator compile the module once, not for each lane.
  const char *Public = " /*verilator public_flat_rd*/";
  std::vector<std::string> Ports = {"input  logic clk",
                                    cat("input  logic enable", Public)};
  bool IsClocked = false;
  for (size_t Id = 0; Id < P.Operations.size(); ++Id) {
    const Operation &O = P.Operations[Id];
    IsClocked |= O.ReadyCycle > O.StartCycle || !O.DelayedUses.empty();
    if (O.Inputs.empty())
      Ports.push_back(cat("input  ", logicOf(O.Bits), " v", Id, Public));
  }
  for (size_t Id = 0; Id < P.Results.size(); ++Id)
    Ports.push_back(cat("output ",
                        logicOf(P.Operations[P.Results[Id].Operation].Bits),
                        " result", Id));
  Out.line("module ", Name, " (\n    ", ir::join(Ports, ",\n    "), "\n);");
  Out.line("  /*verilator no_inline_module*/");
  if (!IsClocked)
    Out.line("  wire unused = clk & enable;");
  for (size_t Id = 0; Id < P.Operations.size(); ++Id) {
    if (!P.Operations[Id].Inputs.empty())
      W.writeOperation(Id);
    W.writeDelays(Id);
  }
  for (size_t Id = 0; Id < P.Results.size(); ++Id)
    Out.line("  assign result", Id, " = ",
             W.valueAt(P.Results[Id].Operation, M.design().Latency), ";");
  Out.line("endmodule");
  return Out.text();
}

} // namespace stencilc::verilog
