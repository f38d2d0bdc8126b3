// The recursive FFT algorithm for aperiodic 1-D stencils (Ahmad et al., SPAA
// 2021). The points that no boundary can influence within t steps form a
// trapezoid in space and time, and are computed by one convolution. A window at
// each end does two halves of t in the same way, down to a few direct steps.
// This works for any weights and any non-periodic boundaries, time-dependent
// Dirichlet values included.
//
// Nothing outside the domain of dependence matters, so a window's inner side
// may hold any bounded values, such as those that wrap around in its transform.
// The two ends share one complex array: the low end is its real part and the
// high end its imaginary part.
#include "spectral/Propagator.h"
#include "spectral/Vector.h"

#include <optional>

namespace stencilc::spectral {
namespace {

/// Below this reach plain steps are cheaper than two transforms.
constexpr int64_t LeastReach = 28;

/// The transfer function of some steps on a periodic line, including the
/// normalisation of the inverse FFT.
struct Kernel {
  ComplexArray OfState, OfSource;
};

/// The cells near both ends that are needed for a given number of steps.
struct Window {
  /// The number of points at each end that the boundary can influence.
  std::array<int64_t, 2> Reached;
  int64_t Length;
  ComplexArray Cells{}, Source{}, Modes{};
  /// The window for each half of the steps. Null if they are computed directly.
  std::array<Window *, 2> Halves{};
  /// For each half. Here `OfSource` is already multiplied by the source's
  /// transform.
  std::array<Kernel, 2> Kernels{};
  const Fft *Forward = nullptr, *Backward = nullptr;
};

/// The state of one call of `Trapezoids::advance`.
class TrapezoidRecursion {
public:
  TrapezoidRecursion(const Problem &P, const Job &Work, FftCache &Ffts);
  Outcome run(int64_t Batches);

private:
  Kernel kernelOf(int64_t Steps, int64_t Length) const;
  void loadEnds(const Grid &Line, const ComplexArray &To, int64_t Length) const;
  Window &windowOf(int64_t Steps);
  void advance(Window &Ends, int64_t First, int64_t Steps);
  void stepDirectly(Window &Ends, int64_t First, int64_t Steps);
  void convolve(const Grid &From, const Grid &To, int64_t Steps);

  const Problem &P;
  const Job &Work;
  FftCache &Ffts;
  const int64_t N, Radius;
  std::optional<DirichletValues> Dirichlet;
  Grid Source;
  Outcome Out;
  /// The largest value at any time so far.
  double Peak = 0;
  std::map<int64_t, Window> Windows;
  std::map<int64_t, Kernel> LineKernels;
  std::vector<double> Weights;
  std::vector<int64_t> Offsets;
  /// Two time levels for direct steps, with room for ghost cells.
  std::array<ComplexArray, 2> Direct;
};

class Trapezoids final : public Method {
public:
  explicit Trapezoids(const Problem &P);
  double seconds(const Job &Work) override {
    if (LongestBatch == 0 || Work.Steps == Forever)
      return INFINITY;
    const double PerBatch = P.Extent[2] * (hasSource(P) ? 25e-9 : 15e-9);
    const double Drift = 1.0 * Widest / LongestBatch;
    const double PerStep =
        (80e-9 + 20e-9 * P.Taps.size()) * radius(P, 2) + Drift * 200e-9;
    return 1e-3 + batches(Work) * PerBatch + Work.Steps * PerStep;
  }
  Outcome advance(const Job &Work, FftCache &Ffts) override {
    return TrapezoidRecursion(P, Work, Ffts).run(batches(Work));
  }

private:
  int64_t batches(const Job &Work) const {
    return (Work.Steps + LongestBatch - 1) / LongestBatch;
  }

