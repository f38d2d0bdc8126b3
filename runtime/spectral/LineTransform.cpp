// Both FFT algorithms compute Z(F) = sum x_j exp(i angle(F, j)) for signed
// frequencies F in three parts: factors on the points, an FFT or a convolution,
// and factors on the modes. The inverse transform is the transpose. Two real
// lines share one complex transform, and separating them needs Z(-F) too. For a
// single line Z(-F) is the conjugate of Z(F).
#include "spectral/LineTransform.h"

#include "spectral/Vector.h"

#include <cstring>

namespace stencilc::spectral {

constexpr int Lanes = LineTransform::Lanes;
/// The matrix product keeps this many rows of the result in registers.
constexpr int Block = 4;
constexpr int64_t MostMatrixEntries = 1 << 17;

static int64_t roundToBlock(int64_t Rows) {
  return (Rows + Block - 1) / Block * Block;
}

LineTransform::Choice
LineTransform::choose(const Basis &Axis, const ModeSet &Modes, int64_t Lines) {
  const bool Single = Lines < Lanes;
  const int64_t N = Axis.Count, K = Modes.size();
  int64_t Highest = 0;
  for (int64_t At : {std::max<int64_t>(Modes.Low - 1, 0), K - 1,
                     std::min(Modes.Low, K - 1), std::min(N / 2, K - 1)})
    Highest = std::max(Highest, std::abs(Axis.frequency(Modes[At])));
  const int64_t Lowest = Single ? Highest % 2 : -Highest;

  const double Passes = Single ? Lines : Lines / 2.0;
  const double Factors =
      (N + K) * (Single ? Passes * 12e-9 : Passes * 1.5e-9 + 25e-9);
  const int64_t Span = (Highest - Lowest) / 2;
  const int64_t Short = std::max<int64_t>(4 * Span, 1024);
  const int64_t Length =
      friendlyLength(Single && 2 * Short < N ? Short : N + Span);
  const int64_t Section = std::min(N, Length - Span);
  const double Convolution = 2 * fftSeconds(Length) + Length * 1e-9;
  Choice Best = {Kind::Chirp,
                 Length,
                 Lowest,
                 Highest,
                 (Passes * N / Section + 1) * Convolution +
                     Factors / (Section < N ? 3 : 1),
                 Section};
  const double ByPeriod = (Passes + 1) * fftSeconds(Axis.Period) + Factors;
  if (ByPeriod < Best.Seconds)
    Best = {Kind::Period, Axis.Period, Lowest, Highest, ByPeriod, N};
  const double ByMatrix = N * K * (Lines * 0.045e-9 + 8e-9);
  if (!Single && N * K <= MostMatrixEntries && ByMatrix < Best.Seconds)
    Best = {Kind::Matrix, 0, Lowest, Highest, ByMatrix, N};
  return Best;
}

double LineTransform::seconds(const Basis &Axis, const ModeSet &Modes,
                              int64_t Lines) {
  return choose(Axis, Modes, Lines).Seconds + Lines * Axis.Count * 1e-9;
}

LineTransform::LineTransform(const Basis &Axis, const ModeSet &Modes,
                             int64_t Lines, FftCache &Ffts)
    : Axis(Axis), Modes(Modes), Single(Lines < Lanes),
      Chosen(choose(Axis, Modes, Lines)) {
  if (Chosen.Algorithm == Kind::Matrix) {
    buildMatrices();
    return;
  }
  for (int64_t J = 0; !Single && J < Axis.Count; ++J)
    for (const Direction Towards :
         {Direction::IntoModes, Direction::IntoPoints})
      PointLinks[static_cast<int>(Towards)].push_back(
          {J, pointWeight(J, Towards) * pointFactor(J)});
  for (int64_t At = 0; !Single && At < Modes.size(); ++At)
    for (const bool Negative : {false, true})
      ModeLinks.push_back(modeLink(At, Negative));
  if (Chosen.Algorithm == Kind::Chirp)
    buildKernel(Ffts);
}

/// Both matrices are stored as [row / Block][column][row % Block].
void LineTransform::buildMatrices() {
  const int64_t N = Axis.Count, K = Modes.size();
  Analysis = Grid::zeros({roundToBlock(K) / Block, N, Block});
  Synthesis = Grid::zeros({roundToBlock(N) / Block, K, Block});
  for (int64_t At = 0; At < K; ++At)
    for (int64_t J = 0; J < N; ++J) {
      const double Value = Axis.value(Modes[At], J);
      Analysis[{At / Block, J, At % Block}] = Value * Axis.weightIn(J);
      Synthesis[{J / Block, At, J % Block}] = Value * Axis.weightOut(J);
    }
}

// With positions Q, the angle is proportional to 2 F Q = F^2 + Q^2 - (F - Q)^2,
// and the last term makes the sum a convolution.
void LineTransform::buildKernel(FftCache &Ffts) {
  const int64_t Length = Chosen.Length;
  Kernel = ComplexArray(Length);
  std::fill_n(Kernel.data(), Length, Complex());
  for (int64_t Lag = 1 - Chosen.Section;
       2 * Lag <= Chosen.Highest - Chosen.Lowest; ++Lag) {
    const int64_t X = Chosen.Lowest + 2 * Lag - Axis.position(0);
    Kernel[Lag < 0 ? Lag + Length : Lag] =
        Axis.Twiddles.at(-X * X) * (1.0 / Length);
  }
  Ffts.get(Length, 1)(Kernel);
}

inline double LineTransform::pointWeight(int64_t J, Direction Towards) const {
  return Towards == Direction::IntoModes ? Axis.weightIn(J) : Axis.weightOut(J);
}

inline Complex LineTransform::pointFactor(int64_t J) const {
  if (Chosen.Algorithm == Kind::Chirp)
    return Axis.Twiddles.at(Axis.position(J) * Axis.position(J));
  return Chosen.Highest % 2 ? Axis.Twiddles.at(4 * J) : 1;
}

/// The link of the set's mode number `At`, for either sign of its frequency.
inline Link LineTransform::modeLink(int64_t At, bool Negative) const {
  const int64_t K = Modes[At], Own = Axis.frequency(K);
  const int64_t F = Negative ? -std::abs(Own) : std::abs(Own);
  const Complex Factor =
      (Single ? 2 : 1) * Axis.norm(K) *
      ((Own < 0) == Negative ? Axis.Phase : std::conj(Axis.Phase));
  if (Chosen.Algorithm == Kind::Chirp)
    return {(F - Chosen.Lowest) / 2, Factor * Axis.Twiddles.at(F * F)};
  return {(F >> 1) + (F < 0 ? Chosen.Length : 0),
          Factor * Axis.Twiddles.at(2 * F * Axis.position(0))};
}

LineTransform::Plans LineTransform::plans(FftCache &Ffts,
                                          Direction Towards) const {
  if (Chosen.Algorithm == Kind::Matrix)
    return {};
  if (Chosen.Algorithm == Kind::Period)
    return {&Ffts.get(Chosen.Length, 1, Single), nullptr};
  const int Sign = Towards == Direction::IntoModes ? 1 : -1;
  return {&Ffts.get(Chosen.Length, Sign, Single),
          &Ffts.get(Chosen.Length, -Sign, Single)};
}

LineTransform::Scratch LineTransform::scratch() const {
  Scratch Buffers;
  if (Single) {
    Buffers.Values[0] = ComplexArray(Chosen.Length);
    return Buffers;
  }
  Buffers.Panel = Grid({1, roundToBlock(Axis.Count), Lanes});
  if (Chosen.Algorithm == Kind::Matrix)
    Buffers.Product = Grid(Buffers.Panel.extent());
  else
    for (int Pair = 0; Pair < Lanes / 2; ++Pair) {
      Buffers.Values[Pair] = ComplexArray(Chosen.Length);
      Buffers.Spare[Pair] = ComplexArray(Chosen.Length);
    }
  return Buffers;
}

/// Runs the FFT or the convolution on one pair of lines, and returns the buffer
/// that holds the result.
const ComplexArray &LineTransform::run(const Plans &Ffts,
                                       const Scratch &Buffers, int Pair) const {
  const ComplexArray &Own = Buffers.Values[Pair];
  const ComplexArray &Other =
      Single ? Own : Buffers.Spare[Ffts.Second ? 0 : Pair];
  (*Ffts.First)(Own, Other);
  if (!Ffts.Second)
    return Other;
  multiplyEach(Other, Kernel, Chosen.Length);
  (*Ffts.Second)(Other, Own);
  return Own;
}

void LineTransform::applySingly(Direction Towards, double *Line, int64_t Stride,
                                const Plans &Ffts,
                                const Scratch &Buffers) const {
  if (Chosen.Section < Axis.Count)
    return applyInSections(Towards, Line, Stride, Ffts, Buffers);
  const ComplexArray &Values = Buffers.Values[0];
  std::fill_n(Values.data(), Chosen.Length, Complex());
  const auto OverPoints = [&](auto Move) {
    for (int64_t J = 0; J < Axis.Count; ++J)
      Move(Line[J * Stride], {J, pointWeight(J, Towards) * pointFactor(J)});
  };
  const auto OverModes = [&](auto Move) {
    for (int64_t At = 0; At < Modes.size(); ++At)
      Move(Line[Modes[At] * Stride], modeLink(At, false));
  };
  const auto In = [&](double Entry, const Link &Map) {
    Values[Map.Slot] += Entry * Map.Factor;
  };
  const auto Out = [&](double &Entry, const Link &Map) {
    Entry = (Values[Map.Slot] * Map.Factor).real();
  };
  Towards == Direction::IntoModes ? OverPoints(In) : OverModes(In);
  run(Ffts, Buffers, 0);
  Towards == Direction::IntoModes ? OverModes(Out) : OverPoints(Out);
}

// Each section is transformed as if it started at point 0, and its modes are
// then rotated by the phase of its true start.
void LineTransform::applyInSections(Direction Towards, double *Line,
                                    int64_t Stride, const Plans &Ffts,
                                    const Scratch &Buffers) const {
  const bool Forward = Towards == Direction::IntoModes;
  const ComplexArray &Values = Buffers.Values[0];
  std::vector<Complex> Factors(Chosen.Section);
  for (int64_t J = 0; J < Chosen.Section; ++J)
    Factors[J] = pointFactor(J);
  std::vector<double> Amplitudes(Modes.size());
  for (int64_t At = 0; !Forward && At < Modes.size(); ++At)
    Amplitudes[At] = Line[Modes[At] * Stride];
  for (int64_t Start = 0; Start < Axis.Count; Start += Chosen.Section) {
    const int64_t Count = std::min(Chosen.Section, Axis.Count - Start);
    double *Cells = Line + Start * Stride;
    std::fill_n(Values.data(), Chosen.Length, Complex());
    for (int64_t J = 0; Forward && J < Count; ++J)
      Values[J] =
          Cells[J * Stride] * pointWeight(Start + J, Towards) * Factors[J];
    if (Forward)
      run(Ffts, Buffers, 0);
    for (int64_t At = 0; At < Modes.size(); ++At) {
      auto [Slot, Factor] = modeLink(At, false);
      Factor *=
          Axis.Twiddles.at(4 * std::abs(Axis.frequency(Modes[At])) * Start);
      if (Forward)
        Amplitudes[At] += (Values[Slot] * Factor).real();
      else
        Values[Slot] += Amplitudes[At] * Factor;
    }
    if (!Forward)
      run(Ffts, Buffers, 0);
    for (int64_t J = 0; !Forward && J < Count; ++J)
      Cells[J * Stride] =
          (Values[J] * Factors[J]).real() * pointWeight(Start + J, Towards);
  }
  for (int64_t At = 0; Forward && At < Modes.size(); ++At)
    Line[Modes[At] * Stride] = Amplitudes[At];
}

using PairPointers = std::array<Complex *, Lanes / 2>;
/// One complex number, which the compiler keeps in one register.
using Packed = double __attribute__((vector_size(sizeof(Complex)), may_alias));

[[gnu::always_inline]] static inline Packed times(const void *Value,
                                                  Complex Factor) {
  const Packed Own = *static_cast<const Packed *>(Value);
  return Own * Factor.real() +
         Packed{Own[1], Own[0]} * Packed{-Factor.imag(), Factor.imag()};
}

/// Adds each row of a panel to the slots of its `PerRow` links.
STENCILC_MULTIVERSIONED static void scatter(const double *Panel,
                                            const std::vector<Link> &Links,
                                            int PerRow, const PairPointers To) {
  for (const Link *Next = Links.data(), *End = Next + Links.size(); Next < End;
       Panel += Lanes)
    for (int Count = 0; Count < PerRow; ++Count) {
      const Link Map = *Next++;
      for (size_t Pair = 0; Pair < To.size(); ++Pair)
        *reinterpret_cast<Packed *>(To[Pair] + Map.Slot) +=
            times(Panel + 2 * Pair, Map.Factor);
    }
}

/// The transpose of `scatter`.
STENCILC_MULTIVERSIONED static void gather(double *Panel,
                                           const std::vector<Link> &Links,
                                           int PerRow,
                                           const PairPointers From) {
  for (const Link *Next = Links.data(), *End = Next + Links.size(); Next < End;
       Panel += Lanes) {
    Packed Sums[Lanes / 2] = {};
    for (int Count = 0; Count < PerRow; ++Count, ++Next)
      for (size_t Pair = 0; Pair < From.size(); ++Pair)
        Sums[Pair] += times(From[Pair] + Next->Slot, Next->Factor);
    for (size_t Pair = 0; Pair < From.size(); ++Pair)
      *reinterpret_cast<Packed *>(Panel + 2 * Pair) = Sums[Pair];
  }
}

void LineTransform::applyInPairs(Direction Towards, const Plans &Ffts,
                                 const Scratch &Buffers) const {
  const bool Forward = Towards == Direction::IntoModes;
  const std::vector<Link> &OfPoints = PointLinks[static_cast<int>(Towards)];
  PairPointers Values;
  for (int Pair = 0; Pair < Lanes / 2; ++Pair) {
    Values[Pair] = Buffers.Values[Pair].data();
    std::fill_n(reinterpret_cast<double *>(Values[Pair]), 2 * Chosen.Length,
                0.0);
  }
  scatter(Buffers.Panel.data(), Forward ? OfPoints : ModeLinks, Forward ? 1 : 2,
          Values);
  for (int Pair = 0; Pair < Lanes / 2; ++Pair)
    Values[Pair] = run(Ffts, Buffers, Pair).data();
  gather(Buffers.Panel.data(), Forward ? ModeLinks : OfPoints, Forward ? 2 : 1,
         Values);
}

STENCILC_MULTIVERSIONED static void multiply(const double *Matrix,
                                             int64_t Blocks, int64_t Columns,
                                             const double *In, double *Out) {
  constexpr int64_t Halves = Lanes / VectorLanes;
  for (int64_t Group = 0; Group < Blocks; ++Group) {
    Vector Sums[Block][Halves] = {};
    for (int64_t Column = 0; Column < Columns; ++Column, Matrix += Block)
      for (int Row = 0; Row < Block; ++Row)
        for (int64_t Half = 0; Half < Halves; ++Half)
          Sums[Row][Half] +=
              Matrix[Row] * vectorAt(In + Column * Lanes + Half * VectorLanes);
    for (const auto &Row : Sums)
      for (int64_t Half = 0; Half < Halves; ++Half, Out += VectorLanes)
        vectorAt(Out) = Row[Half];
  }
}

/// Copies the entries in `Used` from the lines to a panel's rows, or back.
STENCILC_MULTIVERSIONED static void
exchange(const std::array<double *, Lanes> Starts, int64_t Stride,
         const ModeSet Used, double *Panel, bool IntoPanel) {
  bool Adjacent = true;
  for (int Lane = 0; Lane < Lanes; ++Lane)
    Adjacent = Adjacent && Starts[Lane] - Starts.front() == Lane;
  for (int64_t At = 0; At < Used.size(); ++At, Panel += Lanes) {
    const int64_t Offset = Used[At] * Stride;
    if (Adjacent) {
      double *Cells = Starts.front() + Offset;
      // The next batch takes the lines beside these.
      __builtin_prefetch(Cells + 2 * int64_t(Lanes) - 1, 1, 2);
      std::memcpy(IntoPanel ? Panel : Cells, IntoPanel ? Cells : Panel,
                  Lanes * sizeof(double));
    } else if (IntoPanel) {
      for (int Lane = 0; Lane < Lanes; ++Lane)
        Panel[Lane] = Starts[Lane][Offset];
    } else {
      for (int Lane = 0; Lane < Lanes; ++Lane)
        Starts[Lane][Offset] = Panel[Lane];
    }
  }
}

void LineTransform::apply(Direction Towards,
                          const std::array<double *, Lanes> &Starts,
                          int64_t Stride, const Plans &Ffts,
                          const Scratch &Buffers) const {
  if (Single) {
    for (int Lane = 0; Lane < Lanes; ++Lane)
      if (Lane == 0 || Starts[Lane] != Starts[Lane - 1])
        applySingly(Towards, Starts[Lane], Stride, Ffts, Buffers);
    return;
  }
  const bool Forward = Towards == Direction::IntoModes;
  const ModeSet Points = ModeSet::all(Axis.Count);
  double *Panel = Buffers.Panel.data();
  exchange(Starts, Stride, Forward ? Points : Modes, Panel, true);
  if (Chosen.Algorithm == Kind::Matrix) {
    const Grid &Matrix = Forward ? Analysis : Synthesis;
    multiply(Matrix.data(), Matrix.extent()[0], Matrix.extent()[1], Panel,
             Buffers.Product.data());
    Panel = Buffers.Product.data();
  } else {
    applyInPairs(Towards, Ffts, Buffers);
  }
  exchange(Starts, Stride, Forward ? Modes : Points, Panel, false);
}

} // namespace stencilc::spectral
