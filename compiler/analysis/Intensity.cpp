#include "analysis/Intensity.h"

#include "ir/Affine.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace stencilc::analysis {

using namespace ir;

static bool isSweep(const Region &R, const Stage &S) {
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    if (S.Points || constantDifference(S.Domain[Axis].Hi.Start,
                                       S.Domain[Axis].Lo.Start) == 1)
      return false;
  return std::ranges::any_of(
      S.Stores, [](const Store &Each) { return Each.Value->Kind != Op::Load; });
}

std::vector<int> findSweeps(const Region &R) {
  std::vector<int> Sweeps;
  for (int Number = 0; Number < std::ssize(R.Stages); ++Number)
    if (isSweep(R, R.Stages[Number]))
      Sweeps.push_back(Number);
  return Sweeps;
}

/// The steps since the element that `Read` names was stored, or 1.
static int64_t ageOf(const Region &R, const Stage &S, const Access &Read) {
  for (const Store &Assignment : S.Stores) {
    const Access &Stored = Assignment.Element;
    if (Stored.Buffer == Read.Buffer && Stored.StepOffset > Read.StepOffset)
      return Stored.StepOffset - Read.StepOffset;
    for (int Age = 1; Age <= rotationPeriod(R); ++Age)
      if (storageAt(R, Read.Buffer, Age) == Stored.Buffer)
        return Age;
  }
  return 1;
}

std::vector<StencilPoint> findStencil(const Region &R) {
  std::set<StencilPoint> Points = {{}};
  for (const Stage &S : R.Stages)
    for (const Access &Read :
         isSweep(R, S) ? loadsOf(S) : std::vector<Access>()) {
      if (!isWritten(R, Read.Buffer))
        continue;
      StencilPoint Point{ageOf(R, S, Read), {}};
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        Point.At[Axis] =
            Read.At[Axis].Offset - S.Stores[0].Element.At[Axis].Offset;
      Points.insert(Point);
    }
  return {Points.begin(), Points.end()};
}

/// The number of points in a union of boxes, by sweeping over each axis.
static double pointsInUnion(const std::vector<stencilc_box> &Boxes,
                            int Axis = 0) {
  if (Boxes.empty() || Axis == MaxAxes)
    return !Boxes.empty();
  std::set<long long> Edges;
  for (const stencilc_box &B : Boxes)
    Edges.insert({B.lo[Axis], B.hi[Axis]});
  double Points = 0;
  for (auto Lo = Edges.begin(), Hi = std::next(Lo); Hi != Edges.end();
       Lo = Hi++) {
    std::vector<stencilc_box> Crossing;
    std::ranges::copy_if(
        Boxes, std::back_inserter(Crossing),
        [&](const auto &B) { return B.lo[Axis] <= *Lo && *Lo < B.hi[Axis]; });
    Points +=
        static_cast<double>(*Hi - *Lo) * pointsInUnion(Crossing, Axis + 1);
  }
  return Points;
}

/// The number of points in the Minkowski sum of a tile and a stencil.
static double pointsInSum(const std::vector<TileBox> &Tile,
                          const std::vector<StencilPoint> &Stencil) {
  std::map<int64_t, std::vector<stencilc_box>> Levels;
  for (const TileBox &Part : Tile)
    for (const StencilPoint &Point : Stencil) {
      stencilc_box &Moved =
          Levels[Part.Level - Point.Back].emplace_back(Part.Where);
      for (int Axis = 0; Axis < MaxAxes; ++Axis) {
        Moved.lo[Axis] += Point.At[Axis];
        Moved.hi[Axis] += Point.At[Axis];
      }
    }
  double Points = 0;
  for (const auto &[Level, Boxes] : Levels)
    Points += pointsInUnion(Boxes);
  return Points;
}

TileCounts countTile(const std::vector<TileBox> &Tile,
                     const std::vector<StencilPoint> &Stencil) {
  const double Points = pointsInSum(Tile, {{}});
  return {Points, pointsInSum(Tile, Stencil) - Points};
}

double boundConstant(const std::vector<StencilPoint> &Stencil, int Axes) {
  // The volume of the cross-polytope that the stencil's arms span. Each step
  // erodes a tile's level by that shape.
  double Ball = 1;
  for (int Axis = 0; Axis < Axes; ++Axis) {
    const auto [Least, Most] = std::ranges::minmax(
        Stencil, {}, [&](const StencilPoint &Point) { return Point.At[Axis]; });
    Ball *= std::max<double>(1, Most.At[Axis] - Least.At[Axis]) / (Axis + 1);
  }
  return 1 / (Axes * std::pow(Ball, 1.0 / Axes));
}

} // namespace stencilc::analysis
