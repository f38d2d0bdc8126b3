#include "frontend/eval/Privatisation.h"

#include "frontend/eval/Coverage.h"
#include "frontend/eval/Names.h"
#include "ir/Errno.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace stencilc::frontend {

static std::vector<Expr> readsOf(const Effect &Action) {
  std::vector<Expr> Roots = Action.When;
  Roots.insert(Roots.end(), {Action.Address, Action.Value});
  std::vector<Expr> Reads = ir::nodesOf(Roots);
  std::erase_if(Reads, [](Expr Part) { return Part->Kind != Op::Lookup; });
  return Reads;
}

std::vector<Expr> addressesOf(const Effect &Action) {
  std::vector<Expr> Addresses;
  if (Action.Address)
    Addresses.push_back(Action.Address);
  for (Expr Read : readsOf(Action))
    Addresses.push_back(Read->Operands[0]);
  return Addresses;
}

std::optional<std::pair<int, double>> strideRank(Expr Address, Expr Counter,
                                                 SymbolTable &Symbols) {
  for (int Level = 0;; ++Level) {
    const Polynomial Stride =
        Expander(Symbols).modular(Address).coefficient(Counter);
    if (Stride != 0)
      return std::pair(Level, std::abs(typical(Symbols, Stride)));
    Expr Row = Symbols.rooted(Address).Root;
    if (!Row || Row->Kind != Op::Lookup)
      return std::nullopt;
    Address = Row->Operands[0];
  }
}

/// Whether the address may be in the array, and does not just use its values.
static bool mayPointInto(Expr Address, Expr Root) {
  return partsOutsideReads(Address).contains(Root);
}

namespace {

/// Expands one array within one outermost sweep.
class ArrayExpander {
public:
  ArrayExpander(Trace &Step, size_t FirstEffect, Expr Root, WorkArray Own,
                SymbolTable &Symbols)
      : Step(Step), FirstEffect(FirstEffect), Root(Root), Symbols(Symbols),
        Own(std::move(Own)) {}

  /// Leaves the trace as it was if it cannot.
  void run() {
    if (!listAccesses())
      return;
    Outer = std::max(Own.Depth, loopsNotIndexing());
    if (Outer > Own.Depth && !mayExpandBeyondScope())
      Outer = Own.Depth;
    if (Outer == 0 || !chooseLayout())
      return;
    const std::vector<Effect> Copies =
        Own.Depth == 0 ? copiesOut() : std::vector<Effect>();
    moveAccesses();
    for (Expr Name = Root; Name && Symbols.symbol(Name);
         Name = Symbols.symbol(Name)->Root)
      Step.Unaliased.insert(Name);
    Step.Effects.insert(Step.Effects.end(), Copies.begin(), Copies.end());
  }

private:
  std::span<Effect> effects() const {
    return std::span(Step.Effects).subspan(FirstEffect);
  }
  const Sweep &loopAt(size_t Depth) const {
    return Step.Sweeps[Accesses[0].Loops[Depth]];
  }

  bool addAccess(ArrayAccess New, Expr Address) {
    if (Symbols.rooted(Address).Root != Root)
      return !mayPointInto(Address, Root);
    New.Offset = Expander(Symbols).modular(Address) - Polynomial::of(Root);
    Accesses.push_back(std::move(New));
    return true;
  }

  bool listAccesses() {
    for (size_t Index = FirstEffect; Index < Step.Effects.size(); ++Index) {
      const Effect &Each = Step.Effects[Index];
      if (Each.Address && !addAccess({nullptr, Index, 2 * Index + 1, Each.Loops,
                                      0, Each.Value->ValueType},
                                     Each.Address))
        return false;
      for (Expr Read : readsOf(Each)) {
        const ReadInfo &Info = Symbols.readInfo(Read);
        if (Info.Loop < 0 || !mayPointInto(Read->Operands[0], Root))
          continue;
        const auto Innermost = std::ranges::find(Each.Loops, Info.Loop);
        if (Innermost == Each.Loops.end() ||
            !addAccess({Read,
                        Index,
                        2 * Info.EffectsBefore,
                        {Each.Loops.begin(), Innermost + 1},
                        0,
                        Info.ValueType},
                       Read->Operands[0]))
          return false;
      }
    }
    return std::ranges::all_of(Accesses, [&](const ArrayAccess &Each) {
      return Each.Loops.size() >= Own.Depth &&
             sizeOf(Each.Element) == sizeOf(Accesses[0].Element);
    });
  }

