// Both FFT routes compute Z(F) = sum x_j exp(i angle(F, j)) for signed
// frequencies F, as factors on the points, a core, and factors on the modes.
// The way back is the transpose. Two real lines share one complex transform,
// which then needs Z(-F) too; for a single line that is the conjugate.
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
  const int64_t Stretch = std::min(N, Length - Span);
  const double Convolution = 2 * fftSeconds(Length) + Length * 1e-9;
  Choice Best = {Route::Chirp,
                 Length,
                 Lowest,
                 Highest,
                 (Passes * N / Stretch + 1) * Convolution +
                     Factors / (Stretch < N ? 3 : 1),
                 Stretch};
  const double ByPeriod = (Passes + 1) * fftSeconds(Axis.Period) + Factors;
  if (ByPeriod < Best.Seconds)
    Best = {Route::Period, Axis.Period, Lowest, Highest, ByPeriod, N};
  const double ByMatrix = N * K * (Lines * 0.045e-9 + 8e-9);
  if (!Single && N * K <= MostMatrixEntries && ByMatrix < Best.Seconds)
    Best = {Route::Matrix, 0, Lowest, Highest, ByMatrix, N};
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
  if (Chosen.By == Route::Matrix) {
    buildMatrices();
    return;
  }
  for (int64_t J = 0; !Single && J < Axis.Count; ++J)
    for (const Direction Way : {Direction::IntoModes, Direction::IntoPoints})
      PointLinks[static_cast<int>(Way)].push_back(
          {J, pointWeight(J, Way) * pointFactor(J)});
  for (int64_t At = 0; !Single && At < Modes.size(); ++At)
    for (const bool Negative : {false, true})
      ModeLinks.push_back(modeLink(At, Negative));
  if (Chosen.By == Route::Chirp)
    buildKernel(Ffts);
}

/// Both are stored as [row / Block][column][row % Block].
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
  Kernel = Signal(Length);
  std::fill_n(Kernel.data(), Length, Complex());
  for (int64_t Lag = 1 - Chosen.Stretch;
       2 * Lag <= Chosen.Highest - Chosen.Lowest; ++Lag) {
    const int64_t X = Chosen.Lowest + 2 * Lag - Axis.position(0);
    Kernel[Lag < 0 ? Lag + Length : Lag] =
        Axis.Turn.at(-X * X) * (1.0 / Length);
  }
  Ffts.get(Length, 1)(Kernel);
}

inline double LineTransform::pointWeight(int64_t J, Direction Way) const {
  return Way == Direction::IntoModes ? Axis.weightIn(J) : Axis.weightOut(J);
}

inline Complex LineTransform::pointFactor(int64_t J) const {
  if (Chosen.By == Route::Chirp)
    return Axis.Turn.at(Axis.position(J) * Axis.position(J));
  return Chosen.Highest % 2 ? Axis.Turn.at(4 * J) : 1;
}

/// For the mode at that place in the set, and either sign of its frequency.
inline Link LineTransform::modeLink(int64_t At, bool Negative) const {
  const int64_t K = Modes[At], Own = Axis.frequency(K);
  const int64_t F = Negative ? -std::abs(Own) : std::abs(Own);
  const Complex Factor =
      (Single ? 2 : 1) * Axis.norm(K) *
      ((Own < 0) == Negative ? Axis.Phase : std::conj(Axis.Phase));
  if (Chosen.By == Route::Chirp)
    return {(F - Chosen.Lowest) / 2, Factor * Axis.Turn.at(F * F)};
  return {(F >> 1) + (F < 0 ? Chosen.Length : 0),
          Factor * Axis.Turn.at(2 * F * Axis.position(0))};
}

LineTransform::Plans LineTransform::plans(FftCache &Ffts, Direction Way) const {
  if (Chosen.By == Route::Matrix)
    return {};
  if (Chosen.By == Route::Period)
    return {&Ffts.get(Chosen.Length, 1, Single), nullptr};
  const int Sign = Way == Direction::IntoModes ? 1 : -1;
  return {&Ffts.get(Chosen.Length, Sign, Single),
          &Ffts.get(Chosen.Length, -Sign, Single)};
}

