#include "analysis/Intensity.h"

#include "ir/Affine.h"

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

std::vector<Offset> findStencil(const Region &R) {
  std::set<Offset> Points = {{}};
  for (const Stage &S : R.Stages)
    for (const Access &Read :
         isSweep(R, S) ? loadsOf(S) : std::vector<Access>()) {
      if (!isWritten(R, Read.Buffer))
        continue;
      Offset Point{ageOf(R, S, Read), {}};
      for (int Axis = 0; Axis < R.Axes; ++Axis)
        Point.At[Axis] =
            Read.At[Axis].Offset - S.Stores[0].Element.At[Axis].Offset;
      Points.insert(Point);
    }
  return {Points.begin(), Points.end()};
}

/// The number of points in a union of boxes, by sweeping over each axis.
static double pointsInUnion(const std::vector<runtime::Box> &Boxes,
                            int Axis = 0) {
  if (Boxes.empty() || Axis == MaxAxes)
    return !Boxes.empty();
  std::set<runtime::Int> Edges;
  for (const runtime::Box &B : Boxes)
    Edges.insert({B.lo[Axis], B.hi[Axis]});
  double Points = 0;
  for (auto Lo = Edges.begin(), Hi = std::next(Lo); Hi != Edges.end();
       Lo = Hi++) {
    std::vector<runtime::Box> Crossing;
    std::ranges::copy_if(
        Boxes, std::back_inserter(Crossing),
        [&](const auto &B) { return B.lo[Axis] <= *Lo && *Lo < B.hi[Axis]; });
    Points +=
        static_cast<double>(*Hi - *Lo) * pointsInUnion(Crossing, Axis + 1);
  }
  return Points;
}

static double pointsInSum(const std::vector<Slice> &Tile,
                          const std::vector<Offset> &Stencil) {
  std::map<int64_t, std::vector<runtime::Box>> Levels;
  for (const Slice &Part : Tile)
    for (const Offset &Point : Stencil) {
      runtime::Box &Moved =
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

TileCounts countTile(const std::vector<Slice> &Tile,
                     const std::vector<Offset> &Stencil) {
  const double Points = pointsInSum(Tile, {{}});
  return {Points, pointsInSum(Tile, Stencil) - Points};
}

double boundConstant(const std::vector<Offset> &Stencil, int Axes) {
  // The volume of the cross-polytope on the stencil's arms, which a step takes
  // from every side of a level.
  double Ball = 1;
  for (int Axis = 0; Axis < Axes; ++Axis) {
    const auto [Least, Most] = std::ranges::minmax(
        Stencil, {}, [&](const Offset &Point) { return Point.At[Axis]; });
    Ball *= std::max<double>(1, Most.At[Axis] - Least.At[Axis]) / (Axis + 1);
  }
  return 1 / (Axes * std::pow(Ball, 1.0 / Axes));
}

} // namespace stencilc::analysis
