// The modes are orthonormal, so the rounding noise of a transform is about the
// same in each, and the noise in the points is the root mean square over the
// modes of that noise times the mode's coefficients.
#include "spectral/Mixer.h"

#include "spectral/Vector.h"

#include <mutex>

namespace stencilc::spectral {
namespace {

constexpr int64_t LongestStrip = 256;

/// Modes that follow each other along the last axis, all alive or all not.
struct Strip {
  Point First;
  int64_t Length;
  bool Alive;
};

/// What is added to a strip's modes in each phase, and the size of the data
/// whose noise that carries.
struct Impulses {
  double Amount[MostPhases][LongestStrip], Size[LongestStrip];
};

/// Sums of squares over the modes, in units of `Mixer::Unit`.
struct Tally {
  double Noise = 0, Slip = 0;
};

/// The modes that differ only in their signs along skew axes. Bit `a` of a
/// member's number is set if axis `a` is reversed.
constexpr int GroupSize = 1 << Rank, LastAxisBit = GroupSize / 2;

/// One thread's state.
struct Workspace {
  std::array<Symbol::Row, LastAxisBit> Rows;
  /// For each member. Those that reverse the last axis run backwards.
  std::array<Impulses, GroupSize> Added;
  Tally Sums;
};

class Mixer {
public:
  Mixer(Eigenbasis &Basis, const Mixture &Mix);
  double run() const;

private:
  struct Wall {
    const Face &Source;
    const spectral::Basis &Across;
    Memo<double> Factors{};
    double factor(int64_t K) const {
      return Factors.get(
          K, [&](int64_t At) { return Across.wallFactor(At, Source.Side); });
    }
  };

