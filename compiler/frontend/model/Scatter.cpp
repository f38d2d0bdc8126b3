#include "frontend/model/Scatter.h"

#include <algorithm>
#include <span>

namespace stencilc::frontend {
namespace {

class ScatterMerger {
public:
  ScatterMerger(const Nest &First, int64_t Count, Recurrences &Evolution,
                SymbolTable &Symbols)
      : First(First), Loop(First.Loops[0]), Evolution(Evolution),
        Symbols(Symbols),
        Part(ir::binary(Op::Remainder, Loop.Counter, ir::integer(Count))),
        Source((Loop.Lo + Polynomial::of(ir::binary(Op::Divide, Loop.Counter,
                                                    ir::integer(Count))))
                   .expr()) {}

  /// Fails if a store reads a grid anywhere but at its own element.
  std::optional<Nest> merge(const std::vector<const Nest *> &Stores) {
    std::vector<Expr> Addresses, Values, Conditions;
    for (const Nest *Each : Stores) {
      const Effect &Store = Each->Action;
      Rewriter Restate(
          [&](Expr E, Rewriter &Self) { return restate(E, *Each, Self); });
      Addresses.push_back(Restate(Store.Address));
      Values.push_back(Restate(Store.Value));
      Conditions.push_back(Store.When.empty()
                               ? ir::integer(1, Type::I32)
                               : ir::both(Restate(allOf(Store.When)),
                                          ir::integer(1, Type::I32)));
    }
    if (!IsPossible)
      return std::nullopt;
    Nest Merged = First;
    Merged.Loops[0].Lo = 0;
    Merged.Loops[0].Hi = (Loop.Hi - Loop.Lo) * std::ssize(Stores);
    Expr Address = Merged.Action.Address = choose(Addresses);
    Expr Old = readAt(Address, First.Action.Value->ValueType);
    Merged.Action.Value = substitute(choose(Values), ownElement(), Old);
    Merged.Action.When.clear();
    if (Expr When = choose(Conditions); !ir::constantOf(When))
      Merged.Action.When = {substitute(When, ownElement(), Old)};
    return Merged;
  }

private:
  /// Stands for the old value of whichever element is stored to.
  Expr ownElement() const {
    return ir::reduced(0, First.Action.Value->ValueType);
  }

  Expr readAt(Expr Address, Type T) {
    return Symbols.read(Address,
                        {First.Order / 2, Loop.Source, T, First.Action.Where});
  }

  /// A value in terms of the longer list, with all reads made at its start.
  Expr restate(Expr E, const Nest &In, Rewriter &Self) {
    if (E == Loop.Counter)
      return Source;
    if (E->Kind != Op::Lookup || Symbols.readInfo(E).Loop != Loop.Source)
      return nullptr;
    const ReadInfo &Info = Symbols.readInfo(E);
    Expr Address = Self(E->Operands[0]);
    if (Symbols.isPointer(E) || !Evolution.isWritten(E->Operands[0]))
      return readAt(Address, Info.ValueType);
    IsPossible &= Info.EffectsBefore == In.Order / 2 &&
                  E->ValueType == ownElement()->ValueType &&
                  !contains(In.Action.Address, E) &&
                  Address == Self(In.Action.Address);
    return E->ValueType == ownElement()->ValueType ? ownElement() : E;
  }

  /// The value of the current part. What all have in common is kept outside the
  /// selection, so that an address keeps its root and its strides.
  Expr choose(const std::vector<Expr> &Parts) {
    if (std::ranges::count(Parts, Parts[0]) == std::ssize(Parts))
      return Parts[0];
    Expr &Chosen = Known[Parts];
    if (!Chosen)
      Chosen = chooseInside(Parts);
    if (!Chosen) {
      Chosen = Parts.back();
      for (int64_t Place = std::ssize(Parts) - 2; Place >= 0; --Place)
        Chosen = ir::select(ir::binary(Op::Equal, Part, ir::integer(Place)),
                            Parts[Place], Chosen);
    }
    return Chosen;
  }

