#include "codegen/c/Control.h"

#include "analysis/Exceptions.h"
#include "analysis/Folds.h"
#include "codegen/c/ScalarEmitter.h"
#include "plan/Findings.h"

#include <iomanip>

namespace stencilc::codegen {

using namespace ir;

std::string stringLiteral(const std::string &Text) {
  std::ostringstream Literal;
  Literal << '"' << std::oct << std::setfill('0');
  for (const unsigned char Byte : Text)
    if (Byte < ' ' || Byte > '~' || Byte == '"' || Byte == '\\' || Byte == '?')
      Literal << '\\' << std::setw(3) << static_cast<int>(Byte);
    else
      Literal << Byte;
  Literal << '"';
  return Literal.str();
}

namespace {

constexpr const char *AtStep = ", long long step";
constexpr const char *AfterStep =
    ", long long step, const stencilc_value *reduced";

class ControlWriter {
public:
  ControlWriter(Writer &Out, const plan::Plan &P, const plan::Descriptor &D)
      : Out(Out), P(P), D(D), R(P.Found->Divisions.Inverted) {}

  std::set<std::string> write() {
    if (R.Steps)
      writeValue("long long ", "steps", "", R.Steps);
    if (!R.Guards.empty())
      writeCheck();
    writeBounds();
    writeLayout();
    writeEach("evaluate", "", D.AccessValues, std::identity());
    if (D.Region.guards.scalar_count)
      writeHeld();
    writeEach("start", "", R.Carried, &CarriedScalar::Initial);
    writeEach("carry", AfterStep, R.Carried,
              [&](const CarriedScalar &C) { return ahead(C.Next); });
    writeEach("reset", AtStep, R.Reductions, &Reduction::Initial);
    if (!D.SyncPoints.empty())
      writePause();
    if (Expr Stops = analysis::stopCondition(R))
      writeValue("int ", "stops", AfterStep,
                 unary(Op::Not, unary(Op::Not, Stops)));
    writeEach("exit", AfterStep, R.ExitValues, std::identity());
    return Fields;
  }

private:
  /// For control that the runtime evaluates before it knows where a reduction
  /// stops the loop.
  Expr ahead(Expr E) const {
    return analysis::stopCondition(R) ? analysis::withTotalDivisions(E) : E;
  }

  Writer::Block function(const char *Result, const char *Field,
                         const std::string &Parameters) {
    Fields.insert(Field);
    Out.blank();
    Out.line("static ", Result, R.Symbol, "_", Field, "(");
    return Out.block("    const struct stencilc_block *block", Parameters, ")");
  }

  void writeValue(const char *Result, const char *Field, const char *Parameters,
                  Expr Value) {
    auto Body = function(Result, Field, Parameters);
    Out.line("return ", ScalarEmitter(Out, R).emit(Value), ";");
  }

  template <typename List, typename Projection>
  void writeEach(const char *Field, const char *Parameters, const List &All,
                 Projection Part) {
    if (All.empty())
      return;
    auto Body =
        function("void ", Field, cat(Parameters, ", stencilc_value *out"));
    ScalarEmitter Emitter(Out, R);
    for (size_t Number = 0; Number < All.size(); ++Number) {
      Expr Value = std::invoke(Part, All[Number]);
      Out.line("out[", Number, "].", memberFor(Value->ValueType), " = ",
               Emitter.emit(Value), ";");
    }
  }

  void writeCheck() {
    auto Body = function("const char *", "check", AtStep);
    ScalarEmitter Emitter(Out, R);
    for (const Guard &G : R.Guards)
      Out.line("if (", Emitter.emit(G.Holds), " == 0) return ",
               stringLiteral(G.Reason), ";");
    Out.line("return 0;");
  }