  const Problem &P;
  int64_t Widest, LongestBatch = 0;
};

} // namespace

/// The points that a window needs.
static int64_t widthOf(const Problem &P, int64_t Steps) {
  return reach(P, 2, 0, Steps) + reach(P, 2, 1, Steps) + 2 * radius(P, 2);
}

Trapezoids::Trapezoids(const Problem &P) : P(P) {
  // The windows of all depths together take about a hundred times the widest.
  const int64_t N = P.Extent[2];
  Widest = std::max(N / 32, std::min<int64_t>(N, 8192));
  for (int64_t Bit = int64_t(1) << 40; Bit > LongestBatch / 64; Bit /= 2)
    if (widthOf(P, LongestBatch + Bit) <= Widest)
      LongestBatch += Bit;
}

TrapezoidRecursion::TrapezoidRecursion(const Problem &P, const Job &Work,
                                       FftCache &Ffts)
    : P(P), Work(Work), Ffts(Ffts), N(P.Extent[2]), Radius(radius(P, 2)) {
  for (ComplexArray &Level : Direct)
    Level = ComplexArray(2 * LeastReach + 6 * Radius + 4);
  if (Work.hasForcing())
    Dirichlet.emplace(P, Work);
  if (Work.hasForcing() && hasSource(P)) {
    Source = Grid(P.Extent);
    Out.Source = loadSource(P, Work.Context, Source);
  }
  for (const Tap &T : P.Taps)
    if (T.Offset[2]) {
      Weights.push_back(T.Weight);
      Offsets.push_back(2 * T.Offset[2]);
    }
}

Kernel TrapezoidRecursion::kernelOf(int64_t Steps, int64_t Length) const {
  const TwiddleTable Twiddles(Length);
  Kernel Result{ComplexArray(Length),
                Source ? ComplexArray(Length) : ComplexArray()};
  const double Scale = 1.0 / Length;
  for (int64_t K = 0; 2 * K <= Length; ++K) {
    Complex ApproximateMu = P.OneMinusSum;
    for (size_t T = 0; T < Weights.size(); ++T)
      ApproximateMu += Weights[T] * Twiddles.fastOneMinus(K * Offsets[T] / 2);
    if (excess(ApproximateMu) * Work.Steps > 2 * AllowedGrowth)
      throw Declined{STENCILC_UNSTABLE};
    Response<Complex> Gains;
    if (excess(ApproximateMu) * Steps > -2 * Decayed) {
      ExtendedComplex Mu = P.OneMinusSum;
      for (const Tap &T : P.Taps)
        Mu += T.Weight * Twiddles.oneMinus(K * T.Offset[2]);
      Gains = respondFirstOrder(Mu, {Steps, bool(Source)}, true).Levels[0];
    } else if (Source) {
      respondDecayed(ApproximateMu, {Steps, 1}, Gains);
    }
    const int64_t Conjugate = K ? Length - K : 0;
    Result.OfState[Conjugate] =
        std::conj(Result.OfState[K] = Scale * Gains.OfCurrent);
    if (Source)
      Result.OfSource[Conjugate] =
          std::conj(Result.OfSource[K] = Scale * Gains.OfPhase[0]);
  }
  return Result;
}

void TrapezoidRecursion::loadEnds(const Grid &Line, const ComplexArray &To,
                                  int64_t Length) const {
  for (int64_t At = 0; At < Length; ++At) {
    const int64_t High = N - Length + At;
    To[At] = {Line && At < N ? Line.data()[At] : 0,
              Line && High >= 0 ? Line.data()[High] : 0};
  }
}

Window &TrapezoidRecursion::windowOf(int64_t Steps) {
  if (const auto Known = Windows.find(Steps); Known != Windows.end())
    return Known->second;

  const bool Stepped = Steps == 1 || Steps * Radius <= LeastReach;
  const int64_t Width = widthOf(P, Steps);
  Window Ends{{reach(P, 2, 0, Steps), reach(P, 2, 1, Steps)},
              Stepped ? Width + Width % 2 : friendlyLength(Width)};
  Ends.Cells = ComplexArray(Ends.Length);
  Ends.Source = ComplexArray(Ends.Length);
  loadEnds(Source, Ends.Source, Ends.Length);
  if (!Stepped) {
    Ends.Forward = &Ffts.get(Ends.Length, -1, false);
    Ends.Backward = &Ffts.get(Ends.Length, 1, false);
    Ends.Modes = ComplexArray(Ends.Length);
    if (Source)
      (*Ends.Forward)(Ends.Source, Ends.Modes);
    for (int Half = 0; Half < 2; ++Half) {
      const int64_t Count = (Steps + Half) / 2;
      Ends.Halves[Half] = &windowOf(Count);
      const Kernel &Transfer = Ends.Kernels[Half] =
          kernelOf(Count, Ends.Length);
      for (int64_t K = 0; Source && K < Ends.Length; ++K)
        Transfer.OfSource[K] *= Ends.Modes[K];
    }
    Ends.Source = {};
  }
  return Windows.emplace(Steps, std::move(Ends)).first->second;
}

/// One step on `Count` doubles. It adds differences, so that the rounding of
/// the weights cannot create or lose mass.
STENCILC_MULTIVERSIONED static void
stepCells(double *To, const double *From, const double *Source, int64_t Count,
          const std::vector<double> &Weights, const int64_t *Offsets,
          double OneMinusSum) {
  const double *Weight = Weights.data();
  const size_t Taps = Weights.size();
  for (int64_t At = 0; At < Count; At += VectorLanes) {
    const Vector Centre = vectorAt(From + At);
    Vector Change = vectorAt(Source + At) - OneMinusSum * Centre;
    for (size_t T = 0; T < Taps; ++T)
      Change += Weight[T] * (vectorAt(From + At + Offsets[T]) - Centre);
    vectorAt(To + At) = Centre + Change;
  }
}

void TrapezoidRecursion::stepDirectly(Window &Ends, int64_t First,
                                      int64_t Steps) {
  const int64_t Length = Ends.Length;
  const int64_t Margin = Radius + Radius % 2;
  for (const ComplexArray &Level : Direct)
    std::fill_n(Level.data(), Length + 2 * Margin, Complex());
  Complex *From = Direct[0].data() + Margin, *To = Direct[1].data() + Margin;
  std::copy_n(Ends.Cells.data(), Length, From);
  Range Seen;
  const std::array Depth = {radius(P, 2, 0), radius(P, 2, 1)};
  for (int64_t Step = First; Step < First + Steps; ++Step) {
    const Field *Values = Dirichlet ? &Dirichlet->at(Step) : nullptr;
    const auto GhostValue = [&](int64_t X) {
      if (P.Boundaries[2][X > 0] != STENCILC_WALL_FIXED)
        return X < 0 ? From[resolve(P, 2, X)].real()
                     : From[resolve(P, 2, X) - N + Length].imag();
      const double Value = Values ? Values->get({0, 0, X}) : 0;
      Seen.add(Range{Value, Value});
      return Value;
    };
    for (int64_t Cell = 0; Cell < Depth[0]; ++Cell)
      From[-1 - Cell] = GhostValue(-1 - Cell);
    for (int64_t Cell = 0; Cell < Depth[1]; ++Cell)
      From[Length + Cell] = {0, GhostValue(N + Cell)};
    stepCells(reinterpret_cast<double *>(To), reinterpret_cast<double *>(From),
              reinterpret_cast<double *>(Ends.Source.data()), 2 * Length,
              Weights, Offsets.data(), P.OneMinusSum);
    std::swap(From, To);
  }
  std::copy_n(From, Length, Ends.Cells.data());
  Out.Data.add(Seen);
  Peak = std::max(
      {Peak, std::abs(From[0].real()), std::abs(From[Length - 1].imag())});
}

/// Copies the first `Low` real parts and the last `High` imaginary ones.
static void copyEnds(const Window &From, const Window &To, int64_t Low,
                     int64_t High) {
  for (int64_t At = 0; At < Low; ++At)
    To.Cells[At].real(From.Cells[At].real());
  for (int64_t At = 1; At <= High; ++At)
    To.Cells[To.Length - At].imag(From.Cells[From.Length - At].imag());
}

void TrapezoidRecursion::advance(Window &Ends, int64_t First, int64_t Steps) {
  if (!Ends.Forward)
    return stepDirectly(Ends, First, Steps);
  constexpr int64_t StepsPerPoll = 4096;
  if (Steps >= StepsPerPoll)
    Work.poll();
  for (int Half = 0; Half < 2; ++Half) {
    Window &Inner = *Ends.Halves[Half];
    copyEnds(Ends, Inner, Inner.Length, Inner.Length);
    advance(Inner, First + Half * (Steps / 2), (Steps + Half) / 2);
    const auto &[OfState, Added] = Ends.Kernels[Half];
    (*Ends.Forward)(Ends.Cells, Ends.Modes);
    multiplyEach(Ends.Modes, OfState, Ends.Length);
    for (int64_t K = 0; Added && K < Ends.Length; ++K)
      Ends.Modes[K] += Added[K];
    (*Ends.Backward)(Ends.Modes, Ends.Cells);
    copyEnds(Inner, Ends, Inner.Reached[0], Inner.Reached[1]);
  }
}

/// Overlap-save, two blocks to a transform, with zeros beyond the line.
void TrapezoidRecursion::convolve(const Grid &From, const Grid &To,
                                  int64_t Steps) {
  const int64_t Before = reach(P, 2, 0, Steps), Width = widthOf(P, Steps);
  const int64_t Length = friendlyLength(std::max<int64_t>(2 * Width, 1024));
  const int64_t Block = Length - Width;
  if (!LineKernels.contains(Steps))
    LineKernels.emplace(Steps, kernelOf(Steps, Length));
  const Kernel &Transfer = LineKernels.at(Steps);
  const Fft &Forward = Ffts.get(Length, -1, false),
            &Backward = Ffts.get(Length, 1, false);
  runInParallel(
      P.Team, (N + 2 * Block - 1) / (2 * Block), Length, [&](WorkQueue &Queue) {
        const ComplexArray Cells(Length), Modes(Length),
            Added(Source ? Length : 1);
        Queue.forEach([&](int64_t Pair) {
          const int64_t Start = 2 * Block * Pair;
          const auto Load = [&](const Grid &Line, const ComplexArray &Into) {
            const auto At = [&](int64_t X) {
              return X >= 0 && X < N ? Line.data()[X] : 0;
            };
            for (int64_t K = 0; K < Length; ++K)
              Cells[K] = {At(Start - Before + K),
                          At(Start + Block - Before + K)};
            Forward(Cells, Into);
          };
          Load(From, Modes);
          if (Source)
            Load(Source, Added);
          for (int64_t K = 0; K < Length; ++K)
            Modes[K] = Modes[K] * Transfer.OfState[K] +
                       (Source ? Added[K] * Transfer.OfSource[K] : 0);
          Backward(Modes, Cells);
          for (int64_t K = 0; K < std::min(2 * Block, N - Start); ++K)
            To.data()[Start + K] = K < Block ? Cells[Before + K].real()
                                             : Cells[Before + K - Block].imag();
        });
      });
}

Outcome TrapezoidRecursion::run(int64_t Batches) {
  Out.Positive = !hasNegativeWeight(P);
  Out.Current = Grid(P.Extent);
  Out.Data = load(P.Team, Work.Current, Out.Current);
  Grid Next(P.Extent);
  for (int64_t Batch = 0, Done = 0; Batch < Batches; ++Batch) {
    const int64_t Steps = Work.Steps / Batches + (Batch < Work.Steps % Batches);
    Work.poll();
    convolve(Out.Current, Next, Steps);
    Window &Ends = windowOf(Steps);
    loadEnds(Out.Current, Ends.Cells, Ends.Length);
    advance(Ends, Done, Steps);
    for (int64_t At = 0; At < Ends.Reached[0]; ++At)
      Next.data()[At] = Ends.Cells[At].real();
    for (int64_t At = 1; At <= Ends.Reached[1]; ++At)
      Next.data()[N - At] = Ends.Cells[Ends.Length - At].imag();
    std::swap(Out.Current, Next);
    Peak = std::max(Peak, rangeOf(P.Team, Out.Current).largest());
    Done += Steps;
  }
  // The short transforms at the ends add their rounding errors many times over.
  // A Dirichlet boundary absorbs them, while at a Neumann boundary they
  // accumulate.
  const double Steps = Work.Steps;
  const double Accumulated = std::sqrt(Steps) / (isDirichlet(P, 2) ? 16 : 4);
  Out.Error = TransformNoise * (std::max(Peak, Out.Data.largest()) *
                                    (16 + Batches + Accumulated) +
                                Out.Source.largest() * std::pow(Steps, 0.75));
  return std::move(Out);
}

std::unique_ptr<Method> makeTrapezoids(const Problem &P) {
  if (!isLine(P) || isPeriodic(P, 2) || P.WeightsAt || P.HasPrevious ||
      radius(P, 2) == 0)
    return nullptr;
  return std::make_unique<Trapezoids>(P);
}

} // namespace stencilc::spectral
