// A phase r of the forcing acts c times, the last of them a steps before the
// end, so its coefficient is z^a (1 + Z + ... + Z^(c-1)) with Z = z^period.
#include "spectral/Response.h"

#include <bit>

namespace stencilc::spectral {

constexpr double WideRounding = std::numeric_limits<Wide>::epsilon() / 2;

static int64_t countOf(int Phase, Span Run) {
  return Run.Steps / Run.Period + (Phase < Run.Steps % Run.Period);
}

static int ageOf(int Phase, Span Run) {
  return (Run.Steps % Run.Period + 2 * int64_t(Run.Period) - 1 - Phase) %
         Run.Period;
}

static double logMagnitude(RealEigenvalue Value) {
  return std::log1p(-std::min({Value.Mu, Value.Nu, 1.0}));
}

static bool flips(RealEigenvalue Value, int64_t Steps) {
  return Value.Nu < Value.Mu && Steps % 2;
}

double power(RealEigenvalue Value, int64_t Steps) {
  if (Steps == 0)
    return 1;
  return (flips(Value, Steps) ? -1 : 1) * std::exp(Steps * logMagnitude(Value));
}

Response<double> respond(RealEigenvalue Value, Span Run, bool Alive) {
  Response<double> Out;
  if (Alive)
    Out.OfCurrent = power(Value, Run.Steps);
  const double Gap = Run.Period == 1 ? Value.Mu : Value.Mu * Value.Nu;
  for (int Phase = 0; Phase < Run.Period; ++Phase) {
    double Sum = 1 / Gap;
    if (Alive) {
      const int64_t Count = countOf(Phase, Run), Steps = Count * Run.Period;
      Sum = Gap == 0 || Count == 0 ? Count
            : flips(Value, Steps)
                ? (1 - Out.OfCurrent) / Gap
                : -std::expm1(Steps * logMagnitude(Value)) / Gap;
    }
    const bool Last = Run.Period == 1 || (Run.Steps + Phase) % 2;
    Out.OfPhase[Phase] = Last ? Sum : Sum * (Value.Nu - Value.Mu) / 2;
  }
  return Out;
}

/// 1 + Z + ... + Z^(Count-1) for Z = 1 - Gap. It doubles the count by way of
/// 1 - Z^m = Gap * sum, which never rounds Z.
static WideComplex geometricSum(WideComplex Gap, int64_t Count) {
  WideComplex Sum = 0;
  for (int Bit = std::bit_width(uint64_t(Count)); Bit-- > 0;) {
    Sum *= Wide(2) - Gap * Sum;
    if (Count >> Bit & 1)
      Sum += Wide(1) - Gap * Sum;
  }
  return Sum;
}

WideResponse respondFirstOrder(WideComplex Mu, Span Run, bool Alive) {
  WideResponse Out;
  Response<Complex> &Last = Out.Levels[0];
  const WideComplex Lambda = Wide(1) - Mu;
  if (Alive) {
    const double Excess = excess(Mu, 0);
    const double Rate = Excess > -0.5
                            ? std::log1p(Excess)
                            : std::log(static_cast<double>(std::norm(Lambda)));
    const Wide Angle = Run.Steps * std::arg(Lambda);
    constexpr Wide Turn = 6.283185307179586476925286766559L;
    Last.OfCurrent = std::polar<double>(std::exp(Run.Steps * Rate / 2),
                                        Angle - Turn * std::rint(Angle / Turn));
    Out.Slip = 4 * WideRounding * std::abs(Angle);
  }
  std::array<WideComplex, MostPhases + 1> Powers = {Wide(1)};
  WideComplex Gap = 0;
  for (int Age = 0; Age < Run.Period; ++Age) {
    Gap += Mu * Powers[Age];
    Powers[Age + 1] = Powers[Age] * Lambda;
  }
  for (int Phase = 0; Phase < Run.Period; ++Phase)
    Last.OfPhase[Phase] = Powers[ageOf(Phase, Run)] *
                          (Alive ? geometricSum(Gap, countOf(Phase, Run))
                                 : std::conj(Gap) / std::norm(Gap));
  return Out;
}

bool respondDecayed(Complex Mu, Span Run, Response<Complex> &Out) {
  Complex Powers[MostPhases], Power = 1, Sum = 0;
  for (int Age = 0; Age < Run.Period; ++Age, Power -= Power * Mu)
    Sum += Powers[Age] = Power;
  // 1 - Z is Mu * Sum, and the sum cancels near other roots of 1.
  if (std::norm(Sum) < 0.01)
    return false;
  const Complex Gain = std::conj(Mu * Sum) / std::norm(Mu * Sum);
  for (int Phase = 0; Phase < Run.Period; ++Phase)
    Out.OfPhase[Phase] = Gain * Powers[Run.Period > 1 ? ageOf(Phase, Run) : 0];
  return true;
}

namespace {

/// The step u' = a u + b u_previous multiplies by a root of z^2 = a z + b. With
/// z = a / 2 + y and y^2 = D, every polynomial in z is Alpha + Beta y. For a
/// wave, z^T has Alpha = cos(T w) and Beta = sin(T w) / sin(w); the same code
/// serves damped, overdamped and double roots.
template <typename Number> struct Roots {
  struct Element {
    Number Alpha, Beta;
  };

  Roots(Number Mu, Wide Older)
      : Rest((1 + Older + Mu) / Wide(2)), Centre(Wide(1) - Rest),
        D(Rest * Rest - Mu) {}

  Element times(const Element &X, const Element &Y) const {
    return {X.Alpha * Y.Alpha + X.Beta * Y.Beta * D,
            X.Alpha * Y.Beta + X.Beta * Y.Alpha};
  }
  static Element plus(const Element &X, const Element &Y) {
    return {X.Alpha + Y.Alpha, X.Beta + Y.Beta};
  }

  Number Rest, Centre, D;
};

} // namespace

template <typename Number>
static WideResponse secondOrder(Number Mu, Wide Older, Span Run, bool Alive) {
  using Algebra = Roots<Number>;
  using Element = typename Algebra::Element;
  const Algebra Of(Mu, Older);
  const Element One = {1, 0};
  const int Period = std::max(1, Run.Period);
  std::array<Element, MostPhases + 1> Powers = {One};
  for (int Age = 0; Age < Period; ++Age)
    Powers[Age + 1] = Of.times(Powers[Age], {Of.Centre, 1});

  const Element &Z = Powers[Period];
  Element Whole = {0, 0}, Sum = {0, 0};
  if (Alive) {
    const int64_t Turns = Run.Steps / Period;
    Whole = One;
    for (int Bit = std::bit_width(uint64_t(Turns)); Bit-- > 0;) {
      if (Run.Period)
        Sum = Of.times(Sum, Algebra::plus(One, Whole));
      Whole = Of.times(Whole, Whole);
      if (Turns >> Bit & 1) {
        Sum = Algebra::plus(Sum, Whole);
        Whole = Of.times(Whole, Z);
      }
    }
  } else if (Run.Period) {
    const Number Alpha = Wide(1) - Z.Alpha;
    const Number Norm =
        Period == 1 ? Mu : Alpha * Alpha - Z.Beta * Z.Beta * Of.D;
    Sum = {Alpha / Norm, Z.Beta / Norm};
  }

  WideResponse Out;
  auto &[Last, Before] = Out.Levels;
  const auto [Alpha, Beta] = Of.times(Whole, Powers[Run.Steps % Period]);
  Last.OfCurrent = Alpha + Beta * (Of.Rest - Mu);
  Last.OfChange = -Older * Beta;
  Before.OfCurrent = Alpha + Beta * Of.Rest;
  Before.OfChange = Beta * Of.Centre - Alpha;
  // An impulse f gives Beta(z^t) f after t steps.
  for (int Phase = 0; Phase < Run.Period; ++Phase) {
    const Element Own =
        Phase < Run.Steps % Period ? Algebra::plus(Sum, Whole) : Sum;
    Last.OfPhase[Phase] = Of.times(Own, Powers[ageOf(Phase, Run) + 1]).Beta;
    Before.OfPhase[Phase] = Of.times(Own, Powers[ageOf(Phase, Run)]).Beta;
  }
  if (Alive) {
    // Near z = -1, D comes from a cancellation, and the phase is its root.
    const double Steps = Run.Steps;
    const double Blur =
        std::real(Of.Centre) < 0 ? 1 / std::sqrt(std::abs(Complex(Of.D))) : 0;
    Out.Slip = 2 * WideRounding * Steps * (1 + std::min(Steps, Blur));
  }
  return Out;
}

WideResponse respondSecondOrder(WideComplex Mu, Wide Older, Span Run,
                                bool Alive) {
  return Mu.imag() == 0 ? secondOrder(Mu.real(), Older, Run, Alive)
                        : secondOrder(Mu, Older, Run, Alive);
}

double excess(WideComplex Mu, Wide Older) {
  if (Older == 0)
    return std::max<Wide>(-1, std::norm(Mu) - 2 * Mu.real());
  const Roots Of(Mu, Older);
  if (Mu.imag() == 0 && Of.D.real() <= 0)
    return -Older - 1;
  const WideComplex Y =
      Mu.imag() == 0 ? std::sqrt(Of.D.real()) : std::sqrt(Of.D);
  return std::max(std::norm(Of.Centre + Y), std::norm(Of.Centre - Y)) - 1;
}

} // namespace stencilc::spectral
