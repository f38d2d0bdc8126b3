#include "frontend/model/FlatComponents.h"

#include "frontend/model/IterationMap.h"

#include <algorithm>
#include <span>

namespace stencilc::frontend {
namespace {

/// How the elements of an array are divided among components and axes.
struct Interleaving {
  std::vector<Polynomial> Strides; ///< In elements, largest first.
  size_t OfComponents = 0;         ///< The index of the components' stride.
  int64_t Count = 0;               ///< Of components.
};

} // namespace

/// The addresses that the nests access, if each is element k of an array, for
/// the loop's counter k. Their iterations may then run in any order.
static std::vector<Subscript> elementwiseAddresses(std::span<const Nest> Group,
                                                   RegionContext &Context) {
  std::vector<Subscript> All;
  for (const Nest &Each : Group) {
    if (Each.Loops.size() != 1 || Each.Loops != Group[0].Loops ||
        Each.Loops[0].Lo != 0 || !Each.Congruences.empty())
      return {};
    for (const Reference &Access : referencesOf(Each, Context.Symbols)) {
      std::vector<Polynomial> Checks;
      All.push_back(subscriptOf(Access.Address, boxOf(Each.Loops),
                                Context.Evolution, Checks, Context.Symbols,
                                Access.Where));
      const Polynomial Own =
          Polynomial::of(Each.Loops[0].Counter) * sizeOf(Access.Element);
      for (const AddressChain &Chain : All.back().ByState)
        if (Chain.Levels != std::vector{Own} || Chain.StepEntry ||
            !All.back().Boundaries.empty())
          return {};
    }
  }
  return All;
}

/// Whether a length is one size that says nothing of the grid's shape. It is
/// then taken for that of the whole array.
static bool isSizeOfItsOwn(const Polynomial &Length, const BufferShape &Shape) {
  if (Length.Terms.size() != 1 || Length.atoms().size() != 1)
    return false;
  Expr Size = *Length.atoms().begin();
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis)
    if (Shape.Stride[Axis].coefficient(Size) != 0 ||
        (Shape.Footprint[Axis] &&
         Shape.Footprint[Axis]->Last.coefficient(Size) != 0))
      return false;
  return true;
}

/// The layout of an array that holds several buffers and has `Length` elements.
static std::optional<Interleaving> interleavingOf(const Subscript &Address,
                                                  const Polynomial &Length,
                                                  RegionContext &Context) {
  const auto Size = [&](const Polynomial &P) {
    return typical(Context.Symbols, P);
  };
  const std::vector<const RotatingBuffer *> Parts =
      Context.Arrays.writtenWithRootOf(Address);
  std::vector<Polynomial> Origins;
  for (const RotatingBuffer *Each : Parts)
    if (Each->Origin[0].Levels[0] != 0)
      Origins.push_back(Each->Origin[0].Levels[0]);
  if (Origins.empty())
    return std::nullopt;
  const BufferShape &Shape = *Parts[0]->Shape;
  const auto [Apart, Farthest] = std::ranges::minmax(Origins, {}, Size);
  std::vector<Polynomial> Bytes(
      Shape.Stride.begin(), Shape.Stride.begin() + Context.Builder.Region.Axes);
  const auto Place = std::ranges::find_if(
      Bytes, [&](const Polynomial &Each) { return Size(Each) < Size(Apart); });
  Interleaving Order{{}, static_cast<size_t>(Place - Bytes.begin())};
  Bytes.insert(Place, Apart);
  for (const Polynomial &Each : Bytes)
    Order.Strides.push_back(
        exactQuotient(Each, sizeOf(Shape.Element)).value_or(0));
  if (Order.Strides.back() != 1 || std::ranges::count(Order.Strides, 0))
    return std::nullopt;
  auto Count = exactQuotient(
      Order.OfComponents ? Order.Strides[Order.OfComponents - 1] : Length,
      Order.Strides[Order.OfComponents]);
  if (!Count && Order.OfComponents == 0 && isSizeOfItsOwn(Length, Shape))
    Count = exactQuotient(Farthest + Apart, Apart);
  Order.Count = Count ? Count->constant().value_or(0) : 0;
  if (Order.Count < 2 || Order.Count > MaxComponents)
    return std::nullopt;
  return Order;
}

/// Adds a loop for each axis, and returns the first component's element.
static Polynomial addLoops(const Interleaving &Order, const NestLoop &Flat,
                           std::vector<NestLoop> &Into,
                           RegionContext &Context) {
  Polynomial Element, Whole = Flat.Hi;
  for (size_t Level = 0; Level < Order.Strides.size(); ++Level) {
    const Polynomial &Stride = Order.Strides[Level];
    Context.Builder.require(Stride - 1, {}, "empty");
    const bool IsAxis = Level != Order.OfComponents;
    const Polynomial Extent = IsAxis ? divided(Whole, Stride) : Order.Count;
    for (const int Sign : {1, -1})
      Context.Builder.require((Extent * Stride - Whole) * Sign, {},
                              "partial-row");
    Whole = Stride;
    if (!IsAxis)
      continue;
    Expr Counter = Context.Symbols.counter(Into.size());
    Into.push_back({Counter, 0, Extent, false, Flat.Source});
    Element = Element + Polynomial::of(Counter) * Stride;
  }
  return Element;
}

bool splitIntoComponents(std::vector<Nest> &Nests, size_t Number,
                         RegionContext &Context) {
  if (Nests[Number].Loops.size() != 1 || Nests[Number].Action.Loops.size() != 1)
    return false;
  const NestLoop Flat = Nests[Number].Loops[0];
  const auto Shares = [&](const Nest &Each) {
    return !Each.Action.Loops.empty() && Each.Action.Loops[0] == Flat.Source;
  };
  const auto First = std::ranges::find_if(Nests, Shares);
  const auto End = std::find_if_not(First, Nests.end(), Shares);
  std::optional<Interleaving> Order;
  for (const Subscript &Address : elementwiseAddresses({First, End}, Context))
    if (!Order)
      Order = interleavingOf(Address, Flat.Hi, Context);
  if (!Order)
    return false;
  std::vector<NestLoop> Loops;
  const Polynomial Element = addLoops(*Order, Flat, Loops, Context);
  std::vector<Nest> Split;
  for (int64_t Component = 0; Component < Order->Count; ++Component) {
    Rewriter Place(ExprMap{
        {Flat.Counter,
         (Element + Order->Strides[Order->OfComponents] * Component).expr()}});
    for (Nest Copy : std::span(First, End)) {
      Effect &Action = Copy.Action;
      for (Expr *Part : {&Action.Address, &Action.Value, &Action.Update})
        *Part = Place(*Part);
      std::ranges::transform(Action.When, Action.When.begin(), std::ref(Place));
      Copy.Loops = Loops;
      Copy.IsReordered = Copy.Reduction.has_value();
      Split.push_back(std::move(Copy));
    }
  }
  Nests.insert(Nests.erase(First, End), Split.begin(), Split.end());
  return true;
}

} // namespace stencilc::frontend
