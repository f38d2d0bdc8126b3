// packed: tiles that run on copies of their cells. runtime/packed does the
// copying, and walks interleaved rows itself.
//
//                 Interleaved rows              Other steps
//   Tile[0]       The steps of a pass           The most steps in a tile
//   Tile[1]       A strip, or a slab of planes  The width of each cut
//   Tile[2]       The rows of a block, in 3-D
//   Wavefront     The depth of a block          The sizes of a block
#include "tiling/Strategy.h"

#include <cmath>

namespace stencilc::tiling {

static WhyNot checkPacked(const HyperplaneSet &Planes) {
  for (int Axis = 0; Axis < Planes.axes(); ++Axis)
    if (const WhyNot Reason = Planes.whyNoDiamonds(Axis))
      return Reason;
  return std::nullopt;
}

Int bandOf(const Configuration &C, int Axes, Int Slope) {
  // Without blocks along axis 1, a band only says how often threads meet.
  constexpr Int InTwoAxes = 8;
  return Axes == 2 ? InTwoAxes
                   : ceilDiv(2 * std::min(C.Tile[1], Unbounded / 2),
                             3 * std::max(1LL, Slope));
}

static Int roundDown(double Value, Int Multiple) {
  return std::max<Int>(1, Value / Multiple) * Multiple;
}

/// A width of at most about `Most` that gives every thread as many pieces.
static Int evenShare(Int Extent, double Most, int Threads) {
  return ceilDiv(Extent, roundUp(Extent / Most, Threads));
}

/// A block goes through the first cache, and a strip stays in the second. The
/// lanes of an interleaved one overlap by its height.
static void sizeLine(const SizeRequest &Request, Configuration &C) {
  const SizingProblem &P = Request.Problem;
  constexpr double Narrowest = 1024, WidthOverHeight = 128;
  const double Most = std::max(
      Narrowest, Request.Scale.Width * P.Target.SecondCache / P.BytesPerPoint);
  C.Tile[1] = evenShare(P.Space.extent(0), Most, 2 * C.Threads);
  C.Tile[0] = std::clamp<Int>(
      C.Tile[1] / WidthOverHeight / P.Space.Hyperplanes.slope(0), 16, 1024);
  // Kernels are unrolled by a divisor of 12 vectors.
  constexpr Int Unrolled = 12 * 16LL;
  C.Wavefront[0] = roundDown(Request.Scale.Depth * 0.7 * P.Target.FirstCache /
                                 P.BytesPerPoint,
                             Unrolled);
}

/// A block of whole rows fills half of the second cache. A slab fits the last
/// one in two dimensions, and its band does in three. It is as thick as that
/// allows, since each level hands its rim to another core.
static void sizeRing(const SizeRequest &Request, Configuration &C) {
  const SizingProblem &P = Request.Problem;
  const IterationSpace &Space = P.Space;
  const Int Slope = Space.Hyperplanes.slope(0), Planes = Space.extent(0);
  const double Row =
      1.0 * Space.InterleavedBytes * Space.extent(Space.axes() - 1);
  const double Rows = Request.Scale.Depth * P.Target.SecondCache / 2 / Row;
  const Int Share = roundDown(Planes / (4.0 * C.Threads), 4);
  if (Space.axes() == 2) {
    constexpr double Deepest = 64;
    constexpr Int LongestPass = 256;
    const double Fitting = cacheFor(P.Target, C) / 2 / Row;
    C.Tile[1] =
        roundDown(Request.Scale.Width * std::min<double>(Fitting, Share), 4);
    C.Wavefront[0] = std::min(C.Tile[1], roundDown(std::min(Rows, Deepest), 4));
    C.Tile[0] = ceilDiv(LongestPass, Slope);
    return;
  }
  // A longer pass copies less often, but its ring takes more fresh pages.
  constexpr double LongestPass = 50;
  const double Fitting = std::sqrt(cacheFor(P.Target, C) / 4 / Row);
  C.Tile[0] = roundUp(LongestPass / Slope, 2);
  C.Tile[1] = roundDown(Request.Scale.Width *
                            std::min<double>(Fitting, std::max(16LL, Share)),
                        4);
  const Int Depth = roundDown(0.75 * std::sqrt(Rows), 4);
  C.Wavefront[0] = roundUp(1.0 * C.Tile[1] / ceilDiv(C.Tile[1], Depth), 4);
  C.Tile[2] = roundUp(Rows / C.Wavefront[0], 2);
}

/// Processors stream long rows best. So rows are only cut if a block of four
/// would outgrow the second cache, or if there are too few for the threads. The
/// ring fills half of the thread's part of the last cache.
static void sizeTilesOfPlane(const SizeRequest &Request, Configuration &C) {
  const SizingProblem &P = Request.Problem;
  const IterationSpace &Space = P.Space;
  constexpr Int FewestSteps = 16, MostSteps = 128, ShortestRow = 1024;
  const Int Slope = Space.Hyperplanes.slope(0), Rows = Space.extent(0);
  const double Longest = P.Target.SecondCache / 6 / P.BytesPerPoint;
  Int Columns = Space.extent(1);
  const bool IsWide = Rows < 2 * FewestSteps * Slope * C.Threads &&
                      Columns >= ShortestRow * C.Threads;
  if (IsWide || Columns > Longest)
    C.Tile[2] = Columns =
        evenShare(Columns, Longest / 2, IsWide ? 2 * C.Threads : 1);
  const double Row = P.BytesPerPoint * Columns;
  constexpr Int UsualDepth = 16;
  const Int Deepest = roundDown(P.Target.SecondCache / 2.5 / Row, 4);
  C.Wavefront[0] = std::min(
      Deepest, roundUp(Request.Scale.Depth * std::min(Deepest, UsualDepth), 2));
  const Int Height = std::clamp<Int>(
      Request.Scale.Width * cacheFor(P.Target, C) / 2 / Row / Slope,
      FewestSteps, MostSteps);
  C.Tile[0] = evenShare(P.Steps, 1.2 * Height, 1);
  if (!IsWide)
    C.Tile[1] =
        std::max(4 * Slope, evenShare(Rows, 8.0 * Slope * Height,
                                      C.Threads > 1 ? 2 * C.Threads : 1));
}

/// The ring of a tile is the thread's part of the last cache.
static void sizeTilesOfVolume(const SizeRequest &Request, Configuration &C) {
  const SizingProblem &P = Request.Problem;
  const IterationSpace &Space = P.Space;
  const Int Slope = Space.Hyperplanes.slope(1), Columns = Space.extent(2);
  const double Scale = Request.Scale.Width;
  C.Wavefront[0] = roundUp(Request.Scale.Depth * 4, 4);
  const double Fitting =
      Scale * std::sqrt(cacheFor(P.Target, C) / P.BytesPerPoint / Columns);
  C.Tile[2] = std::max(
      4 * Slope,
      evenShare(
          Space.extent(1), Fitting,
          2 * std::min<Int>(C.Threads, std::ceil(Space.extent(1) / Fitting))));
  C.Tile[0] = ceilDiv(C.Tile[2], Slope);
  if (Space.extent(1) < (C.Tile[2] - 1) * 2 * C.Threads)
    C.Tile[1] = 2 * C.Tile[2];
}

static void sizePacked(const SizeRequest &Request, Configuration &C) {
  const IterationSpace &Space = Request.Problem.Space;
  if (Space.axes() == 1)
    sizeLine(Request, C);
  else if (Space.InterleavedBytes)
    sizeRing(Request, C);
  else if (Space.axes() == 2)
    sizeTilesOfPlane(Request, C);
  else
    sizeTilesOfVolume(Request, C);
}

/// A periodic axis is always cut, which unrolls it. Rows are cut into
/// parallelograms if another axis has diamonds, since their tips would be
/// short.
static void cutPacked(TilingBuilder &Builder) {
  const IterationSpace &Space = Builder.Space;
  if (Space.InterleavedBytes && Space.axes() > 1) {
    Builder.cutParallelograms(0);
    if (Space.axes() == 3)
      Builder.runWavefront(1);
    return;
  }
  bool HasDiamonds = false;
  for (int Axis = 0; Axis < Space.axes(); ++Axis) {
    const bool IsPeriodic = Space.Hyperplanes.isPeriodic(Axis);
    if (!IsPeriodic && HasDiamonds && Axis == Space.axes() - 1) {
      Builder.cutParallelograms(Axis);
    } else if (IsPeriodic ||
               Builder.Sizes.Tile[1 + Axis] < Space.extent(Axis)) {
      Builder.cutDiamonds(Axis);
      HasDiamonds = true;
    }
  }
  Builder.nestWavefrontsByAxis();
}

extern constexpr Strategy Packed{
    .Name = "packed",
    .Check = checkPacked,
    .LeadingAxis = [](const HyperplaneSet &) { return 0; },
    .ChooseSizes = sizePacked,
    .Cut = cutPacked,
    .Needs = {.SeveralCacheLevels = true},
    .Plot = {.Tile = {10, 16, 16, Unbounded}},
    .Packs = true};

} // namespace stencilc::tiling
