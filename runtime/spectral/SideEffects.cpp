#include "spectral/SideEffects.h"

#include "spectral/Walls.h"

#include <cerrno>
#include <cfenv>

namespace stencilc::spectral {

DriveEffects scanDrive(const Problem &P, const Job &Work) {
  constexpr int64_t CellsPerPoll = 1 << 16;
  DriveEffects Effects;
  if (!P.Drive)
    return Effects;
  WallSource Walls(P, Work);
  std::vector<double> Values;
  for (int64_t Step = 0; Step <= Work.Steps;) {
    Work.poll();
    Values.clear();
    std::feclearexcept(FE_ALL_EXCEPT);
    errno = 0;
    for (int64_t Cells = 0; Step <= Work.Steps && Cells < CellsPerPoll;
         ++Step, Cells += 16 + std::ssize(Walls.drivenCells())) {
      Walls.at(Step);
      for (const double *Cell : Walls.drivenCells())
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
  if (!P.Drive)
    return 0;
  return Work.Steps * (20e-9 + 2e-9 * WallSource(P, Work).drivenCells().size());
}

static double largestGain(const Problem &P, void *Context,
                          decltype(stencilc_loop::gain_at) GainAt) {
  if (!P.WeightsAt)
    return GainAt(Context, exportPoint(P, {}).data());
  std::atomic<double> Largest = 0;
  forEachSegment(P.Crew, P.Extent, [&](const Segment &S) {
    double Own = 0;
    auto X = exportPoint(P, S.Start);
    for (int64_t At = 0; At < S.Length; ++At, ++X[Rank - 1 - P.FirstAxis])
      Own = std::max(Own, GainAt(Context, X.data()));
    for (double Seen = Largest;
         Own > Seen && !Largest.compare_exchange_weak(Seen, Own);) {
    }
  });
  return Largest;
}

bool mayOverflow(const Problem &P, const Job &Work, const Accepted &Result,
                 decltype(stencilc_loop::gain_at) GainAt) {
  // Weights that are not negative keep each value within those of the data,
  // and of all that the source adds. Others keep only the 2-norm, and a wave's
  // velocity may add up as well.
  const double Steps = Work.Steps;
  double Peak = Result.Data.largest() + Steps * Result.Source.largest();
  if (!Result.Positive)
    Peak *= std::sqrt(volume(P.Extent)) * (P.Older != 0 ? Steps : 1);
  Peak = std::exp(AllowedGrowth) * std::max(Peak, Result.largest());
  const double Gain = GainAt ? largestGain(P, Work.Context, GainAt) : 1;
  return !(Peak * Gain < (Work.Current.IsFloat
                              ? std::numeric_limits<float>::max()
                              : std::numeric_limits<double>::max()));
}

} // namespace stencilc::spectral
