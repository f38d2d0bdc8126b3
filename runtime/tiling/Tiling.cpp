#include "tiling/Tiling.h"

namespace stencilc::tiling {

static bool areOpposite(const Hyperplane &A, const Hyperplane &B) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (A.per_axis[Axis] != -B.per_axis[Axis])
      return false;
  return true;
}

static bool isDiagonal(const Hyperplane &H) {
  return H.per_axis[0] && H.per_axis[1];
}

/// The sum of two opposite hyperplanes depends on the step alone, so their cuts
/// bound a tile's steps. The time hyperplane is its own opposite. Calls `Visit`
/// with the bound from each such pair.
template <typename Function>
static void forEachStepBound(const Tiling &T, const TileIndex &Tile, int Stages,
                             Function Visit) {
  for (size_t I = 0; I < T.Dimensions.size(); ++I)
    for (size_t J = I; J < T.Dimensions.size(); ++J) {
      const TileDimension &A = T.Dimensions[I], &B = T.Dimensions[J];
      if (!areOpposite(A.Plane, B.Plane))
        continue;
      const auto [LeastA, MostA] = shiftRange(A.Plane, Stages);
      const auto [LeastB, MostB] = shiftRange(B.Plane, Stages);
      const Int Rate = A.Plane.per_step + B.Plane.per_step;
      const Int Lo = A.edge(Tile[I]) + B.edge(Tile[J]) - MostA - MostB;
      const Int Hi =
          A.edge(Tile[I] + 1) + B.edge(Tile[J] + 1) - 2 - LeastA - LeastB;
      Visit(Range{ceilDiv(Lo, Rate), floorDiv(Hi, Rate) + 1});
    }
}

static Range stepsOfTile(const Tiling &T, const TileIndex &Tile, int Stages) {
  Range Steps = Everything;
  forEachStepBound(T, Tile, Stages,
                   [&](Range Bound) { Steps = Steps & Bound; });
  return Steps;
}

/// Appends the part of `Whole` whose quotients X = floor(x / divisor) have
/// X0 + X1 in `Sum` and X0 - X1 in `Difference`. That is a staircase, with one
/// box for each value of X0.
static void addStaircase(const TileBox &Whole, const Hyperplane &Diagonal,
                         Range Sum, Range Difference,
                         std::vector<TileBox> &Boxes) {
  const Int Rows = divisorOf(Diagonal, 0), Columns = divisorOf(Diagonal, 1);
  const Int Last = floorDiv(Sum.Hi + Difference.Hi - 2, 2);
  for (Int X0 = ceilDiv(Sum.Lo + Difference.Lo, 2); X0 <= Last; ++X0) {
    TileBox Stair = Whole;
    clip(Stair.Points, 0, X0 * Rows, (X0 + 1) * Rows);
    clip(Stair.Points, 1,
         std::max(Sum.Lo - X0, X0 - Difference.Hi + 1) * Columns,
         std::min(Sum.Hi - X0, X0 - Difference.Lo + 1) * Columns);
    if (!isEmpty(Stair.Points))
      Boxes.push_back(Stair);
  }
}

/// Appends the part of `Whole` on which each dimension's h lies in its range.
static void addWithin(TileBox Whole, const Tiling &T,
                      const std::array<Range, MaxDimensions> &Ranges,
                      std::vector<TileBox> &Boxes) {
  std::array SumAndDifference = {Everything, Everything};
  const Hyperplane *Diagonal = nullptr;
  for (size_t I = 0; I < T.Dimensions.size(); ++I) {
    const Hyperplane &H = T.Dimensions[I].Plane;
    const int Axis = firstAxisOf(H);
    Range X = Ranges[I] + -offsetOf(H, Whole.Step, Whole.Stage);
    if (H.per_axis[Axis] < 0)
      X = {1 - X.Hi, 1 - X.Lo};
    if (isDiagonal(H)) {
      Range &Along = SumAndDifference[H.per_axis[0] != H.per_axis[1]];
      Along = Along & X;
      Diagonal = &H;
    } else if (H.per_axis[Axis]) {
      clip(Whole.Points, Axis, X.Lo, X.Hi);
    }
  }
  if (Diagonal)
    addStaircase(Whole, *Diagonal, SumAndDifference[0], SumAndDifference[1],
                 Boxes);
  else if (!isEmpty(Whole.Points))
    Boxes.push_back(Whole);
}

