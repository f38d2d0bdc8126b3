#include "frontend/model/RowEnds.h"

#include "frontend/model/Normalise.h"
#include "frontend/model/Reindex.h"

#include <algorithm>

namespace stencilc::frontend {

constexpr int64_t MaxPeeledLayers = 4;

/// The reads of grids that `E` makes whatever the counters are.
static void addSureReads(Expr E, ExprSet &Into, ExprSet &Seen,
                         RegionContext &Context) {
  if (!(Context.Symbols.depends(E) & OnRead) || !Seen.insert(E).second)
    return;
  if (E->Kind == Op::Lookup && Context.Evolution.isWritten(E->Operands[0]))
    Into.insert(E->Operands[0]);
  else if (E->Kind != Op::Select ||
           Context.Symbols.depends(E->Operands[0]) & OnRead)
    for (Expr Operand : E->Operands)
      addSureReads(Operand, Into, Seen, Context);
}

/// The least and the greatest offset at which a nest reads along a loop, if
/// they take it beyond the ends of its rows.
static std::pair<int64_t, int64_t>
reachAlongRows(const Nest &Source, size_t Depth, RegionContext &Context) {
  SymbolTable &Symbols = Context.Symbols;
  const NestLoop &Loop = Source.Loops[Depth];
  std::pair<int64_t, int64_t> Reach;
  if (!Source.Action.Address ||
      std::ranges::any_of(Source.Action.When, [&](Expr Test) {
        return Symbols.depends(Test) & Symbols.depends(Loop.Counter) &&
               !(Symbols.depends(Test) & OnRead);
      }))
    return Reach;
  Expander Expand(Symbols);
  const auto Offset = [&](Polynomial Address) {
    for (Expr Atom : Address.atoms())
      if (Symbols.isPointer(Atom) || Symbols.depends(Atom) & Varying)
        Address = Address.with(Atom, 0);
    return Address;
  };
  const Polynomial Stored = Expand.modular(Source.Action.Address);
  const Polynomial Bytes = Stored.coefficient(Loop.Counter);
  Polynomial Row;
  std::optional<int64_t> Unused; // The elements of a row that it leaves out.
  for (const NestLoop &Other : Source.Loops)
    if (const auto Length =
            exactQuotient(Stored.coefficient(Other.Counter), Bytes);
        Length && &Other != &Loop && isNear(*Length, Loop.Hi - Loop.Lo)) {
      Row = *Length * Bytes;
      Unused = (*Length - Loop.Hi + Loop.Lo).constant();
    }
  if (Unused < 0 || Unused > 1)
    return Reach;
  ExprSet Reads, Seen;
  addSureReads(Source.Action.Value, Reads, Seen, Context);
  for (Expr Read : Reads) {
    const Polynomial Address = Expand.modular(Read);
    const Polynomial Apart = Offset(Address) - Offset(Stored);
    const auto Along = exactQuotient(Apart - quotient(Apart, Row) * Row, Bytes);
    if (Along && isNear(*Along, 0) &&
        std::ranges::all_of(Source.Loops, [&](const NestLoop &Each) {
          return Address.coefficient(Each.Counter) ==
                 Stored.coefficient(Each.Counter);
        }))
      Reach = {std::min(Reach.first, Along->constantTerm()),
               std::max(Reach.second, Along->constantTerm())};
  }
  return Reach.second - Reach.first > Unused ? Reach : decltype(Reach)();
}

/// One layer at the low or at the high end, if the nest's tests let it run only
/// there, as with `if (i == 0) v[j] = 0`.
static std::pair<int64_t, int64_t>
onlyLayerOf(const Nest &Source, const NestLoop &Loop, RegionContext &Context) {
  for (Expr Whole : Source.Action.When)
    for (Expr Part : conjunctsOf(Whole)) {
      const auto Test = Expander(Context.Symbols).relation(Part);
      if (!Test || Test->Kind == Op::NotEqual)
        continue;
      const Polynomial Sign = Test->Value.coefficient(Loop.Counter);
      const bool IsEqual = Test->Kind == Op::Equal;
      if ((Sign == -1 || (IsEqual && Sign == 1)) &&
          Test->Value.with(Loop.Counter, Loop.Lo) == 0)
        return {1, 0};
      if ((Sign == 1 || (IsEqual && Sign == -1)) &&
          Test->Value.with(Loop.Counter, Loop.Hi - 1) == 0)
        return {0, 1};
    }
  return {};
}

/// Replaces the tests that change near an end of the whole loop, and have one
/// outcome in this piece of it.
static void decideTests(Nest &Changed, const NestLoop &Piece,
                        const NestLoop &Whole, RegionContext &Context) {
  SymbolTable &Symbols = Context.Symbols;
  const Box Range = boxOf({Piece});
  Rewriter Decide([&](Expr E, Rewriter &) -> Expr {
    if ((!ir::isComparison(E->Kind) && E->Kind != Op::Not) ||
        (Symbols.depends(E) & Varying) != Symbols.depends(Piece.Counter))
      return nullptr;
    const auto Test = Expander(Symbols).relation(E);
    if (!Test || (!isNear(Test->Value.with(Piece.Counter, Whole.Lo), 0) &&
                  !isNear(Test->Value.with(Piece.Counter, Whole.Hi), 0)))
      return nullptr;
    Expander Expand(Symbols, Range);
    const auto Outcome = Expand.decide(E);
    if (!Outcome)
      return nullptr;
    for (const Polynomial &Check : Expand.Checks)
      Context.Builder.require(Check, Range);
    return ir::integer(*Outcome, Type::I32);
  });
  rewriteEffect(Changed.Action, std::ref(Decide));
}

/// The layers at the low and at the high end of a loop whose store is moved.
static std::pair<int64_t, int64_t>
layersOfStore(const Nest &Source, size_t Depth, RegionContext &Context) {
  const NestLoop &Loop = Source.Loops[Depth];
  const auto Chooses = [&](Expr Part) {
    return (Part->Kind == Op::Select || divisionOf(Part)) &&
           (Context.Symbols.depends(Part) & Varying) ==
               Context.Symbols.depends(Loop.Counter);
  };
  if (Source.Action.Address &&
      !(Context.Symbols.depends(Source.Action.Address) &
        Context.Symbols.depends(Loop.Counter)))
    return onlyLayerOf(Source, Loop, Context);
  if (std::ranges::none_of(ir::nodesOf({Source.Action.Address}), Chooses))
    return {};
  std::vector<Polynomial> Checks;
  const Subscript Address =
      subscriptOf(Source.Action.Address, boxOf(Source.Loops), Context.Evolution,
                  Checks, Context.Symbols, Source.Action.Where);
  const auto Rule = Address.Boundaries.find(Loop.Counter);
  if (Rule == Address.Boundaries.end())
    return {};
  return {(Rule->second.Inside.First - Loop.Lo).constantTerm(),
          (Loop.Hi - 1 - Rule->second.Inside.Last).constantTerm()};
}

/// Replaces the choices and remainders in a nest's addresses by what they are
/// throughout the range of one loop.
static void decideSubscripts(Nest &Changed, const NestLoop &Loop,
                             RegionContext &Context) {
  SymbolTable &Symbols = Context.Symbols;
  const Box Range = boxOf({Loop});
  Rewriter Subscripts([&](Expr E, Rewriter &) -> Expr {
    if ((Symbols.depends(E) & Varying) != Symbols.depends(Loop.Counter) ||
        !isInteger(E->ValueType) || (E->Kind != Op::Select && !divisionOf(E)))
      return nullptr;
    Expander Expand(Symbols, Range);
    const Polynomial Value = Expand.modular(E);
    if (depends(Symbols, Value.with(Loop.Counter, 0)) & Varying)
      return nullptr;
    for (const Polynomial &Check : Expand.Checks)
      Context.Builder.require(Check, Range);
    return (Expand.neverWraps(E) ? exactly : ir::convert)(Value.expr(),
                                                          E->ValueType);
  });
  Rewriter Reads([&](Expr E, Rewriter &) {
    return E->Kind == Op::Lookup ? Subscripts.inside(E) : nullptr;
  });
  Expr Address = Subscripts(Changed.Action.Address);
  rewriteEffect(Changed.Action, std::ref(Reads));
  Changed.Action.Address = Address;
}

void cutAtRowEnds(std::vector<Nest> &Nests, RegionContext &Context) {
  forEachLoop(Nests, [&](std::vector<Nest> &Sharing, size_t Depth) {
    if (!mayBeCut(Sharing, Depth, Context.Symbols))
      return;
    int64_t Before = 0, After = 0;
    for (const Nest &Each : Sharing) {
      const auto [Least, Most] = reachAlongRows(Each, Depth, Context);
      const auto [Low, High] = layersOfStore(Each, Depth, Context);
      Before = std::max({Before, -Least, Low});
      After = std::max({After, Most, High});
    }
    const NestLoop Whole = Sharing[0].Loops[Depth];
    const Polynomial Spare = Whole.Hi - Whole.Lo - Before - After;
    if (Before + After == 0 || Before + After > MaxPeeledLayers ||
        Spare.constant().value_or(MaxRadius) < MaxRadius)
      return;
    std::vector<Polynomial> Cuts;
    for (int64_t Layer = 1; Layer <= Before; ++Layer)
      Cuts.push_back(Whole.Lo + Layer);
    for (int64_t Layer = After; Layer > 0; --Layer)
      Cuts.push_back(Whole.Hi - Layer);
    Context.Work.HasCutLoops = true;
    cutLoop(Sharing, Depth, Cuts, Context, [&](Nest &Copy, size_t) {
      Context.Builder.require(Spare - 1, {}, "edges-meet");
      decideTests(Copy, Copy.Loops[Depth], Whole, Context);
      decideSubscripts(Copy, Copy.Loops[Depth], Context);
    });
  });
}

} // namespace stencilc::frontend
