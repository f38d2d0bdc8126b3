#include "frontend/eval/Upwind.h"

#include <algorithm>

namespace stencilc::frontend {

/// One for each axis. Each test doubles the reads.
constexpr int MaxUpwindTests = 3;
constexpr unsigned OnPoint = OnPrevious | OnCounters;

/// Whether it reads a number from an address that moves with the point.
static bool readsCells(Expr E, SymbolTable &Symbols) {
  return std::ranges::any_of(ir::nodesOf({E}), [&](Expr Part) {
    return Part->Kind == Op::Lookup && !Symbols.isPointer(Part) &&
           Symbols.depends(Part->Operands[0]) & OnPoint;
  });
}

/// A test of the grid's values that is evaluated whenever `E` is.
static Expr findCellTest(Expr E, SymbolTable &Symbols) {
  if (E->Kind == Op::Lookup || !readsCells(E, Symbols))
    return nullptr;
  if (E->Kind == Op::Select || ir::isComparison(E->Kind)) {
    Expr Test = E->Kind == Op::Select ? E->Operands[0] : E;
    // The test may itself be on a chosen subscript, as when that is clamped.
    Expr Inner = E->Kind == Op::Select ? findCellTest(Test, Symbols)
                 : isReal(E->Operands[0]->ValueType)
                     ? nullptr
                     : findCellTest(E->Operands[0], Symbols);
    return Inner ? Inner : readsCells(Test, Symbols) ? Test : nullptr;
  }
  for (Expr Operand : E->Operands)
    if (Expr Test = findCellTest(Operand, Symbols))
      return Test;
  return nullptr;
}

static Expr withOutcome(Expr Address, Expr Test, bool Holds) {
  return Rewriter([&](Expr E, Rewriter &Self) -> Expr {
    if (E->Kind == Op::Select && E->Operands[0] == Test)
      return Self(E->Operands[Holds ? 1 : 2]);
    if (E == Test && ir::isComparison(E->Kind))
      return ir::integer(Holds, E->ValueType);
    return E->Kind == Op::Lookup ? E : nullptr;
  })(Address);
}

static std::optional<ChosenAddress> splitOn(Expr Address, SymbolTable &Symbols,
                                            int Tests) {
  Expr Test = Tests > 0 ? findCellTest(Address, Symbols) : nullptr;
  if (!Test)
    return std::nullopt;
  const ChosenAddress Split{Test, withOutcome(Address, Test, true),
                            withOutcome(Address, Test, false)};
  for (Expr Part : {Split.IfTrue, Split.IfFalse})
    if (readsCells(Part, Symbols) ? !splitOn(Part, Symbols, Tests - 1)
                                  : !(Symbols.depends(Part) & OnPoint))
      return std::nullopt;
  return Split;
}

std::optional<ChosenAddress> splitAddress(Expr Address, SymbolTable &Symbols) {
  return Symbols.depends(Address) & OnRead
             ? splitOn(Address, Symbols, MaxUpwindTests)
             : std::nullopt;
}

} // namespace stencilc::frontend