LineTransform::Scratch LineTransform::scratch() const {
  Scratch Room;
  if (Single) {
    Room.Values[0] = Signal(Chosen.Length);
    return Room;
  }
  Room.Panel = Grid({1, roundToBlock(Axis.Count), Lanes});
  if (Chosen.By == Route::Matrix)
    Room.Product = Grid(Room.Panel.extent());
  else
    for (int Pair = 0; Pair < Lanes / 2; ++Pair) {
      Room.Values[Pair] = Signal(Chosen.Length);
      Room.Spare[Pair] = Signal(Chosen.Length);
    }
  return Room;
}

/// Runs the core on one of the signals, and returns the one with the result.
const Signal &LineTransform::run(const Plans &With, const Scratch &Room,
                                 int Pair) const {
  const Signal &Own = Room.Values[Pair];
  const Signal &Other = Single ? Own : Room.Spare[With.Second ? 0 : Pair];
  (*With.First)(Own, Other);
  if (!With.Second)
    return Other;
  multiplyEach(Other, Kernel, Chosen.Length);
  (*With.Second)(Other, Own);
  return Own;
}

void LineTransform::applySingly(Direction Way, double *Line, int64_t Stride,
                                const Plans &With, const Scratch &Room) const {
  if (Chosen.Stretch < Axis.Count)
    return applyInStretches(Way, Line, Stride, With, Room);
  const Signal &Values = Room.Values[0];
  std::fill_n(Values.data(), Chosen.Length, Complex());
  const auto OverPoints = [&](auto Move) {
    for (int64_t J = 0; J < Axis.Count; ++J)
      Move(Line[J * Stride], {J, pointWeight(J, Way) * pointFactor(J)});
  };
  const auto OverModes = [&](auto Move) {
    for (int64_t At = 0; At < Modes.size(); ++At)
      Move(Line[Modes[At] * Stride], modeLink(At, false));
  };
  const auto In = [&](double Entry, const Link &By) {
    Values[By.Slot] += Entry * By.Factor;
  };
  const auto Out = [&](double &Entry, const Link &By) {
    Entry = (Values[By.Slot] * By.Factor).real();
  };
  Way == Direction::IntoModes ? OverPoints(In) : OverModes(In);
  run(With, Room, 0);
  Way == Direction::IntoModes ? OverModes(Out) : OverPoints(Out);
}

// A stretch is transformed as if it were the first, and its modes are turned by
// the angle of its start.
void LineTransform::applyInStretches(Direction Way, double *Line,
                                     int64_t Stride, const Plans &With,
                                     const Scratch &Room) const {
  const bool Forward = Way == Direction::IntoModes;
  const Signal &Values = Room.Values[0];
  std::vector<Complex> Factors(Chosen.Stretch);
  for (int64_t J = 0; J < Chosen.Stretch; ++J)
    Factors[J] = pointFactor(J);
  std::vector<double> Amounts(Modes.size());
  for (int64_t At = 0; !Forward && At < Modes.size(); ++At)
    Amounts[At] = Line[Modes[At] * Stride];
  for (int64_t Start = 0; Start < Axis.Count; Start += Chosen.Stretch) {
    const int64_t Count = std::min(Chosen.Stretch, Axis.Count - Start);
    double *Cells = Line + Start * Stride;
    std::fill_n(Values.data(), Chosen.Length, Complex());
    for (int64_t J = 0; Forward && J < Count; ++J)
      Values[J] = Cells[J * Stride] * pointWeight(Start + J, Way) * Factors[J];
    if (Forward)
      run(With, Room, 0);
    for (int64_t At = 0; At < Modes.size(); ++At) {
      auto [Slot, Factor] = modeLink(At, false);
      Factor *= Axis.Turn.at(4 * std::abs(Axis.frequency(Modes[At])) * Start);
      if (Forward)
        Amounts[At] += (Values[Slot] * Factor).real();
      else
        Values[Slot] += Amounts[At] * Factor;
    }
    if (!Forward)
      run(With, Room, 0);
    for (int64_t J = 0; !Forward && J < Count; ++J)
      Cells[J * Stride] =
          (Values[J] * Factors[J]).real() * pointWeight(Start + J, Way);
  }
  for (int64_t At = 0; Forward && At < Modes.size(); ++At)
    Line[Modes[At] * Stride] = Amounts[At];
}

