// The modes are orthonormal, so the rounding noise of a transform is about the
// same in each, and the noise in the points is the root mean square over the
// modes of that noise times the mode's coefficients.
#include "spectral/Mixer.h"

#include <mutex>

namespace stencilc::spectral {
namespace {

/// What is added to one mode in each phase, and the size of the data whose
/// noise it carries.
struct Impulse {
  std::array<double, MostPhases> Amount{};
  double Size = 0;
};

/// Sums of squares over the modes, in units of `Mixer::Unit`.
struct Tally {
  double Noise = 0, Slip = 0;
};

/// The modes that differ only in their signs along skew axes. Bit `a` of a
/// member's number is set if axis `a` is reversed.
constexpr int GroupSize = 1 << Rank;
using GroupValues = std::array<Complex, GroupSize>;

class Mixer {
public:
  Mixer(Eigenbasis &Basis, const Mixture &Mix);
  double run() const;

private:
  struct Wall {
    const Face &Source;
    const spectral::Basis &Across;
    Point Strides;
    int64_t PhaseStride;
    Memo<double> Factors{};
  };
  using Rows = std::array<Symbol::Row, GroupSize / 2>;

  Impulse impulseAt(const Point &Mode) const;
  bool isLive(const Point &Mode) const {
    return Mix.Live[0].contains(Mode[0]) && Mix.Live[1].contains(Mode[1]) &&
           Mix.Live[2].contains(Mode[2]);
  }
  bool persists(const Point &Mode, double Excess) const;
  void mixReal(const Symbol::Row &Row, const Point &Mode, Tally &Sums) const;
  void mixGroup(const Rows &Shared, const Point &Mode, Tally &Sums) const;
  Point member(const Point &Mode, int Number) const;

