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
  const bool Single = Lines == 1;
  const int64_t N = Axis.Count, K = Modes.size();
  int64_t Highest = 0;
  for (int64_t At : {std::max<int64_t>(Modes.Low - 1, 0), K - 1,
                     std::min(Modes.Low, K - 1), std::min(N / 2, K - 1)})
    Highest = std::max(Highest, std::abs(Axis.frequency(Modes[At])));
  const int64_t Lowest = Single ? Highest % 2 : -Highest;

  const double Passes = Single ? 1 : Lines / 2.0;
  const double Factors = (N + K) * (Passes * 1.5e-9 + 8e-9);
  const int64_t Length = friendlyLength(N + (Highest - Lowest) / 2);
  const double Convolution = 2 * fftSeconds(Length) + Length * 1e-9;
  Choice Best = {Route::Chirp, Length, Lowest, Highest,
                 (Passes + 1) * Convolution + Factors};
  const double ByPeriod = (Passes + 1) * fftSeconds(Axis.Period) + Factors;
  if (ByPeriod < Best.Seconds)
    Best = {Route::Period, Axis.Period, Lowest, Highest, ByPeriod};
  const double ByMatrix = N * K * (Lines * 0.045e-9 + 8e-9);
  if (!Single && N * K <= MostMatrixEntries && ByMatrix < Best.Seconds)
    Best = {Route::Matrix, 0, Lowest, Highest, ByMatrix};
  return Best;
}

double LineTransform::seconds(const Basis &Axis, const ModeSet &Modes,
                              int64_t Lines) {
  return choose(Axis, Modes, Lines).Seconds + Lines * Axis.Count * 1e-9;
}

LineTransform::LineTransform(const Basis &Axis, const ModeSet &Modes,
                             int64_t Lines, FftCache &Ffts)
    : Axis(Axis), Modes(Modes), Single(Lines == 1),
      Chosen(choose(Axis, Modes, Lines)) {
  if (Chosen.By == Route::Matrix) {
    buildMatrices();
    return;
  }
  PointFactors.fill(Axis.Count, [&](int64_t J) { return pointFactor(J); });
  ModeFactors.fill(2 * Modes.size(),
                   [&](int64_t At) { return modeFactor(At); });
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
  for (int64_t Lag = 1 - Axis.Count; Lag <= slot(Chosen.Highest); ++Lag) {
    const int64_t X = Chosen.Lowest + 2 * Lag - Axis.position(0);
    Kernel[Lag < 0 ? Lag + Length : Lag] =
        Axis.Turn.at(-X * X) / static_cast<double>(Length);
  }
  Ffts.get(Length, 1)(Kernel);
}

Complex LineTransform::pointFactor(int64_t J) const {
  if (Chosen.By == Route::Chirp)
    return Axis.Turn.at(Axis.position(J) * Axis.position(J));
  return Chosen.Highest % 2 ? Axis.Turn.at(4 * J) : 1;
}

/// For mode number At / 2: at its frequency's magnitude if At is even, and at
/// the negative of that if it is odd.
Complex LineTransform::modeFactor(int64_t At) const {
  const int64_t K = Modes[At / 2], Own = Axis.frequency(K);
  const int64_t F = At % 2 ? -std::abs(Own) : std::abs(Own);
  const Complex Phase =
      (Own < 0) == (At % 2 == 1) ? Axis.Phase : std::conj(Axis.Phase);
  return (Single ? 2 : 1) * Axis.norm(K) * Phase *
         Axis.Turn.at(Chosen.By == Route::Chirp ? F * F
                                                : 2 * F * Axis.position(0));
}

/// Where the core keeps Z(Frequency).
int64_t LineTransform::slot(int64_t Frequency) const {
  if (Chosen.By == Route::Chirp)
    return (Frequency - Chosen.Lowest) / 2;
  const int64_t Whole = Frequency >> 1;
  return Whole < 0 ? Whole + Chosen.Length : Whole;
}

LineTransform::Plans LineTransform::plans(FftCache &Ffts, Direction Way) const {
  if (Chosen.By == Route::Matrix)
    return {};
  if (Chosen.By == Route::Period)
    return {&Ffts.get(Chosen.Length, 1), nullptr};
  const int Sign = Way == Direction::IntoModes ? 1 : -1;
  return {&Ffts.get(Chosen.Length, Sign), &Ffts.get(Chosen.Length, -Sign)};
}

LineTransform::Scratch LineTransform::scratch() const {
  const Point Panel = {1, roundToBlock(Axis.Count), Lanes};
  if (Chosen.By == Route::Matrix)
    return {Grid(Panel), Grid(Panel), {}};
  return {Single ? Grid() : Grid(Panel), {}, Signal(Chosen.Length)};
}

STENCILC_WIDE static void multiplyEach(double *__restrict Values,
                                       const double *__restrict By,
                                       int64_t Count) {
  for (int64_t At = 0; At < 2 * Count; At += 2) {
    const double Re = Values[At], Im = Values[At + 1];
    Values[At] = Re * By[At] - Im * By[At + 1];
    Values[At + 1] = Re * By[At + 1] + Im * By[At];
  }
}

void LineTransform::run(const Plans &With, const Signal &Values) const {
  (*With.First)(Values);
  if (!With.Second)
    return;
  multiplyEach(reinterpret_cast<double *>(Values.data()),
               reinterpret_cast<const double *>(Kernel.data()), Chosen.Length);
  (*With.Second)(Values);
}