  /// How many outer loops all accesses share, and use in no subscript.
  size_t loopsNotIndexing() {
    for (size_t Depth = 0;; ++Depth)
      for (const ArrayAccess &Each : Accesses)
        if (Each.Loops.size() == Depth ||
            Each.Loops[Depth] != Accesses[0].Loops[Depth] ||
            depends(Symbols, Each.Offset) &
                Symbols.depends(loopAt(Depth).Counter))
          return Depth;
  }

  /// The access to a grid that follows the most loops, the outer ones among
  /// them; or null.
  Expr findGridAccess() {
    Expr Best = nullptr;
    size_t Most = Outer - 1;
    for (const Effect &Each : effects()) {
      if (Each.Loops.size() < Outer ||
          Each.Loops[Outer - 1] != Accesses[0].Loops[Outer - 1])
        continue;
      for (Expr Address : addressesOf(Each)) {
        size_t Followed = 0;
        while (Followed < Each.Loops.size() &&
               strideRank(Address, Symbols.counter(Followed), Symbols))
          ++Followed;
        if (Followed > Most) {
          Best = Address;
          Most = Followed;
        }
      }
    }
    return Best;
  }

  /// An array that outlives the loops must end up as their last iteration
  /// leaves it, so that iteration has to make every store.
  bool mayExpandBeyondScope() {
    unsigned Uneven = Varying & ~OnCounters;
    for (size_t Depth = 0; Depth < Outer; ++Depth) {
      Uneven |= Symbols.depends(loopAt(Depth).Counter);
      if (ir::constantOf(loopAt(Depth).Stride) != 1)
        return false;
    }
    const auto IsEven = [&](const ArrayAccess &Each) {
      Expr When = allOf(Step.Effects[Each.Effect].When);
      return Each.Read || (isAffineOffset(Each.Offset, Symbols) &&
                           !(When && Symbols.depends(When) & Uneven));
    };
    // Its elements at constant subscripts must not be followed as scalars.
    return std::ranges::none_of(Step.Scalars,
                                [&](Expr Scalar) {
                                  return Symbols.symbol(Scalar)->Root == Root;
                                }) &&
           std::ranges::any_of(Accesses, &ArrayAccess::Read) &&
           (Own.Depth > 0 || Own.IsPrivate ||
            std::ranges::all_of(Accesses, IsEven)) &&
           findGridAccess() && readsAreCovered(Accesses, Outer, Step, Symbols);
  }

  /// The bytes that one iteration of the outer loops needs.
  std::optional<Polynomial> bytesUsed() {
    std::optional<Polynomial> End;
    std::vector<Expr> &Checks = Step.Sweeps[Accesses[0].Loops[0]].Checks;
    const int Size = sizeOf(Accesses[0].Element);
    int64_t Start = 0;
    for (const ArrayAccess &Each : Accesses)
      if (!isAffineOffset(Each.Offset, Symbols))
        return Own.Bytes && ir::constantOf(Own.Bytes) != 0
                   ? std::optional(Expander(Symbols).modular(Own.Bytes))
                   : std::nullopt;
    std::vector<Polynomial> Corners;
    for (const ArrayAccess &Each : Accesses)
      std::ranges::copy(
          atCorners(Each.Offset, innerBoxOf(Each, 0, Step, Symbols)),
          std::back_inserter(Corners));
    for (const Polynomial &Corner : Corners)
      Start = std::min(Start, Corner.constant().value_or(0));
    // Of corners that are a constant apart, only the last can end the range.
    std::map<Expr, int64_t, ir::ById> Farthest;
    for (const Polynomial &Corner : Corners) {
      const int64_t Constant = Corner.constantTerm();
      int64_t &Most =
          Farthest.insert({(Corner - Constant).expr(), Constant}).first->second;
      Most = std::max(Most, Constant);
    }
    for (const auto &[Symbolic, Constant] : Farthest)
      if (!ir::constantOf(Symbolic) || Farthest.size() == 1 ||
          Constant > WidestHalo * Size) {
        const Polynomial Last = Expander(Symbols).modular(Symbolic) + Constant;
        End = End ? greater(*End, Last) : Last;
      }
    for (const Polynomial &Corner : Corners)
      Checks.insert(Checks.end(),
                    {(Corner - Start).expr(), (*End - Corner).expr()});
    return *End + Size - Start;
  }

