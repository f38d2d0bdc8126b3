// TurboStencil for symmetric steps, with the paper's odd padding replaced by
// the sine transform that it amounts to, and extended to the other walls.
#include "spectral/Driven.h"
#include "spectral/Mixer.h"

namespace stencilc::spectral {
namespace {

class Modal final : public Method {
public:
  Modal(const Problem &P, std::unique_ptr<Eigenbasis> Basis)
      : P(P), Basis(std::move(Basis)) {}
  double seconds(const Job &Work) override;
  Outcome jump(const Job &Work, FftCache &Ffts) override;

private:
  bool lifts(const Job &Work) const;
  Forcing forcingOf(const Job &Work, Outcome &Out) const;

  const Problem &P;
  std::unique_ptr<Eigenbasis> Basis;
  /// Found by `seconds`, which comes before any jump.
  WallSet DrivenWalls{};
};

} // namespace

/// On a line it is cheaper to subtract the steady state that the walls hold up
/// than to transform all the modes that they excite.
bool Modal::lifts(const Job &Work) const {
  return isLine(P) && isFixed(P, 2) && Work.Walls.size() == 1 && !P.Drive &&
         !hasSource(P) && !P.HasPrevious && !hasNegativeWeight(P) &&
         P.Deficit > -Neutral && radius(P, 2, 0) && radius(P, 2, 1);
}

/// Solves s = step(s) by elimination, as s[j] = (1 - g[j]) s[j + 1] + y[j].
/// Recurring on g keeps the pivots accurate although they tend to 1.
static Grid steadyLine(const Problem &P, double Low, double High) {
  const int64_t N = P.Extent[2];
  const Wide Below = weightAt(P, {0, 0, -1}), Above = weightAt(P, {0, 0, 1});
  Grid Line(P.Extent);
  if (P.Deficit == 0 && Below == Above) {
    // Pure diffusion settles on a straight line, which needs no divisions.
    const double Slope = (High - Low) / (N + 1);
    for (int64_t J = 0; J < N; ++J)
      Line.data()[J] = Low + Slope * (J + 1);
    return Line;
  }
  Grid Gaps(P.Extent);
  Wide Gap = 1, Partial = Low;
  for (int64_t J = 0; J < N; ++J) {
    const Wide Loss = P.Deficit + Below * Gap, Pivot = 1 / (Loss + Above);
    Gaps.data()[J] = Gap = Loss * Pivot;
    Line.data()[J] = Partial = Below * Partial * Pivot;
  }
  Wide Value = High;
  for (int64_t J = N; J-- > 0;)
    Line.data()[J] = Value += Line.data()[J] - Gaps.data()[J] * Value;
  return Line;
}

double Modal::seconds(const Job &Work) {
  if (Basis->mismatch(Work.Steps) > Work.Tolerance / 4)
    return INFINITY;
  const bool Driven = Work.forced() && P.Drive;
  if (Driven && (P.HasPrevious || !Basis->symbol().simple()))
    return INFINITY;
  if (Driven && DrivenWalls == WallSet{})
    DrivenWalls = WallSource(P, Work).driven();
  bool Forced = hasSource(P);
  for (const auto &Ends : P.Walls)
    Forced = Forced || std::ranges::count(Ends, STENCILC_WALL_FIXED);
  Forced = Forced && Work.forced() && !lifts(Work);
  return Basis->seconds(Work.Steps, Forced, Forced && P.SourceAt) +
         (Driven ? drivenSeconds(P, *Basis, DrivenWalls, Work.Steps) : 0);
}

Forcing Modal::forcingOf(const Job &Work, Outcome &Out) const {
  Forcing Added;
  if (!Work.forced())
    return Added;
  Added.Faces = standingFaces(P, Work, DrivenWalls, Out.Data);
  if (P.SourceAt) {
    Added.Map = Grid(P.Extent);
    Out.Source = loadSource(P, Work.Context, Added.Map);
    Added.MapLargest = Out.Source.largest();
  } else {
    Added.Uniform = P.Source;
    Out.Source.add(Added.Uniform);
  }
  if (P.Drive || Out.Source.largest() > 0 ||
      std::ranges::any_of(Added.Faces, &Face::Largest))
    Added.Period = Work.period();
  return Added;
}

Outcome Modal::jump(const Job &Work, FftCache &Ffts) {
  Outcome Out;
  Out.Positive = !hasNegativeWeight(P);
  Levels State{Grid(P.Extent), {}};
  Out.Data = load(P.Crew, Work.Current, State.Current);
  State.Largest = Out.Data.largest();
  if (P.HasPrevious) {
    // The difference of smooth levels is small, and so then is its noise, which
    // the slow modes magnify.
    State.Other = Grid(P.Extent);
    Out.Data.add(load(P.Crew, Work.Previous, State.Other));
    State.OtherLargest =
        fillGrid(P.Crew, State.Other, [&](const Segment &S, double *Cells) {
          for (int64_t At = 0; At < S.Length; ++At)
            Cells[At] = (&State.Current[S.Start])[At] - Cells[At];
        }).largest();
  }

  Forcing Added = forcingOf(Work, Out);
  Grid Steady;
  const auto AddSteady = [&](double Sign) {
    return fillGrid(P.Crew, State.Current,
                    [&](const Segment &S, double *Cells) {
                      for (int64_t At = 0; At < S.Length; ++At)
                        Cells[At] += Sign * (&Steady[S.Start])[At];
                    })
        .largest();
  };
  if (Added.Period && lifts(Work)) {
    Steady = steadyLine(P, Work.Walls[0].get({0, 0, -1}),
                        Work.Walls[0].get({0, 0, P.Extent[2]}));
    State.Largest = AddSteady(-1);
    Out.Error += TransformNoise * Out.Data.largest();
    Added = {};
  }

  const ModeBox Set = Basis->evolveIntoModes(State, std::move(Added),
                                             Work.Steps, Ffts, Out.Error);
  if (P.Drive && Work.forced())
    Out.Error += addDrivenWalls(P, *Basis, Work, State.Current, Out.Data, Ffts);
  Basis->intoPoints(State, Set, Ffts);

  if (Steady)
    AddSteady(1);
  Out.RelativeError =
      TransformNoise * Basis->spread() + Basis->mismatch(Work.Steps);
  Out.Current = std::move(State.Current);
  Out.Previous = std::move(State.Other);
  return Out;
}

std::unique_ptr<Method> makeModal(const Problem &P) {
  // Beyond this the noise alone would use up the error allowed.
  constexpr double MostRange = 1e4;
  std::unique_ptr<Eigenbasis> Basis = Eigenbasis::make(P, MostRange);
  return Basis ? std::make_unique<Modal>(P, std::move(Basis)) : nullptr;
}

} // namespace stencilc::spectral