  const Problem &Step;
  const Symbol &Eigenvalues;
  const Mixture &Mix;
  const Levels &State;
  Span Run;
  std::vector<Wall> Walls;
  double Unit, CurrentSize, OtherSize;
  int SkewAxes = 0;
};

} // namespace

Mixer::Mixer(Eigenbasis &Basis, const Mixture &Mix)
    : Step(Basis.step()), Eigenvalues(Basis.symbol()), Mix(Mix),
      State(Mix.State), Run{Mix.Steps, Mix.Added.Period},
      CurrentSize(State.Largest * Mix.Spread),
      OtherSize(State.OtherLargest * Mix.Spread) {
  Unit = std::max({State.Largest, State.OtherLargest, Mix.Added.MapLargest,
                   std::abs(Mix.Added.Uniform),
                   std::numeric_limits<double>::min()});
  for (const Face &Source : Mix.Added.Faces) {
    Wall Entry{Source, Basis.transform().axis(Source.Axis),
               Source.Values.strides(), 0};
    std::swap(Entry.PhaseStride, Entry.Strides[Source.Axis]);
    Entry.Factors.fill(Entry.Across.Count, [&](int64_t K) {
      return Entry.Across.wallFactor(K, Source.Side);
    });
    Walls.push_back(std::move(Entry));
    Unit = std::max(Unit, Source.Largest);
  }
  for (int Axis = 0; Axis < Rank; ++Axis)
    SkewAxes |= Eigenvalues.skew(Axis) << Axis;
}

inline Impulse Mixer::impulseAt(const Point &Mode) const {
  Impulse Out;
  const Forcing &Added = Mix.Added;
  for (const Wall &Entry : Walls) {
    const double Factor =
        Entry.Factors.get(Mode[Entry.Source.Axis], [&](int64_t K) {
          return Entry.Across.wallFactor(K, Entry.Source.Side);
        });
    const double *Values =
        Entry.Source.Values.data() + Mode[0] * Entry.Strides[0] +
        Mode[1] * Entry.Strides[1] + Mode[2] * Entry.Strides[2];
    for (int Phase = 0; Phase < Run.Period; ++Phase)
      Out.Amount[Phase] += Factor * Values[Phase * Entry.PhaseStride];
    Out.Size += std::abs(Factor) * Entry.Source.Largest;
  }
  Out.Size = (Out.Size + std::abs(Added.Uniform)) * Mix.Spread + Mix.MapSize;
  if (Added.Uniform == 0 && Added.MapLargest == 0)
    return Out;
  double Source = Added.Map ? Added.Map[Mode] : Added.Uniform;
  if (!Added.Map)
    for (int Axis = 0; Axis < Rank; ++Axis)
      Source *= Mix.Ones[Axis].data()[Mode[Axis]];
  for (int Phase = 0; Phase < Run.Period; ++Phase)
    if (Added.MapPhase < 0 || Added.MapPhase == Phase)
      Out.Amount[Phase] += Source;
  return Out;
}

/// In a steady state: whether a live mode keeps its start. Only the mean of a
/// closed system may, and only if nothing is added to it.
bool Mixer::persists(const Point &Mode, double Excess) const {
  if (Excess < -2 * Neutral)
    return false;
  const Impulse Added = impulseAt(Mode);
  double Net = 0;
  for (double Amount : Added.Amount)
    Net += Amount;
  if (Mode != Point{} || Step.HasPrevious || !Walls.empty() ||
      std::abs(Step.Deficit) > Neutral ||
      std::abs(Net) > Neutral * Added.Size * std::sqrt(volume(Step.Extent)))
    throw Declined{STENCILC_NO_LIMIT};
  return true;
}

inline void Mixer::mixReal(const Symbol::Row &Row, const Point &Mode,
                           Tally &Sums) const {
  const RealEigenvalue Value = Eigenvalues.real(Row, Mode[2]);
  bool Alive = isLive(Mode);
  if (Alive && Run.Steps == Forever) {
    if (persists(Mode, excess(Value)))
      return;
    Alive = false;
  }
  const Impulse Added = impulseAt(Mode);
  double &Cell = State.Current[Mode];
  if (!Alive && Run.Period == 1) {
    const double Gain = 1 / Value.Mu, Noise = Gain * Added.Size / Unit;
    Cell = Gain * Added.Amount[0];
    Sums.Noise += Noise * Noise;
    return;
  }
  const Response<double> Of = respond(Value, Run, Alive);
  double Sum = Alive ? Of.OfCurrent * Cell : 0;
  double Noise = std::abs(Of.OfCurrent) * CurrentSize;
  for (int Phase = 0; Phase < Run.Period; ++Phase) {
    Sum += Of.OfPhase[Phase] * Added.Amount[Phase];
    Noise += std::abs(Of.OfPhase[Phase]) * Added.Size;
  }
  Cell = Sum;
  Sums.Noise += (Noise / Unit) * (Noise / Unit);
}

Point Mixer::member(const Point &Mode, int Number) const {
  Point Out = Mode;
  for (int Axis = 0; Axis < Rank; ++Axis)
    if (Number >> Axis & 1 && Mode[Axis])
      Out[Axis] = Step.Extent[Axis] - Mode[Axis];
  return Out;
}

/// Between the real modes cos + sin at k and -k and the exponentials, on which
/// a shift is a product. `Sign` is -1 towards the exponentials.
static void changeBasis(GroupValues &Values, int Axes, double Sign) {
  const Complex Own(0.5, Sign / 2), Other = std::conj(Own);
  for (int Bit = 1; Bit < GroupSize; Bit *= 2)
    for (int Number = 0; Axes & Bit && Number < GroupSize; ++Number)
      if (!(Number & (Bit | ~Axes))) {
        const Complex A = Values[Number], B = Values[Number | Bit];
        Values[Number] = Own * A + Other * B;
        Values[Number | Bit] = Other * A + Own * B;
      }
}

static double roughSize(Complex Value) {
  return std::abs(Value.real()) + std::abs(Value.imag());
}

/// Does the whole group if `Mode` is its first member, and otherwise nothing.
void Mixer::mixGroup(const Rows &Shared, const Point &Mode, Tally &Sums) const {
  const Point Opposite = member(Mode, SkewAxes);
  int Axes = 0;
  for (int Axis = 0; Axis < Rank; ++Axis) {
    if (Opposite[Axis] < Mode[Axis])
      return;
    Axes |= (Opposite[Axis] != Mode[Axis]) << Axis;
  }
  const auto Members = [&](auto Body) {
    for (int Number = 0; Number <= Axes; ++Number)
      if (!(Number & ~Axes))
        Body(Number, member(Mode, Number));
  };
  const auto MuOf = [&](int Number, const Point &At) {
    return Eigenvalues.mu(Shared[Number % Shared.size()], At[2]);
  };

  bool Alive = isLive(Mode);
  if (Alive && Run.Steps == Forever) {
    Members([&](int Number, const Point &At) {
      Alive = persists(At, excess(MuOf(Number, At), Step.Older));
    });
    if (Alive)
      return;
  }

  GroupValues Current{}, Change{};
  std::array<GroupValues, MostPhases> Added;
  double AddedSize = 0;
  Members([&](int Number, const Point &At) {
    if (Alive) {
      Current[Number] = State.Current[At];
      Change[Number] = State.Other ? State.Other[At] : 0;
    }
    const Impulse Own = impulseAt(At);
    for (int Phase = 0; Phase < Run.Period; ++Phase)
      Added[Phase][Number] = Own.Amount[Phase];
    AddedSize = Own.Size;
  });
  changeBasis(Current, Axes, -1);
  changeBasis(Change, State.Other ? Axes : 0, -1);
  for (int Phase = 0; Phase < Run.Period; ++Phase)
    changeBasis(Added[Phase], Axes, -1);

  // Real data has conjugate values in opposite members, so half are computed.
  const int LevelCount = State.Other ? 2 : 1;
  std::array<GroupValues, 2> Result;
  Members([&](int Number, const Point &At) {
    const int Twin = Number ^ Axes;
    if (Twin < Number)
      return;
    const WideComplex Mu = MuOf(Number, At);
    const WideResponse All =
        State.Other ? respondSecondOrder(Mu, Step.Older, Run, Alive)
                    : respondFirstOrder(Mu, Run, Alive);
    for (int Level = 0; Level < LevelCount; ++Level) {
      const Response<Complex> &Of = All.Levels[Level];
      Complex Sum =
          Of.OfCurrent * Current[Number] + Of.OfChange * Change[Number];
      double Moving = roughSize(Sum);
      double Noise = roughSize(Of.OfCurrent) * CurrentSize +
                     roughSize(Of.OfChange) * OtherSize;
      for (int Phase = 0; Phase < Run.Period; ++Phase) {
        const Complex Term = Of.OfPhase[Phase] * Added[Phase][Number];
        Sum += Term;
        Moving += roughSize(Term);
        Noise += roughSize(Of.OfPhase[Phase]) * AddedSize;
      }
      Result[Level][Twin] = std::conj(Sum);
      Result[Level][Number] = Sum;
      const double Share = (Twin == Number ? 1.0 : 2.0) / LevelCount;
      const double Slip = All.Slip * Moving / Unit;
      Sums.Noise += Share * (Noise / Unit) * (Noise / Unit);
      Sums.Slip += Share * Slip * Slip;
    }
  });
  for (int Level = 0; Level < LevelCount; ++Level) {
    changeBasis(Result[Level], Axes, 1);
    Members([&](int Number, const Point &At) {
      (Level ? State.Other : State.Current)[At] = Result[Level][Number].real();
    });
  }
}

double Mixer::run() const {
  const bool Real = Eigenvalues.simple() && !State.Other && Run.Period <= 2;
  const ModeBox &Set = Mix.Set;
  const Segments All({Set[0].size(), Set[1].size(), Set[2].size()});
  Tally Total;
  std::mutex Lock;
  share(Step.Crew, All.count(), (Real ? 2 : 16) * All.length(),
        [&](Tickets &Work) {
          Tally Sums;
          Rows Shared;
          Work.each([&](int64_t Number) {
            const Segment S = All[Number];
            Point Mode = {Set[0][S.Start[0]], Set[1][S.Start[1]], 0};
            for (int Flip = 0; Flip < std::ssize(Shared); ++Flip)
              if (const Point At = member(Mode, Flip); !(Flip & ~SkewAxes))
                Eigenvalues.setRow(Shared[Flip], At[0], At[1]);
            for (int64_t At = S.Start[2]; At < S.Start[2] + S.Length; ++At) {
              Mode[2] = Set[2][At];
              if (Real)
                mixReal(Shared[0], Mode, Sums);
              else
                mixGroup(Shared, Mode, Sums);
            }
          });
          const std::lock_guard Guard(Lock);
          Total.Noise += Sums.Noise;
          Total.Slip += Sums.Slip;
        });
  // The largest of many errors is a few times their root mean square.
  constexpr double PeakFactor = 4;
  const double Count = volume(Step.Extent);
  return Unit * (TransformNoise * std::sqrt(Total.Noise / Count) +
                 PeakFactor * std::sqrt(Total.Slip / Count));
}

double mix(Eigenbasis &Basis, const Mixture &Mix) {
  return Mixer(Basis, Mix).run();
}

} // namespace stencilc::spectral