  /// Gives the work array's axes the order of the grid's. Fails if its size is
  /// not known.
  bool chooseLayout() {
    // `Outer` stands for the array's own subscripts.
    std::vector<size_t> Order;
    for (size_t Depth = Outer + 1; Depth-- > 0;)
      Order.push_back(Depth);
    if (Expr Grid = findGridAccess())
      std::ranges::stable_sort(Order, {}, [&](size_t Depth) {
        return strideRank(Grid, Symbols.counter(Depth), Symbols)
            .value_or(std::pair(MaxLoopDepth, 0.0));
      });
    const int Size = sizeOf(Accesses[0].Element);
    Polynomial Elements = 1;
    Expander Expand(Symbols);
    for (const size_t Depth : Order) {
      if (Depth == Outer) {
        Scale = Elements;
        const auto Bytes = Depth == Order.back() ? Size : bytesUsed();
        if (!Bytes)
          return false;
        Elements = Elements * divided(*Bytes, Size);
        continue;
      }
      const Sweep &Range = loopAt(Depth);
      const Polynomial Lo = Expand.exact(Range.Lo);
      const int64_t Halo = Lo.constant().value_or(-1);
      const Polynomial First = Halo >= 0 && Halo <= WidestHalo ? 0 : Lo;
      Shift = Shift + (Polynomial::of(Range.Counter) - First) * Elements * Size;
      Elements = Elements * (Expand.exact(Range.Hi) - First);
    }
    if (depends(Symbols, Elements) & Varying)
      return false;
    Expanded = Symbols.workArray(nameOf(Symbols, Root));
    return true;
  }

  Expr expanded(Expr Address) const {
    Expander Expand(Symbols);
    Expr Offset =
        (Shift + (Expand.modular(Address) - Polynomial::of(Root)) * Scale)
            .expr();
    for (const Polynomial &Check : Expand.Checks)
      Offset = assuming(Check.expr(), Offset);
    return ir::binary(Op::Add, Expanded, Offset);
  }

  void moveAccesses() {
    Rewriter Move([&](Expr E, Rewriter &Self) -> Expr {
      if (E->Kind != Op::Lookup ||
          std::ranges::count(Accesses, E, &ArrayAccess::Read) == 0)
        return nullptr;
      return ir::withOperands(E, {expanded(Self(E->Operands[0]))});
    });
    for (Effect &Each : effects()) {
      for (Expr *Part : {&Each.Address, &Each.Value, &Each.Update})
        *Part = Move(*Part);
      std::ranges::transform(Each.When, Each.When.begin(), std::ref(Move));
      if (Each.Address && Symbols.rooted(Each.Address).Root == Root)
        Each.Address = expanded(Each.Address);
    }
  }

  /// The stores of the outer loops' last iteration, from the work array.
  std::vector<Effect> copiesOut() {
    if (Own.IsPrivate)
      return {};
    ExprMap AtLast;
    std::vector<Expr> Extents;
    for (size_t Depth = 0; Depth < Outer; ++Depth) {
      const Sweep &Range = loopAt(Depth);
      AtLast[Range.Counter] =
          Range.Descending ? Range.Lo : ir::plus(Range.Hi, -1);
      Extents.push_back(
          ir::binary(Op::Subtract, ir::plus(Range.Hi, -1), Range.Lo));
    }
    Rewriter Last(AtLast);
    std::vector<Effect> Copies;
    for (const ArrayAccess &Store : Accesses) {
      if (Store.Read)
        continue;
      Effect &Copy = Copies.emplace_back(Step.Effects[Store.Effect]);
      Copy.Loops.erase(Copy.Loops.begin(), Copy.Loops.begin() + Outer);
      for (int &Loop : Copy.Loops) {
        Sweep Range = Step.Sweeps[Loop];
        Range.IsBulk = false;
        std::ranges::transform(Range.Checks, Range.Checks.begin(),
                               std::ref(Last));
        Loop = Step.Sweeps.size();
        Step.Sweeps.push_back(std::move(Range));
      }
      Copy.Value = Symbols.read(Last(expanded(Copy.Address)),
                                {Step.Effects.size() + Copies.size() - 1,
                                 Copy.Loops.empty() ? -1 : Copy.Loops.back(),
                                 Store.Element, Copy.Where});
      for (Expr Extent : Extents)
        Copy.Value = assuming(Extent, Copy.Value);
    }
    return Copies;
  }

