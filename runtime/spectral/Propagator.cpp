// The error estimate: the modes are orthonormal, so a transform adds about the
// same rounding noise to each. The noise in the points is then the root mean
// square, over the modes, of that noise times the gain of the mode.
#include "spectral/Propagator.h"

#include "spectral/Vector.h"

#include <mutex>

namespace stencilc::spectral {
namespace {

constexpr int64_t LongestStrip = 256;

/// Consecutive modes along the last axis. Either all are alive, which means
/// that their initial values still matter, or all have decayed.
struct Strip {
  Point First;
  int64_t Length;
  bool Alive;
};

/// The forcing of a strip's modes in each phase. `Size` is the magnitude of the
/// data that it was transformed from, which sets its rounding noise.
struct StripForcing {
  double Amplitude[MostPhases][LongestStrip], Size[LongestStrip];
};

/// Sums of squared errors over the modes, in units of `Propagator::Scale`.
struct ErrorSums {
  double Noise = 0, PhaseError = 0;
};

/// An asymmetric stencil on a periodic axis couples the real modes k and -k. A
/// group is the set of modes that differ only by such signs. Bit `a` of a
/// member's number is set if its frequency along axis `a` is negated.
constexpr int GroupSize = 1 << Rank, LastAxisBit = GroupSize / 2;

/// One thread's state.
struct Workspace {
  std::array<Symbol::Row, LastAxisBit> Rows;
  /// One for each member of a group. Members that negate the last axis are
  /// stored in reverse order.
  std::array<StripForcing, GroupSize> Added;
  ErrorSums Sums;
};

class Propagator {
public:
  Propagator(Eigenbasis &Basis, const PropagatorInput &Input);
  double run() const;

private:
  /// A boundary term, with the coefficients of the modes along its normal.
  struct ProjectedTerm {
    const BoundaryTerm &Source;
    const spectral::Basis &Across;
    Memo<double> Factors{};
    double factor(int64_t K) const {
      return Factors.get(K, [&](int64_t At) {
        return Across.boundaryFactor(At, Source.Side);
      });
    }
  };

  std::vector<Strip> stripsOfRow() const;
  void gather(const Point &First, int64_t Length, StripForcing &Out) const;
  bool persists(const Point &Mode, double Excess,
                const StripForcing &Added) const;
  void propagateReal(const Strip &S, Workspace &Scratch) const;
  Point member(const Point &Mode, int Number) const;
  template <int Axes>
  void propagateGroup(const Strip &S, int64_t At, Workspace &Scratch) const;
  void propagateGroups(const Strip &S, Workspace &Scratch) const;

