#include "frontend/model/Blocks.h"

#include "frontend/model/Normalise.h"
#include "frontend/model/Reindex.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {
namespace {

/// Builds invariant tests which imply that something holds for every value of a
/// counter in a range. Where it finds none, it gives a test that never holds.
class ForAll {
public:
  ForAll(Expr Counter, Interval Range, SymbolTable &Symbols)
      : Counter(Counter), Range(std::move(Range)), Symbols(Symbols) {}

  Expr holds(Op Kind, const Polynomial &Value) {
    for (Expr Atom : Value.atoms())
      if (Atom != Counter && Symbols.depends(Atom) & Varying)
        return byCases(Kind, Value, Atom);
    const bool IsLinear = Value.coefficient(Counter).coefficient(Counter) == 0;
    // A polynomial identity is wanted here, not one that may hold by chance.
    if (!IsLinear || (Kind == Op::Equal && Value.coefficient(Counter) != 0))
      return never();
    const auto AtEnds = [&](Op Relation) {
      const auto At = [&](const Polynomial &End) {
        return ir::binary(Relation, Value.with(Counter, End).expr(),
                          ir::integer(0));
      };
      return both(At(Range.First), At(Range.Last));
    };
    return Kind == Op::NotEqual
               ? ir::either(AtEnds(Op::Less), AtEnds(Op::Greater))
               : AtEnds(Kind);
  }

private:
  static Expr never() { return ir::integer(0, Type::I32); }
  static Expr both(Expr A, Expr B) {
    return A == never() || B == never() ? never() : A == B ? A : ir::both(A, B);
  }

  /// The checks that an expansion needs must hold throughout as well.
  Expr withChecks(Expr Test, const Expander &Expand) {
    for (const Polynomial &Check : Expand.Checks)
      Test = both(Test, holds(Op::GreaterEqual, Check));
    return Test;
  }

  Expr passes(Expr Test) {
    if (!(Symbols.depends(Test) & Varying))
      return bareTest(ir::unary(Op::Not, ir::unary(Op::Not, Test)));
    Expander Expand(Symbols);
    const auto Comparison = Expand.relation(Test);
    return Comparison
               ? withChecks(holds(Comparison->Kind, Comparison->Value), Expand)
               : never();
  }

  /// It is enough that one arm of a selection is taken throughout, and does; or
  /// that both do.
  Expr byCases(Op Kind, const Polynomial &Value, Expr Atom) {
    Expr Choice = Atom->Kind == Op::Convert ? Atom->Operands[0] : Atom;
    if (ir::isComparison(Choice->Kind) || Choice->Kind == Op::Not)
      Choice = ir::select(Choice, ir::integer(1), ir::integer(0));
    if (Choice->Kind != Op::Select || !isInteger(Choice->ValueType))
      return never();
    const auto InArm = [&](int Arm) {
      Expander Expand(Symbols);
      const Polynomial Taken = Expand.exact(Choice->Operands[Arm]);
      return withChecks(holds(Kind, Value.with(Atom, Taken)), Expand);
    };
    Expr Test = Choice->Operands[0], Then = InArm(1), Else = InArm(2);
    Expr Any = both(Then, Else);
    for (Expr Case :
         {both(passes(Test), Then), both(passes(negation(Test)), Else)})
      Any = Case == never() ? Any : ir::either(Any, Case);
    return Any;
  }

  Expr Counter;
  Interval Range;
  SymbolTable &Symbols;
};

/// A bound that is the least, or the greatest, of `Moving` and of some limits
/// that are the same for every block.
struct LimitedBound {
  Polynomial Moving;
  std::vector<Polynomial> Limits;
};

/// One attempt to merge two loops of a nest. The position in the whole is the
/// inner counter plus `Scale` times the outer one.
class BlockMerger {
public:
  BlockMerger(const Nest &Source, size_t Outer, size_t Inner,
              const Polynomial &Scale, RegionContext &Context)
      : Source(Source), Outer(Outer), Inner(Inner), Blocks(Source.Loops[Outer]),
        Offset(Scale * Polynomial::of(Blocks.Counter)),
        Builder(Context.Builder), Symbols(Context.Symbols), Expand(Symbols),
        Last(Blocks.Lo +
             divided(Blocks.Hi - Blocks.Lo - 1, Blocks.Stride) * Blocks.Stride),
        Start(withoutLimits(Source.Loops[Inner].Lo + Offset, -1)),
        End(withoutLimits(Source.Loops[Inner].Hi + Offset, 1)) {}

