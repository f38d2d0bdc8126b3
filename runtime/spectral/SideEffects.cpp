#include "spectral/SideEffects.h"

#include "spectral/Boundary.h"

#include <cerrno>
#include <cfenv>

namespace stencilc::spectral {

DirichletEffects scanDirichletValues(const Problem &P, const Job &Work) {
  constexpr int64_t CellsPerPoll = 1 << 16;
  DirichletEffects Effects;
  if (!P.DirichletAt)
    return Effects;
  DirichletValues Dirichlet(P, Work);
  std::vector<double> Values;
  for (int64_t Step = 0; Step <= Work.Steps;) {
    Work.poll();
    Values.clear();
    std::feclearexcept(FE_ALL_EXCEPT);
    errno = 0;
    for (int64_t Cells = 0; Step <= Work.Steps && Cells < CellsPerPoll;
         ++Step, Cells += 16 + std::ssize(Dirichlet.changingCells())) {
      Dirichlet.at(Step);
      for (const double *Cell : Dirichlet.changingCells())
        Values.push_back(*Cell);
    }
    Effects.Raised |= std::fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
    if (errno == EDOM || errno == ERANGE)
      Effects.Errno = errno;
    Effects.Values.add(Values.data(), std::ssize(Values));
  }
  return Effects;
}

double scanSeconds(const Problem &P, const Job &Work) {
  if (!P.DirichletAt)
    return 0;
  return Work.Steps *
         (20e-9 + 2e-9 * DirichletValues(P, Work).changingCells().size());
}

static double largestGain(const Problem &P, void *Context,
                          decltype(stencilc_loop::gain_at) GainAt) {
  if (!P.WeightsAt)
    return GainAt(Context, exportPoint(P, {}).data());
  std::atomic<double> Largest = 0;
  forEachSegment(P.Team, P.Extent, [&](const Segment &S) {
    double Local = 0;
    auto X = exportPoint(P, S.Start);
    for (int64_t At = 0; At < S.Length; ++At, ++X[Rank - 1 - P.FirstAxis])
      Local = std::max(Local, GainAt(Context, X.data()));
    for (double Seen = Largest;
         Local > Seen && !Largest.compare_exchange_weak(Seen, Local);) {
    }
  });
  return Largest;
}

bool mayOverflow(const Problem &P, const Job &Work, const Accepted &Result,
                 decltype(stencilc_loop::gain_at) GainAt) {
  // With non-negative weights, the maximum principle bounds each value by the
  // data plus all that the source adds. Other stable stencils bound only the
  // 2-norm, and a wave's initial velocity may also accumulate over the steps.
  const double Steps = Work.Steps;
  double Peak = Result.Data.largest() + Steps * Result.Source.largest();
  if (!Result.Positive)
    Peak *= std::sqrt(volume(P.Extent)) * (P.PreviousWeight != 0 ? Steps : 1);
  Peak = std::exp(AllowedGrowth) * std::max(Peak, Result.largest());
  const double Gain = GainAt ? largestGain(P, Work.Context, GainAt) : 1;
  return !(Peak * Gain < (Work.Current.IsFloat
                              ? std::numeric_limits<float>::max()
                              : std::numeric_limits<double>::max()));
}

} // namespace stencilc::spectral
