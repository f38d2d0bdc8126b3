#include "spectral/Audit.h"

namespace stencilc::spectral {
namespace {

/// Looks among the cells that a point reads for one above a threshold.
class Neighbourhoods {
public:
  Neighbourhoods(Solver &Call, const Grid &Current, const Grid &Previous,
                 double Threshold);
  bool anyFaint(const Segment &S) const;

private:
  bool isAbove(const Grid &Level, const Point &X) const {
    return std::abs(Level[X]) > Threshold;
  }
  bool isFaint(const Point &X) const;
  bool isFaintWithMaps(const Point &X) const;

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

bool Neighbourhoods::isFaint(const Point &X) const {
  for (const Tap &T : P.Taps)
    if (const Point Y = resolve(P, X + T.Offset);
        isInterior(P, Y) && isAbove(Current, Y))
      return false;
  return !(Previous && P.Older != 0 && isAbove(Previous, X));
}

/// A cell behind a weight of 0 is taken not to be read, as under a mask.
bool Neighbourhoods::isFaintWithMaps(const Point &X) const {
  double Centre = 1 - Maps->Deficit[X];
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

bool Neighbourhoods::anyFaint(const Segment &S) const {
  // With constant weights, the first tap alone clears most points of a row.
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
    if (Maps ? isFaintWithMaps(X) : isFaint(X))
      return true;
  }
  return false;
}

template <typename Predicate>
static bool anySegment(const Problem &P, Predicate Holds) {
  std::atomic<bool> Found = false;
  forEachSegment(P.Crew, P.Extent, [&](const Segment &S) {
    if (!Found && Holds(S))
      Found = true;
  });
  return Found;
}

bool readsOnlyBelow(Solver &Call, const Grid &Current, const Grid &Previous,
                    double Threshold) {
  const Neighbourhoods All(Call, Current, Previous, Threshold);
  return anySegment(Call.problem(),
                    [&](const Segment &S) { return All.anyFaint(S); });
}

/// Whether a cell that starts at zero ends within `Error` of it. The loop may
/// then keep it exactly, as on the nodal line of antisymmetric data.
static bool blursAZero(Solver &Call, const Job &Work, const Grid &Result,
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

/// The mean and the root mean square of an interior, in units of `Unit`.
static std::pair<double, double> momentsOf(const Problem &P, const Field &Cells,
                                           double Unit) {
  const Segments All(P.Extent);
  std::vector<double> Values(All.length());
  Wide Sum = 0, Squares = 0;
  for (int64_t Number = 0; Number < All.count(); ++Number) {
    const Segment S = All[Number];
    readSegment(Cells, S, Values.data());
    for (int64_t At = 0; At < S.Length; ++At) {
      Sum += Values[At];
      Squares += Wide(Values[At]) * Values[At];
    }
  }
  const Wide Count = volume(P.Extent);
  return {Sum / Count / Unit, std::sqrt(Squares / Count) / Unit};
}

// Antisymmetric data has none of the slowest mode, and a loop that rounds
// symmetrically adds none. A jump does, and that error outlives the data. The
// log of the data's norm is convex in time, so it falls no faster after the
// jump than during it.
static double laterMagnification(const Problem &P, const Job &Work,
                                 const Accepted &Result, double StepsAfter) {
  constexpr double FewSteps = 16;
  if (StepsAfter <= FewSteps || P.Older != 0 || P.Drive ||
      Result.Values.Lo >= 0 || Result.Values.Hi <= 0)
    return 1;
  const double Unit = Result.largest();
  const auto [Mean, After] = momentsOf(P, Result.Current.view(), Unit);
  if (std::abs(Mean) * Unit > Result.Error)
    return 1;
  const double Before = momentsOf(P, Work.Current, Unit).second;
  return std::pow(std::max(1.0, Before / After), StepsAfter / Work.Steps);
}

bool isEveryCellRight(Solver &Call, const Job &Work, const Accepted &Result,
                      const JumpContext &Run) {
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
  // The errors of successive jumps add up as those of a random walk do.
  const double Threshold = AuditMargin * std::sqrt(Run.Earlier + 1.0) * Error /
                           cellTolerance(Work.Current);
  if (Result.Values.Lo > Threshold || Result.Values.Hi < -Threshold)
    return true;
  return !readsOnlyBelow(Call, Result.Current, Result.Previous, Threshold) &&
         !blursAZero(Call, Work, Result.Current, Error);
}

} // namespace stencilc::spectral