  /// The length of all the blocks, if nothing but the loops' bounds shows that
  /// they are no rows of a grid.
  std::optional<Polynomial> rowLength() const {
    Polynomial Length = End.Moving - Start.Moving;
    if (!Start.Limits.empty() || !End.Limits.empty() ||
        depends(Symbols, Length) & Varying)
      return std::nullopt;
    return Length;
  }

  /// Whether the blocks can follow each other.
  bool areContiguous() {
    const unsigned Bits =
        depends(Symbols, Start.Moving) | depends(Symbols, End.Moving);
    if ((Bits & Varying) != Symbols.depends(Blocks.Counter))
      return false;
    const Polynomial Gap = at(Start.Moving, next()) - at(End.Moving, current());
    if (Gap == 0 && findSlopes())
      return true;
    if (!Start.Limits.empty() || !End.Limits.empty() || rowLength())
      return false;
    ForAll Before(Blocks.Counter, {Blocks.Lo, Last - Blocks.Stride}, Symbols);
    Expr Meet = Before.holds(Op::Equal, Gap);
    Expr Rise = Before.holds(Op::GreaterEqual, End.Moving - Start.Moving);
    if (ir::constantOf(Meet) == 0 || ir::constantOf(Rise) == 0)
      return false;
    Meeting = ir::either(ir::binary(Op::Equal, Last.expr(), Blocks.Lo.expr()),
                         ir::both(Meet, Rise));
    return !(Symbols.depends(Meeting) & Varying);
  }

  /// The merged nest, unless something depends on the block itself.
  std::optional<Nest> merge() {
    Nest Merged = Source;
    NestLoop &Whole = Merged.Loops[Inner];
    const Polynomial First = at(Start.Moving, Blocks.Lo);
    const bool IsExact = endsWithBlocks();
    if (!IsExact && depends(Symbols, Last) & Varying)
      return std::nullopt;
    Whole.Lo = First;
    Whole.Hi = IsExact ? End.Limits[0] : at(End.Moving, Last);
    for (const Polynomial &Limit : Start.Limits)
      Whole.Lo = greater(Whole.Lo, Limit);
    for (const Polynomial &Limit : End.Limits)
      Whole.Hi = lesser(Whole.Hi, Limit);
    reindex(Merged,
            {{Whole.Counter, (Polynomial::of(Whole.Counter) - Offset).expr()}},
            Builder, Symbols);
    if (usesCounter(Merged, Blocks.Counter, Symbols))
      return std::nullopt;
    addGuards(IsExact);
    Whole.Hi = simplest(Whole.Hi, Builder, Symbols);
    Merged.IsReordered |=
        Inner != Outer + 1 || Whole.Descending || Source.IsBulk;
    Merged.Blocks.insert(Merged.Blocks.end(),
                         {Blocks.Source, Polynomial::of(Whole.Counter),
                          Source.Loops[Inner].Lo + Offset,
                          Source.Loops[Inner].Hi + Offset});
    Merged.Loops.erase(Merged.Loops.begin() + Outer);
    return Merged;
  }

private:
  Polynomial current() const { return Polynomial::of(Blocks.Counter); }
  Polynomial next() const { return current() + Blocks.Stride; }
  bool moves(const Polynomial &P) const {
    return depends(Symbols, P) & Symbols.depends(Blocks.Counter);
  }

  Polynomial at(const Polynomial &Bound, const Polynomial &Block) {
    return Expand.exact(
        normalForm(substitute(Bound.expr(), Blocks.Counter, Block.expr()),
                   boxOf(Source.Loops), Builder, Symbols));
  }

  /// Takes apart a minimum (`Sign` is 1) or a maximum, written as a selection.
  LimitedBound withoutLimits(const Polynomial &Bound, int Sign) {
    for (Expr Atom : Bound.atoms()) {
      Expr Choice = Atom->Kind == Op::Convert ? Atom->Operands[0] : Atom;
      if (Choice->Kind != Op::Select || !isInteger(Choice->ValueType) ||
          !moves(Polynomial::of(Atom)))
        continue;
      const auto Test = Expand.relation(Choice->Operands[0]);
      const Polynomial X = Bound.with(Atom, Expand.exact(Choice->Operands[1]));
      const Polynomial Y = Bound.with(Atom, Expand.exact(Choice->Operands[2]));
      if (!Test || Test->Kind != Op::GreaterEqual || moves(X) == moves(Y) ||
          (Test->Value != Sign * (Y - X) && Test->Value != Sign * (Y - X) - 1))
        continue;
      LimitedBound Parts = withoutLimits(moves(X) ? X : Y, Sign);
      Parts.Limits.push_back(moves(X) ? Y : X);
      return Parts;
    }
    return {Bound, {}};
  }