  /// Null unless the parts are the same operation, which cannot fail.
  Expr chooseInside(const std::vector<Expr> &Parts) {
    Expr Like = Parts[0];
    const bool Reads = Like->Kind == Op::Lookup;
    const bool Rounds = isReal(Like->ValueType) && !Reads;
    if (Like->Operands.empty() || (Reads && !Symbols.isPointer(Like)) ||
        (!Reads && Like->Kind != Op::Add && Like->Kind != Op::Multiply &&
         Like->Kind != Op::Convert &&
         !(Rounds && Like->Kind == Op::Subtract)) ||
        !std::ranges::all_of(Parts, [&](Expr Other) {
          return Other->Kind == Like->Kind &&
                 Other->ValueType == Like->ValueType &&
                 Symbols.isPointer(Other) == Symbols.isPointer(Like) &&
                 std::ranges::equal(Other->Operands, Like->Operands, {},
                                    &ir::Node::ValueType, &ir::Node::ValueType);
        }))
      return nullptr;
    std::vector<Expr> Operands;
    for (size_t Place = 0; Place < Like->Operands.size(); ++Place) {
      std::vector<Expr> Column = Parts;
      for (Expr &Each : Column)
        Each = Each->Operands[Place];
      Operands.push_back(choose(Column));
    }
    return Reads ? readAt(Operands[0], Type::Pointer)
                 : ir::withOperands(Like, Operands);
  }

  const Nest &First;
  NestLoop Loop;
  Recurrences &Evolution;
  SymbolTable &Symbols;
  Expr Part, Source; ///< Which store, and for which source.
  bool IsPossible = true;
  std::map<std::vector<Expr>, Expr> Known;
};

/// Whether it stores, in one plain loop, where a table says.
bool isScatter(const Nest &Store, SymbolTable &Symbols) {
  return Store.Action.Address && Store.Loops.size() == 1 &&
         !Store.Loops[0].Descending && Store.Congruences.empty() &&
         Store.Loops[0].Stride == 1 && !Store.Loops[0].IsCut &&
         std::ranges::any_of(
             ir::nodesOf({Store.Action.Address}), [&](Expr Part) {
               return Part->Kind == Op::Lookup && !Symbols.isPointer(Part) &&
                      Symbols.depends(Part) & OnCounters;
             });
}

/// The pointers in an address that are not loaded from a table.
ExprSet rootsOf(Expr Address, const SymbolTable &Symbols) {
  if (Symbols.isPointer(Address) && Address->Kind != Op::Lookup)
    return {Address};
  ExprSet Roots;
  if (Address->Kind != Op::Lookup || Symbols.isPointer(Address))
    for (Expr Operand : Address->Operands)
      if (Address->Kind != Op::Multiply)
        Roots.merge(rootsOf(Operand, Symbols));
  return Roots;
}

} // namespace

void mergeScatters(std::vector<Nest> &Nests, Recurrences &Evolution,
                   SymbolTable &Symbols) {
  for (size_t Number = 0; Number < Nests.size(); ++Number) {
    const Nest &First = Nests[Number];
    if (!isScatter(First, Symbols))
      continue;
    std::vector<const Nest *> Stores;
    for (const Nest &Each : std::span(Nests).subspan(Number))
      if (Each.Loops == First.Loops && Each.Enabled == First.Enabled &&
          isScatter(Each, Symbols) &&
          Each.Action.Value->ValueType == First.Action.Value->ValueType &&
          rootsOf(Each.Action.Address, Symbols) ==
              rootsOf(First.Action.Address, Symbols))
        Stores.push_back(&Each);
    if (std::ranges::all_of(Stores, [&](const Nest *Each) {
          return Each->Action.Address == First.Action.Address;
        }))
      continue;
    const std::optional<Nest> Merged =
        ScatterMerger(First, std::ssize(Stores), Evolution, Symbols)
            .merge(Stores);
    if (!Merged)
      continue;
    // From the back, so that the others stay where they are.
    for (; Stores.size() > 1; Stores.pop_back())
      Nests.erase(Nests.begin() + (Stores.back() - Nests.data()));
    Nests[Number] = *Merged;
  }
}

} // namespace stencilc::frontend