  void writePause() {
    auto Body = function("int ", "pause", AtStep);
    ScalarEmitter Shared(Out, R);
    for (size_t Number = 0; Number < D.SyncPoints.size(); ++Number) {
      const auto Test = [&](ScalarEmitter &Emitter) {
        Out.line("if (", Emitter.emit(ahead(D.SyncPointConditions[Number])),
                 " != 0) return ", Number, ";");
      };
      if (const uint64_t Bit = D.SyncPointBits[Number]) {
        auto Braces = Out.block("if (block->written_reads & ", Bit, "ULL)");
        ScalarEmitter Inner = Shared;
        Test(Inner);
      } else {
        Test(Shared);
      }
    }
    Out.line("return -1;");
  }

  void writeHeld() {
    auto Body = function("struct stencilc_scalar ", "held", ", int number");
    ScalarEmitter Emitter(Out, R);
    std::vector<std::string> Entries;
    Entries.reserve(D.Region.guards.scalar_count);
    for (const auto &[Address, Bytes, Written] : R.AddressTaken)
      Entries.push_back(
          cat("{", Emitter.emit(Address), ", ", Bytes, ", ", Written, ", 0}"));
    for (size_t Number = 0; Number < R.HostReads.size(); ++Number)
      Entries.push_back(cat("{", Emitter.emit(R.HostReads[Number].Address),
                            ", ", R.HostReads[Number].Bytes, ", 0, ",
                            plan::hostReadBit(Number), "ULL}"));
    Out.line("const struct stencilc_scalar held[] = {", join(Entries), "};");
    Out.line("return held[number];");
  }

  void setRange(ScalarEmitter &Emitter, const std::string &Box, int Axis,
                Expr Lo, Expr Hi) {
    const std::vector<std::string> Ends = Emitter.emit({Lo, Hi});
    Out.line("stencilc_set_range(", Box, ", ", Axis, ", ", join(Ends), ");");
  }

  void writeBounds() {
    auto Body =
        function("void ", "bounds",
                 ", struct stencilc_box *domains, struct stencilc_box *rings");
    ScalarEmitter Emitter(Out, R);
    for (size_t Number = 0; Number < R.Stages.size(); ++Number) {
      const Stage &S = R.Stages[Number];
      const std::string Box = cat("domains + ", Number);
      for (int Axis = 0; Axis < MaxAxes; ++Axis)
        if (Axis < R.Axes && !S.Points)
          setRange(Emitter, Box, Axis, S.Domain[Axis].Lo.Start,
                   S.Domain[Axis].Hi.Start);
        else
          setRange(Emitter, Box, Axis, integer(0),
                   Axis == 0 ? S.Points->Count : integer(1));
    }
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      if (const auto &Ring = P.Found->Dependences.Periodic[Axis])
        setRange(Emitter, "rings", Axis, Ring->Lo, Ring->Hi);
  }

  void writeLayout() {
    auto Body = function("void ", "layout", ", struct stencilc_array *arrays");
    ScalarEmitter Emitter(Out, R);
    for (size_t Number = 0; Number < R.Buffers.size(); ++Number) {
      const Buffer &B = R.Buffers[Number];
      Out.line("/* ", identifierFrom(B.Name), " */");
      auto Set = [&](const std::string &Field, Expr Value) {
        if (Value)
          Out.line("arrays[", Number, "].", Field, " = ", Emitter.emit(Value),
                   ";");
      };
      Set("origin", B.Base);
      Set("step_stride", B.StepStride);
      Set("item_stride", B.ItemStride);
      for (int Axis = 0; Axis < MaxAxes; ++Axis) {
        const bool Bytes = B.LookupBytes && Axis == 0;
        Set(cat("stride[", Axis, "]"), Bytes ? integer(1) : B.Stride[Axis]);
      }
    }
  }

  Writer &Out;
  const plan::Plan &P;
  const plan::Descriptor &D;
  const Region &R;
  std::set<std::string> Fields;
};

} // namespace

std::set<std::string> emitControl(Writer &Out, const plan::Plan &P,
                                  const plan::Descriptor &D) {
  return ControlWriter(Out, P, D).write();
}

} // namespace stencilc::codegen