  /// Finds what must not be negative for the blocks' starts never to fall, as
  /// with `b * size` or `b * n / count`.
  bool findSlopes() {
    const auto AddLinear = [&](const Polynomial &P) {
      const Polynomial &Slope =
          Slopes.emplace_back(P.coefficient(Blocks.Counter));
      return !moves(Slope) && !moves(P.with(Blocks.Counter, 0)) &&
             typical(Symbols, Slope) >= 0;
    };
    Polynomial Linear = Start.Moving;
    for (Expr Atom : Start.Moving.atoms()) {
      if (Atom == Blocks.Counter || !moves(Polynomial::of(Atom)))
        continue;
      Expr Part = Atom->Kind == Op::Convert ? Atom->Operands[0] : Atom;
      if (Part->Kind != Op::Divide || !isInteger(Part->ValueType) ||
          Linear.coefficient(Atom).constant() <= 0 ||
          Symbols.depends(Part->Operands[1]) & Varying ||
          !AddLinear(Expand.exact(Part->Operands[0])))
        return false;
      Slopes.push_back(Expand.exact(Part->Operands[1]) - 1);
      Linear = Linear.with(Atom, 0);
    }
    return AddLinear(Linear);
  }

  /// Whether the first limit is where a block at the end of the outer loop's
  /// range would start. The blocks then reach it, whatever their size.
  bool endsWithBlocks() {
    return !End.Limits.empty() &&
           (at(Start.Moving, Blocks.Hi) - End.Limits[0]).constant() >= 0;
  }

  void addGuards(bool IsExact) {
    Box Points = boxOf(Source.Loops);
    if (!IsExact) {
      Builder.require(Blocks.Hi - Blocks.Lo - 1, {}, "empty");
      Points[Blocks.Counter].Last = Last;
    }
    if (Meeting) {
      Builder.guard(Meeting, "uneven-blocks");
      Builder.require(at(End.Moving - Start.Moving, Last), {}, "uneven-blocks");
    } else {
      for (const Polynomial &Slope : Slopes)
        Builder.require(Slope, {}, "uneven-blocks");
    }
    for (const Polynomial &Check : Expand.Checks)
      Builder.require(Check, Points);
  }

  const Nest &Source;
  size_t Outer, Inner;
  const NestLoop &Blocks;
  Polynomial Offset;
  RegionBuilder &Builder;
  SymbolTable &Symbols;
  Expander Expand;
  Polynomial Last; ///< The last value of the outer counter.
  LimitedBound Start, End;
  std::vector<Polynomial> Slopes;
  /// If set, the test that each block ends where the next one starts.
  Expr Meeting = nullptr;
};

class BlockFinder {
public:
  BlockFinder(const std::vector<Nest> &Nests, RegionContext &Context)
      : Nests(Nests), Context(Context), Symbols(Context.Symbols) {}

  /// Merges one pair of the nest's loops, innermost first.
  bool mergeOne(Nest &Changed) {
    if (Changed.Loops.size() < 2)
      return false;
    Nest Store;
    Store.Action.Address = Changed.Action.Address;
    const std::vector<Polynomial> Own =
        addressesOf(Store.Action.Address ? Store : Changed, Symbols);
    for (size_t Outer = Changed.Loops.size(); Outer-- > 0;)
      for (size_t Inner = Outer + 1; Inner < Changed.Loops.size(); ++Inner)
        if (auto Merged = merged(Changed, Own, Outer, Inner)) {
          Changed = std::move(*Merged);
          return true;
        }
    return false;
  }

private:
  static bool hasNeighbours(const std::vector<Polynomial> &Among,
                            const Polynomial &Bytes) {
    return std::ranges::any_of(Among, [&](const Polynomial &Each) {
      return std::ranges::count(Among, Each + Bytes) > 0;
    });
  }

  /// Whether some nest accesses elements that are so far apart.
  bool isRowStride(const Polynomial &Bytes) {
    while (Addresses.size() < Nests.size())
      Addresses.push_back(addressesOf(Nests[Addresses.size()], Symbols));
    const auto [Entry, IsNew] = RowStrides.insert({Bytes.expr(), false});
    if (IsNew)
      Entry->second = std::ranges::any_of(Addresses, [&](const auto &Own) {
        return hasNeighbours(Own, Bytes);
      });
    return Entry->second;
  }

