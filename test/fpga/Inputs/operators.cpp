// Feeds a new pair of operands to every operator in each enabled cycle, and
// compares each result with the CPU's, bit for bit. Any NaN matches any other.
#include "Voperators.h"

#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>
#include <vector>

static std::mt19937_64 Random(1);

template <typename Real, typename Bits> struct Format {
  static constexpr int M = std::numeric_limits<Real>::digits - 1;
  static constexpr int Top = 2 * std::numeric_limits<Real>::max_exponent - 1;
  std::vector<Real> A, B;

  // Long runs of zeros and ones make ties, carries and cancellation.
  static Bits fraction() {
    const Bits All = (Bits(1) << M) - 1, Any = Random() & All;
    const int Cut = Random() % (M + 1);
    const Bits Kinds[] = {Any, Any, Any >> Cut, Any << Cut, ~(Any >> Cut),
                          ~(Any << Cut), Bits(1) << Cut, 0};
    return Kinds[Random() % 8] & All;
  }

  static Real make(int Exponent) {
    Exponent = std::clamp(Exponent + int(Random() % 5) - 2, 0, Top);
    return std::bit_cast<Real>(Bits(Bits(Random()) << (8 * sizeof(Bits) - 1) |
                                    Bits(Exponent) << M | fraction()));
  }

  void draw() {
    const int Any = Random() % (Top + 1), Near = Random() % (M + 4), One = Top / 2;
    // The last two are the ends of single precision.
    const int Firsts[] = {Any, Any, Any, 0, Near, Top, One, One - 150 + Near, One + 127};
    const int E = Firsts[Random() % 9];
    // The last four put a product or a quotient at an end of the range.
    const int Seconds[] = {int(Random() % Top), E, E - Near, 0, Top, One - E - Near,
                           Top + One - E, E + One + Near, E + One - Top};
    A.push_back(make(E));
    B.push_back(Random() % 16 ? make(Seconds[Random() % 9])
                              : std::bit_cast<Real>(Bits(std::bit_cast<Bits>(A.back()) ^ Random() % 4)));
  }
};

static long Wrong, Subnormals, Infinities, NegativeZeros;

template <typename Real, typename Bits>
static void check(const char *Name, double A, double B, Real Wanted, Bits Got) {
  Subnormals += std::fpclassify(Wanted) == FP_SUBNORMAL;
  Infinities += std::isinf(Wanted);
  NegativeZeros += Wanted == 0 && std::signbit(Wanted);
  const Real Value = std::bit_cast<Real>(Got);
  if (std::isnan(Wanted) ? !std::isnan(Value) : Got != std::bit_cast<Bits>(Wanted))
    if (++Wrong < 20)
      std::printf("%s(%a, %a) is %a, not %a\n", Name, A, B, Value, Wanted);
}

/// The outputs after `Now` enabled cycles.
template <typename Real, typename Bits>
static void check(const Format<Real, Bits> &F, size_t Now, Bits Sum, Bits Difference,
                  Bits Product, Bits Quotient, int Relation) {
  const auto With = [&](size_t Latency, const char *Name, auto Operator, Bits Got) {
    if (Now >= Latency) {
      const Real A = F.A[Now - Latency], B = F.B[Now - Latency];
      check(Name, A, B, Real(Operator(A, B)), Got);
    }
  };
  With(5, "add", std::plus(), Sum);
  With(5, "subtract", std::minus(), Difference);
  With(6, "multiply", std::multiplies(), Product);
  With(F.M + 8, "divide", std::divides(), Quotient);
  With(1, "compare", [](Real A, Real B) { return A < B ? 1 : A == B ? 2 : A > B ? 4 : 8; },
       std::bit_cast<Bits>(Real(Relation)));
}

int main(int, char **Arguments) {
  const size_t Count = std::atol(Arguments[1]);
  Voperators Top;
  Format<float, uint32_t> Singles;
  Format<double, uint64_t> Doubles;
  for (size_t Now = 0; Now < Count + 60;) {
    Top.enable = Random() % 8 != 0;
    if (Top.enable) {
      Singles.draw();
      Doubles.draw();
      ++Now;
    }
    Top.a32 = Top.enable ? std::bit_cast<uint32_t>(Singles.A.back()) : Random();
    Top.b32 = Top.enable ? std::bit_cast<uint32_t>(Singles.B.back()) : Random();
    Top.a64 = Top.enable ? std::bit_cast<uint64_t>(Doubles.A.back()) : Random();
    Top.b64 = Top.enable ? std::bit_cast<uint64_t>(Doubles.B.back()) : Random();
    for (Top.clk = 0; Top.eval(), !Top.clk;)
      Top.clk = 1;
    check(Singles, Now, Top.sum32, Top.difference32, Top.product32, Top.quotient32, Top.relation32);
    check(Doubles, Now, Top.sum64, Top.difference64, Top.product64, Top.quotient64, Top.relation64);
    if (Now >= 2) {
      check("widen", Singles.A[Now - 1], 0, double(Singles.A[Now - 1]), Top.widened);
      check("narrow", Doubles.A[Now - 2], 0, float(Doubles.A[Now - 2]), Top.narrowed);
    }
  }
  std::printf("pairs=%zu wrong=%ld subnormals=%ld infinities=%ld negative-zeros=%ld\n", Count,
              Wrong, Subnormals, Infinities, NegativeZeros);
  return Wrong != 0;
}
