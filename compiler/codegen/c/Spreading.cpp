#include "codegen/c/Spreading.h"

#include "codegen/c/ScalarEmitter.h"
#include "plan/Findings.h"

#include <algorithm>

namespace stencilc::codegen {

using namespace ir;

bool usesMpi(const plan::Plan &P) {
  return P.Asked.Mpi || !P.Region.Exchanges.empty();
}

Region regionForKernels(const plan::Plan &P) {
  Region R = P.Found->Divisions.Inverted;
  for (int Number = 0; Number < std::ssize(R.Buffers) && usesMpi(P); ++Number)
    if (isScalarInMemory(R.Buffers[Number]))
      R.Buffers[Number].Base = storage(Number);
  return R;
}

namespace {

constexpr const char *Block = "(const struct stencilc_block *block";

class SpreadingWriter {
public:
  SpreadingWriter(Writer &Out, const Region &R) : Out(Out), R(R) {}

  std::string write() {
    const size_t Accesses = writeAccesses();
    const bool Slabs = !R.Exchanges.empty();
    const std::array Exchanges = {Slabs ? writePlaces() : "0",
                                  Slabs ? writeExchanges() : "0",
                                  Slabs ? writeSlab() : "0"};
    Out.blank();
    const std::array Tables = {writeIndexing(), writeLeadingAxes()};
    constexpr std::array Looks = {"NEVER", "AT_PAUSES", "ALWAYS"};
    auto Braces = Out.initializer("static const struct stencilc_spreading ",
                                  nameOf("spreading"));
    Out.line("stencilc_open_", Slabs ? "slabs," : "spread,");
    Out.line(R.Parameters.size(), ", ", Accesses, ", ", R.Exchanges.size(),
             ", /* parameters, accesses, exchanges */");
    Out.line("STENCILC_LOOKS_", Looks[static_cast<int>(R.HostAccesses)], ",");
    Out.line(join(Tables), ", ", nameOf("accesses"), ",");
    Out.line(join(Exchanges), ",");
    return "&" + nameOf("spreading");
  }

private:
  std::string nameOf(const char *Part) const {
    return cat(R.Symbol, "_", Part);
  }

  template <typename List, typename Function>
  std::string writeNumbers(const char *Part, const List &All, Function Value) {
    std::vector<std::string> Texts;
    Texts.reserve(All.size());
    for (const auto &Each : All)
      Texts.push_back(cat(Value(Each)));
    Out.line("static const int ", nameOf(Part), "[] = {", join(Texts), "};");
    return nameOf(Part);
  }

  /// A table that cannot overlap a grid is given the size of one element.
  std::string writeIndexing() {
    return writeNumbers("indexing", R.Buffers, [](const Buffer &B) {
      return !B.LookupBytes ? "STENCILC_BY_POINT"
             : constantOf(B.LookupBytes) == sizeOf(B.Element)
                 ? "STENCILC_BY_VALUE_UNBOUNDED"
                 : "STENCILC_BY_VALUE";
    });
  }

  std::string writeLeadingAxes() {
    return writeNumbers("leading_axis", R.Stages, [](const Stage &S) {
      return S.Points || S.Order[0].Descending ? -1 : S.Order[0].Axis;
    });
  }

  std::string writePlaces() {
    Out.blank();
    return writeNumbers("exchange_places", R.Exchanges,
                        [](const Exchange &E) { return E.Place; });
  }

  /// The part of a condition that the parameters settle: it is false only if
  /// the condition always is.
  static Expr settledPart(Expr Condition) {
    const bool IsConjunction = Condition && Condition->Kind == Op::Select &&
                               constantOf(Condition->Operands[2]) == 0;
    if (IsConjunction && Condition->Variation)
      return both(settledPart(Condition->Operands[0]),
                  Condition->Operands[0]->Variation
                      ? integer(1, Type::I32)
                      : settledPart(Condition->Operands[1]));
    return !Condition || Condition->Variation
               ? integer(1, Type::I32)
               : unary(Op::Not, unary(Op::Not, Condition));
  }

