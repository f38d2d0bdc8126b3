#include "frontend/model/Sizes.h"

#include "frontend/eval/Names.h"
#include "frontend/model/Nests.h"
#include "ir/Affine.h"

#include <algorithm>

namespace stencilc::frontend {

/// The resolved addresses that the step reads.
static std::vector<Expr> readAddresses(const Trace &Step,
                                       Recurrences &Evolution) {
  std::vector<Expr> Addresses;
  for (Expr Part : ir::nodesOf(expressionsOf(Step)))
    if (Part->Kind == Op::Lookup)
      Addresses.push_back(Evolution.resolve(Part->Operands[0]));
  return Addresses;
}

/// The resolved addresses that it stores to, and the bounds of its loops.
static std::vector<Expr> storesAndBounds(const Trace &Step,
                                         Recurrences &Evolution) {
  std::vector<Expr> Roots;
  for (const Effect &Each : Step.Effects) {
    Roots.push_back(Evolution.resolve(Each.Address));
    for (const int Loop : Each.Loops)
      for (Expr Part : {Step.Sweeps[Loop].Lo, Step.Sweeps[Loop].Hi,
                        Step.Sweeps[Loop].Stride})
        Roots.push_back(Evolution.resolve(Part));
  }
  return Roots;
}

ExprSet sizesOf(const Trace &Step, Recurrences &Evolution,
                SymbolTable &Symbols) {
  std::vector<Expr> Roots = storesAndBounds(Step, Evolution);
  std::ranges::copy(readAddresses(Step, Evolution), std::back_inserter(Roots));
  for (Expr Part : ir::nodesOf(expressionsOf(Step)))
    if (ir::isComparison(Part->Kind) && Symbols.depends(Part) & OnCounters &&
        !(Symbols.depends(Part) & OnRead))
      Roots.push_back(Evolution.resolve(Part));
  ExprSet Sizes;
  for (Expr Part : ir::nodesOf(Roots))
    if (Symbols.symbol(Part, Symbol::Form::Scalar) &&
        isInteger(Part->ValueType) && !Symbols.isPointer(Part) &&
        (Evolution.isCertain(Part) || Step.CertainInSweeps.contains(Part) ||
         Symbols.variableOf(Symbols.symbol(Part)->Root)) &&
        (!Step.changes(Part) || Evolution.resolve(Part) == Part))
      Sizes.insert(Part);
  return Sizes;
}

std::optional<Polynomial> multipliedOut(Expr Formula) {
  constexpr size_t MostParts = 64;
  const std::vector<Expr> Parts = ir::nodesOf({Formula});
  std::map<Expr, Polynomial> Known;
  for (Expr Part : Parts) {
    if (isReal(Part->ValueType) || sizeOf(Part->ValueType) < 8)
      continue;
    const auto Of = [&](int Index) { return Known[Part->Operands[Index]]; };
    const Polynomial &Value = Known[Part] =
        Part->Kind == Op::Add        ? Of(0) + Of(1)
        : Part->Kind == Op::Subtract ? Of(0) - Of(1)
        : Part->Kind == Op::Multiply ? Of(0) * Of(1)
                                     : Polynomial::of(Part);
    if (Parts.size() > MostParts || Value.Terms.size() > MostParts ||
        (Value != 0 &&
         Value.Terms.rbegin()->first.size() > size_t{2} * ir::MaxAxes))
      return std::nullopt;
  }
  return Known.contains(Formula) ? Known[Formula] : Polynomial::of(Formula);
}

void assumeEqual(Expr Scalar, const Polynomial &Value, Assumptions &Into) {
  Into.Equal[Scalar] = Scalar->ValueType == Type::U64
                           ? ir::convert(Value.expr(), Type::U64)
                           : exactly(Value.expr(), Scalar->ValueType);
}

/// The simplest sizes stand for the program's inputs, and the others are
/// expressed by them.
static void relateByFormulas(const ExprSet &Sizes, const SetUp &Before,
                             SymbolTable &Symbols, Assumptions &Into) {
  std::vector<std::pair<Polynomial, Expr>> Formulas;
  for (Expr Size : Sizes) {
    const auto Value = Before.valueOf(Size, Symbols);
    if (Value && Value->Formula) {
      if (const auto Formula = multipliedOut(Value->Formula))
        Formulas.emplace_back(*Formula, Size);
    } else if (Value && std::abs(Value->Number) <= MaxRadius &&
               pathOf(Symbols, Size).Suffix.ends_with("]")) {
      // A variable of its own with a small value is likely to be an option.
      assumeEqual(Size, Value->Number, Into);
    }
  }
  std::ranges::stable_sort(Formulas, {}, [](const auto &Each) {
    const auto &Terms = Each.first.Terms;
    return std::pair(Terms.empty() ? 0 : Terms.rbegin()->first.size(),
                     Terms.size());
  });
  std::map<Expr, Polynomial, ir::ById> Inputs;
  for (auto [Formula, Size] : Formulas) {
    std::vector<Expr> Unknown;
    for (Expr Input : Formula.atoms())
      if (Inputs.contains(Input))
        Formula = Formula.with(Input, Inputs[Input]);
      else
        Unknown.push_back(Input);
    if (Unknown.empty())
      assumeEqual(Size, Formula, Into);
    else if (Unknown.size() == 1 && Formula.coefficient(Unknown[0]) == 1)
      Inputs[Unknown[0]] = Polynomial::of(Size) - Formula.with(Unknown[0], 0);
  }
}

/// An offset that only reads of a 2-D grid use, and both add and subtract, is
/// taken to be the length of its rows.
static void relateByOffsets(const Trace &Step, Recurrences &Evolution,
                            const ExprSet &Sizes, SymbolTable &Symbols,
                            Assumptions &Into) {
  const std::vector<Expr> Elsewhere =
      ir::nodesOf(storesAndBounds(Step, Evolution));
  std::vector<Polynomial> Reads;
  for (Expr Address : readAddresses(Step, Evolution))
    if (Evolution.isWritten(Address))
      Reads.push_back(Expander(Symbols).modular(Address));
  for (Expr Size : Sizes) {
    if (Into.Equal.contains(Size) ||
        std::ranges::binary_search(Elsewhere, Size, ir::ById()))
      continue;
    Expr Atom = Polynomial::of(Size).expr();
    for (const Polynomial &Read : Reads) {
      const Polynomial Element = Read.coefficient(Atom);
      if (Element.constant().value_or(0) <= 0 ||
          std::ranges::count(Reads,
                             Read - 2 * Element * Polynomial::of(Size)) == 0)
        continue;
      std::vector<Polynomial> Strides;
      for (Expr Counter : Read.atoms())
        if (Symbols.symbol(Counter, Symbol::Form::Counter))
          Strides.push_back(Read.coefficient(Counter));
      const bool IsFlat =
          Strides.size() == 2 && std::erase(Strides, Element) == 1;
      if (const auto Row =
              IsFlat ? exactQuotient(Strides[0], Element) : std::nullopt;
          Row && !(depends(Symbols, *Row) & Varying) &&
          !contains(Row->expr(), Size))
        assumeEqual(Size, *Row, Into);
    }
  }
}

std::optional<Assumptions> relateSizes(const Trace &Step,
                                       Recurrences &Evolution,
                                       const Assumptions &Assumed,
                                       const SetUp *Before,
                                       SymbolTable &Symbols) {
  const ExprSet Sizes = sizesOf(Step, Evolution, Symbols);
  Assumptions Revised = Assumed;
  if (Before)
    relateByFormulas(Sizes, *Before, Symbols, Revised);
  if (Revised.Equal.size() == Assumed.Equal.size())
    relateByOffsets(Step, Evolution, Sizes, Symbols, Revised);
  if (Revised.Equal.size() == Assumed.Equal.size())
    return std::nullopt;
  return Revised;
}

/// Whether the addresses share a pointer, and differ by more than a constant.
static bool shareRoot(Expr A, Expr B) {
  const auto RootOf = [](Expr Base) {
    return Base->Kind == Op::Add ? Base->Operands[0] : Base;
  };
  const auto OffsetOf = [](Expr Base) {
    return Base->Kind == Op::Add ? Base->Operands[1] : ir::integer(0);
  };
  return RootOf(A) == RootOf(B) &&
         !ir::constantDifference(OffsetOf(A), OffsetOf(B));
}

bool mayHaveHiddenRelations(const ir::Region &R) {
  if (std::ranges::any_of(R.Guards, [](const ir::Guard &Each) {
        return (Each.Reason == "index-range" || Each.Reason == "partial-row") &&
               std::ranges::count(ir::nodesOf({Each.Holds}), Op::Parameter,
                                  &ir::Node::Kind) > 1;
      }))
    return true;
  for (int First = 0; First < std::ssize(R.Buffers); ++First)
    for (int Second = 0; Second < First; ++Second)
      if (shareRoot(R.Buffers[First].Base, R.Buffers[Second].Base) &&
          (ir::isWritten(R, First) || ir::isWritten(R, Second)))
        return true;
  return std::ranges::any_of(R.Stages, [&](const ir::Stage &Each) {
    return std::ranges::any_of(ir::loadsOf(Each), [&](const ir::Access &Load) {
      return ir::isWritten(R, Load.Buffer) &&
             std::ranges::count(Load.At, ir::Index::Form::Fixed,
                                &ir::Index::Kind) > 0;
    });
  });
}

} // namespace stencilc::frontend
