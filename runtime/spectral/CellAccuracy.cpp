#include "spectral/CellAccuracy.h"

namespace stencilc::spectral {
namespace {

/// Looks among the cells that a point reads for one above a threshold.
class Neighbourhoods {
public:
  Neighbourhoods(Solver &Call, const Grid &Current, const Grid &Previous,
                 double Threshold);
  bool anyReadsOnlyBelow(const Segment &S) const;

private:
  bool isAbove(const Grid &Level, const Point &X) const {
    return std::abs(Level[X]) > Threshold;
  }
  bool readsOnlyBelow(const Point &X) const;
  bool readsOnlyBelowWithMaps(const Point &X) const;

  const Problem &P;
  /// Null unless the weights vary.
  const Operator *Maps;
  const Grid &Current, &Previous;
  double Threshold;
};

} // namespace

Neighbourhoods::Neighbourhoods(Solver &Call, const Grid &Current,
                               const Grid &Previous, double Threshold)
    : P(Call.problem()), Maps(P.WeightsAt ? &Call.step() : nullptr),
      Current(Current), Previous(Previous), Threshold(Threshold) {}

bool Neighbourhoods::readsOnlyBelow(const Point &X) const {
  for (const Tap &T : P.Taps)
    if (const Point Y = resolve(P, X + T.Offset);
        isInterior(P, Y) && isAbove(Current, Y))
      return false;
  return !(Previous && P.PreviousWeight != 0 && isAbove(Previous, X));
}

/// For variable weights. A cell whose weight is 0 counts as not read, since
/// that is how a mask is described.
bool Neighbourhoods::readsOnlyBelowWithMaps(const Point &X) const {
  double Centre = 1 - Maps->OneMinusSum[X];
  for (size_t T = 0; T < Maps->Offsets.size(); ++T) {
    const double Weight = Maps->Weights[T][X];
    const Point Y = resolve(P, X + Maps->Offsets[T]);
    if (Weight != 0 && isInterior(P, Y) && isAbove(Current, Y))
      return false;
    Centre -= Weight;
  }
  constexpr double RoundedZero = 1e-12;
  return !Maps->isConstant(X) &&
         !(std::abs(Centre) > RoundedZero && isAbove(Current, X));
}

bool Neighbourhoods::anyReadsOnlyBelow(const Segment &S) const {
  // With constant weights, the value under the first tap is usually above the
  // threshold, which settles the point without reading the other taps.
  const double *Row = nullptr;
  int64_t Shift = 0;
  if (!Maps && !P.Taps.empty()) {
    const Point &Offset = P.Taps.front().Offset;
    const Point Y =
        resolve(P, {S.Start[0] + Offset[0], S.Start[1] + Offset[1], 0});
    Row = isInterior(P, Y) ? &Current[Y] : nullptr;
    Shift = Offset[2];
  }
  for (Point X = S.Start; X[2] < S.Start[2] + S.Length; ++X[2]) {
    const int64_t At = X[2] + Shift;
    if (Row && At >= 0 && At < P.Extent[2] && std::abs(Row[At]) > Threshold)
      continue;
    if (Maps ? readsOnlyBelowWithMaps(X) : readsOnlyBelow(X))
      return true;
  }
  return false;
}

template <typename Predicate>
static bool anySegment(const Problem &P, Predicate Holds) {
  std::atomic<bool> Any = false;
  forEachSegment(P.Team, P.Extent, [&](const Segment &S) {
    if (!Any && Holds(S))
      Any = true;
  });
  return Any;
}

bool readsOnlyBelow(Solver &Call, const Grid &Current, const Grid &Previous,
                    double Threshold) {
  const Neighbourhoods All(Call, Current, Previous, Threshold);
  return anySegment(Call.problem(),
                    [&](const Segment &S) { return All.anyReadsOnlyBelow(S); });
}

/// Whether a cell that starts at zero ends within `Error` of it. The loop may
/// then keep it exactly, as on the nodal line of antisymmetric data.
static bool perturbsAZero(Solver &Call, const Job &Work, const Grid &Result,
                          double Error) {
  const Operator *Maps = Call.problem().WeightsAt ? &Call.step() : nullptr;
  return anySegment(Call.problem(), [&](const Segment &S) {
    const double *Cells = &Result[S.Start];
    for (int64_t At = 0; At < S.Length; ++At)
      if (std::abs(Cells[At]) <= Error) {
        const Point X = S.Start + Point{0, 0, At};
        if (Work.Current.get(X) == 0 && !(Maps && Maps->isConstant(X)))
          return true;
      }
    return false;
  });
}

/// The mean and the root mean square of an interior, divided by `Scale`.
static std::pair<double, double> momentsOf(const Problem &P, const Field &Cells,
                                           double Scale) {
  const Segments All(P.Extent);
  std::vector<double> Values(All.length());
  Extended Sum = 0, Squares = 0;
  for (int64_t Number = 0; Number < All.count(); ++Number) {
    const Segment S = All[Number];
    readSegment(Cells, S, Values.data());
    for (int64_t At = 0; At < S.Length; ++At) {
      Sum += Values[At];
      Squares += Extended(Values[At]) * Values[At];
    }
  }
  const Extended Count = volume(P.Extent);
  return {Sum / Count / Scale, std::sqrt(Squares / Count) / Scale};
}

// Returns the factor by which the relative error can grow in the steps after
// the fast-forward. Antisymmetric data has no component in the slowest mode,
// and a loop that rounds symmetrically adds none. A transform does add one,
// which then decays more slowly than the data. The log of the data's norm is
// convex in time, so the decay seen during the fast-forward bounds the decay
// after it.
static double laterMagnification(const Problem &P, const Job &Work,
                                 const Accepted &Result, double StepsAfter) {
  constexpr double FewSteps = 16;
  if (StepsAfter <= FewSteps || P.PreviousWeight != 0 || P.DirichletAt ||
      Result.Values.Lo >= 0 || Result.Values.Hi <= 0)
    return 1;
  const double Scale = Result.largest();
  const auto [Mean, After] = momentsOf(P, Result.Current.view(), Scale);
  if (std::abs(Mean) * Scale > Result.Error)
    return 1;
  const double Before = momentsOf(P, Work.Current, Scale).second;
  return std::pow(std::max(1.0, Before / After), StepsAfter / Work.Steps);
}

bool isEveryCellAccurate(Solver &Call, const Job &Work, const Accepted &Result,
                         const RunPosition &Run) {
  const Problem &P = Call.problem();
  double Error =
      Result.Error * laterMagnification(P, Work, Result, Run.StepsAfter);
  if (!(Error <= Work.Tolerance * Result.largest()))
    return false;
  // The loop itself may flush each product that underflows.
  const double Least = Work.Current.IsFloat
                           ? std::numeric_limits<float>::min()
                           : std::numeric_limits<double>::min();
  Error += Least * Work.Steps * (P.Taps.size() + 1);
  // The errors of successive fast-forwards add up like a random walk.
  const double Threshold = CellErrorMargin * std::sqrt(Run.Earlier + 1.0) *
                           Error / cellTolerance(Work.Current);
  if (Result.Values.Lo > Threshold || Result.Values.Hi < -Threshold)
    return true;
  return !readsOnlyBelow(Call, Result.Current, Result.Previous, Threshold) &&
         !perturbsAZero(Call, Work, Result.Current, Error);
}

} // namespace stencilc::spectral
