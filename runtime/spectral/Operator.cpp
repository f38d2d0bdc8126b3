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
  Leaks = Leaks || Other.Leaks;
  RowSum = std::max(RowSum, Other.RowSum);
  Rounded = std::max(Rounded, Other.Rounded);
  Damping = std::min(Damping, Other.Damping);
  for (int Axis = 0; Axis < Rank; ++Axis)
    if (Other.Spread[Axis] > 0)
      Spread[Axis] = std::min(Spread[Axis], Other.Spread[Axis]);
}

/// `Merged` has the weights of `P.Taps` at `X`, and then the older level's.
static Extremes record(const Problem &P, const Point &X,
                       const std::vector<Wide> &Merged, Operator &Step) {
  const auto Set = [&](Coefficient &To, double Value) {
    (To.Map ? To.Map[X] : To.Uniform) = Value;
  };
  Extremes Own{.Spread = {}};
  Wide Centre = 0, Others = 0;
  for (size_t Place = 0, Next = 0; Place < P.Taps.size(); ++Place) {
    const Point &Offset = P.Taps[Place].Offset;
    const double Weight = Merged[Place];
    Own.RowSum += std::abs(Weight);
    Own.Positive = Own.Positive && Weight >= 0;
    if ((Offset[0] | Offset[1] | Offset[2]) == 0) {
      Centre = Merged[Place];
      continue;
    }
    Others += Merged[Place];
    Set(Step.Weights[Next++], Weight);
    Own.Rounded += std::abs(Merged[Place] - Weight);
    for (int Axis = 0; Axis < Rank; ++Axis)
      Own.Spread[Axis] += Offset[Axis] ? std::abs(Weight) : 0;
  }
  const Wide Older = Merged.back(), Deficit = 1 - Older - Centre - Others;
  if (!std::isfinite(Own.RowSum + static_cast<double>(Older)))
    throw Declined{STENCILC_NOT_FINITE};
  if (Older != 0 && (Older != 1 || Own.RowSum != 0 || !P.WeightsAt))
    throw Declined{STENCILC_NO_METHOD};
  Own.Damping = 1 + Centre + std::abs(Centre) - Own.RowSum;
  // Less than this is the rounding of the sum itself.
  Own.Leaks = std::abs(Deficit) > 2 * std::numeric_limits<Wide>::epsilon();
  Set(Step.Deficit, Own.Leaks ? Deficit : 0);
  return Own;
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
  Step.Deficit = Blank();

  std::mutex Lock;
  const Segments All(P.WeightsAt ? P.Extent : Point{1, 1, 1});
  share(P.Crew, All.count(), 8 * All.length(), [&](Tickets &Work) {
    Extremes Found;
    std::vector<Point> Held;
    std::vector<Wide> Given(P.Places.size()), Merged(P.Taps.size() + 1);
    Work.each([&](int64_t Number) {
      const Segment S = All[Number];
      for (Point X = S.Start; X[2] < S.Start[2] + S.Length; ++X[2]) {
        std::ranges::transform(P.Taps, Merged.begin(), &Tap::Weight);
        Merged.back() = P.Older;
        if (P.WeightsAt)
          P.WeightsAt(Context, exportPoint(P, X).data(), Given.data());
        for (size_t At = 0; At < Given.size(); ++At)
          Merged[P.Places[At] < 0 ? P.Taps.size() : P.Places[At]] += Given[At];
        Found.add(record(P, X, Merged, Step));
        if (Merged.back() != 0)
          Held.push_back(X);
      }
    });
    const std::lock_guard Guard(Lock);
    Step.Held.insert(Step.Held.end(), Held.begin(), Held.end());
    Step.add(Found);
  });
  std::ranges::sort(Step.Held);
  if (!Step.Leaks)
    Step.Deficit = {};
  return Step;
}

bool isContracting(const Operator &Step) {
  return Step.RowSum <= 1 + 16 * Rounding;
}

double pointsAveraged(const Problem &P, const Operator &Step, double Steps) {
  double Points = 1;
  for (int Axis = 0; Axis < Rank; ++Axis)
    if (radius(P, Axis) > 0)
      Points *= std::clamp<double>(std::sqrt(Steps * Step.Spread[Axis]), 1,
                                   P.Extent[Axis]);
  return Points;
}