  const Problem &Step;
  const Symbol &Eigenvalues;
  const PropagatorInput &Input;
  const Levels &State;
  RunLength Run;
  std::vector<ProjectedTerm> Terms;
  double Scale, CurrentSize, OtherSize;
  int SkewAxes = 0;
};

} // namespace

Propagator::Propagator(Eigenbasis &Basis, const PropagatorInput &Input)
    : Step(Basis.step()), Eigenvalues(Basis.symbol()), Input(Input),
      State(Input.State), Run{Input.Steps, Input.Added.Period} {
  Scale = std::max({State.Largest, State.OtherLargest, Input.Added.MapLargest,
                    std::abs(Input.Added.Uniform),
                    std::numeric_limits<double>::min()});
  for (const BoundaryTerm &Source : Input.Added.BoundaryTerms) {
    ProjectedTerm &Entry = Terms.emplace_back(
        ProjectedTerm{Source, Basis.transform().axis(Source.Axis)});
    Entry.Factors.fill(Entry.Across.Count, [&](int64_t K) {
      return Entry.Across.boundaryFactor(K, Source.Side);
    });
    Scale = std::max(Scale, Source.Largest);
  }
  CurrentSize = State.Largest / Scale * Input.Spread;
  OtherSize = State.OtherLargest / Scale * Input.Spread;
  for (int Axis = 0; Axis < Rank; ++Axis)
    SkewAxes |= Eigenvalues.skew(Axis) << Axis;
}

STENCILC_MULTIVERSIONED static void addScaled(double *__restrict To,
                                              const double *From, double Factor,
                                              int64_t Count) {
  for (int64_t At = 0; At < Count; ++At)
    To[At] += Factor * From[At];
}

void Propagator::gather(const Point &First, int64_t Length,
                        StripForcing &Out) const {
  const Forcing &Added = Input.Added;
  for (int Phase = 0; Phase < Run.Period; ++Phase)
    std::fill_n(Out.Amplitude[Phase], Length, 0.0);
  double Size =
      (std::abs(Added.Uniform) * Input.Spread + Input.MapSize) / Scale;
  std::fill_n(Out.Size, Length, 0.0);
  for (const ProjectedTerm &Entry : Terms) {
    const auto &[Axis, Side, Values, Largest] = Entry.Source;
    const double Noise = Largest / Scale * Input.Spread;
    double Factors[LongestStrip];
    Factors[0] = Entry.factor(First[Axis]);
    if (Axis < 2)
      Size += std::abs(Factors[0]) * Noise;
    for (int64_t At = 0; Axis == 2 && At < Length; ++At) {
      Factors[At] = Entry.factor(First[2] + At);
      Out.Size[At] += std::abs(Factors[At]) * Noise;
    }
    Point Index = First;
    for (Index[Axis] = 0; Index[Axis] < Run.Period; ++Index[Axis])
      addScaled(Out.Amplitude[Index[Axis]], Axis < 2 ? &Values[Index] : Factors,
                Axis < 2 ? Factors[0] : Values[Index], Length);
  }
  for (int64_t At = 0; At < Length; ++At)
    Out.Size[At] += Size;
  for (int Phase = 0; Phase < Run.Period; ++Phase) {
    if (Added.MapLargest > 0 && (Added.MapPhase < 0 || Added.MapPhase == Phase))
      addScaled(Out.Amplitude[Phase], &Added.Map[First], 1, Length);
    if (Added.Uniform != 0)
      addScaled(Out.Amplitude[Phase], Input.Ones[2].data() + First[2],
                Added.Uniform * Input.Ones[0].data()[First[0]] *
                    Input.Ones[1].data()[First[1]],
                Length);
  }
}

/// For a steady state: whether a mode keeps its initial value for ever. Only
/// the mean of a conservative system without net forcing may do so. For any
/// other mode that does not decay there is no limit, and this declines.
bool Propagator::persists(const Point &Mode, double Excess,
                          const StripForcing &Added) const {
  if (Excess < -2 * Neutral)
    return false;
  double Net = 0;
  for (int Phase = 0; Phase < Run.Period; ++Phase)
    Net += Added.Amplitude[Phase][0] / Scale;
  if (Mode != Point{} || Step.HasPrevious || !Terms.empty() ||
      std::abs(Step.OneMinusSum) > Neutral ||
      std::abs(Net) > Neutral * Added.Size[0] * std::sqrt(volume(Step.Extent)))
    throw Declined{STENCILC_NO_LIMIT};
  return true;
}

/// Sets decayed modes to their equilibrium under constant forcing, and scales
/// their noise in `Size` by the same gain.
STENCILC_MULTIVERSIONED static void
equilibrate(double *__restrict Cells, double *__restrict Size,
            const double *Amplitude, const double *Mu, int64_t Count) {
  for (int64_t At = 0; At < Count; ++At) {
    const double Gain = 1 / Mu[At];
    Cells[At] = Gain * Amplitude[At];
    Size[At] *= Gain;
  }
}

void Propagator::propagateReal(const Strip &S, Workspace &Scratch) const {
  const Symbol::Row &Row = Scratch.Rows[0];
  StripForcing &Added = Scratch.Added[0];
  gather(S.First, S.Length, Added);
  double *Cells = &State.Current[S.First];
  if (!S.Alive && Run.Period == 1) {
    double Mu[LongestStrip];
    for (int64_t At = 0; At < S.Length; ++At)
      Mu[At] = Eigenvalues.real(Row, S.First[2] + At).Mu;
    equilibrate(Cells, Added.Size, Added.Amplitude[0], Mu, S.Length);
  } else {
    const bool Alive = S.Alive && Run.Steps != Forever;
    for (int64_t At = 0; At < S.Length; ++At) {
      const RealEigenvalue Value = Eigenvalues.real(Row, S.First[2] + At);
      if (S.Alive && !Alive &&
          persists(S.First + Point{0, 0, At}, excess(Value), Added)) {
        Added.Size[At] = CurrentSize;
        continue;
      }
      const Response<double> Gains = respond(Value, Run, Alive);
      double Sum = Alive ? Gains.OfCurrent * Cells[At] : 0, Gain = 0;
      for (int Phase = 0; Phase < Run.Period; ++Phase) {
        Sum += Gains.OfPhase[Phase] * Added.Amplitude[Phase][At];
        Gain += std::abs(Gains.OfPhase[Phase]);
      }
      Cells[At] = Sum;
      Added.Size[At] =
          Gain * Added.Size[At] + std::abs(Gains.OfCurrent) * CurrentSize;
    }
  }
  double Noise = 0;
  for (int64_t At = 0; At < S.Length; ++At)
    Noise += Added.Size[At] * Added.Size[At];
  Scratch.Sums.Noise += Noise;
}

Point Propagator::member(const Point &Mode, int Number) const {
  Point Out = Mode;
  for (int Axis = 0; Axis < Rank; ++Axis)
    if (Number >> Axis & 1 && Mode[Axis])
      Out[Axis] = Step.Extent[Axis] - Mode[Axis];
  return Out;
}

/// Calls `Body` on the numbers whose bits are all in `Axes`.
template <typename Function>
static void forEachMember(int Axes, Function Body) {
  for (int Number = 0; Number <= Axes; ++Number)
    if (!(Number & ~Axes))
      Body(Number);
}

/// Converts between the Hartley modes cos + sin at k and -k and the complex
/// exponentials, which diagonalise a shift. `Sign` is -1 towards the
/// exponentials.
template <int Axes> static void changeBasis(Complex *Values, double Sign) {
  const Complex Diagonal(0.5, Sign / 2), Other = std::conj(Diagonal);
  for (int Bit = 1; Bit <= Axes; Bit *= 2)
    if (Axes & Bit)
      forEachMember(Axes & ~Bit, [&](int Number) {
        const Complex A = Values[Number], B = Values[Number | Bit];
        Values[Number] = Diagonal * A + Other * B;
        Values[Number | Bit] = Other * A + Diagonal * B;
      });
}

static double oneNorm(Complex Value) {
  return std::abs(Value.real()) + std::abs(Value.imag());
}

/// Advances the group of the strip's mode `At`. Its members differ along
/// `Axes`.
template <int Axes>
void Propagator::propagateGroup(const Strip &S, int64_t At,
                                Workspace &Scratch) const {
  const Point Mode = S.First + Point{0, 0, At};
  const auto MuOf = [&](int Number) {
    return Eigenvalues.mu(Scratch.Rows[Number % LastAxisBit],
                          member(Mode, Number)[2]);
  };
  const bool Alive = S.Alive && Run.Steps != Forever;
  if (S.Alive && !Alive) {
    bool Kept = false;
    forEachMember(Axes, [&](int Number) {
      Kept =
          persists(member(Mode, Number),
                   excess(MuOf(Number), Step.PreviousWeight), Scratch.Added[0]);
    });
    if (Kept)
      return;
  }

  const int LevelCount = State.Other ? 2 : 1;
  const std::array Cells = {State.Current.data(), State.Other.data()};
  int64_t Indices[Axes + 1];
  Complex Start[2][Axes + 1], Added[MostPhases][Axes + 1], Result[2][Axes + 1];
  forEachMember(Axes, [&](int Number) {
    Indices[Number] = State.Current.index(member(Mode, Number));
    for (int Level = 0; Alive && Level < LevelCount; ++Level)
      Start[Level][Number] = Cells[Level][Indices[Number]];
    for (int Phase = 0; Phase < Run.Period; ++Phase)
      Added[Phase][Number] =
          Scratch.Added[Number]
              .Amplitude[Phase][Number & LastAxisBit ? S.Length - 1 - At : At];
  });
  for (int Level = 0; Alive && Level < LevelCount; ++Level)
    changeBasis<Axes>(Start[Level], -1);
  for (int Phase = 0; Phase < Run.Period; ++Phase)
    changeBasis<Axes>(Added[Phase], -1);

  // Real data has conjugate values in opposite members, so half are computed.
  forEachMember(Axes, [&](int Number) {
    const int Conjugate = Number ^ Axes;
    if (Conjugate < Number)
      return;
    ComplexResponse All;
    if (State.Other)
      All = respondSecondOrder(MuOf(Number), Step.PreviousWeight, Run, Alive);
    else if (Alive || !respondDecayed(
                          Eigenvalues.fastMu(Scratch.Rows[Number % LastAxisBit],
                                             member(Mode, Number)[2]),
                          Run, All.Levels[0]))
      All = respondFirstOrder(MuOf(Number), Run, Alive);
    for (int Level = 0; Level < LevelCount; ++Level) {
      const Response<Complex> &Gains = All.Levels[Level];
      Complex Sum = Gains.OfCurrent * Start[0][Number] +
                    Gains.OfChange * Start[1][Number];
      double Magnitude = oneNorm(Sum);
      double Noise = oneNorm(Gains.OfCurrent) * CurrentSize +
                     oneNorm(Gains.OfChange) * OtherSize;
      for (int Phase = 0; Phase < Run.Period; ++Phase) {
        const Complex Term = Gains.OfPhase[Phase] * Added[Phase][Number];
        Sum += Term;
        Magnitude += oneNorm(Term);
        Noise += oneNorm(Gains.OfPhase[Phase]) * Scratch.Added[0].Size[At];
      }
      Result[Level][Conjugate] = std::conj(Sum);
      Result[Level][Number] = Sum;
      const double Share = (Conjugate == Number ? 1.0 : 2.0) / LevelCount;
      const double PhaseError = All.PhaseError * Magnitude / Scale;
      Scratch.Sums.Noise += Share * Noise * Noise;
      Scratch.Sums.PhaseError += Share * PhaseError * PhaseError;
    }
  });
  for (int Level = 0; Level < LevelCount; ++Level) {
    changeBasis<Axes>(Result[Level], 1);
    forEachMember(Axes, [&](int Number) {
      Cells[Level][Indices[Number]] = Result[Level][Number].real();
    });
  }
}

void Propagator::propagateGroups(const Strip &S, Workspace &Scratch) const {
  const Point Opposite = member(S.First, SkewAxes);
  int Axes = 0;
  for (int Axis = 0; Axis < Rank; ++Axis)
    Axes |= (Opposite[Axis] != S.First[Axis]) << Axis;
  forEachMember(Axes, [&](int Number) {
    const Point Last = S.First + Point{0, 0, S.Length - 1};
    gather(member(Number & LastAxisBit ? Last : S.First, Number), S.Length,
           Scratch.Added[Number]);
  });
  constexpr std::array Variants = {
      &Propagator::propagateGroup<0>, &Propagator::propagateGroup<1>,
      &Propagator::propagateGroup<2>, &Propagator::propagateGroup<3>,
      &Propagator::propagateGroup<4>, &Propagator::propagateGroup<5>,
      &Propagator::propagateGroup<6>, &Propagator::propagateGroup<7>};
  for (int64_t At = 0; At < S.Length; ++At)
    (this->*Variants[Axes])(S, At, Scratch);
}

/// Divides the last axis into strips. If the stencil is asymmetric along it,
/// they cover only the first member of each group, and a mode that equals its
/// own negative has a strip to itself.
std::vector<Strip> Propagator::stripsOfRow() const {
  const ModeSet &Live = Input.Live[2];
  const int64_t N = Live.Count;
  const bool Skew = SkewAxes & LastAxisBit;
  std::vector<int64_t> Bounds = {0, Live.Low, N - Live.High, N};
  if (Skew)
    Bounds.insert(Bounds.end(), {1, (N + 1) / 2, N / 2 + 1});
  std::ranges::sort(Bounds);
  std::vector<Strip> Strips;
  for (size_t Next = 1; Next < Bounds.size(); ++Next)
    for (int64_t K = Bounds[Next - 1]; K < Bounds[Next]; K += LongestStrip)
      if (Input.Set[2].contains(K) && !(Skew && 2 * K > N))
        Strips.push_back({{0, 0, K},
                          std::min(LongestStrip, Bounds[Next] - K),
                          Live.contains(K)});
  return Strips;
}

double Propagator::run() const {
  const bool Real = Eigenvalues.simple() && !State.Other && Run.Period <= 2;
  const ModeBox &Set = Input.Set;
  const std::vector<Strip> Strips = stripsOfRow();
  // A long row is divided among the threads too.
  const int64_t Parts = (Strips.size() + 7) / 8;
  ErrorSums Total;
  std::mutex Lock;
  runInParallel(
      Step.Team, Set[0].size() * Set[1].size() * Parts,
      (Real ? 2 : 16) * Set[2].size() / Parts, [&](WorkQueue &Queue) {
        const auto Scratch = std::make_unique<Workspace>();
        Queue.forEach([&](int64_t Number) {
          const Point Row = {Set[0][Number / Parts / Set[1].size()],
                             Set[1][Number / Parts % Set[1].size()], 0};
          const Point Opposite = member(Row, SkewAxes);
          if (Opposite[0] < Row[0] || Opposite[1] < Row[1])
            return;
          forEachMember(SkewAxes % LastAxisBit, [&](int Flip) {
            const Point At = member(Row, Flip);
            Eigenvalues.setRow(Scratch->Rows[Flip], At[0], At[1]);
          });
          for (size_t At = Number % Parts; At < Strips.size(); At += Parts) {
            Strip S = Strips[At];
            S.First = S.First + Row;
            S.Alive = S.Alive && Input.Live[0].contains(Row[0]) &&
                      Input.Live[1].contains(Row[1]);
            if (Real)
              propagateReal(S, *Scratch);
            else
              propagateGroups(S, *Scratch);
          }
        });
        const std::lock_guard Guard(Lock);
        Total.Noise += Scratch->Sums.Noise;
        Total.PhaseError += Scratch->Sums.PhaseError;
      });
  // The largest of many errors is a few times their root mean square.
  constexpr double PeakFactor = 4;
  const double Count = volume(Step.Extent);
  return Scale * (TransformNoise * std::sqrt(Total.Noise / Count) +
                  PeakFactor * std::sqrt(Total.PhaseError / Count));
}

double propagate(Eigenbasis &Basis, const PropagatorInput &Input) {
  return Propagator(Basis, Input).run();
}

} // namespace stencilc::spectral
