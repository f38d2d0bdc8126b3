#include "tiles/Family.h"

namespace stencilc::runtime {

bool canSkew(const Run &R, int Axis) {
  return R.Rising[Axis].shifts && !R.Region->tiling.least_period[Axis];
}

bool canCarryDiamonds(const Run &R, int Axis) {
  return R.Rising[Axis].shifts && R.Falling[Axis].shifts;
}

int diamondAxis(const Run &R, stencilc_strategy Strategy) {
  if (Strategy == STENCILC_MWD)
    return canCarryDiamonds(R, 1) ? 1 : -1;
  for (int Axis = 0; Axis < R.Region->axes; ++Axis)
    if (canCarryDiamonds(R, Axis))
      return Axis;
  return -1;
}

static bool applies(const Run &R, stencilc_strategy Strategy) {
  const stencilc_region &Region = *R.Region;
  if (Strategy == STENCILC_SWEEP)
    return true;
  if (Strategy == STENCILC_FFT || Strategy == STENCILC_CHEBYSHEV)
    return Strategy == STENCILC_FFT ? Region.fast_forward.by_fft
                                    : Region.fast_forward.by_chebyshev;
  int Skewed = 0, Diamonds = 0;
  for (int Axis = 0; Axis < Region.axes; ++Axis) {
    Skewed += canSkew(R, Axis);
    Diamonds += canCarryDiamonds(R, Axis);
  }
  return !Region.tiling.excluded &&
         (Strategy == STENCILC_RECT              ? Skewed > 0
          : Strategy == STENCILC_PARTIAL_DIAMOND ? Diamonds > 0
          : Strategy == STENCILC_DIAMOND         ? Diamonds == Region.axes
          : Strategy == STENCILC_MWD
              ? Region.axes == 3 && canSkew(R, 0) && canCarryDiamonds(R, 1)
              : R.Oblique[0].shifts != nullptr);
}

bool appliesTo(const stencilc_region &Region, stencilc_strategy Strategy) {
  Run R;
  bindRegion(R, Region);
  return applies(R, Strategy);
}

bool canTile(const Run &R, stencilc_strategy Strategy) {
  if (Strategy != STENCILC_SWEEP && !facesHold(R))
    return false;
  return applies(R, Strategy);
}

/// Parallelograms t + x, as wide as `Width`, from the low end of the axis.
static Cut skewedCut(const Run &R, int Axis, Int Width) {
  return {R.Rising[Axis], Width, 1, R.Hull.lo[Axis]};
}

/// Faces t + x and t - x, which meet on the first step so that a whole row of
/// tiles starts at once (Bandishti et al., SC 2012). Returns a tile's height.
static Int addDiamonds(const Run &R, int Axis, Int Width, Tiling &T) {
  Cut Rising = skewedCut(R, Axis, Width);
  if (R.Region->tiling.least_period[Axis]) {
    Rising.Span = extentOf(R.Rings, Axis);
    Rising.Parts = ceilDiv(Rising.Span, Width);
    T.RingCut[Axis] = T.Cuts.size();
  }
  T.Cuts.push_back(Rising);
  T.Cuts.push_back(
      {R.Falling[Axis], Rising.Span, Rising.Parts, 1 - Rising.Origin});
  return ceilDiv(2 * Width, diamondRate(R, Axis));
}

/// Diamonds in the two diagonals of the lattice of cells. Their levels are
/// staircases of whole cells, so they are not convex in the grid itself.
static Int addObliqueDiamonds(const Run &R, Int Width, Tiling &T) {
  const stencilc_hyperplane *Faces = R.Oblique;
  const Int Span = ceilDiv(Width, Faces[0].divisor[0]);
  for (int Number = 0; Number < 4; ++Number)
    T.Cuts.push_back({Faces[Number], Span, 1, Faces[Number].per_axis[0] < 0});
  return ceilDiv(Span, Faces[0].per_step);
}

Tiling makeTiling(const Run &R, const Configuration &C) {
  Tiling T{.Threads = C.Threads, .GroupSize = C.GroupSize};
  const int Axes = R.Region->axes;
  std::array<Int, MaxAxes> Front = C.Front;
  std::vector<int> FrontOrder;
  Int Height = Unbounded;
  if (C.Strategy == STENCILC_NONCONVEX)
    Height = addObliqueDiamonds(R, C.Tile[1], T);
  const int Single =
      C.Strategy == STENCILC_PARTIAL_DIAMOND || C.Strategy == STENCILC_MWD
          ? diamondAxis(R, C.Strategy)
          : -1;
  for (int Axis = 0; Axis < Axes; ++Axis) {
    const Int Width = C.Tile[1 + Axis];
    const bool Fits = Width < extentOf(R.Hull, Axis) && canSkew(R, Axis);
    if (C.Strategy == STENCILC_NONCONVEX && Axis < 2)
      continue;
    if (C.Strategy == STENCILC_DIAMOND || Axis == Single) {
      Height = std::min(Height, addDiamonds(R, Axis, Width, T));
    } else if (Fits && C.Strategy == STENCILC_RECT) {
      T.Cuts.push_back(skewedCut(R, Axis, Width));
    } else if (Fits) {
      // The tile is a prism, and a wavefront runs along it.
      Front[Axis] = Width;
      FrontOrder.insert(FrontOrder.begin(), Axis);
    }
  }
  if (C.Tile[0] < Height)
    T.Cuts.push_back({TimeFace, C.Tile[0]});

  // Fronts inside the tile's own bounds run innermost, with the longest rows.
  for (int Axis = Axes - 1; Axis >= 0; --Axis)
    if (Front[Axis] && !std::ranges::count(FrontOrder, Axis) &&
        (canSkew(R, Axis) || T.RingCut[Axis] >= 0))
      FrontOrder.push_back(Axis);
  for (const int Axis : FrontOrder)
    T.Fronts.push_back(skewedCut(R, Axis, Front[Axis]));
  return T;
}

} // namespace stencilc::runtime
