#include "spectral/Symbol.h"

#include <mutex>

namespace stencilc::spectral {

Symbol::Symbol(const Problem &Step, const Transform &Modes)
    : Step(Step), Modes(Modes) {
  for (int Axis = 0; Axis < Rank; ++Axis) {
    Radius[Axis] = radius(Step, Axis);
    Skew[Axis] = isPeriodic(Step, Axis) && asymmetry(Step, Axis) != 0;
    Simple = Simple && !Skew[Axis] && Radius[Axis] <= 1;
    OneMinusTable[Axis].fill(
        Step.Extent[Axis] * Radius[Axis],
        [&](int64_t Entry) { return computeOneMinus(Axis, Entry); });
  }
  const int64_t N = Step.Extent[2];
  FastOneMinus.fill(N * Radius[2], [&](int64_t Entry) {
    return fastOneMinus(Entry % N, Entry / N + 1);
  });
  if (Simple)
    Versines.fill(Step.Extent[2], [&](int64_t K) { return versine(K); });
}

ExtendedComplex Symbol::computeOneMinus(int Axis, int64_t Entry) const {
  const Basis &Along = Modes.axis(Axis);
  const int64_t K = Entry % Along.Count, Offset = Entry / Along.Count + 1;
  const ExtendedComplex Gap =
      Along.Twiddles.oneMinus(4 * Along.frequency(K) * Offset);
  return Skew[Axis] ? Gap : Gap.real();
}

ExtendedComplex Symbol::oneMinus(int Axis, int64_t K, int64_t Offset) const {
  if (Offset == 0)
    return 0;
  const ExtendedComplex Gap = OneMinusTable[Axis].get(
      (std::abs(Offset) - 1) * Step.Extent[Axis] + K,
      [&](int64_t Entry) { return computeOneMinus(Axis, Entry); });
  return Offset < 0 ? std::conj(Gap) : Gap;
}

Complex Symbol::fastOneMinus(int64_t K, int64_t Offset) const {
  const Basis &Along = Modes.axis(2);
  const Complex Gap =
      Along.Twiddles.fastOneMinus(4 * Along.frequency(K) * Offset);
  return Skew[2] ? Gap : Gap.real();
}

double Symbol::versine(int64_t K) const {
  const Basis &Along = Modes.axis(2);
  const int64_t F = std::abs(Along.frequency(K)), Rest = Along.Period - F;
  const double Gap = Along.Twiddles.fastOneMinus(4 * std::min(F, Rest)).real();
  return std::copysign(Gap, Rest - F);
}

// With e0, e1 and e2 the factors by which a tap's shifts multiply the mode,
// mu = OneMinusSum + sum w (1 - e0 e1 e2), and 1 - x y = (1 - x) + x (1 - y).
void Symbol::setRow(Row &Out, int64_t I, int64_t J) const {
  Out.Base = Step.OneMinusSum;
  Out.PerOffset.assign(2 * Radius[2] + 1, 0);
  for (const Tap &T : Step.Taps) {
    if (T.Offset[0] == 0 && T.Offset[1] == 0) {
      Out.PerOffset[T.Offset[2] + Radius[2]] += T.Weight;
      continue;
    }
    const ExtendedComplex A = oneMinus(0, I, T.Offset[0]),
                          B = oneMinus(1, J, T.Offset[1]);
    const ExtendedComplex Lost = T.Weight * (A + B - A * B);
    Out.Base += Lost;
    Out.PerOffset[T.Offset[2] + Radius[2]] += T.Weight - Lost;
  }
  Out.FastBase = Out.Base;
  Out.FastPerOffset.resize(Out.PerOffset.size());
  std::ranges::copy(Out.PerOffset, Out.FastPerOffset.begin());
  if (!Simple)
    return;
  const Extended Slope =
      Radius[2] ? (Out.PerOffset.front() + Out.PerOffset.back()).real() : 0;
  Out.Slope = Slope;
  for (int Pole = 0; Pole < 2; ++Pole) {
    const Extended Mu = Out.Base.real() + 2 * Pole * Slope;
    Out.Poles[Pole] = {static_cast<double>(Mu), static_cast<double>(2 - Mu)};
  }
}

ExtendedComplex Symbol::mu(const Row &In, int64_t K) const {
  ExtendedComplex Sum = 0;
  for (int64_t Offset = 1; Offset <= Radius[2]; ++Offset) {
    const ExtendedComplex Gap = oneMinus(2, K, Offset);
    Sum += In.PerOffset[Radius[2] + Offset] * Gap +
           In.PerOffset[Radius[2] - Offset] * std::conj(Gap);
  }
  return In.Base + Sum;
}

// The excess is quasi-convex in a real lambda. So for a simple symbol its
// largest value along any axis is at one of the two extreme angles.
void Symbol::computeExcess() {
  if (!Excess[0].empty())
    return;
  const Point &N = Step.Extent;
  const auto Far = [&](int Axis) {
    return isPeriodic(Step, Axis) ? N[Axis] / 2 : N[Axis] - 1;
  };
  const auto Blank = [&] {
    return std::array{std::vector<float>(N[0], -1),
                      std::vector<float>(N[1], -1),
                      std::vector<float>(N[2], -1)};
  };
  decltype(Excess) Total;
  std::mutex Lock;
  runInParallel(
      Step.Team, N[0] * N[1], Simple ? 1 : 8 * N[2], [&](WorkQueue &Queue) {
        auto Local = Blank();
        Row Shared;
        Queue.forEach([&](int64_t Number) {
          const int64_t I = Number / N[1], J = Number % N[1];
          const int Extremes =
              (I == 0 || I == Far(0)) + (J == 0 || J == Far(1));
          if (Simple && Extremes == 0)
            return;
          setRow(Shared, I, J);
          const int64_t Stride =
              Simple && Extremes == 1 ? std::max<int64_t>(1, Far(2)) : 1;
          for (int64_t K = 0; K < N[2]; K += Stride) {
            const float Value = Step.HasPrevious
                                    ? excess(mu(Shared, K), Step.PreviousWeight)
                                : Simple ? excess(real(Shared, K))
                                         : excess(fastMu(Shared, K));
            for (float *Most : {&Local[0][I], &Local[1][J], &Local[2][K]})
              *Most = std::max(*Most, Value);
          }
        });
        const std::lock_guard Guard(Lock);
        if (Total[0].empty()) {
          Total = std::move(Local);
          return;
        }
        for (int Axis = 0; Axis < Rank; ++Axis)
          for (int64_t K = 0; K < N[Axis]; ++K)
            Total[Axis][K] = std::max(Total[Axis][K], Local[Axis][K]);
      });
  Excess = std::move(Total);
  MostExcess = std::ranges::max(Excess[0]);
}

double Symbol::rate() {
  computeExcess();
  return std::log1p(MostExcess) / 2;
}

void Symbol::prune(ModeBox &Live, double Rate) {
  computeExcess();
  // The margin covers the rounding of the table to float.
  const double Least = std::expm1(2 * Rate) * (Rate < 0 ? 1 + 1e-6 : 0);
  for (int Axis = 0; Axis < Rank; ++Axis) {
    const std::vector<float> &Bound = Excess[Axis];
    const int64_t N = Step.Extent[Axis];
    ModeSet &Set = Live[Axis];
    if (isPeriodic(Step, Axis)) {
      // Modes k and -k mix, and decay alike.
      Set.Low = std::min(Set.Low, N / 2 + 1);
      while (Set.Low > 1 && Bound[Set.Low - 1] < Least)
        --Set.Low;
      Set.High = std::min(Set.Low - 1, N - Set.Low);
    } else {
      if (Set.size() == N)
        Set = {N, (N + 1) / 2, N / 2};
      while (Set.Low > 1 && Bound[Set.Low - 1] < Least)
        --Set.Low;
      while (Set.High > 0 && Bound[N - Set.High] < Least)
        --Set.High;
    }
    if (Set.size() == N)
      Set = ModeSet::all(N);
  }
}

} // namespace stencilc::spectral