Tiling Tiling::after(Int Steps) const {
  Tiling Later = *this;
  for (std::vector<TileDimension> *All : {&Later.Dimensions, &Later.Wavefronts})
    for (TileDimension &D : *All)
      // A cut in time alone changes no box.
      if (D.Plane.per_axis[firstAxisOf(D.Plane)])
        D.Origin -= D.Plane.per_step * Steps % D.Span;
  return Later;
}

void listBoxes(const IterationSpace &Space, const Tiling &T,
               const TileIndex &Tile, Range Steps,
               std::vector<TileBox> &Boxes) {
  std::array<Range, MaxDimensions> Ranges;
  for (size_t I = 0; I < T.Dimensions.size(); ++I)
    Ranges[I] = {T.Dimensions[I].edge(Tile[I]),
                 T.Dimensions[I].edge(Tile[I] + 1)};
  const int Stages = Space.stages();
  const Range Own = stepsOfTile(T, Tile, Stages) & Range{0, Steps.size()};
  Boxes.clear();
  for (Int Step = Own.Lo; Step < Own.Hi; ++Step)
    for (int Stage = 0; Stage < Stages; ++Stage) {
      TileBox Whole{Space.domainAt(Stage, Steps.Lo + Step), Step, Stage};
      if (Space.omits(Stage) || isEmpty(Whole.Points))
        continue;
      for (int Axis = 0; Axis < MaxAxes; ++Axis)
        if (T.PeriodicDimension[Axis] >= 0)
          setRange(Whole.Points, Axis, Everything);
      addWithin(Whole, T, Ranges, Boxes);
    }
}

size_t mostBoxes(const IterationSpace &Space, const Tiling &T, Int Steps) {
  // The bounds overlap by more in some tiles than in others, so only the length
  // of each is common to all. Another tile can be wider by one in each
  // dimension, and can start between two steps.
  forEachStepBound(T, {}, Space.stages(), [&](Range Bound) {
    Steps = std::min(Steps, Bound.Hi - Bound.Lo + 3);
  });
  Int Stairs = 1;
  for (const TileDimension &D : T.Dimensions)
    if (isDiagonal(D.Plane))
      Stairs = std::min(D.Span, Space.extent(0)) + 1;
  return std::max(Steps, 1LL) * Space.stages() * Stairs;
}

Int mostLag(const Hyperplane &H, int Stages, Int Steps) {
  const auto [Least, Most] = shiftRange(H, Stages);
  return std::abs(H.per_step) * (Steps - 1) + Most - Least;
}

/// A cut bounds x to its width, plus the lag of the tile's last level. Between
/// two opposite cuts, x is a weighted mean of their hyperplanes without t.
Int mostExtent(const IterationSpace &Space, const Tiling &T, int Axis,
               Int Steps) {
  Int Extent = T.PeriodicDimension[Axis] < 0 ? Space.extent(Axis) : Unbounded;
  Int Widest = 0, Slopes = 0;
  int Cuts = 0;
  for (const TileDimension &D : T.Dimensions) {
    if (!D.Plane.per_axis[Axis] || isDiagonal(D.Plane))
      continue;
    const Int Width = ceilDiv(D.Span, D.Parts);
    Extent = std::min(Extent, Width + mostLag(D.Plane, Space.stages(), Steps));
    Widest = std::max(Widest, Width + mostLag(D.Plane, Space.stages(), 1));
    Slopes += D.Plane.per_step;
    Cuts += D.Plane.per_step >= 0;
  }
  return Cuts == 2 && Slopes > 0 ? std::min(Extent, Widest) : Extent;
}

} // namespace stencilc::tiling
