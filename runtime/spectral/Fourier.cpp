#include "spectral/Fourier.h"

#include <fftw3.h>
#include <mutex>

namespace stencilc::spectral {

Fft::Fft(int64_t Length, int Sign) {
  // This also serialises our planning with the program's own.
  static std::once_flag Once;
  std::call_once(Once, fftw_make_planner_thread_safe);

  // FFTW aborts if it cannot allocate, so see first that its tables will fit.
  constexpr int64_t PlannerRoom = 1 << 17;
  const Signal Example(Length);
  {
    const Signal Room(Length + PlannerRoom);
  }

  auto *Values = reinterpret_cast<fftw_complex *>(Example.data());
  const fftw_iodim64 Shape = {Length, 1, 1};
  Plan = fftw_plan_guru64_dft(1, &Shape, 0, nullptr, Values, Values, Sign,
                              FFTW_ESTIMATE);
  if (!Plan)
    throw Declined{STENCILC_NO_METHOD};
}

Fft::~Fft() { fftw_destroy_plan(Plan); }

void Fft::operator()(const Signal &Values) const {
  auto *Cells = reinterpret_cast<fftw_complex *>(Values.data());
  fftw_execute_dft(Plan, Cells, Cells);
}

int64_t friendlyLength(int64_t Least) {
  int64_t Best = std::numeric_limits<int64_t>::max();
  for (int64_t Length : {2, 12, 20, 112, 144, 240, 400}) {
    while (Length < Least)
      Length *= 2;
    Best = std::min(Best, Length);
  }
  return Best;
}

double fftSeconds(int64_t Length) {
  // Seconds for each point and each bit of a prime factor, measured on Zen 3.
  constexpr std::pair<int, double> Factors[] = {{2, 0.25e-9}, {3, 0.5e-9},
                                                {5, 0.4e-9},  {7, 0.6e-9},
                                                {11, 0.7e-9}, {13, 0.7e-9}};
  constexpr int64_t FitsInCache = 3072;
  double PerPoint = 0;
  int64_t Rest = Length;
  for (const auto &[Factor, Seconds] : Factors)
    for (; Rest % Factor == 0; Rest /= Factor)
      PerPoint += Seconds * std::log2(Factor);
  return Rest > 1 ? INFINITY
                  : PerPoint * Length * (Length > FitsInCache ? 1.6 : 1);
}

} // namespace stencilc::spectral
