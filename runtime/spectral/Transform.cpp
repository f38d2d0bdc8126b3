#include "spectral/Transform.h"

namespace stencilc::spectral {

Transform::Transform(const Problem &P, const std::array<Extended, Rank> &Slopes)
    : Team(P.Team) {
  for (int Axis = 0; Axis < Rank; ++Axis) {
    // An axis of one point whose reads all find that point is its own mode, as
    // if it were periodic.
    const bool Trivial = P.Extent[Axis] == 1 && !isDirichlet(P, Axis);
    constexpr std::array Periodic = {STENCILC_WALL_PERIODIC,
                                     STENCILC_WALL_PERIODIC};
    Axes[Axis] = std::make_unique<Basis>(
        P.Extent[Axis], Trivial ? Periodic : P.Boundaries[Axis], Slopes[Axis]);
  }
}

ModeBox Transform::allModes() const {
  return {ModeSet::all(axis(0).Count), ModeSet::all(axis(1).Count),
          ModeSet::all(axis(2).Count)};
}

const LineTransform &Transform::line(int Axis, const ModeSet &Modes,
                                     int64_t Lines, FftCache &Ffts) {
  auto &Cached = Recent[Axis];
  for (const auto &Line : Cached)
    if (Line->modes() == Modes &&
        Line->single() == (Lines < LineTransform::Lanes))
      return *Line;
  // The chirp kernel of a long line is several times the size of its grid, so
  // only one is kept.
  const size_t Kept = axis(Axis).Count > (1 << 14) ? 1 : 3;
  if (Cached.size() >= Kept)
    Cached.erase(Cached.begin());
  Cached.push_back(
      std::make_unique<LineTransform>(axis(Axis), Modes, Lines, Ffts));
  return *Cached.back();
}

/// `Modes` names the modes along `Axis`, and the lines along the other two.
void Transform::applyAlong(int Axis, Direction Towards, const Grid &Cells,
                           const ModeBox &Modes, FftCache &Ffts) {
  constexpr int Lanes = LineTransform::Lanes;
  const int Outer = Axis == 0 ? 1 : 0, Inner = Axis == 2 ? 1 : 2;
  const int64_t Across = Modes[Inner].size();
  const int64_t Lines = Modes[Outer].size() * Across;
  const LineTransform &Line = line(Axis, Modes[Axis], Lines, Ffts);
  const LineTransform::Plans Plans = Line.plans(Ffts, Towards);
  const Point Strides = Cells.strides();

  // Lines that are adjacent in memory are copied faster, so a batch does not
  // straddle two long rows of them.
  const int64_t Row = Axis < 2 && Across >= 8 * int64_t(Lanes) ? Across : Lines;
  const int64_t PerRow = (Row + Lanes - 1) / Lanes;
  runInParallel(Team, Lines / Row * PerRow, Lanes * axis(Axis).Count,
                [&](WorkQueue &Queue) {
                  const LineTransform::Scratch Scratch = Line.scratch();
                  Queue.forEach([&](int64_t Batch) {
                    std::array<double *, Lanes> Starts{};
                    for (int Lane = 0; Lane < Lanes; ++Lane) {
                      const int64_t Number =
                          Batch / PerRow * Row +
                          std::min(Batch % PerRow * Lanes + Lane, Row - 1);
                      Starts[Lane] =
                          Cells.data() +
                          Modes[Outer][Number / Across] * Strides[Outer] +
                          Modes[Inner][Number % Across] * Strides[Inner];
                    }
                    Line.apply(Towards, Starts, Strides[Axis], Plans, Scratch);
                  });
                });
}

void Transform::apply(Direction Towards, const Grid &Cells,
                      const ModeBox &Modes, FftCache &Ffts, int Except) {
  for (int Pass = 0; Pass < Rank; ++Pass) {
    const int Axis = Towards == Direction::IntoModes ? Rank - 1 - Pass : Pass;
    if (Axis == Except || axis(Axis).Count == 1)
      continue;
    ModeBox Present = Modes;
    for (int Other = 0; Other < Rank; ++Other)
      if (Other < Axis || Other == Except)
        Present[Other] = ModeSet::all(Cells.extent()[Other]);
    applyAlong(Axis, Towards, Cells, Present, Ffts);
  }
}

Grid Transform::modesOfOnes(int Axis, FftCache &Ffts) {
  Point Extent = {1, 1, 1};
  Extent[Axis] = axis(Axis).Count;
  Grid Ones(Extent);
  std::fill_n(Ones.data(), Ones.size(), 1.0);
  ModeBox Modes;
  Modes[Axis] = ModeSet::all(Extent[Axis]);
  if (Extent[Axis] > 1)
    applyAlong(Axis, Direction::IntoModes, Ones, Modes, Ffts);
  return Ones;
}

double Transform::seconds(const ModeBox &Modes) const {
  double Sum = 0;
  for (int Axis = 0; Axis < Rank; ++Axis) {
    int64_t Lines = 1;
    for (int Other = 0; Other < Rank; ++Other)
      if (Other != Axis)
        Lines *= Other < Axis ? axis(Other).Count : Modes[Other].size();
    if (axis(Axis).Count > 1)
      Sum += LineTransform::seconds(axis(Axis), Modes[Axis], Lines);
  }
  return Sum;
}

} // namespace stencilc::spectral
