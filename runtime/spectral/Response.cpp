// Let z be the mode's eigenvalue. If one phase of the forcing acts c times,
// last at a steps before the end, its factor is z^a (1 + Z + ... + Z^(c-1))
// with Z = z^period.
#include "spectral/Response.h"

#include <bit>

namespace stencilc::spectral {

constexpr double ExtendedRoundoff =
    std::numeric_limits<Extended>::epsilon() / 2;

static int64_t countOf(int Phase, RunLength Run) {
  return Run.Steps / Run.Period + (Phase < Run.Steps % Run.Period);
}

static int ageOf(int Phase, RunLength Run) {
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

Response<double> respond(RealEigenvalue Value, RunLength Run, bool Alive) {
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
static ExtendedComplex geometricSum(ExtendedComplex Gap, int64_t Count) {
  ExtendedComplex Sum = 0;
  for (int Bit = std::bit_width(uint64_t(Count)); Bit-- > 0;) {
    Sum *= Extended(2) - Gap * Sum;
    if (Count >> Bit & 1)
      Sum += Extended(1) - Gap * Sum;
  }
  return Sum;
}

ComplexResponse respondFirstOrder(ExtendedComplex Mu, RunLength Run,
                                  bool Alive) {
  ComplexResponse Out;
  Response<Complex> &Last = Out.Levels[0];
  const ExtendedComplex Lambda = Extended(1) - Mu;
  if (Alive) {
    const double Excess = excess(Mu, 0);
    const double Rate = Excess > -0.5
                            ? std::log1p(Excess)
                            : std::log(static_cast<double>(std::norm(Lambda)));
    const Extended Angle = Run.Steps * std::arg(Lambda);
    constexpr Extended TwoPi = 6.283185307179586476925286766559L;
    Last.OfCurrent =
        std::polar<double>(std::exp(Run.Steps * Rate / 2),
                           Angle - TwoPi * std::rint(Angle / TwoPi));
    Out.PhaseError = 4 * ExtendedRoundoff * std::abs(Angle);
  }
  std::array<ExtendedComplex, MostPhases + 1> Powers = {Extended(1)};
  ExtendedComplex Gap = 0;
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

bool respondDecayed(Complex Mu, RunLength Run, Response<Complex> &Out) {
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

  Roots(Number Mu, Extended PreviousWeight)
      : Rest((1 + PreviousWeight + Mu) / Extended(2)),
        Centre(Extended(1) - Rest), D(Rest * Rest - Mu) {}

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
static ComplexResponse secondOrder(Number Mu, Extended PreviousWeight,
                                   RunLength Run, bool Alive) {
  using Algebra = Roots<Number>;
  using Element = typename Algebra::Element;
  const Algebra Basis(Mu, PreviousWeight);
  const Element One = {1, 0};
  const int Period = std::max(1, Run.Period);
  std::array<Element, MostPhases + 1> Powers = {One};
  for (int Age = 0; Age < Period; ++Age)
    Powers[Age + 1] = Basis.times(Powers[Age], {Basis.Centre, 1});

  const Element &Z = Powers[Period];
  Element Whole = {0, 0}, Sum = {0, 0};
  if (Alive) {
    const int64_t Periods = Run.Steps / Period;
    Whole = One;
    for (int Bit = std::bit_width(uint64_t(Periods)); Bit-- > 0;) {
      if (Run.Period)
        Sum = Basis.times(Sum, Algebra::plus(One, Whole));
      Whole = Basis.times(Whole, Whole);
      if (Periods >> Bit & 1) {
        Sum = Algebra::plus(Sum, Whole);
        Whole = Basis.times(Whole, Z);
      }
    }
  } else if (Run.Period) {
    const Number Alpha = Extended(1) - Z.Alpha;
    const Number Norm =
        Period == 1 ? Mu : Alpha * Alpha - Z.Beta * Z.Beta * Basis.D;
    Sum = {Alpha / Norm, Z.Beta / Norm};
  }

  ComplexResponse Out;
  auto &[Last, Before] = Out.Levels;
  const auto [Alpha, Beta] = Basis.times(Whole, Powers[Run.Steps % Period]);
  Last.OfCurrent = Alpha + Beta * (Basis.Rest - Mu);
  Last.OfChange = -PreviousWeight * Beta;
  Before.OfCurrent = Alpha + Beta * Basis.Rest;
  Before.OfChange = Beta * Basis.Centre - Alpha;
  // An impulse f gives Beta(z^t) f after t steps.
  for (int Phase = 0; Phase < Run.Period; ++Phase) {
    const Element Total =
        Phase < Run.Steps % Period ? Algebra::plus(Sum, Whole) : Sum;
    Last.OfPhase[Phase] =
        Basis.times(Total, Powers[ageOf(Phase, Run) + 1]).Beta;
    Before.OfPhase[Phase] = Basis.times(Total, Powers[ageOf(Phase, Run)]).Beta;
  }
  if (Alive) {
    // Near z = -1, D suffers cancellation, and the angle of z depends on the
    // square root of D.
    const double Steps = Run.Steps;
    const double Conditioning = std::real(Basis.Centre) < 0
                                    ? 1 / std::sqrt(std::abs(Complex(Basis.D)))
                                    : 0;
    Out.PhaseError =
        2 * ExtendedRoundoff * Steps * (1 + std::min(Steps, Conditioning));
  }
  return Out;
}

ComplexResponse respondSecondOrder(ExtendedComplex Mu, Extended PreviousWeight,
                                   RunLength Run, bool Alive) {
  return Mu.imag() == 0 ? secondOrder(Mu.real(), PreviousWeight, Run, Alive)
                        : secondOrder(Mu, PreviousWeight, Run, Alive);
}

double excess(ExtendedComplex Mu, Extended PreviousWeight) {
  if (PreviousWeight == 0)
    return std::max<Extended>(-1, std::norm(Mu) - 2 * Mu.real());
  const Roots Basis(Mu, PreviousWeight);
  if (Mu.imag() == 0 && Basis.D.real() <= 0)
    return -PreviousWeight - 1;
  const ExtendedComplex Y =
      Mu.imag() == 0 ? std::sqrt(Basis.D.real()) : std::sqrt(Basis.D);
  return std::max(std::norm(Basis.Centre + Y), std::norm(Basis.Centre - Y)) - 1;
}

} // namespace stencilc::spectral
