#include "frontend/model/Components.h"

#include "frontend/eval/Expander.h"
#include "ir/Errno.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

/// A fused stage with more accesses would run out of registers for addresses.
constexpr size_t MaxFusedAccesses = 40;

namespace {

/// A dimension of an array: its root, how many tables of pointers lead to the
/// dimension, and its stride.
using ArrayDimension = std::tuple<Expr, int, Expr>;

/// What a loop of the source does in the nests that it is part of.
struct LoopUse {
  std::set<ArrayDimension> Dimensions;
  bool IsAxis = false; ///< It runs along an axis of the grid.
};

} // namespace

static bool isShort(const Sweep &Range, SymbolTable &Symbols) {
  Expander Expand(Symbols);
  const auto Length =
      (Expand.modular(Range.Hi) - Expand.modular(Range.Lo)).constant();
  return Length && *Length <= MaxComponents;
}

static std::vector<Expr> addressesIn(const Effect &Action) {
  std::vector<Expr> Addresses;
  if (Action.Address)
    Addresses.push_back(Action.Address);
  for (Expr Part : ir::nodesOf({Action.Address, Action.Value}))
    if (Part->Kind == Op::Lookup)
      Addresses.push_back(Part->Operands[0]);
  return Addresses;
}

/// Whether two of the addresses are one or two points apart along the loop, and
/// at most two apart along each other loop of the effect.
static bool hasNeighbours(const std::vector<Polynomial> &Sums,
                          const Polynomial &From, const Sweep &Along,
                          const Effect &Action, const Trace &Step) {
  constexpr int Reach = 2;
  const Polynomial Stride = From.coefficient(Along.Counter);
  std::vector<Polynomial> Near = {From + Stride, From + Stride * Reach};
  for (const int Loop : Action.Loops) {
    const Polynomial Across = From.coefficient(Step.Sweeps[Loop].Counter);
    if (&Step.Sweeps[Loop] == &Along || Across == 0 ||
        Action.Loops.size() > ir::MaxAxes)
      continue;
    for (const Polynomial &Each : std::vector(Near))
      for (int Offset = 1; Offset <= Reach; ++Offset)
        Near.insert(Near.end(),
                    {Each + Across * Offset, Each - Across * Offset});
  }
  return std::ranges::find_first_of(Near, Sums) != Near.end();
}

/// Notes the dimensions that the effect's loops run along. A loop that is long,
/// or along which the effect accesses neighbours, runs along an axis.
static void noteLoops(const Effect &Action, const Trace &Step,
                      SymbolTable &Symbols,
                      std::map<const Node *, LoopUse> &Uses) {
  const std::vector<Expr> Addresses = addressesIn(Action);
  std::vector<Polynomial> Sums;
  Sums.reserve(Addresses.size());
  Expander Expand(Symbols);
  for (Expr Address : Addresses)
    Sums.push_back(Expand.modular(Address));
  for (const int Loop : Action.Loops) {
    const Sweep &Range = Step.Sweeps[Loop];
    if (Range.IsBulk)
      continue;
    LoopUse &Use = Uses[Range.Source];
    Use.IsAxis |= !isShort(Range, Symbols);
    for (size_t Number = 0; Number < Sums.size(); ++Number) {
      const Polynomial Stride = Sums[Number].coefficient(Range.Counter);
      if (Stride == 0)
        continue;
      Use.IsAxis =
          Use.IsAxis || hasNeighbours(Sums, Sums[Number], Range, Action, Step);
      int Tables = 0;
      Expr Root = Symbols.rooted(Addresses[Number]).Root;
      for (; Root && Root->Kind == Op::Lookup; ++Tables)
        Root = Symbols.rooted(Root->Operands[0]).Root;
      Use.Dimensions.emplace(
          Root, Tables,
          (typical(Symbols, Stride) < 0 ? 0 - Stride : Stride).expr());
    }
  }
}

/// A short loop that shares a dimension with an axis covers a layer of it.
static void spreadAxes(std::map<const Node *, LoopUse> &Uses) {
  std::set<ArrayDimension> Axes;
  for (size_t Known = SIZE_MAX;
       std::exchange(Known, Axes.size()) != Axes.size();)
    for (auto &[Loop, Use] : Uses) {
      Use.IsAxis |=
          std::ranges::any_of(Use.Dimensions, [&](const ArrayDimension &Each) {
            return Axes.contains(Each);
          });
      if (Use.IsAxis)
        Axes.insert(Use.Dimensions.begin(), Use.Dimensions.end());
    }
}