  std::vector<Strip> stripsOfRow() const;
  void gather(const Point &First, int64_t Length, Impulses &Out) const;
  bool persists(const Point &Mode, double Excess, const Impulses &Added) const;
  void mixReal(const Strip &S, Workspace &Room) const;
  Point member(const Point &Mode, int Number) const;
  template <int Axes>
  void mixGroup(const Strip &S, int64_t At, Workspace &Room) const;
  void mixGroups(const Strip &S, Workspace &Room) const;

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
      State(Mix.State), Run{Mix.Steps, Mix.Added.Period} {
  Unit = std::max({State.Largest, State.OtherLargest, Mix.Added.MapLargest,
                   std::abs(Mix.Added.Uniform),
                   std::numeric_limits<double>::min()});
  for (const Face &Source : Mix.Added.Faces) {
    Wall &Entry =
        Walls.emplace_back(Wall{Source, Basis.transform().axis(Source.Axis)});
    Entry.Factors.fill(Entry.Across.Count, [&](int64_t K) {
      return Entry.Across.wallFactor(K, Source.Side);
    });
    Unit = std::max(Unit, Source.Largest);
  }
  CurrentSize = State.Largest / Unit * Mix.Spread;
  OtherSize = State.OtherLargest / Unit * Mix.Spread;
  for (int Axis = 0; Axis < Rank; ++Axis)
    SkewAxes |= Eigenvalues.skew(Axis) << Axis;
}

STENCILC_WIDE static void addScaled(double *__restrict To, const double *From,
                                    double Factor, int64_t Count) {
  for (int64_t At = 0; At < Count; ++At)
    To[At] += Factor * From[At];
}

void Mixer::gather(const Point &First, int64_t Length, Impulses &Out) const {
  const Forcing &Added = Mix.Added;
  for (int Phase = 0; Phase < Run.Period; ++Phase)
    std::fill_n(Out.Amount[Phase], Length, 0.0);
  double Size = (std::abs(Added.Uniform) * Mix.Spread + Mix.MapSize) / Unit;
  std::fill_n(Out.Size, Length, 0.0);
  for (const Wall &Entry : Walls) {
    const auto &[Axis, Side, Values, Largest] = Entry.Source;
    const double Noise = Largest / Unit * Mix.Spread;
    double Factors[LongestStrip];
    Factors[0] = Entry.factor(First[Axis]);
    if (Axis < 2)
      Size += std::abs(Factors[0]) * Noise;
    for (int64_t At = 0; Axis == 2 && At < Length; ++At) {
      Factors[At] = Entry.factor(First[2] + At);
      Out.Size[At] += std::abs(Factors[At]) * Noise;
    }
    Point Place = First;
    for (Place[Axis] = 0; Place[Axis] < Run.Period; ++Place[Axis])
      addScaled(Out.Amount[Place[Axis]], Axis < 2 ? &Values[Place] : Factors,
                Axis < 2 ? Factors[0] : Values[Place], Length);
  }
  for (int64_t At = 0; At < Length; ++At)
    Out.Size[At] += Size;
  for (int Phase = 0; Phase < Run.Period; ++Phase) {
    if (Added.MapLargest > 0 && (Added.MapPhase < 0 || Added.MapPhase == Phase))
      addScaled(Out.Amount[Phase], &Added.Map[First], 1, Length);
    if (Added.Uniform != 0)
      addScaled(Out.Amount[Phase], Mix.Ones[2].data() + First[2],
                Added.Uniform * Mix.Ones[0].data()[First[0]] *
                    Mix.Ones[1].data()[First[1]],
                Length);
  }
}

/// In a steady state: whether a live mode keeps its start. Only the mean of a
/// closed system may, and only if nothing is added to it.
bool Mixer::persists(const Point &Mode, double Excess,
                     const Impulses &Added) const {
  if (Excess < -2 * Neutral)
    return false;
  double Net = 0;
  for (int Phase = 0; Phase < Run.Period; ++Phase)
    Net += Added.Amount[Phase][0] / Unit;
  if (Mode != Point{} || Step.HasPrevious || !Walls.empty() ||
      std::abs(Step.Deficit) > Neutral ||
      std::abs(Net) > Neutral * Added.Size[0] * std::sqrt(volume(Step.Extent)))
    throw Declined{STENCILC_NO_LIMIT};
  return true;
}

/// A decayed mode under constant forcing. It leaves the noise in `Size`.
STENCILC_WIDE static void settle(double *__restrict Cells,
                                 double *__restrict Size, const double *Amount,
                                 const double *Mu, int64_t Count) {
  for (int64_t At = 0; At < Count; ++At) {
    const double Gain = 1 / Mu[At];
    Cells[At] = Gain * Amount[At];
    Size[At] *= Gain;
  }
}

void Mixer::mixReal(const Strip &S, Workspace &Room) const {
  const Symbol::Row &Row = Room.Rows[0];
  Impulses &Added = Room.Added[0];
  gather(S.First, S.Length, Added);
  double *Cells = &State.Current[S.First];
  if (!S.Alive && Run.Period == 1) {
    double Mu[LongestStrip];
    for (int64_t At = 0; At < S.Length; ++At)
      Mu[At] = Eigenvalues.real(Row, S.First[2] + At).Mu;
    settle(Cells, Added.Size, Added.Amount[0], Mu, S.Length);
  } else {
    const bool Alive = S.Alive && Run.Steps != Forever;
    for (int64_t At = 0; At < S.Length; ++At) {
      const RealEigenvalue Value = Eigenvalues.real(Row, S.First[2] + At);
      if (S.Alive && !Alive &&
          persists(S.First + Point{0, 0, At}, excess(Value), Added)) {
        Added.Size[At] = CurrentSize;
        continue;
      }
      const Response<double> Of = respond(Value, Run, Alive);
      double Sum = Alive ? Of.OfCurrent * Cells[At] : 0, Gain = 0;
      for (int Phase = 0; Phase < Run.Period; ++Phase) {
        Sum += Of.OfPhase[Phase] * Added.Amount[Phase][At];
        Gain += std::abs(Of.OfPhase[Phase]);
      }
      Cells[At] = Sum;
      Added.Size[At] =
          Gain * Added.Size[At] + std::abs(Of.OfCurrent) * CurrentSize;
    }
  }
  double Noise = 0;
  for (int64_t At = 0; At < S.Length; ++At)
    Noise += Added.Size[At] * Added.Size[At];
  Room.Sums.Noise += Noise;
}

Point Mixer::member(const Point &Mode, int Number) const {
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

/// Between the real modes cos + sin at k and -k and the exponentials, on which
/// a shift is a product. `Sign` is -1 towards the exponentials.
template <int Axes> static void changeBasis(Complex *Values, double Sign) {
  const Complex Own(0.5, Sign / 2), Other = std::conj(Own);
  for (int Bit = 1; Bit <= Axes; Bit *= 2)
    if (Axes & Bit)
      forEachMember(Axes & ~Bit, [&](int Number) {
        const Complex A = Values[Number], B = Values[Number | Bit];
        Values[Number] = Own * A + Other * B;
        Values[Number | Bit] = Other * A + Own * B;
      });
}

static double roughSize(Complex Value) {
  return std::abs(Value.real()) + std::abs(Value.imag());
}

/// The group of the strip's mode `At`, whose members differ along `Axes`.
template <int Axes>
void Mixer::mixGroup(const Strip &S, int64_t At, Workspace &Room) const {
  const Point Mode = S.First + Point{0, 0, At};
  const auto MuOf = [&](int Number) {
    return Eigenvalues.mu(Room.Rows[Number % LastAxisBit],
                          member(Mode, Number)[2]);
  };
  const bool Alive = S.Alive && Run.Steps != Forever;
  if (S.Alive && !Alive) {
    bool Kept = false;
    forEachMember(Axes, [&](int Number) {
      Kept = persists(member(Mode, Number), excess(MuOf(Number), Step.Older),
                      Room.Added[0]);
    });
    if (Kept)
      return;
  }

  const int LevelCount = State.Other ? 2 : 1;
  const std::array Cells = {State.Current.data(), State.Other.data()};
  int64_t Places[Axes + 1];
  Complex Start[2][Axes + 1], Added[MostPhases][Axes + 1], Result[2][Axes + 1];
  forEachMember(Axes, [&](int Number) {
    Places[Number] = State.Current.index(member(Mode, Number));
    for (int Level = 0; Alive && Level < LevelCount; ++Level)
      Start[Level][Number] = Cells[Level][Places[Number]];
    for (int Phase = 0; Phase < Run.Period; ++Phase)
      Added[Phase][Number] =
          Room.Added[Number]
              .Amount[Phase][Number & LastAxisBit ? S.Length - 1 - At : At];
  });
  for (int Level = 0; Alive && Level < LevelCount; ++Level)
    changeBasis<Axes>(Start[Level], -1);
  for (int Phase = 0; Phase < Run.Period; ++Phase)
    changeBasis<Axes>(Added[Phase], -1);

  // Real data has conjugate values in opposite members, so half are computed.
  forEachMember(Axes, [&](int Number) {
    const int Twin = Number ^ Axes;
    if (Twin < Number)
      return;
    WideResponse All;
    if (State.Other)
      All = respondSecondOrder(MuOf(Number), Step.Older, Run, Alive);
    else if (Alive || !respondDecayed(
                          Eigenvalues.roughMu(Room.Rows[Number % LastAxisBit],
                                              member(Mode, Number)[2]),
                          Run, All.Levels[0]))
      All = respondFirstOrder(MuOf(Number), Run, Alive);
    for (int Level = 0; Level < LevelCount; ++Level) {
      const Response<Complex> &Of = All.Levels[Level];
      Complex Sum =
          Of.OfCurrent * Start[0][Number] + Of.OfChange * Start[1][Number];
      double Moving = roughSize(Sum);
      double Noise = roughSize(Of.OfCurrent) * CurrentSize +
                     roughSize(Of.OfChange) * OtherSize;
      for (int Phase = 0; Phase < Run.Period; ++Phase) {
        const Complex Term = Of.OfPhase[Phase] * Added[Phase][Number];
        Sum += Term;
        Moving += roughSize(Term);
        Noise += roughSize(Of.OfPhase[Phase]) * Room.Added[0].Size[At];
      }
      Result[Level][Twin] = std::conj(Sum);
      Result[Level][Number] = Sum;
      const double Share = (Twin == Number ? 1.0 : 2.0) / LevelCount;
      const double Slip = All.Slip * Moving / Unit;
      Room.Sums.Noise += Share * Noise * Noise;
      Room.Sums.Slip += Share * Slip * Slip;
    }
  });
  for (int Level = 0; Level < LevelCount; ++Level) {
    changeBasis<Axes>(Result[Level], 1);
    forEachMember(Axes, [&](int Number) {
      Cells[Level][Places[Number]] = Result[Level][Number].real();
    });
  }
}

void Mixer::mixGroups(const Strip &S, Workspace &Room) const {
  const Point Opposite = member(S.First, SkewAxes);
  int Axes = 0;
  for (int Axis = 0; Axis < Rank; ++Axis)
    Axes |= (Opposite[Axis] != S.First[Axis]) << Axis;
  forEachMember(Axes, [&](int Number) {
    const Point Last = S.First + Point{0, 0, S.Length - 1};
    gather(member(Number & LastAxisBit ? Last : S.First, Number), S.Length,
           Room.Added[Number]);
  });
  constexpr std::array Variants = {&Mixer::mixGroup<0>, &Mixer::mixGroup<1>,
                                   &Mixer::mixGroup<2>, &Mixer::mixGroup<3>,
                                   &Mixer::mixGroup<4>, &Mixer::mixGroup<5>,
                                   &Mixer::mixGroup<6>, &Mixer::mixGroup<7>};
  for (int64_t At = 0; At < S.Length; ++At)
    (this->*Variants[Axes])(S, At, Room);
}

/// The strips along the last axis. If that is skew they cover only the first
/// members of groups, and modes that are their own opposites stand alone.
std::vector<Strip> Mixer::stripsOfRow() const {
  const ModeSet &Live = Mix.Live[2];
  const int64_t N = Live.Count;
  const bool Skew = SkewAxes & LastAxisBit;
  std::vector<int64_t> Cuts = {0, Live.Low, N - Live.High, N};
  if (Skew)
    Cuts.insert(Cuts.end(), {1, (N + 1) / 2, N / 2 + 1});
  std::ranges::sort(Cuts);
  std::vector<Strip> Strips;
  for (size_t Cut = 1; Cut < Cuts.size(); ++Cut)
    for (int64_t K = Cuts[Cut - 1]; K < Cuts[Cut]; K += LongestStrip)
      if (Mix.Set[2].contains(K) && !(Skew && 2 * K > N))
        Strips.push_back({{0, 0, K},
                          std::min(LongestStrip, Cuts[Cut] - K),
                          Live.contains(K)});
  return Strips;
}

double Mixer::run() const {
  const bool Real = Eigenvalues.simple() && !State.Other && Run.Period <= 2;
  const ModeBox &Set = Mix.Set;
  const std::vector<Strip> Strips = stripsOfRow();
  // A long row is shared out too.
  const int64_t Parts = (Strips.size() + 7) / 8;
  Tally Total;
  std::mutex Lock;
  share(Step.Crew, Set[0].size() * Set[1].size() * Parts,
        (Real ? 2 : 16) * Set[2].size() / Parts, [&](Tickets &Work) {
          const auto Room = std::make_unique<Workspace>();
          Work.each([&](int64_t Number) {
            const Point Row = {Set[0][Number / Parts / Set[1].size()],
                               Set[1][Number / Parts % Set[1].size()], 0};
            const Point Opposite = member(Row, SkewAxes);
            if (Opposite[0] < Row[0] || Opposite[1] < Row[1])
              return;
            forEachMember(SkewAxes % LastAxisBit, [&](int Flip) {
              const Point At = member(Row, Flip);
              Eigenvalues.setRow(Room->Rows[Flip], At[0], At[1]);
            });
            for (size_t At = Number % Parts; At < Strips.size(); At += Parts) {
              Strip S = Strips[At];
              S.First = S.First + Row;
              S.Alive = S.Alive && Mix.Live[0].contains(Row[0]) &&
                        Mix.Live[1].contains(Row[1]);
              if (Real)
                mixReal(S, *Room);
              else
                mixGroups(S, *Room);
            }
          });
          const std::lock_guard Guard(Lock);
          Total.Noise += Room->Sums.Noise;
          Total.Slip += Room->Sums.Slip;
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
