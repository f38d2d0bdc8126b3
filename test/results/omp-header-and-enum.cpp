// Either compiler's omp.h is read, and a scoped enumeration is passed on.
// RUN: for cxx in g++ %if libomp %{ clang++ %} ; do env STENCILC_CXX=$cxx %same-as-plain --exact --strict -fopenmp %s || exit 1; done
#include <cstdio>
#include <omp.h>

#if _OPENMP < 201511
#error "the macro is lost after omp.h"
#endif

enum class Phase : char { Heating, Cooling };
static double a[5000], b[5000];

int main() {
  double *u = a, *v = b;
  Phase now = Phase::Heating;
#pragma stencil
  for (int t = 0; t < 21; t++) {
#pragma omp parallel for
    for (int i = 1; i < 4999; i++)
      v[i] = 0.4 * (u[i - 1] + u[i + 1]) + (now == Phase::Heating ? 0.01 : 0);
    double *old = u;
    u = v, v = old;
    now = now == Phase::Heating ? Phase::Cooling : Phase::Heating;
  }
  std::printf("%a %d\n", u[7], static_cast<int>(now));
}
