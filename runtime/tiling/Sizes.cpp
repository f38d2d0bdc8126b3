#include "tiling/Sizes.h"

#include "tiling/Strategy.h"

#include <cmath>

namespace stencilc::tiling {

Int roundUp(double Value, Int Multiple) {
  return std::max<Int>(1, std::ceil(Value / Multiple)) * Multiple;
}

int leadingAxis(const IterationSpace &Space, const Configuration &C) {
  return C.Strategy->LeadingAxis(Space.Hyperplanes);
}

double workingSetOf(const SizingProblem &P, const Configuration &C) {
  const HyperplaneSet &Planes = P.Space.Hyperplanes;
  const int Lead = leadingAxis(P.Space, C);
  const double Width = std::min(C.Tile[1 + Lead], P.Space.extent(Lead));
  const double Height = std::min<double>(
      {Width / Planes.slope(Lead), 1.0 * C.Tile[0], 1.0 * P.Steps});
  // Across a diamond, a column lives for half of the steps on average. Along a
  // wavefront each step trails the one before by the slope, and the wavefront
  // adds its own depth and the stencil's radius on both sides.
  double Points = Width;
  for (int Axis = 0; Axis < Planes.axes(); ++Axis)
    if (Axis != Lead)
      Points *= std::min<double>(P.Space.extent(Axis),
                                 C.Tile[1 + Axis] +
                                     Planes.slope(Axis) * (Height / 2 + 2));
  return Points * P.BytesPerPoint;
}

double cacheFor(const Machine &M, const Configuration &C) {
  // Half is left to conflicts, and to the data that streams through.
  const int Sharing =
      std::clamp(C.Threads, 2, std::max(2, M.CoresPerLastCache));
  return std::max(M.SecondCache, M.LastCache / 2 / Sharing) * C.GroupSize;
}

/// A size for another cache, which keeps the ratio of the working set to the
/// cache if the working set grows with that power of the size (Nesterenko et
/// al., PMAM 2022, Eq. 1).
static double scaleToCache(double Size, int Power, double FromCache,
                           double ToCache) {
  return Size * std::pow(ToCache / FromCache, 1.0 / Power);
}

/// Processors prefetch long rows best, so a row is only cut into pieces of
/// several pages.
static Int rowLength(const SizingProblem &P) {
  const Int Extent = P.Space.extent(P.Space.axes() - 1);
  const double Longest =
      std::clamp(P.Target.SecondCache / 32 / P.BytesPerPoint, 1024.0, 4096.0);
  if (Extent <= 1.5 * Longest)
    return Unbounded;
  return roundUp(Extent / std::round(Extent / Longest), 64);
}

/// The bytes that a tile's working set should fit into.
static double cacheBudget(const Machine &M, const Configuration &C, int Axes) {
  return Axes == 1 ? M.SecondCache / 2 : cacheFor(M, C) / (Axes == 2 ? 2 : 1);
}

static Int chooseWidth(const SizingProblem &P, Configuration C, double Scale) {
  const int Axes = P.Space.axes(), Lead = leadingAxis(P.Space, C);
  const bool AlongRows = Lead == Axes - 1;
  const Int Slope = P.Space.Hyperplanes.slope(Lead);
  const Int Extent = P.Space.extent(Lead);
  const Int Unit = AlongRows ? 64 : 2 * Slope;
  const Int Narrowest = AlongRows ? 256 : 4 * Slope;
  // Bisect for the widest tile that fits the reference's cache, and scale that
  // to the target's. The working set grows with the width and with the height.
  const double Budget = cacheBudget(P.Reference, C, Axes);
  Int Fits = 1;
  for (Int Fails = ceilDiv(Extent, Unit) + 1; Fails - Fits > 1;) {
    const Int Middle = (Fits + Fails) / 2;
    C.Tile[1 + Lead] = Middle * Unit;
    (workingSetOf(P, C) > Budget ? Fails : Fits) = Middle;
  }
  double Width = Fits * Unit >= Extent
                     ? Extent
                     : scaleToCache(Fits * Unit, std::min(Axes, 2), Budget,
                                    cacheBudget(P.Target, C, Axes));
  // A row of tiles needs two for each group, and a tile gains nothing from
  // being much taller than the run.
  const Int Groups = ceilDiv(C.Threads, C.GroupSize);
  Width = std::min<double>(Width, Extent / (Groups > 1 ? 2.0 * Groups : 1));
  if (!AlongRows)
    Width =
        std::min<double>(Width, Slope * std::clamp(4.0 * P.Steps, 32.0, 256.0));
  const Int Scaled = std::min<double>(Width * Scale, Extent);
  return std::max(Narrowest, Scaled / Unit * Unit);
}

/// Each block of a wavefront passes its values to the next step through the
/// first cache in one dimension, and through the second in more.
void sizeAxis(const SizeRequest &Request, int Axis, Configuration &C) {
  const SizingProblem &P = Request.Problem;
  const int Axes = P.Space.axes(), Inner = Axes - 1;
  const bool Leads = Axis == leadingAxis(P.Space, C);
  const double Scale = Request.Scale.Depth;
  if (Axis != Inner) {
    const bool ShortRows =
        P.BytesPerPoint * P.Space.extent(Inner) <= P.Target.SecondCache / 64;
    const Int Depth = Axis == Inner - 1 && (Axes == 2 || ShortRows) ? 8 : 4;
    (Leads ? C.Wavefront[Axis] : C.Tile[1 + Axis]) = roundUp(
        Scale * std::max(Depth, 2 * P.Space.Hyperplanes.slope(Axis)), 2);
  } else if (!Leads) {
    C.Tile[1 + Axis] = rowLength(P);
  } else if (Axes == 1) {
    C.Wavefront[Axis] = roundUp(
        std::max(256.0, Scale * 0.7 * P.Target.FirstCache / P.BytesPerPoint),
        64);
  }
}

void sizeLeadingAxis(const SizeRequest &Request, Configuration &C) {
  constexpr Int Tallest = 1024;
  const SizingProblem &P = Request.Problem;
  const TileSizes &Fixed = Request.Fixed;
  const int Lead = leadingAxis(P.Space, C);
  const Int Slope = P.Space.Hyperplanes.slope(Lead);
  Int &Width = C.Tile[1 + Lead];
  if (Fixed[1 + Lead])
    Width = Fixed[1 + Lead];
  else if (Fixed[0] && Lead != P.Space.axes() - 1)
    Width = Fixed[0] * Slope;
  else
    Width = chooseWidth(P, C, Request.Scale.Width);
  C.Tile[0] = std::min(Tallest, ceilDiv(Width, Slope));
}

void sizeTimeTiles(const SizeRequest &Request, Configuration &C) {
  const IterationSpace &Space = Request.Problem.Space;
  for (int Axis = 0; Axis < Space.axes(); ++Axis)
    if (Axis == leadingAxis(Space, C) || !Space.Hyperplanes.whyNoSkew(Axis))
      sizeAxis(Request, Axis, C);
  sizeLeadingAxis(Request, C);
}

void widenOuterAxes(const SizingProblem &P, Configuration &C) {
  const Int Width = C.Tile[1 + leadingAxis(P.Space, C)];
  std::fill_n(C.Tile.begin() + 1, P.Space.axes() - 1, Width);
}

Configuration withSizes(const SizeRequest &Request, Configuration C) {
  C.Strategy->ChooseSizes(Request, C);
  // A sweep is one step tall whatever the user asks.
  for (int Place = C.sweeps(); Place <= Request.Problem.Space.axes(); ++Place)
    if (Request.Fixed[Place])
      C.Tile[Place] = Request.Fixed[Place];
  return C;
}

} // namespace stencilc::tiling