  /// A loop that starts no later keeps its counter as the coordinate.
  static constexpr int64_t WidestHalo = 16;

  Trace &Step;
  size_t FirstEffect;
  Expr Root;
  SymbolTable &Symbols;
  WorkArray Own;
  std::vector<ArrayAccess> Accesses;
  size_t Outer = 0; ///< The loops whose iterations get a part each.
  /// The element at `Root + b` moves to `Expanded + Shift + b * Scale`.
  Expr Expanded = nullptr;
  Polynomial Shift, Scale;
};

} // namespace

void privatiseArrays(Trace &Step, size_t FirstEffect,
                     const WorkArraysByRoot &Declared, SymbolTable &Symbols) {
  ExprSet Roots;
  for (const Effect &Each : std::span(Step.Effects).subspan(FirstEffect))
    if (Expr Root = Each.Address ? Symbols.rooted(Each.Address).Root : nullptr;
        Root && Symbols.symbol(Root) &&
        (Declared.contains(Root) ||
         !(Symbols.depends(Each.Address) & OnCounter0)))
      Roots.insert(Root);
  for (Expr Root : Roots)
    ArrayExpander(Step, FirstEffect, Root,
                  Declared.contains(Root) ? Declared.at(Root) : WorkArray(),
                  Symbols)
        .run();
}

void settleWorkArrays(Trace &Step, const WorkArraysByRoot &Declared,
                      SymbolTable &Symbols) {
  if (Declared.empty())
    return;
  std::vector<Expr> Outliving, Read;
  for (const auto &[Scalar, Value] : Step.Next)
    Outliving.push_back(Value);
  for (const StepStatement &Each : Step.Statements) {
    Outliving.push_back(Each.Value);
    for (const auto &[Scalar, Value] : Each.Writes)
      Outliving.push_back(Value);
  }
  std::vector<Expr> Used = Outliving;
  for (const Effect &Each : Step.Effects)
    std::ranges::copy(readsOf(Each), std::back_inserter(Used));
  for (const SideExit &Each : Step.SideExits)
    std::ranges::copy(Each.When, std::back_inserter(Used));
  for (const IoCall &Each : Step.IoCalls)
    std::ranges::copy(Each.Arguments, std::back_inserter(Used));
  for (Expr Part : ir::nodesOf(Used))
    if (Part->Kind == Op::Lookup)
      Read.push_back(Part->Operands[0]);
  for (const auto &[Root, Array] : Declared) {
    const auto IsInIt = [&](Expr Address) {
      return Address && mayPointInto(Address, Root);
    };
    if (Array.IsAllocated && std::ranges::any_of(Outliving, IsInIt))
      refuse(Obstacle::WorkArray, Array.Where,
             "this allocation is not freed within its sweep");
    if (std::ranges::any_of(Read, IsInIt)) {
      if (Array.IsPrivate)
        refuse(Array.Carries.value_or(refusal(
            Obstacle::WorkArray, Array.Where,
            "the rows or columns cannot each be given their own copy of '" +
                nameOf(Symbols, Root) + "'")));
      continue;
    }
    // Reads know their place by the number of an effect, so none is erased.
    for (Effect &Each : Step.Effects)
      if (Each.Address && Symbols.rooted(Each.Address).Root == Root &&
          !ir::errorsUnder({Each.Value, allOf(Each.When)})) {
        Each.Kind = Effect::Form::Failure;
        Each.Address = Each.Value = nullptr;
        Each.Loops.clear();
        Each.When = {ir::integer(0, Type::I32)};
      }
  }
}

} // namespace stencilc::frontend
