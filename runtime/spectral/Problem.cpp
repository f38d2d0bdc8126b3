#include "spectral/Problem.h"

#include <algorithm>
#include <cmath>

namespace stencilc::spectral {

/// Twiddle factors are indexed by products of two indices, which must fit in 64
/// bits.
constexpr int64_t MostPointsOnAxis = int64_t(1) << 29;
constexpr double MostPoints = 1e15;

static void require(bool Rule) {
  if (!Rule)
    throw Declined{STENCILC_INVALID};
}

static void importAxes(Problem &P, const stencilc_problem &Given) {
  require(Given.axes >= 1 && Given.axes <= Rank);
  P.FirstAxis = Rank - Given.axes;
  double Points = 1;
  for (int Axis = 0; Axis < Rank; ++Axis) {
    P.Boundaries[Axis] = {STENCILC_WALL_PERIODIC, STENCILC_WALL_PERIODIC};
    const int From = Axis - P.FirstAxis;
    if (From < 0)
      continue;
    P.Origin[Axis] = Given.interior.lo[From];
    require(!__builtin_sub_overflow(Given.interior.hi[From], P.Origin[Axis],
                                    &P.Extent[Axis]));
    require(P.Extent[Axis] >= 1);
    for (int Side = 0; Side < 2; ++Side) {
      P.Boundaries[Axis][Side] = Given.walls[From][Side];
      require(static_cast<unsigned>(P.Boundaries[Axis][Side]) <=
              STENCILC_WALL_PERIODIC);
    }
    require(isPeriodic(P, Axis) ==
            (P.Boundaries[Axis][1] == STENCILC_WALL_PERIODIC));
    Points *= P.Extent[Axis];
    if (P.Extent[Axis] > MostPointsOnAxis || Points > MostPoints)
      throw Declined{STENCILC_NO_METHOD};
  }
}

static void importTaps(Problem &P, const stencilc_problem &Given) {
  require(Given.tap_count >= 0 && (Given.taps || Given.tap_count == 0));
  for (int Number = 0; Number < Given.tap_count; ++Number) {
    const stencilc_tap &From = Given.taps[Number];
    Point Offset{};
    for (int Axis = P.FirstAxis; Axis < Rank; ++Axis) {
      Offset[Axis] = From.offset[Axis - P.FirstAxis];
      P.Halo = std::max(P.Halo, std::abs(Offset[Axis]));
    }
    require(From.age == 0 || (From.age == 1 && Offset == Point{}));
    P.GivenOffsets.push_back(Offset);
    const Extended Weight = P.WeightsAt ? 0 : From.weight;
    if (!std::isfinite(Weight))
      throw Declined{STENCILC_NOT_FINITE};
    int Place = -1;
    if (From.age == 1) {
      P.HasPrevious = true;
      P.PreviousWeight += Weight;
    } else {
      Place = std::ranges::find(P.Taps, Offset, &Tap::Offset) - P.Taps.begin();
      if (Place == std::ssize(P.Taps))
        P.Taps.push_back({Offset, 0});
      P.Taps[Place].Weight += Weight;
    }
    if (P.WeightsAt)
      P.TapIndices.push_back(Place);
  }
  if (!P.WeightsAt)
    std::erase_if(P.Taps, [](const Tap &T) { return T.Weight == 0; });

  // The centre is the largest weight when the others are small, so taking it
  // first keeps their low bits.
  P.OneMinusSum = 1 - P.PreviousWeight - weightAt(P, {});
  for (const Tap &T : P.Taps)
    if (T.Offset != Point{})
      P.OneMinusSum -= T.Weight;
}

Problem importProblem(const stencilc_problem &Given) {
  require(Given.size >= sizeof Given);
  require(Given.method == STENCILC_ORIGINAL || Given.method == STENCILC_FFT ||
          Given.method == STENCILC_CHEBYSHEV);
  Problem P;
  P.Source = Given.source;
  P.SourceAt = Given.source_at;
  P.WeightsAt = Given.weights_at;
  P.DirichletAt = Given.drive;
  P.ForcedMethod = Given.method;
  if (Given.team && Given.threads > 1)
    P.Team = {Given.threads, Given.team};
  importAxes(P, Given);
  importTaps(P, Given);
  if (!std::isfinite(P.Source))
    throw Declined{STENCILC_NOT_FINITE};
  for (int Axis = P.FirstAxis; Axis < Rank; ++Axis)
    require(isDirichlet(P, Axis) || P.Extent[Axis] > radius(P, Axis));
  return P;
}

int64_t radius(const Problem &P, int Axis, int Side) {
  int64_t Most = 0;
  for (const Tap &T : P.Taps)
    Most = std::max(Most, Side ? T.Offset[Axis] : -T.Offset[Axis]);
  return Most;
}

int64_t radius(const Problem &P, int Axis) {
  return std::max(radius(P, Axis, 0), radius(P, Axis, 1));
}

Extended weightAt(const Problem &P, const Point &Offset) {
  const auto Match = std::ranges::find(P.Taps, Offset, &Tap::Offset);
  return Match == P.Taps.end() ? 0 : Match->Weight;
}

bool hasNegativeWeight(const Problem &P) {
  return P.PreviousWeight < 0 ||
         std::ranges::any_of(P.Taps, [](const Tap &T) { return T.Weight < 0; });
}

Extended asymmetry(const Problem &P, int Axis) {
  Extended Sum = 0;
  for (const Tap &T : P.Taps) {
    Point Image = T.Offset;
    Image[Axis] = -Image[Axis];
    Sum += std::abs(T.Weight - weightAt(P, Image));
  }
  return Sum;
}

int64_t resolve(const Problem &P, int Axis, int64_t X) {
  const int64_t N = P.Extent[Axis];
  if (X >= 0 && X < N)
    return X;
  const bool High = X >= N;
  switch (P.Boundaries[Axis][High]) {
  case STENCILC_WALL_COPY:
    return High ? 2 * N - 1 - X : -1 - X;
  case STENCILC_WALL_MIRROR:
    return High ? 2 * N - 2 - X : -X;
  case STENCILC_WALL_PERIODIC:
    return High ? X - N : X + N;
  default:
    return X;
  }
}

Point resolve(const Problem &P, const Point &X) {
  return {resolve(P, 0, X[0]), resolve(P, 1, X[1]), resolve(P, 2, X[2])};
}

bool isInterior(const Problem &P, const Point &X) {
  for (int Axis = 0; Axis < Rank; ++Axis)
    if (X[Axis] < 0 || X[Axis] >= P.Extent[Axis])
      return false;
  return true;
}

std::array<long long, Rank> exportPoint(const Problem &P, const Point &X) {
  std::array<long long, Rank> Out{};
  for (int Axis = P.FirstAxis; Axis < Rank; ++Axis)
    Out[Axis - P.FirstAxis] = X[Axis] + P.Origin[Axis];
  return Out;
}

// Chernoff's bound, which holds for weights of any sign: with M(s) = sum |w|
// exp(s o), the chains of reads that ever get as far as x have a total weight
// of at most max(1, M(s))^Steps exp(-s x), for every s > 0.
int64_t reach(const Problem &P, int Axis, int Side, int64_t Steps) {
  double Least = static_cast<double>(Steps) * radius(P, Axis, Side);
  double Slope = 8;
  for (int Try = 0; Try < 64; ++Try, Slope *= 0.75) {
    double Moment = 0;
    for (const Tap &T : P.Taps)
      Moment += std::abs(static_cast<double>(T.Weight)) *
                std::exp(Slope * (Side ? T.Offset[Axis] : -T.Offset[Axis]));
    Least = std::min(
        Least, (Steps * std::log(std::max(1.0, Moment)) + Negligible) / Slope);
  }
  return std::ceil(std::min(Least, MostPoints));
}

} // namespace stencilc::spectral
