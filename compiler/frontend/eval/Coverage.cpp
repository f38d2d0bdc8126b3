// Offsets are split into coordinates, so that each access covers a box. What a
// read needs is then cut down by the stores that come before it.
#include "frontend/eval/Coverage.h"

#include <algorithm>
#include <cmath>

namespace stencilc::frontend {
namespace {

/// The elements of an access. The last coordinate is the offset into a struct.
struct CoveredBox {
  const ArrayAccess *Access = nullptr;
  std::vector<Polynomial> At;
  std::vector<Interval> Range;
};

} // namespace

Box innerBoxOf(const ArrayAccess &Access, size_t Outer, const Trace &Step,
               SymbolTable &Symbols) {
  Box Points;
  Expander Expand(Symbols);
  for (size_t Depth = Outer; Depth < Access.Loops.size(); ++Depth) {
    const Sweep &Range = Step.Sweeps[Access.Loops[Depth]];
    Points[Range.Counter] = {Expand.exact(Range.Lo),
                             Expand.exact(Range.Hi) - 1};
  }
  return Points;
}

bool isAffineOffset(const Polynomial &Offset, SymbolTable &Symbols) {
  return std::ranges::all_of(Offset.atoms(), [&](Expr Atom) {
    return !(Symbols.depends(Atom) & Varying) ||
           (Symbols.symbol(Atom, Symbol::Form::Counter) &&
            !(depends(Symbols, Offset.coefficient(Atom)) & Varying));
  });
}

/// The strides of the store with the most loops, largest first.
static std::vector<Polynomial> stridesOf(const std::vector<ArrayAccess> &All,
                                         SymbolTable &Symbols) {
  const ArrayAccess &Deepest =
      *std::ranges::max_element(All, {}, [](const ArrayAccess &Each) {
        return Each.Read ? 0 : Each.Loops.size();
      });
  std::vector<Polynomial> Strides;
  for (Expr Atom : Deepest.Offset.atoms())
    if (Symbols.symbol(Atom, Symbol::Form::Counter)) {
      const Polynomial Stride = Deepest.Offset.coefficient(Atom);
      Strides.push_back(typical(Symbols, Stride) < 0 ? 0 - Stride : Stride);
    }
  std::ranges::sort(Strides, std::greater(), [&](const Polynomial &Stride) {
    return typical(Symbols, Stride);
  });
  return Strides;
}

/// None unless each inner loop runs along a coordinate of its own.
static std::optional<CoveredBox>
boxOfAccess(const ArrayAccess &Access, const std::vector<Polynomial> &Strides,
            Box Points, SymbolTable &Symbols) {
  CoveredBox Covered{&Access, {}, {}};
  Polynomial Left = Access.Offset;
  for (const Polynomial &Stride : Strides) {
    Covered.At.push_back(quotient(Left, Stride));
    Left = Left - Covered.At.back() * Stride;
  }
  Covered.At.push_back(Left);
  for (const Polynomial &At : Covered.At) {
    Interval &Range = Covered.Range.emplace_back(Interval{At, At});
    for (const auto &[Counter, Ends] : Points)
      if (const Polynomial Sign = At.coefficient(Counter);
          Sign == 1 || Sign == -1) {
        Range = {At.with(Counter, Sign == 1 ? Ends.First : Ends.Last),
                 At.with(Counter, Sign == 1 ? Ends.Last : Ends.First)};
        Points.erase(Expr(Counter));
        break;
      }
    if ((depends(Symbols, Range.First) | depends(Symbols, Range.Last)) &
        Varying)
      return std::nullopt;
  }
  // A store in a further loop does not happen if that loop is empty.
  if (!Access.Read && !Points.empty())
    return std::nullopt;
  return Covered;
}

/// Whether a store to an element comes before the read of it.
static bool comesFirst(const CoveredBox &Store, const CoveredBox &Read,
                       size_t Outer, const Trace &Step) {
  const std::vector<int> &Ours = Store.Access->Loops,
                         &Theirs = Read.Access->Loops;
  for (size_t Depth = Outer; Depth < std::min(Ours.size(), Theirs.size()) &&
                             Ours[Depth] == Theirs[Depth];
       ++Depth) {
    const Sweep &Shared = Step.Sweeps[Ours[Depth]];
    std::optional<int64_t> Ahead;
    for (size_t Axis = 0; Axis < Store.At.size(); ++Axis)
      if (const Polynomial Sign = Store.At[Axis].coefficient(Shared.Counter);
          Sign != 0)
        Ahead = ((Store.At[Axis] - Read.At[Axis]) * Sign *
                 (Shared.Descending ? -1 : 1))
                    .constant();
    if (Ahead != 0)
      return Ahead > 0;
  }
  return Store.Access->Order < Read.Access->Order;
}

/// Whether the store happens at all its points whenever the read is used.
static bool isSure(const ArrayAccess &Store, const ArrayAccess &Read,
                   size_t Outer, const Trace &Step, SymbolTable &Symbols) {
  unsigned Inner = 0;
  for (size_t Depth = Outer; Depth < Store.Loops.size(); ++Depth) {
    const Sweep &Range = Step.Sweeps[Store.Loops[Depth]];
    if (ir::constantOf(Range.Stride) != 1)
      return false;
    Inner |= Symbols.depends(Range.Counter);
  }
  return std::ranges::all_of(Step.Effects[Store.Effect].When, [&](Expr Test) {
    return !(Symbols.depends(Test) & Inner) &&
           std::ranges::count(Step.Effects[Read.Effect].When, Test);
  });
}

/// Takes from `Needed` an end that `Written` covers. Returns whether it did.
static bool cutDown(std::vector<Interval> &Needed,
                    const std::vector<Interval> &Written) {
  const auto AtMost = [](const Polynomial &A, const Polynomial &B) {
    return (B - A).constant().value_or(-1) >= 0;
  };
  std::optional<size_t> Partial;
  for (size_t Axis = 0; Axis < Needed.size(); ++Axis) {
    if (AtMost(Written[Axis].First, Needed[Axis].First) &&
        AtMost(Needed[Axis].Last, Written[Axis].Last))
      continue;
    if (Partial)
      return false;
    Partial = Axis;
  }
  if (!Partial) {
    Needed.clear();
    return true;
  }
  Interval &Left = Needed[*Partial];
  const auto &[First, Last] = Written[*Partial];
  if (AtMost(First, Left.First) && !AtMost(Last + 1, Left.First) &&
      (First != Last || First == Left.First))
    Left.First = Last + 1;
  else if (AtMost(Left.Last, Last) && !AtMost(Left.Last + 1, First) &&
           (First != Last || Last == Left.Last))
    Left.Last = First - 1;
  else
    return false;
  return true;
}

bool readsAreCovered(const std::vector<ArrayAccess> &Accesses, size_t Outer,
                     const Trace &Step, SymbolTable &Symbols) {
  const std::vector<Polynomial> Strides = stridesOf(Accesses, Symbols);
  std::vector<CoveredBox> Stores, Reads;
  for (const ArrayAccess &Each : Accesses) {
    const auto Covered =
        isAffineOffset(Each.Offset, Symbols)
            ? boxOfAccess(Each, Strides, innerBoxOf(Each, Outer, Step, Symbols),
                          Symbols)
            : std::nullopt;
    if (!Covered && Each.Read)
      return false;
    if (Covered)
      (Each.Read ? Reads : Stores).push_back(*Covered);
  }
  return std::ranges::all_of(Reads, [&](const CoveredBox &Read) {
    std::vector<CoveredBox> Earlier;
    for (const CoveredBox &Store : Stores)
      if (Store.Access->Element == Read.Access->Element &&
          isSure(*Store.Access, *Read.Access, Outer, Step, Symbols) &&
          comesFirst(Store, Read, Outer, Step))
        Earlier.push_back(Store);
    std::vector<Interval> Needed = Read.Range;
    while (!Needed.empty()) {
      const auto Used =
          std::ranges::find_if(Earlier, [&](const CoveredBox &Store) {
            return cutDown(Needed, Store.Range);
          });
      if (Used == Earlier.end())
        return false;
      Earlier.erase(Used);
    }
    return true;
  });
}

} // namespace stencilc::frontend
