// Prints how many double-precision lane operations all threads together finish
// in a second. A fused multiply-add is one operation. Some cores have adders
// beside their multipliers, so a mix is tried too.
#include "probe.h"

#if defined(__AVX512F__)
enum { Lanes = 8 };
#elif defined(__AVX__)
enum { Lanes = 4 };
#else
enum { Lanes = 2 };
#endif
typedef double Vector __attribute__((vector_size(8 * Lanes)));

// Enough independent chains to hide the latency, and few enough for registers.
enum { Chains = 14, Rounds = 5000000 };
static volatile double Factor = 0.5, Sink;

static inline __attribute__((always_inline)) void spin(int Multiplies) {
  const Vector Weight = Factor - (Vector){0};
  Vector Value[Chains];
  for (int C = 0; C < Chains; C++)
    Value[C] = Weight + (double)C;
  for (int Round = 0; Round < Rounds; Round++)
#pragma GCC unroll 14
    for (int C = 0; C < Chains; C++)
      Value[C] =
          C < Multiplies ? Value[C] * Weight + Weight : Value[C] + Weight;
  double Total = 0;
  for (int C = 0; C < Chains; C++)
    for (int Lane = 0; Lane < Lanes; Lane++)
      Total += Value[C][Lane];
  Sink = Total;
}

int main(void) {
  double Best = 0;
  for (int Trial = 0; Trial < 24; Trial++) {
    double Operations = 0;
    const double Start = now();
#pragma omp parallel reduction(+ : Operations)
    {
      if (Trial % 2)
        spin(Chains);
      else
        spin(Chains / 2);
      Operations += (double)Rounds * Chains * Lanes;
    }
    const double Rate = Operations / (now() - Start);
    Best = Rate > Best ? Rate : Best;
  }
  printf("%g\n", Best);
}
