#include "spectral/Chebyshev.h"

#include "spectral/Recurrence.h"

namespace stencilc::spectral {

/// The number of terms above rounding, given that p_k is about exp(-k^2 / 2 T).
static int64_t termsFor(int64_t Steps) {
  return std::min<double>(Steps, std::sqrt(2 * (Negligible - 4) * Steps) + 2);
}

/// Stores p_k = 2^(1 - T) C(T, (T - k) / 2), halved for k = 0, at each k that
/// has the parity of T.
static void addWeights(std::vector<double> &Weights, int64_t Steps) {
  std::vector<Extended> Terms;
  Extended Term = 1, Total = 0;
  for (int64_t K = Steps % 2; K < std::ssize(Weights); K += 2) {
    Terms.push_back(K == 0 ? Term / 2 : Term);
    Total += Terms.back();
    Term *= Extended(Steps - K) / (Steps + K + 2);
  }
  for (size_t At = 0; At < Terms.size(); ++At)
    Weights[Steps % 2 + 2 * At] = Terms[At] / Total;
}

const Operator &Chebyshev::step(void *Context) {
  if (!Step)
    Step = buildOperator(P, Context);
  return *Step;
}

double Chebyshev::seconds(const Job &Work) {
  if (Work.Steps == Forever || Work.period() > 2 ||
      (P.DirichletAt && Work.hasForcing()) || P.PreviousWeight != 0)
    return INFINITY;
  const double Cells = volume(P.Extent), Taps = P.Taps.size();
  const double PerCell = 0.3e-9 + Taps * (P.WeightsAt ? 0.12e-9 : 0.07e-9);
  const double PerRow = 20e-9 + Taps * 3e-9;
  const double Sweep = Cells * (PerCell + PerRow / P.Extent[2]);
  const double SetUp = Cells * (P.WeightsAt && !Checked ? Taps * 20e-9 : 10e-9);
  return 50e-6 + SetUp + termsFor(Work.Steps) * Sweep / P.Team.Threads;
}

/// Points that read no neighbour act as Dirichlet cells inside the grid. This
/// gives them their exact values, which the series only approximates.
static void restoreConstantPoints(const Problem &P, const Operator &Step,
                                  const Job &Work, const Grid &Source,
                                  Outcome &Out) {
  if (!P.WeightsAt)
    return;
  forEachPoint({}, P.Extent, [&](const Point &X) {
    const double Added = Source ? Source[X] : 0;
    if (!Step.isConstant(X) || (Step.OneMinusSum[X] == 0 && Added != 0))
      return;
    Out.Current[X] = Step.OneMinusSum[X] == 0 ? Work.Current.get(X) : Added;
    if (Out.Previous)
      Out.Previous[X] = Work.Steps > 1 ? Out.Current[X] : Work.Current.get(X);
  });
  for (const Point &X : Step.Masked)
    (Work.Steps % 2 ? Out.Current : Out.Previous)[X] = Work.Previous.get(X);
}

// An estimate of the error relative to the size of the terms. The rounding
// error of one sweep is magnified in the slow modes by the sweeps that follow,
// and is averaged over the points that diffusion spreads it to.
static double relativeError(const Problem &P, const Operator &Step,
                            double Steps) {
  return UnitRoundoff * (128 + 2 * std::pow(Steps, 0.75) /
                                   std::sqrt(pointsAveraged(P, Step, Steps)));
}

/// The amplitude of the component whose sign alternates from step to step.
static double oscillationAmplitude(const Problem &P,
                                   const Recurrence &Iterates) {
  const Field Even = Iterates.sum(0), Odd = Iterates.sum(1);
  double Largest = 0;
  forEachPoint({}, P.Extent, [&](const Point &X) {
    Largest = std::max(Largest, std::abs(Even.get(X) - Odd.get(X)) / 2);
  });
  return Largest;
}

Outcome Chebyshev::advance(const Job &Work, FftCache &) {
  if (!Checked && !hasRealSpectrum(P, step(Work.Context)))
    throw Declined{STENCILC_NO_METHOD};
  Checked = true;
  Outcome Out;
  Out.Positive = Step->Positive;
  Recurrence Iterates(P, *Step, Work, Out);

  const int64_t Terms = termsFor(Work.Steps);
  // The difference form of the operator keeps eigenvalues near 1 accurate, but
  // not those near -1. Their error grows for as long as their modes take to
  // decay, so if that is long, the amplitude of those modes is measured.
  constexpr double HarmlessLifetime = 1000;
  const double Lifetime = oscillationLifetime(*Step, Work.Steps);
  const bool Oscillates = Lifetime > HarmlessLifetime;
  std::vector<double> Series(Terms + 1);
  for (int Age = 0; Age <= (P.HasPrevious || Oscillates); ++Age)
    addWeights(Series, Work.Steps - Age);
  Iterates.setSeries(std::move(Series));

  // The error is proportional to the size of the terms, so that is checked at
  // intervals. The check also detects an eigenvalue outside [-1, 1], for which
  // T_k grows exponentially.
  constexpr int64_t SweepsPerCheck = 96;
  constexpr double MostGrowth = 1e3, LeastWeight = 0.02;
  double Size = Out.Data.largest();
  for (int64_t Done = 0; Done < Terms;) {
    const double Weight =
        std::max(LeastWeight, std::exp(-0.5 * Done * Done / Work.Steps));
    const int64_t Count = std::min(SweepsPerCheck, Terms - Done);
    Iterates.run(Done, Count, Work);
    Done += Count;
    const double Largest = Iterates.largest(Done % 2);
    if (Largest >
        MostGrowth * (Out.Data.largest() + Out.Source.largest() * Done * Done))
      throw Declined{STENCILC_UNSTABLE};
    Size = std::max(Size, Weight * Largest);
  }

  Out.Error = Size * relativeError(P, *Step, Work.Steps) +
              (Oscillates ? oscillationAmplitude(P, Iterates) : Size) *
                  Lifetime * (UnitRoundoff + 2 * Step->WeightError);
  for (int Age = 0; Age <= P.HasPrevious; ++Age) {
    const Grid &Level = (Age ? Out.Previous : Out.Current) = Grid(P.Extent);
    load(P.Team, Iterates.sum((Work.Steps - Age) % 2), Level);
  }
  restoreConstantPoints(P, *Step, Work, Iterates.source(), Out);
  return Out;
}

} // namespace stencilc::spectral