  std::string spellAccess(ScalarEmitter &Emitter, size_t Stage,
                          const Access &Element, bool Stores, Expr Happens) {
    constexpr std::array Forms = {"PLAIN", "CLAMPED", "WRAPPED", "FIXED"};
    std::vector<std::string> Indices;
    Indices.reserve(Element.At.size());
    for (const Index &At : Element.At)
      Indices.push_back(cat("{STENCILC_", Forms[static_cast<int>(At.Kind)],
                            ", ", At.Offset, ", ",
                            At.Lo ? Emitter.emit(At.Lo) : "0", ", ",
                            At.Hi ? Emitter.emit(At.Hi) : "0", "}"));
    return cat("{", Stage, ", ", Element.Buffer, ", ", Stores, ", ",
               Emitter.emit(Happens), ", ", Element.StepOffset, ", {",
               join(Indices), "}}");
  }

  size_t writeAccesses() {
    Out.blank();
    auto Body = Out.block("static void ", nameOf("accesses"), Block,
                          ", struct stencilc_access *out)");
    ScalarEmitter Emitter(Out, R);
    std::vector<std::string> Entries;
    for (size_t Number = 0; Number < R.Stages.size(); ++Number) {
      const Stage &S = R.Stages[Number];
      Expr Any = integer(!S.ReductionUpdates.empty(), Type::I32);
      for (const Store &Assignment : S.Stores) {
        Expr Happens = settledPart(Assignment.Condition);
        Entries.push_back(
            spellAccess(Emitter, Number, Assignment.Element, true, Happens));
        Any = either(Any, Happens);
      }
      for (const Access &Element : loadsOf(S))
        Entries.push_back(spellAccess(Emitter, Number, Element, false, Any));
    }
    if (Entries.empty())
      return 0;
    {
      auto List = Out.initializer("const struct stencilc_access all[]");
      for (const std::string &Entry : Entries)
        Out.line(Entry, ",");
    }
    Out.line("__builtin_memcpy(out, all, sizeof all);");
    return Entries.size();
  }

  std::string writeExchanges() {
    Out.blank();
    auto Body = Out.block("static void ", nameOf("exchanges"), Block,
                          ", long long step, struct stencilc_exchange *out)");
    ScalarEmitter Emitter(Out, R);
    for (size_t Number = 0; Number < R.Exchanges.size(); ++Number) {
      const Exchange &E = R.Exchanges[Number];
      const std::vector<std::string> Texts =
          Emitter.emit({E.Slab, E.Field, E.RowBytes});
      Out.line("out[", Number, "].slab = (void *)(", Texts[0], ");");
      Out.line("out[", Number, "].field = (void *)(", Texts[1], ");");
      Out.line("out[", Number, "].row_bytes = ", Texts[2], ";");
    }
    return nameOf("exchanges");
  }

  std::string writeSlab() {
    Expr Slab = R.Exchanges[0].Slab;
    if (Slab->Variation ||
        std::ranges::count(R.Exchanges, Slab, &Exchange::Slab) !=
            std::ssize(R.Exchanges))
      return "0";
    Out.blank();
    auto Body = Out.block("static void *", nameOf("slab"), Block, ")");
    Out.line("return (void *)(", ScalarEmitter(Out, R).emit(Slab), ");");
    return nameOf("slab");
  }

  Writer &Out;
  const Region &R;
};

} // namespace

std::string emitSpreading(Writer &Out, const plan::Plan &P) {
  return usesMpi(P) ? SpreadingWriter(Out, P.Found->Divisions.Inverted).write()
                    : "0";
}

void emitRegistration(Writer &Out, const plan::Plan &P,
                      const std::string &Descriptor) {
  if (!P.Asked.Mpi || !P.Region.Exchanges.empty())
    return;
  Out.blank();
  Out.line("__attribute__((__constructor__(STENCILC_REGISTER_PRIORITY)))");
  auto Body = Out.block("static void ", P.Region.Symbol, "_register(void)");
  Out.line("stencilc_register(&", Descriptor, ");");
}

} // namespace stencilc::codegen