std::optional<Assumptions> unrollComponents(const Trace &Step,
                                            const Assumptions &Assumed,
                                            SymbolTable &Symbols) {
  if (Assumed.Unroll.Outer < UnrollLimits().Outer ||
      std::ranges::none_of(
          Step.Sweeps,
          [&](const Sweep &Range) { return isShort(Range, Symbols); }))
    return std::nullopt;
  // A single loop may run through all the components and axes at once.
  std::map<const Node *, LoopUse> Uses;
  for (const Effect &Each : Step.Effects)
    if (Each.Loops.size() > 1)
      noteLoops(Each, Step, Symbols, Uses);
  spreadAxes(Uses);
  Assumptions Revised = Assumed;
  for (const Effect &Each : Step.Effects) {
    std::vector<const Node *> Short;
    for (const int Loop : Each.Loops)
      if (const auto Use = Uses.find(Step.Sweeps[Loop].Source);
          Use != Uses.end() && !Use->second.IsAxis)
        Short.push_back(Use->first);
    // Two short axes are those of a small grid, unless the nest has too many.
    if (Short.size() > 1 && Each.Loops.size() <= ir::MaxAxes)
      return std::nullopt;
    if (Short.size() < Each.Loops.size())
      Revised.Components.insert(Short.begin(), Short.end());
  }
  if (Revised.Components.size() == Assumed.Components.size())
    return std::nullopt;
  return Revised;
}

namespace {

/// The buffers that a stage touches.
struct BufferUse {
  std::set<int> Read, Written;
  size_t Accesses = 0;

  void add(const ir::Stage &S) {
    for (const ir::Access &Element : ir::loadsOf(S)) {
      Read.insert(Element.Buffer);
      ++Accesses;
    }
    for (const ir::Store &Assignment : S.Stores)
      Written.insert(Assignment.Element.Buffer);
    Accesses += S.Stores.size();
  }
  bool writesWhatIsUsedBy(const BufferUse &Other) const {
    return std::ranges::any_of(Written, [&](int Buffer) {
      return Other.Read.contains(Buffer) || Other.Written.contains(Buffer);
    });
  }
};

} // namespace

/// Whether a stage's points may run at another time and in another order.
static bool isMovable(const ir::Stage &S) {
  return !S.Points && S.ReductionUpdates.empty() &&
         !ir::errorsUnder(ir::expressionsOf(S));
}

static bool areCopies(const ir::Stage &A, const ir::Stage &B) {
  return A.Where.Line == B.Where.Line && A.Where.Column == B.Where.Column &&
         A.Where.File == B.Where.File && A.Domain == B.Domain &&
         A.Congruences == B.Congruences && A.Order == B.Order &&
         A.Enabled == B.Enabled;
}

void fuseComponents(ir::Region &R, const std::set<int> &WatchedPlaces) {
  if (!R.Exchanges.empty())
    return;
  std::vector<ir::Stage> Fused;
  std::vector<BufferUse> Uses;
  for (ir::Stage &Next : R.Stages) {
    BufferUse Own;
    Own.add(Next);
    size_t Host = Fused.size();
    for (size_t Number = isMovable(Next) ? Host : 0; Number-- > 0;) {
      if (WatchedPlaces.upper_bound(Fused[Number].Place) !=
              WatchedPlaces.upper_bound(Next.Place) ||
          Own.writesWhatIsUsedBy(Uses[Number]) ||
          Uses[Number].writesWhatIsUsedBy(Own))
        break;
      if (areCopies(Fused[Number], Next) && isMovable(Fused[Number]) &&
          Uses[Number].Accesses + Own.Accesses <= MaxFusedAccesses) {
        Host = Number;
        break;
      }
    }
    if (Host == Fused.size()) {
      Fused.push_back(std::move(Next));
      Uses.push_back(std::move(Own));
      continue;
    }
    Uses[Host].add(Next);
    std::ranges::copy(Next.Stores, std::back_inserter(Fused[Host].Stores));
  }
  R.Stages = std::move(Fused);
}

} // namespace stencilc::frontend
