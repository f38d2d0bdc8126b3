#include "spectral/Operator.h"

#include <mutex>
#include <numbers>

namespace stencilc::spectral {

bool Operator::isIsolated(const Point &X) const {
  return std::ranges::all_of(Weights,
                             [&](const Coefficient &W) { return W[X] == 0; });
}

void Extremes::add(const Extremes &Other) {
  Positive = Positive && Other.Positive;
  HasReaction = HasReaction || Other.HasReaction;
  RowSum = std::max(RowSum, Other.RowSum);
  WeightError = std::max(WeightError, Other.WeightError);
  Damping = std::min(Damping, Other.Damping);
  for (int Axis = 0; Axis < Rank; ++Axis)
    if (Other.Diffusivity[Axis] > 0)
      Diffusivity[Axis] = std::min(Diffusivity[Axis], Other.Diffusivity[Axis]);
}

/// Stores the weights of point `X` in `Step`, and returns their extremes.
/// `Merged` has the weights of `P.Taps` there, and then that of the previous
/// level.
static Extremes record(const Problem &P, const Point &X,
                       const std::vector<Extended> &Merged, Operator &Step) {
  const auto Set = [&](Coefficient &To, double Value) {
    (To.Map ? To.Map[X] : To.Uniform) = Value;
  };
  Extremes AtPoint{.Diffusivity = {}};
  Extended Centre = 0, Others = 0;
  for (size_t Place = 0, Next = 0; Place < P.Taps.size(); ++Place) {
    const Point &Offset = P.Taps[Place].Offset;
    const double Weight = Merged[Place];
    AtPoint.RowSum += std::abs(Weight);
    AtPoint.Positive = AtPoint.Positive && Weight >= 0;
    if ((Offset[0] | Offset[1] | Offset[2]) == 0) {
      Centre = Merged[Place];
      continue;
    }
    Others += Merged[Place];
    Set(Step.Weights[Next++], Weight);
    AtPoint.WeightError += std::abs(Merged[Place] - Weight);
    for (int Axis = 0; Axis < Rank; ++Axis)
      AtPoint.Diffusivity[Axis] += Offset[Axis] ? std::abs(Weight) : 0;
  }
  const Extended PreviousWeight = Merged.back(),
                 OneMinusSum = 1 - PreviousWeight - Centre - Others;
  if (!std::isfinite(AtPoint.RowSum + static_cast<double>(PreviousWeight)))
    throw Declined{STENCILC_NOT_FINITE};
  if (PreviousWeight != 0 &&
      (PreviousWeight != 1 || AtPoint.RowSum != 0 || !P.WeightsAt))
    throw Declined{STENCILC_NO_METHOD};
  AtPoint.Damping = 1 + Centre + std::abs(Centre) - AtPoint.RowSum;
  // Less than this is the rounding of the sum itself.
  AtPoint.HasReaction =
      std::abs(OneMinusSum) > 2 * std::numeric_limits<Extended>::epsilon();
  Set(Step.OneMinusSum, AtPoint.HasReaction ? OneMinusSum : 0);
  return AtPoint;
}

Operator buildOperator(const Problem &P, void *Context) {
  Operator Step;
  const auto Blank = [&] {
    return Coefficient{0, P.WeightsAt ? Grid(P.Extent) : Grid()};
  };
  for (const Tap &T : P.Taps)
    if (T.Offset != Point{}) {
      Step.Offsets.push_back(T.Offset);
      Step.Weights.push_back(Blank());
    }
  Step.OneMinusSum = Blank();

  std::mutex Lock;
  const Segments All(P.WeightsAt ? P.Extent : Point{1, 1, 1});
  runInParallel(P.Team, All.count(), 8 * All.length(), [&](WorkQueue &Queue) {
    Extremes Local;
    std::vector<Point> Masked;
    std::vector<Extended> Given(P.TapIndices.size()), Merged(P.Taps.size() + 1);
    Queue.forEach([&](int64_t Number) {
      const Segment S = All[Number];
      for (Point X = S.Start; X[2] < S.Start[2] + S.Length; ++X[2]) {
        std::ranges::transform(P.Taps, Merged.begin(), &Tap::Weight);
        Merged.back() = P.PreviousWeight;
        if (P.WeightsAt)
          P.WeightsAt(Context, exportPoint(P, X).data(), Given.data());
        for (size_t At = 0; At < Given.size(); ++At)
          Merged[P.TapIndices[At] < 0 ? P.Taps.size() : P.TapIndices[At]] +=
              Given[At];
        Local.add(record(P, X, Merged, Step));
        if (Merged.back() != 0)
          Masked.push_back(X);
      }
    });
    const std::lock_guard Guard(Lock);
    Step.Masked.insert(Step.Masked.end(), Masked.begin(), Masked.end());
    Step.add(Local);
  });
  std::ranges::sort(Step.Masked);
  if (!Step.HasReaction)
    Step.OneMinusSum = {};
  return Step;
}

bool isContracting(const Operator &Step) {
  return Step.RowSum <= 1 + 16 * UnitRoundoff;
}

double pointsAveraged(const Problem &P, const Operator &Step, double Steps) {
  double Points = 1;
  for (int Axis = 0; Axis < Rank; ++Axis)
    if (radius(P, Axis) > 0)
      Points *= std::clamp<double>(std::sqrt(Steps * Step.Diffusivity[Axis]), 1,
                                   P.Extent[Axis]);
  return Points;
}

double oscillationLifetime(const Operator &Step, double Steps) {
  return 1 / std::max(1 / Steps, Step.Damping);
}

/// Samples the symbol of a constant stencil, which bounds the eigenvalues on a
/// finite grid. An instability between the samples is caught later, as growth
/// in the Chebyshev recurrence.
static bool symbolIsBounded(const Problem &P, double Slack) {
  constexpr int64_t Samples = 16;
  Point Count = {1, 1, 1};
  std::fill(Count.begin() + P.FirstAxis, Count.end(), Samples);
  const TwiddleTable Twiddles(Samples);
  bool Bounded = true;
  forEachPoint({}, Count, [&](const Point &K) {
    double Lambda = 0;
    for (const Tap &T : P.Taps)
      Lambda += T.Weight * Twiddles
                               .at(K[0] * T.Offset[0] + K[1] * T.Offset[1] +
                                   K[2] * T.Offset[2])
                               .real();
    Bounded = Bounded && std::abs(Lambda) <= 1 + Slack;
  });
  return Bounded;
}

/// Whether some d > 0 of modest range has d_i w_ij = d_j w_ji, which makes the
/// step similar to a symmetric one. A breadth-first search assigns d in each
/// connected part of the grid.
static bool isSymmetrisable(const Problem &P, const Operator &Step,
                            double Slack) {
  constexpr double MostRange = 1e4;
  const size_t Taps = Step.Offsets.size();
  std::vector<size_t> Opposite(Taps);
  for (size_t T = 0; T < Taps; ++T) {
    const Point &O = Step.Offsets[T];
    Opposite[T] = std::ranges::find(Step.Offsets, Point{-O[0], -O[1], -O[2]}) -
                  Step.Offsets.begin();
  }
  const Point Radius = {radius(P, 0), radius(P, 1), radius(P, 2)};
  // The weight with which X reads Y. Near a Neumann or periodic boundary,
  // several taps may read the same point.
  const auto WeightOn = [&](const Point &X, const Point &Y, size_t Usual) {
    bool AwayFromGhosts = true;
    for (int Axis = P.FirstAxis; Axis < Rank; ++Axis)
      AwayFromGhosts =
          AwayFromGhosts &&
          (isDirichlet(P, Axis) ||
           (std::min(X[Axis], Y[Axis]) >= Radius[Axis] &&
            std::max(X[Axis], Y[Axis]) < P.Extent[Axis] - Radius[Axis]));
    if (AwayFromGhosts)
      return Usual < Taps ? Step.Weights[Usual][X] : 0;
    double Sum = 0;
    for (size_t T = 0; T < Taps; ++T)
      if (resolve(P, X + Step.Offsets[T]) == Y)
        Sum += Step.Weights[T][X];
    return Sum;
  };

  const Grid Scale = Grid::zeros(P.Extent);
  std::vector<Point> Frontier, Next;
  bool Symmetrisable = true;
  forEachPoint({}, P.Extent, [&](const Point &Seed) {
    if (!Symmetrisable || Scale[Seed] != 0 || Step.isIsolated(Seed))
      return;
    Range ScaleRange{1, 1};
    Scale[Seed] = 1;
    for (Frontier = {Seed}; Symmetrisable && !Frontier.empty();
         Frontier.swap(Next)) {
      Next.clear();
      for (const Point &X : Frontier)
        for (size_t T = 0; T < Taps; ++T) {
          const Point Y = resolve(P, X + Step.Offsets[T]);
          if (!isInterior(P, Y) || Y == X || Step.Weights[T][X] == 0 ||
              Step.isIsolated(Y))
            continue;
          const double Forward = WeightOn(X, Y, T),
                       Backward = WeightOn(Y, X, Opposite[T]);
          if (std::abs(Forward) + std::abs(Backward) <=
              8 * UnitRoundoff * Step.RowSum)
            continue;
          const double Required = Scale[X] * Forward / Backward;
          if (Scale[Y] == 0) {
            Scale[Y] = Required;
            ScaleRange.add(Range{Required, Required});
            Next.push_back(Y);
          }
          Symmetrisable = Symmetrisable && Required > 0 &&
                          ScaleRange.Hi <= MostRange * ScaleRange.Lo &&
                          std::abs(Required - Scale[Y]) <= Slack * Scale[Y];
        }
    }
  });
  return Symmetrisable;
}

bool hasRealSpectrum(const Problem &P, const Operator &Step) {
  // This tolerates weights that were rounded to `float`. If it lets an
  // eigenvalue leave [-1, 1], the recurrence detects the growth.
  constexpr double Slack = 1e-6;
  const bool Even =
      !P.WeightsAt && std::ranges::all_of(P.Taps, [&](const Tap &T) {
        const Point &O = T.Offset;
        return std::abs(T.Weight - weightAt(P, {-O[0], -O[1], -O[2]})) <=
               Slack * std::abs(T.Weight);
      });
  if (Step.RowSum > 1 + Slack) {
    if (!Even)
      return false;
    if (!symbolIsBounded(P, Slack))
      throw Declined{STENCILC_UNSTABLE};
  }
  bool HasNeumann = false;
  for (int Axis = 0; Axis < Rank; ++Axis)
    HasNeumann = HasNeumann || !(isDirichlet(P, Axis) || isPeriodic(P, Axis));
  return (Even && !HasNeumann) || isSymmetrisable(P, Step, Slack);
}

} // namespace stencilc::spectral
