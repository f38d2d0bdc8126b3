#include "predict/Sizes.h"

#include <cmath>

namespace stencilc::runtime {

static Int slopeOf(const Run &R, int Axis) {
  return std::max({1, R.Rising[Axis].per_step, R.Falling[Axis].per_step});
}

static Int roundUp(double Value, Int Multiple) {
  return std::max<Int>(1, std::ceil(Value / Multiple)) * Multiple;
}

int leadingAxis(const Run &R, stencilc_strategy Strategy) {
  if (Strategy == STENCILC_PARTIAL_DIAMOND || Strategy == STENCILC_MWD)
    return diamondAxis(R, Strategy);
  for (int Axis = 0; Axis < R.Region->axes && Strategy == STENCILC_RECT; ++Axis)
    if (canSkew(R, Axis))
      return Axis;
  return 0;
}

double footprintOf(const Problem &P, const Configuration &C) {
  const int Lead = leadingAxis(P.R, C.Strategy);
  const double Width = std::min(C.Tile[1 + Lead], extentOf(P.R.Hull, Lead));
  const double Levels = std::min<double>(
      {Width / slopeOf(P.R, Lead), 1.0 * C.Tile[0], 1.0 * P.Steps});
  // Across the diamond, a column lives for half of the levels on average. Along
  // a wavefront each level trails the one before by the slope, and the front
  // itself adds its depth and the stencil's reach on both sides.
  double Points = Width;
  for (int Axis = 0; Axis < P.R.Region->axes; ++Axis)
    if (Axis != Lead)
      Points *= std::min<double>(extentOf(P.R.Hull, Axis),
                                 C.Tile[1 + Axis] +
                                     slopeOf(P.R, Axis) * (Levels / 2 + 2));
  return Points * P.Work.Bytes;
}

double cacheFor(const Machine &M, const Configuration &C) {
  // Half is left to conflicts, and to the data that streams through.
  const int Sharing =
      std::clamp(C.Threads, 2, std::max(2, M.CoresPerLastCache));
  return std::max(M.SecondCache, M.LastCache / 2 / Sharing) * C.GroupSize;
}

double scaleToCache(double Size, int Power, double FromCache, double ToCache) {
  return Size * std::pow(ToCache / FromCache, 1.0 / Power);
}

/// Processors prefetch long rows best, so a row is only cut into pieces of
/// several pages.
static Int rowLength(const Problem &P) {
  const int Inner = P.R.Region->axes - 1;
  const Int Extent = extentOf(P.R.Hull, Inner);
  const double Longest =
      std::clamp(P.M.SecondCache / 32 / P.Work.Bytes, 1024.0, 4096.0);
  if (Extent <= 1.5 * Longest)
    return Unbounded;
  return roundUp(Extent / std::round(Extent / Longest), 64);
}

/// Blocks whose planes stay in the second cache while the sweep passes.
static void sizeSweep(const Problem &P, Configuration &C, const Scales &By) {
  const int Axes = P.R.Region->axes;
  C.Tile[0] = 1;
  if (Axes == 1)
    return;
  const double Row = P.Work.Bytes * extentOf(P.R.Hull, Axes - 1);
  const double Rows = By.Width * P.M.SecondCache / Row;
  const int *Radius = P.R.Radius.data();
  if (Axes == 2) {
    C.Tile[1] = roundUp(std::max(Rows / 2, 8.0), 4);
    return;
  }
  C.Tile[1] = roundUp(4 * By.Depth, 2);
  C.Tile[2] = roundUp(
      std::max(Rows / (Radius[0] + 2), 8.0 * std::max(1, Radius[1])), 2);
}

/// The cache that a tile's footprint should fit.
static double budgetOf(const Machine &M, const Configuration &C, int Axes) {
  return Axes == 1 ? M.SecondCache / 2 : cacheFor(M, C) / (Axes == 2 ? 2 : 1);
}

/// The width along the leading axis, given the other sizes.
static Int chooseWidth(const Problem &P, Configuration C, double Scale) {
  const int Axes = P.R.Region->axes, Lead = leadingAxis(P.R, C.Strategy);
  const bool AlongRows = Lead == Axes - 1;
  const Int Slope = slopeOf(P.R, Lead), Extent = extentOf(P.R.Hull, Lead);
  const Int Unit = AlongRows ? 64 : 2 * Slope;
  const Int Narrowest = AlongRows ? 256 : 4 * Slope;
  auto Whole = [&](double Width) {
    return std::max(Narrowest, static_cast<Int>(Width) / Unit * Unit);
  };
  // The widest tile that fits the reference's cache, scaled to this one. A
  // front's footprint grows with a tile's width, and with its levels too.
  const double Budget = budgetOf(P.Reference, C, Axes);
  Int Fits = 1;
  for (Int Fails = ceilDiv(Extent, Unit) + 1; Fails - Fits > 1;) {
    const Int Middle = (Fits + Fails) / 2;
    C.Tile[1 + Lead] = Middle * Unit;
    (footprintOf(P, C) > Budget ? Fails : Fits) = Middle;
  }
  double Width = Fits * Unit >= Extent
                     ? Extent
                     : scaleToCache(Fits * Unit, std::min(Axes, 2), Budget,
                                    budgetOf(P.M, C, Axes));
  // A row needs two tiles for each group, and a tile gains nothing from being
  // much taller than the run.
  const Int Groups = ceilDiv(C.Threads, C.GroupSize);
  Width = std::min<double>(Width, Extent / (Groups > 1 ? 2.0 * Groups : 1));
  if (!AlongRows)
    Width =
        std::min<double>(Width, Slope * std::clamp(4.0 * P.Steps, 32.0, 256.0));
  return Whole(std::min<double>(Width * Scale, Extent));
}

static void sizeTiles(const Problem &P, Configuration &C,
                      const TileSizes &Fixed, const Scales &By) {
  const Run &R = P.R;
  const int Axes = R.Region->axes, Inner = Axes - 1;
  const int Lead = leadingAxis(R, C.Strategy);
  const Int Slope = slopeOf(R, Lead);
  // Each block of a front passes its values to the next level through the
  // first cache in one dimension, and through the second in more.
  const bool ShortRows =
      P.Work.Bytes * extentOf(R.Hull, Inner) <= P.M.SecondCache / 64;
  for (int Axis = 0; Axis < Axes; ++Axis) {
    if (Axis != Lead && !canSkew(R, Axis) && C.Strategy != STENCILC_DIAMOND)
      continue;
    const Int Depth = Axis == Inner - 1 && (Axes == 2 || ShortRows) ? 8 : 4;
    const Int Block =
        roundUp(By.Depth * std::max(Depth, 2 * slopeOf(R, Axis)), 2);
    if (Axis == Inner && Axis != Lead)
      C.Tile[1 + Axis] = rowLength(P);
    else if (Axis == Inner)
      C.Front[Axis] =
          Axes > 1 ? 0
                   : roundUp(std::max(256.0, By.Depth * 0.7 * P.M.FirstCache /
                                                 P.Work.Bytes),
                             64);
    else if (Axis != Lead)
      C.Tile[1 + Axis] = Block;
    else
      C.Front[Axis] = Block;
  }

  const Int Groups = ceilDiv(C.Threads, C.GroupSize);
  Int &Width = C.Tile[1 + Lead];
  Width = chooseWidth(P, C, By.Width);
  if (Fixed[1 + Lead])
    Width = Fixed[1 + Lead];
  else if (Fixed[0] && Lead != Inner)
    Width = Fixed[0] * Slope;

  constexpr Int MostLevels = 1024;
  C.Tile[0] = std::min(MostLevels, ceilDiv(Width, Slope));
  if (C.Strategy == STENCILC_RECT)
    C.Tile[0] = std::clamp(ceilDiv(P.Steps, Groups > 1 ? 2 * Groups : 1), 1LL,
                           ceilDiv(C.Tile[0], 2));
  // These cut the other axes into tiles too, which must not be slivers.
  for (int Axis = 0; Axis < Axes; ++Axis)
    if (Axis != Lead && Axis != Inner &&
        (C.Strategy == STENCILC_DIAMOND || C.Strategy == STENCILC_RECT))
      C.Tile[1 + Axis] = Width;
  if (C.Strategy == STENCILC_DIAMOND && Axes > 1)
    C.Tile[Axes] = std::min(C.Tile[Axes], 2 * extentOf(R.Hull, Inner));
  if (C.Strategy == STENCILC_NONCONVEX) {
    C.Tile[2] = Width;
    C.Front = {};
  }
}

Configuration withSizes(const Problem &P, Configuration C,
                        const TileSizes &Fixed, const Scales &By) {
  if (C.Strategy == STENCILC_SWEEP)
    sizeSweep(P, C, By);
  else
    sizeTiles(P, C, Fixed, By);
  for (int Place = C.Strategy == STENCILC_SWEEP; Place <= P.R.Region->axes;
       ++Place)
    if (Fixed[Place])
      C.Tile[Place] = Fixed[Place];
  return C;
}

} // namespace stencilc::runtime
