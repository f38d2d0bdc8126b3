#include "spectral/Fourier.h"

#include "spectral/Vector.h"

#include <dlfcn.h>
#include <fftw3.h>
#include <mutex>
#include <pthread.h>

namespace stencilc::spectral {

STENCILC_MULTIVERSIONED static void
multiplyPairs(double *__restrict Values, const double *Factors, int64_t Count) {
  for (int64_t At = 0; At < 2 * Count; At += 2) {
    const double Re = Values[At], Im = Values[At + 1];
    Values[At] = Re * Factors[At] - Im * Factors[At + 1];
    Values[At + 1] = Re * Factors[At + 1] + Im * Factors[At];
  }
}

void multiplyEach(const ComplexArray &Values, const ComplexArray &Factors,
                  int64_t Count) {
  multiplyPairs(reinterpret_cast<double *>(Values.data()),
                reinterpret_cast<const double *>(Factors.data()), Count);
}

static fftw_complex *cellsOf(const ComplexArray &Values) {
  return reinterpret_cast<fftw_complex *>(Values.data());
}

/// Guards our calls of FFTW's planner. FFTW's own lock does nothing if the
/// program links fftw3_omp, and a child that was forked while another thread
/// held that lock could never take it.
static std::mutex Planner;

[[gnu::constructor]] static void keepPlannerOutOfForks() {
  pthread_atfork([] { Planner.lock(); }, [] { Planner.unlock(); },
                 [] { Planner.unlock(); });
}

/// The hooks that make FFTW's planner thread-safe belong to the process, and
/// point into fftw3_threads. If only a plug-in needs that library, `dlclose`
/// would leave them dangling. They cannot be taken back, since the program may
/// have asked for them too, so the library is kept loaded.
static void keepPlannerHooksLoaded() {
  static std::atomic_flag Done;
  Dl_info Hooks, Core;
  if (!Done.test_and_set() &&
      dladdr(reinterpret_cast<void *>(fftw_make_planner_thread_safe), &Hooks) &&
      dladdr(reinterpret_cast<void *>(fftw_execute_dft), &Core) &&
      Hooks.dli_fbase != Core.dli_fbase)
    dlopen(Hooks.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

Fft::Fft(int64_t Length, int Sign, bool InPlace) {
  // FFTW aborts if it cannot allocate, so see first that its tables will fit.
  constexpr int64_t PlannerReserve = 1 << 17;
  const ComplexArray From(Length), To(InPlace ? 1 : Length);
  {
    const ComplexArray Reserve(Length + PlannerReserve);
  }

  keepPlannerHooksLoaded();
  const std::lock_guard Lock(Planner);
  // This serialises our planning with the program's own.
  static std::once_flag Once;
  std::call_once(Once, fftw_make_planner_thread_safe);
  // Our threads each run whole transforms, whatever the program's plans do.
  const int Threads = fftw_planner_nthreads();
  if (Threads > 1)
    fftw_plan_with_nthreads(1);
  const fftw_iodim64 Shape = {Length, 1, 1};
  Plan = fftw_plan_guru64_dft(1, &Shape, 0, nullptr, cellsOf(From),
                              cellsOf(InPlace ? From : To), Sign,
                              FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
  if (Threads > 1)
    fftw_plan_with_nthreads(Threads);
  if (!Plan)
    throw Declined{STENCILC_NO_METHOD};
}

Fft::~Fft() {
  const std::lock_guard Lock(Planner);
  fftw_destroy_plan(Plan);
}

void Fft::operator()(const ComplexArray &From, const ComplexArray &To) const {
  fftw_execute_dft(Plan, cellsOf(From), cellsOf(To));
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