double flickerLifetime(const Operator &Step, double Steps) {
  return 1 / std::max(1 / Steps, Step.Damping);
}

/// Samples the eigenvalues that constant weights have on an endless grid, which
/// bound those between walls. The recurrence's growth shows what this misses.
static bool symbolIsBounded(const Problem &P, double Slack) {
  constexpr int64_t Samples = 16;
  Point Count = {1, 1, 1};
  std::fill(Count.begin() + P.FirstAxis, Count.end(), Samples);
  const Circle Turn(Samples);
  bool Bounded = true;
  forEachPoint({}, Count, [&](const Point &K) {
    double Lambda = 0;
    for (const Tap &T : P.Taps)
      Lambda += T.Weight * Turn.at(K[0] * T.Offset[0] + K[1] * T.Offset[1] +
                                   K[2] * T.Offset[2])
                               .real();
    Bounded = Bounded && std::abs(Lambda) <= 1 + Slack;
  });
  return Bounded;
}

/// Whether some d > 0 of modest range has d_i w_ij = d_j w_ji, which makes the
/// step similar to a symmetric one. Each part of the grid gets d from a search.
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
  // Near a wall with a rule, several taps may find the same point.
  const auto WeightOn = [&](const Point &X, const Point &Y, size_t Usual) {
    bool Plain = true;
    for (int Axis = P.FirstAxis; Axis < Rank; ++Axis)
      Plain = Plain &&
              (isFixed(P, Axis) ||
               (std::min(X[Axis], Y[Axis]) >= Radius[Axis] &&
                std::max(X[Axis], Y[Axis]) < P.Extent[Axis] - Radius[Axis]));
    if (Plain)
      return Usual < Taps ? Step.Weights[Usual][X] : 0;
    double Sum = 0;
    for (size_t T = 0; T < Taps; ++T)
      if (resolve(P, X + Step.Offsets[T]) == Y)
        Sum += Step.Weights[T][X];
    return Sum;
  };

  const Grid Scale = Grid::zeros(P.Extent);
  std::vector<Point> Front, Next;
  bool Holds = true;
  forEachPoint({}, P.Extent, [&](const Point &Seed) {
    if (!Holds || Scale[Seed] != 0 || Step.isIsolated(Seed))
      return;
    Range Span{1, 1};
    Scale[Seed] = 1;
    for (Front = {Seed}; Holds && !Front.empty(); Front.swap(Next)) {
      Next.clear();
      for (const Point &X : Front)
        for (size_t T = 0; T < Taps; ++T) {
          const Point Y = resolve(P, X + Step.Offsets[T]);
          if (!isInterior(P, Y) || Y == X || Step.Weights[T][X] == 0 ||
              Step.isIsolated(Y))
            continue;
          const double Out = WeightOn(X, Y, T),
                       In = WeightOn(Y, X, Opposite[T]);
          if (std::abs(Out) + std::abs(In) <= 8 * Rounding * Step.RowSum)
            continue;
          const double Wanted = Scale[X] * Out / In;
          if (Scale[Y] == 0) {
            Scale[Y] = Wanted;
            Span.add(Range{Wanted, Wanted});
            Next.push_back(Y);
          }
          Holds = Holds && Wanted > 0 && Span.Hi <= MostRange * Span.Lo &&
                  std::abs(Wanted - Scale[Y]) <= Slack * Scale[Y];
        }
    }
  });
  return Holds;
}

bool hasRealSpectrum(const Problem &P, const Operator &Step) {
  // Enough for weights that were rounded to float. An eigenvalue that this lets
  // stray shows as growth in the recurrence before it can do harm.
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
  bool HasRules = false;
  for (int Axis = 0; Axis < Rank; ++Axis)
    HasRules = HasRules || !(isFixed(P, Axis) || isPeriodic(P, Axis));
  return (Even && !HasRules) || isSymmetrisable(P, Step, Slack);
}

} // namespace stencilc::spectral