  /// Blocks of one length look like the rows of a grid. They are blocks if no
  /// stencil reaches from one to the same place in the next, and if one reaches
  /// across their ends or there are too many loops for rows.
  bool areBlocks(const Nest &Source, const Polynomial &Stride,
                 const Polynomial &Length, Expr Outer, Expr Inner) {
    if (isRowStride(Stride * Length))
      return false;
    const std::vector<Polynomial> Own = addressesOf(Source, Symbols);
    bool Crosses = false;
    for (const Polynomial &Address : Own)
      for (const int Distance : {1, 2}) {
        const Polynomial Bytes = Address.coefficient(Inner) * Distance;
        if (Bytes != 0 && isRowStride(Bytes * Length))
          return false;
        Crosses |= Bytes != 0 && std::ranges::count(Own, Address + Bytes) > 0;
      }
    const unsigned Both = Symbols.depends(Outer) | Symbols.depends(Inner);
    const bool TestsPosition =
        std::ranges::any_of(Source.Action.When, [&](Expr Test) {
          return (Symbols.depends(Test) & (Both | OnRead)) == Both;
        });
    return Crosses || TestsPosition || Sizes.contains(Length.expr()) ||
           Source.Loops.size() > ir::MaxAxes;
  }

  std::optional<Nest> merged(const Nest &Source,
                             const std::vector<Polynomial> &Own, size_t Outer,
                             size_t Inner) {
    const NestLoop &Blocks = Source.Loops[Outer], &Within = Source.Loops[Inner];
    if (Blocks.Descending || Within.Stride != 1 ||
        depends(Symbols, Blocks.Stride) & Varying)
      return std::nullopt;
    Polynomial Stride, Scale;
    for (const Polynomial &Address : Own) {
      Stride = Address.coefficient(Within.Counter);
      if (Stride == 0)
        continue;
      Scale = quotient(Address.coefficient(Blocks.Counter), Stride);
      break;
    }
    if (depends(Symbols, Scale) & Varying)
      return std::nullopt;
    BlockMerger Merger(Source, Outer, Inner, Scale, Context);
    const auto Length = Merger.rowLength();
    if (!Merger.areContiguous() ||
        (Length && !(Scale == 0 && Stride == 0) &&
         !areBlocks(Source, Stride, *Length, Blocks.Counter, Within.Counter)))
      return std::nullopt;
    auto Merged = Merger.merge();
    if (Merged && Length)
      Sizes.insert(Length->expr());
    return Merged;
  }

  const std::vector<Nest> &Nests;
  RegionContext &Context;
  SymbolTable &Symbols;
  std::vector<std::vector<Polynomial>> Addresses; ///< Of each nest.
  std::map<Expr, bool, ir::ById> RowStrides;
  ExprSet Sizes; ///< Of the blocks of one length that have been found.
};

} // namespace

/// Takes the outer counters out of the bounds of a loop whose length does not
/// depend on them.
static void straighten(Nest &Changed, RegionContext &Context) {
  for (NestLoop &Loop : Changed.Loops) {
    Polynomial Fixed = Loop.Lo;
    for (const NestLoop &Outer : Changed.Loops)
      Fixed = Fixed.with(Outer.Counter, 0);
    const Polynomial Shift = Loop.Lo - Fixed;
    if (Shift == 0 || depends(Context.Symbols, Fixed) & OnCounters ||
        depends(Context.Symbols, Loop.Hi - Shift) & OnCounters)
      continue;
    Loop.Lo = Fixed;
    Loop.Hi = Loop.Hi - Shift;
    reindex(Changed,
            {{Loop.Counter, (Polynomial::of(Loop.Counter) + Shift).expr()}},
            Context.Builder, Context.Symbols);
  }
}

bool mergeBlocks(std::vector<Nest> &Nests, RegionContext &Context) {
  BlockFinder Finder(Nests, Context);
  std::set<int> Blocked; // The outermost loops of the source.
  // A nest that shows a size to be that of blocks may come after another.
  for (size_t Known = SIZE_MAX;
       std::exchange(Known, Blocked.size()) != Blocked.size();)
    for (Nest &Each : Nests) {
      enterNest(Each, Context);
      while (Finder.mergeOne(Each))
        Blocked.insert(Each.Action.Loops[0]);
    }
  for (Nest &Each : Nests) {
    enterNest(Each, Context);
    straighten(Each, Context);
    // Other statements in the loop over blocks run between the blocks.
    if (!Each.Loops.empty() && Blocked.contains(Each.Action.Loops[0]))
      Each.IsReordered |= std::ranges::any_of(Nests, [&](const Nest &Other) {
        return !Other.Loops.empty() && Other.Loops != Each.Loops &&
               Other.Action.Loops[0] == Each.Action.Loops[0];
      });
  }
  return !Blocked.empty();
}

} // namespace stencilc::frontend
