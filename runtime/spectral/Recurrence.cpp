#include "spectral/Recurrence.h"

#include "spectral/Boundary.h"
#include "spectral/TiledSweeps.h"
#include "spectral/Vector.h"

namespace stencilc::spectral {

namespace {

/// Everything that the update of one segment reads.
struct RowOperands {
  int64_t Length = 0;
  const double *Centre = nullptr;
  double *Next = nullptr;
  /// For each tap: the neighbours, and their weights or one weight for all.
  const double *const *Neighbours = nullptr, *const *Weights = nullptr;
  size_t Taps = 0;
  bool Varying = false;
  /// Each is null if its term is absent. Without `OneMinusSums`, the uniform
  /// `OneMinusSum` applies.
  const double *OneMinusSums = nullptr, *Source = nullptr;
  double *Sum = nullptr;
  double OneMinusSum = 0, SumWeight = 0;
  /// 1 in the recurrence, and 0 in its first step.
  double Momentum = 0;
};

} // namespace

template <bool Vectorised>
static Vector &laneAt(const double *Cells)
  requires Vectorised
{
  return vectorAt(const_cast<double *>(Cells));
}
template <bool Vectorised>
static double &laneAt(const double *Cells)
  requires(!Vectorised)
{
  return *const_cast<double *>(Cells);
}

/// Updates the row from `At` on, `Count` vectors at a time, or `Count` doubles
/// if not `Vectorised`. Returns where it stopped. If `Taps` is not 0, it and
/// `Varying` must match the row's, and let the compiler unroll the loop.
template <bool Vectorised, int Count, size_t Taps = 0, bool Varying = false>
[[gnu::always_inline]] static inline int64_t updateFrom(const RowOperands R,
                                                        int64_t At) {
  using Lane = std::conditional_t<Vectorised, VectorValue, double>;
  constexpr int64_t Width = Vectorised ? VectorLanes : 1;
  std::array<const double *, Taps> Neighbours, Maps;
  std::array<double, Taps> Uniform;
  for (size_t T = 0; T != Taps; ++T) {
    Neighbours[T] = R.Neighbours[T];
    Maps[T] = R.Weights[T];
    Uniform[T] = *R.Weights[T];
  }
  for (; At + Count * Width <= R.Length; At += Count * Width) {
    Lane Centre[Count], Change[Count];
    for (int Part = 0; Part < Count; ++Part) {
      const int64_t X = At + Part * Width;
      Centre[Part] = laneAt<Vectorised>(R.Centre + X);
      Change[Part] = R.OneMinusSums ? -laneAt<Vectorised>(R.OneMinusSums + X) *
                                          Centre[Part]
                                    : -R.OneMinusSum * Centre[Part];
      if (R.Source)
        Change[Part] += laneAt<Vectorised>(R.Source + X);
    }
    for (size_t T = 0; T < (Taps ? Taps : R.Taps); ++T)
      for (int Part = 0; Part < Count; ++Part) {
        const int64_t X = At + Part * Width;
        const Lane Difference =
            laneAt<Vectorised>((Taps ? Neighbours[T] : R.Neighbours[T]) + X) -
            Centre[Part];
        Change[Part] +=
            (Taps ? Varying : R.Varying)
                ? laneAt<Vectorised>((Taps ? Maps[T] : R.Weights[T]) + X) *
                      Difference
                : (Taps ? Uniform[T] : *R.Weights[T]) * Difference;
      }
    for (int Part = 0; Part < Count; ++Part) {
      const int64_t X = At + Part * Width;
      const Lane Value =
          Centre[Part] +
          (R.Momentum * (Centre[Part] - laneAt<Vectorised>(R.Next + X)) +
           (1 + R.Momentum) * Change[Part]);
      laneAt<Vectorised>(R.Next + X) = Value;
      if (R.Sum)
        laneAt<Vectorised>(R.Sum + X) += R.SumWeight * Value;
    }
  }
  return At;
}

template <size_t Taps>
[[gnu::always_inline]] static inline int64_t updateStar(const RowOperands &R) {
  return R.Varying ? updateFrom<true, 2, Taps, true>(R, 0)
                   : updateFrom<true, 2, Taps, false>(R, 0);
}

STENCILC_MULTIVERSIONED static void update(const RowOperands &R) {
  const int64_t Done = R.Taps == 2   ? updateStar<2>(R)
                       : R.Taps == 4 ? updateStar<4>(R)
                       : R.Taps == 6 ? updateStar<6>(R)
                                     : updateFrom<true, 4>(R, 0);
  updateFrom<false, 1>(R, updateFrom<true, 1>(R, Done));
}

static int64_t roundToVector(int64_t Cells) {
  return (Cells + VectorLanes - 1) / VectorLanes * VectorLanes;
}

Recurrence::Recurrence(const Problem &P, const Operator &Step, const Job &Work,
                       Outcome &Ranges)
    : P(P), Step(Step), Halo{radius(P, 0), radius(P, 1), radius(P, 2)},
      Origin{Halo[0], Halo[1], roundToVector(Halo[2])}, AllSegments(P.Extent) {
  if (Work.hasForcing() && hasSource(P)) {
    Source = Grid(P.Extent);
    Ranges.Source = loadSource(P, Work.Context, Source);
  }
  for (const Point &X : Step.Masked) {
    const std::array Values = {Work.Current.get(X), Work.Previous.get(X)};
    Ranges.Data.add(Values[1]);
    if (Source && Source[X] != 0)
      throw Declined{STENCILC_NO_METHOD};
    if (Values[0] != Values[1])
      Alternating.emplace_back(X, Values);
  }
  Point Padded = Origin + P.Extent + Halo;
  Padded[2] = roundToVector(Padded[2]);
  for (int Parity = 0; Parity < 2; ++Parity) {
    Levels[Parity] = Grid::zeros(Padded);
    loadLevel(Parity, Work, Ranges);
  }
}

void Recurrence::setSeries(std::vector<double> Weights) {
  Series = std::move(Weights);
  for (size_t K = 0; K < Series.size(); ++K)
    if (Series[K] != 0 && !Sums[K % 2])
      Sums[K % 2] = Grid::zeros(Levels[0].extent());
  for (int64_t At = 0; Sums[0] && At < Sums[0].size(); ++At)
    Sums[0].data()[At] = Series[0] * Levels[0].data()[At];
}

void Recurrence::loadLevel(int Parity, const Job &Work, Outcome &Ranges) const {
  const Grid &Level = Levels[Parity];
  for (int64_t Number = 0; Number < AllSegments.count(); ++Number) {
    const Segment S = AllSegments[Number];
    readSegment(Work.Current, S, &Level[S.Start + Origin]);
    Ranges.Data.add(&Level[S.Start + Origin], S.Length);
  }
  // A Dirichlet cell may not exist in memory unless it has a nonzero weight.
  for (size_t T = 0; Work.hasForcing() && T < Step.Offsets.size(); ++T)
    forEachOutside(P, Step.Offsets[T], [&](const Point &X) {
      const Point Cell = resolve(P, X + Step.Offsets[T]);
      if (!isInterior(P, Cell) && Step.Weights[T][X] != 0)
        Ranges.Data.add(Level[Cell + Origin] =
                            Work.Dirichlet[Parity % Work.period()].get(Cell));
    });
  forEachPoint({-Halo[0], -Halo[1], 0},
               {P.Extent[0] + Halo[0], P.Extent[1] + Halo[1], 1},
               [&](const Point &X) { refreshGhosts(Level, {X, P.Extent[2]}); });
}

/// On the outer axes, a Neumann or periodic condition only selects which row is
/// read. Along a row it needs ghost cells, so that the loop can be vectorised.
/// This sets the ghost cells that are copies of cells in the segment.
void Recurrence::refreshGhosts(const Grid &Level, const Segment &S) const {
  if (isDirichlet(P, 2))
    return;
  double *Cells = &Level[Point{S.Start[0], S.Start[1], 0} + Origin];
  for (int64_t Depth = 0; Depth < Halo[2]; ++Depth)
    for (const int64_t X : {-1 - Depth, P.Extent[2] + Depth})
      if (const int64_t From = resolve(P, 2, X);
          From >= S.Start[2] && From < S.Start[2] + S.Length)
        Cells[X] = Cells[From];
}

/// Computes a segment of v[K + 1].
void Recurrence::sweepSegment(int64_t K, const Segment &S,
                              const double **Pointers) const {
  const int Parity = (K + 1) % 2;
  const Grid &From = Levels[!Parity], &To = Levels[Parity];
  const auto In = [&](const Grid &Map) {
    return Map ? &Map[S.Start] : nullptr;
  };
  const size_t Taps = Step.Offsets.size();
  const double **Neighbours = Pointers, **Weights = Pointers + Taps;
  for (size_t T = 0; T < Taps; ++T) {
    Point X = S.Start + Step.Offsets[T];
    for (int Axis = 0; Axis < 2; ++Axis)
      if (X[Axis] < 0 || X[Axis] >= P.Extent[Axis])
        X[Axis] = resolve(P, Axis, X[Axis]);
    Neighbours[T] = &From[X + Origin];
    const Coefficient &Weight = Step.Weights[T];
    Weights[T] = Weight.Map ? In(Weight.Map) : &Weight.Uniform;
  }
  const double SumWeight = Series.empty() ? 0 : Series[K + 1];
  update({.Length = S.Length,
          .Centre = &From[S.Start + Origin],
          .Next = &To[S.Start + Origin],
          .Neighbours = Neighbours,
          .Weights = Weights,
          .Taps = Taps,
          .Varying = P.WeightsAt != nullptr,
          .OneMinusSums = In(Step.OneMinusSum.Map),
          .Source = In(Source),
          .Sum = SumWeight != 0 ? &Sums[Parity][S.Start + Origin] : nullptr,
          .OneMinusSum = Step.OneMinusSum.Uniform,
          .SumWeight = SumWeight,
          .Momentum = K > 0 ? 1.0 : 0.0});
  const Point End = S.Start + Point{0, 0, S.Length};
  for (auto Entry = std::ranges::lower_bound(
           Alternating, S.Start, {}, [](auto &Pair) { return Pair.first; });
       Entry != Alternating.end() && Entry->first < End; ++Entry)
    To[Entry->first + Origin] = Entry->second[Parity];
  refreshGhosts(To, S);
}

void Recurrence::run(int64_t First, int64_t Count, const Job &Work) const {
  // The padding keeps the threads' pointers in different cache lines.
  const size_t Taps = Step.Offsets.size(), PerThread = 2 * Taps + 16;
  std::vector<const double *> Pointers(PerThread * P.Team.Threads);
  // The two levels, a sum, a source or a second sum, and the weights.
  const size_t Arrays = 4 + (P.WeightsAt ? Taps : 0);
  runTiledSweeps(P, Work, Arrays * sizeof(double), First, Count,
                 [&](int64_t K, const Point &Lo, const Point &Hi, int Thread) {
                   forEachPoint(Lo, Hi, [&](const Point &Index) {
                     sweepSegment(K, AllSegments.at(Index),
                                  &Pointers[Thread * PerThread]);
                   });
                 });
}

double Recurrence::largest(int Parity) const {
  return rangeOf(P.Team, Levels[Parity]).largest();
}

} // namespace stencilc::spectral
