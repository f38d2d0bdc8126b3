#include "spectral/Chebyshev.h"

#include "spectral/Sweeper.h"

namespace stencilc::spectral {

/// p_k is about exp(-k^2 / 2 T).
static int64_t termsFor(int64_t Steps) {
  return std::min<double>(Steps, std::sqrt(2 * (Negligible - 4) * Steps) + 2);
}

/// Stores p_k = 2^(1 - T) C(T, (T - k) / 2), halved for k = 0, at each k that
/// has the parity of T.
static void addWeights(std::vector<double> &Weights, int64_t Steps) {
  std::vector<Wide> Terms;
  Wide Term = 1, Total = 0;
  for (int64_t K = Steps % 2; K < std::ssize(Weights); K += 2) {
    Terms.push_back(K == 0 ? Term / 2 : Term);
    Total += Terms.back();
    Term *= Wide(Steps - K) / (Steps + K + 2);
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
      (P.Drive && Work.forced()) || P.Older != 0)
    return INFINITY;
  const double Cells = volume(P.Extent), Taps = P.Taps.size();
  const double PerCell = 0.3e-9 + Taps * (P.WeightsAt ? 0.12e-9 : 0.07e-9);
  const double PerRow = 20e-9 + Taps * 3e-9;
  const double Sweep = Cells * (PerCell + PerRow / P.Extent[2]);
  const double SetUp = Cells * (P.WeightsAt && !Checked ? Taps * 20e-9 : 10e-9);
  return 50e-6 + SetUp + termsFor(Work.Steps) * Sweep / P.Crew.Threads;
}

/// Cells that only copy themselves or their source get their exact values.
static void restoreWalls(const Problem &P, const Operator &Step,
                         const Job &Work, const Grid &Source, Outcome &Out) {
  if (!P.WeightsAt)
    return;
  forEachPoint({}, P.Extent, [&](const Point &X) {
    const double Added = Source ? Source[X] : 0;
    if (!Step.isConstant(X) || (Step.Deficit[X] == 0 && Added != 0))
      return;
    Out.Current[X] = Step.Deficit[X] == 0 ? Work.Current.get(X) : Added;
    if (Out.Previous)
      Out.Previous[X] = Work.Steps > 1 ? Out.Current[X] : Work.Current.get(X);
  });
  for (const Point &X : Step.Held)
    (Work.Steps % 2 ? Out.Current : Out.Previous)[X] = Work.Previous.get(X);
}

// A slow mode magnifies the rounding in a sweep by the sweeps that follow, and
// averages it over as many points as diffusion spans.
static double relativeError(const Problem &P, const Operator &Step,
                            double Steps) {
  return Rounding * (128 + 2 * std::pow(Steps, 0.75) /
                               std::sqrt(pointsAveraged(P, Step, Steps)));
}

/// The size of the pattern that flips its sign in every step.
static double flicker(const Problem &P, const Sweeper &Recurrence) {
  const Field Even = Recurrence.sum(0), Odd = Recurrence.sum(1);
  double Largest = 0;
  forEachPoint({}, P.Extent, [&](const Point &X) {
    Largest = std::max(Largest, std::abs(Even.get(X) - Odd.get(X)) / 2);
  });
  return Largest;
}

Outcome Chebyshev::jump(const Job &Work, FftCache &) {
  if (!Checked && !hasRealSpectrum(P, step(Work.Context)))
    throw Declined{STENCILC_NO_METHOD};
  Checked = true;
  Outcome Out;
  Out.Positive = Step->Positive;
  Sweeper Recurrence(P, *Step, Work, Out);

  const int64_t Terms = termsFor(Work.Steps);
  // An eigenvalue near -1 is a sum of all the weights, so it is rounded, and
  // the error grows for as long as its mode lives. Such a mode must be
  // measured.
  constexpr double HarmlessLifetime = 1000;
  const double Lifetime = flickerLifetime(*Step, Work.Steps);
  const bool Flickers = Lifetime > HarmlessLifetime;
  std::vector<double> Series(Terms + 1);
  for (int Age = 0; Age <= (P.HasPrevious || Flickers); ++Age)
    addWeights(Series, Work.Steps - Age);
  Recurrence.setSeries(std::move(Series));

  // The error follows the size of the terms. That also shows up an eigenvalue
  // outside [-1, 1], for which T_k grows exponentially.
  constexpr int64_t SweepsPerCheck = 96;
  constexpr double MostGrowth = 1e3, LeastShare = 0.02;
  double Size = Out.Data.largest();
  for (int64_t Done = 0; Done < Terms;) {
    const double Share =
        std::max(LeastShare, std::exp(-0.5 * Done * Done / Work.Steps));
    const int64_t Count = std::min(SweepsPerCheck, Terms - Done);
    Recurrence.run(Done, Count, Work);
    Done += Count;
    const double Largest = Recurrence.largest(Done % 2);
    if (Largest >
        MostGrowth * (Out.Data.largest() + Out.Source.largest() * Done * Done))
      throw Declined{STENCILC_UNSTABLE};
    Size = std::max(Size, Share * Largest);
  }

  Out.Error = Size * relativeError(P, *Step, Work.Steps) +
              (Flickers ? flicker(P, Recurrence) : Size) * Lifetime *
                  (Rounding + 2 * Step->Rounded);
  for (int Age = 0; Age <= P.HasPrevious; ++Age) {
    const Grid &Level = (Age ? Out.Previous : Out.Current) = Grid(P.Extent);
    load(P.Crew, Recurrence.sum((Work.Steps - Age) % 2), Level);
  }
  restoreWalls(P, *Step, Work, Recurrence.source(), Out);
  return Out;
}

} // namespace stencilc::spectral