using Signals = std::array<Complex *, Lanes / 2>;
/// One complex number, which the compiler keeps in one register.
using Packed = double __attribute__((vector_size(sizeof(Complex)), may_alias));

[[gnu::always_inline]] static inline Packed times(const void *Value,
                                                  Complex By) {
  const Packed Own = *static_cast<const Packed *>(Value);
  return Own * By.real() +
         Packed{Own[1], Own[0]} * Packed{-By.imag(), By.imag()};
}

/// Adds each row of a panel to the slots of its `PerRow` links.
STENCILC_WIDE static void spread(const double *Panel,
                                 const std::vector<Link> &Links, int PerRow,
                                 const Signals To) {
  for (const Link *Next = Links.data(), *End = Next + Links.size(); Next < End;
       Panel += Lanes)
    for (int Count = 0; Count < PerRow; ++Count) {
      const Link By = *Next++;
      for (size_t Pair = 0; Pair < To.size(); ++Pair)
        *reinterpret_cast<Packed *>(To[Pair] + By.Slot) +=
            times(Panel + 2 * Pair, By.Factor);
    }
}

/// The transpose of `spread`.
STENCILC_WIDE static void collect(double *Panel, const std::vector<Link> &Links,
                                  int PerRow, const Signals From) {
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

void LineTransform::applyInPairs(Direction Way, const Plans &With,
                                 const Scratch &Room) const {
  const bool Forward = Way == Direction::IntoModes;
  const std::vector<Link> &OfPoints = PointLinks[static_cast<int>(Way)];
  Signals Values;
  for (int Pair = 0; Pair < Lanes / 2; ++Pair) {
    Values[Pair] = Room.Values[Pair].data();
    std::fill_n(reinterpret_cast<double *>(Values[Pair]), 2 * Chosen.Length,
                0.0);
  }
  spread(Room.Panel.data(), Forward ? OfPoints : ModeLinks, Forward ? 1 : 2,
         Values);
  for (int Pair = 0; Pair < Lanes / 2; ++Pair)
    Values[Pair] = run(With, Room, Pair).data();
  collect(Room.Panel.data(), Forward ? ModeLinks : OfPoints, Forward ? 2 : 1,
          Values);
}

STENCILC_WIDE static void multiply(const double *Matrix, int64_t Blocks,
                                   int64_t Columns, const double *In,
                                   double *Out) {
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
STENCILC_WIDE static void exchange(const std::array<double *, Lanes> Starts,
                                   int64_t Stride, const ModeSet Used,
                                   double *Panel, bool IntoPanel) {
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

void LineTransform::apply(Direction Way,
                          const std::array<double *, Lanes> &Starts,
                          int64_t Stride, const Plans &With,
                          const Scratch &Room) const {
  if (Single) {
    for (int Lane = 0; Lane < Lanes; ++Lane)
      if (Lane == 0 || Starts[Lane] != Starts[Lane - 1])
        applySingly(Way, Starts[Lane], Stride, With, Room);
    return;
  }
  const bool Forward = Way == Direction::IntoModes;
  const ModeSet Points = ModeSet::all(Axis.Count);
  double *Panel = Room.Panel.data();
  exchange(Starts, Stride, Forward ? Points : Modes, Panel, true);
  if (Chosen.By == Route::Matrix) {
    const Grid &Matrix = Forward ? Analysis : Synthesis;
    multiply(Matrix.data(), Matrix.extent()[0], Matrix.extent()[1], Panel,
             Room.Product.data());
    Panel = Room.Product.data();
  } else {
    applyInPairs(Way, With, Room);
  }
  exchange(Starts, Stride, Forward ? Modes : Points, Panel, false);
}

} // namespace stencilc::spectral