namespace {

struct OneLine {
  static constexpr bool Paired = false;
  double *Cells;
  int64_t Stride;
  double get(int64_t At) const { return Cells[At * Stride]; }
  void set(int64_t At, Complex Value) const {
    Cells[At * Stride] = Value.real();
  }
};

/// Two neighbouring lanes of a panel.
struct TwoLines {
  static constexpr bool Paired = true;
  Complex *Cells;
  Complex get(int64_t At) const { return Cells[At * (Lanes / 2)]; }
  void set(int64_t At, Complex Value) const { Cells[At * (Lanes / 2)] = Value; }
};

} // namespace

template <typename Line>
void LineTransform::intoModes(Line Cells, const Plans &With,
                              const Signal &Values) const {
  const auto OfPoint = [&](int64_t J) { return pointFactor(J); };
  const auto OfMode = [&](int64_t At) { return modeFactor(At); };
  const int64_t N = Axis.Count;
  for (int64_t J = 0; J < N; ++J)
    Values[J] = Cells.get(J) * Axis.weightIn(J) * PointFactors.get(J, OfPoint);
  std::fill(Values.data() + N, Values.data() + Chosen.Length, Complex());
  run(With, Values);
  for (int64_t At = 0; At < Modes.size(); ++At) {
    const int64_t F = std::abs(Axis.frequency(Modes[At]));
    Complex Sum = Values[slot(F)] * ModeFactors.get(2 * At, OfMode);
    if (Line::Paired)
      Sum += Values[slot(-F)] * ModeFactors.get(2 * At + 1, OfMode);
    Cells.set(Modes[At], Sum);
  }
}

template <typename Line>
void LineTransform::intoPoints(Line Cells, const Plans &With,
                               const Signal &Values) const {
  const auto OfPoint = [&](int64_t J) { return pointFactor(J); };
  const auto OfMode = [&](int64_t At) { return modeFactor(At); };
  std::fill_n(Values.data(), Chosen.Length, Complex());
  for (int64_t At = 0; At < Modes.size(); ++At) {
    const int64_t F = std::abs(Axis.frequency(Modes[At]));
    const auto Amount = Cells.get(Modes[At]);
    Values[slot(F)] += Amount * ModeFactors.get(2 * At, OfMode);
    if (Line::Paired)
      Values[slot(-F)] += Amount * ModeFactors.get(2 * At + 1, OfMode);
  }
  run(With, Values);
  for (int64_t J = 0; J < Axis.Count; ++J)
    Cells.set(J, Values[J] * PointFactors.get(J, OfPoint) * Axis.weightOut(J));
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

/// Calls Copy(panel cells, line cells, count) for the entries in `Used`. In the
/// panel they lie together if `Packed`, and otherwise at their own indices.
template <typename Function>
static void exchange(const std::array<double *, Lanes> &Starts, int64_t Stride,
                     const ModeSet &Used, bool Packed, double *Panel,
                     Function Copy) {
  bool Adjacent = true;
  for (int Lane = 0; Lane < Lanes; ++Lane)
    Adjacent = Adjacent && Starts[Lane] - Starts.front() == Lane;
  for (int64_t At = 0; At < Used.size(); ++At) {
    double *Row = Panel + (Packed ? At : Used[At]) * Lanes;
    const int64_t Offset = Used[At] * Stride;
    if (Adjacent)
      Copy(Row, Starts.front() + Offset, Lanes);
    else
      for (int Lane = Lanes - 1; Lane >= 0; --Lane)
        Copy(Row + Lane, Starts[Lane] + Offset, 1);
  }
}

void LineTransform::apply(Direction Way,
                          const std::array<double *, Lanes> &Starts,
                          int64_t Stride, const Plans &With,
                          const Scratch &Room) const {
  const bool Forward = Way == Direction::IntoModes;
  const auto Convert = [&](auto Cells) {
    if (Forward)
      intoModes(Cells, With, Room.Values);
    else
      intoPoints(Cells, With, Room.Values);
  };
  if (Single)
    return Convert(OneLine{Starts.front(), Stride});

  const ModeSet Points = ModeSet::all(Axis.Count);
  const bool ByMatrix = Chosen.By == Route::Matrix;
  double *Panel = Room.Panel.data();
  exchange(Starts, Stride, Forward ? Points : Modes, ByMatrix, Panel,
           [](double *To, const double *From, size_t Count) {
             std::memcpy(To, From, Count * sizeof(double));
           });
  if (ByMatrix) {
    const Grid &Matrix = Forward ? Analysis : Synthesis;
    multiply(Matrix.data(), Matrix.extent()[0], Matrix.extent()[1], Panel,
             Room.Product.data());
    Panel = Room.Product.data();
  } else {
    for (int Lane = 0; Lane < Lanes; Lane += 2)
      if (Lane == 0 || Starts[Lane] != Starts[Lane - 1])
        Convert(TwoLines{reinterpret_cast<Complex *>(Panel + Lane)});
  }
  // A repeated line may not have been converted, so its first lane goes last.
  exchange(Starts, Stride, Forward ? Modes : Points, ByMatrix, Panel,
           [](const double *From, double *To, size_t Count) {
             std::memcpy(To, From, Count * sizeof(double));
           });
}

} // namespace stencilc::spectral
