// The TurboStencil method for symmetric stencils. The paper's odd padding is
// replaced by the sine transform that it amounts to, and the method is extended
// to Neumann and periodic boundaries.
#include "spectral/Propagator.h"
#include "spectral/TimeDependentDirichlet.h"

namespace stencilc::spectral {
namespace {

class Modal final : public Method {
public:
  Modal(const Problem &P, std::unique_ptr<Eigenbasis> Basis)
      : P(P), Basis(std::move(Basis)) {}
  double seconds(const Job &Work) override;
  Outcome advance(const Job &Work, FftCache &Ffts) override;

private:
  bool subtractsSteadyState(const Job &Work) const;
  Forcing forcingOf(const Job &Work, Outcome &Out) const;

  const Problem &P;
  std::unique_ptr<Eigenbasis> Basis;
  /// The sides with time-dependent values. `seconds` finds them, and is always
  /// called before `advance`.
  SideSet ChangingSides{};
};

} // namespace

/// In 1-D it is cheaper to make the problem homogeneous, by subtracting its
/// steady state, than to transform all the modes that the Dirichlet values
/// excite.
bool Modal::subtractsSteadyState(const Job &Work) const {
  return isLine(P) && isDirichlet(P, 2) && Work.Dirichlet.size() == 1 &&
         !P.DirichletAt && !hasSource(P) && !P.HasPrevious &&
         !hasNegativeWeight(P) && P.OneMinusSum > -Neutral && radius(P, 2, 0) &&
         radius(P, 2, 1);
}

/// Solves the tridiagonal system s = step(s) by elimination, in the form s[j] =
/// (1 - g[j]) s[j + 1] + y[j]. The recurrence is for g, and not for 1 - g,
/// which tends to 1 and would lose its low bits.
static Grid steadyLine(const Problem &P, double Low, double High) {
  const int64_t N = P.Extent[2];
  const Extended Below = weightAt(P, {0, 0, -1}),
                 Above = weightAt(P, {0, 0, 1});
  Grid Line(P.Extent);
  if (P.OneMinusSum == 0 && Below == Above) {
    // Pure diffusion settles on a straight line, which needs no divisions.
    const double Slope = (High - Low) / (N + 1);
    for (int64_t J = 0; J < N; ++J)
      Line.data()[J] = Low + Slope * (J + 1);
    return Line;
  }
  Grid OneMinusTable(P.Extent);
  Extended Gap = 1, Partial = Low;
  for (int64_t J = 0; J < N; ++J) {
    const Extended Loss = P.OneMinusSum + Below * Gap,
                   Pivot = 1 / (Loss + Above);
    OneMinusTable.data()[J] = Gap = Loss * Pivot;
    Line.data()[J] = Partial = Below * Partial * Pivot;
  }
  Extended Value = High;
  for (int64_t J = N; J-- > 0;)
    Line.data()[J] = Value += Line.data()[J] - OneMinusTable.data()[J] * Value;
  return Line;
}

double Modal::seconds(const Job &Work) {
  if (Basis->mismatch(Work.Steps) > Work.Tolerance / 4)
    return INFINITY;
  const bool TimeDependent = Work.hasForcing() && P.DirichletAt;
  if (TimeDependent && (P.HasPrevious || !Basis->symbol().simple()))
    return INFINITY;
  if (TimeDependent && ChangingSides == SideSet{})
    ChangingSides = DirichletValues(P, Work).changingSides();
  bool Forced = hasSource(P);
  for (const auto &Ends : P.Boundaries)
    Forced = Forced || std::ranges::count(Ends, STENCILC_WALL_FIXED);
  Forced = Forced && Work.hasForcing() && !subtractsSteadyState(Work);
  return Basis->seconds(Work.Steps, Forced, Forced && P.SourceAt) +
         (TimeDependent ? timeDependentDirichletSeconds(
                              P, *Basis, ChangingSides, Work.Steps)
                        : 0);
}

Forcing Modal::forcingOf(const Job &Work, Outcome &Out) const {
  Forcing Added;
  if (!Work.hasForcing())
    return Added;
  Added.BoundaryTerms = constantBoundaryTerms(P, Work, ChangingSides, Out.Data);
  if (P.SourceAt) {
    Added.Map = Grid(P.Extent);
    Out.Source = loadSource(P, Work.Context, Added.Map);
    Added.MapLargest = Out.Source.largest();
  } else {
    Added.Uniform = P.Source;
    Out.Source.add(Added.Uniform);
  }
  if (P.DirichletAt || Out.Source.largest() > 0 ||
      std::ranges::any_of(Added.BoundaryTerms, &BoundaryTerm::Largest))
    Added.Period = Work.period();
  return Added;
}

Outcome Modal::advance(const Job &Work, FftCache &Ffts) {
  Outcome Out;
  Out.Positive = !hasNegativeWeight(P);
  Levels State{Grid(P.Extent), {}};
  Out.Data = load(P.Team, Work.Current, State.Current);
  State.Largest = Out.Data.largest();
  if (P.HasPrevious) {
    // Transform the difference of the levels, and not the previous level. For
    // smooth data it is small, and so is its rounding noise, which the slow
    // modes magnify.
    State.Other = Grid(P.Extent);
    Out.Data.add(load(P.Team, Work.Previous, State.Other));
    State.OtherLargest =
        fillGrid(P.Team, State.Other, [&](const Segment &S, double *Cells) {
          for (int64_t At = 0; At < S.Length; ++At)
            Cells[At] = (&State.Current[S.Start])[At] - Cells[At];
        }).largest();
  }

  Forcing Added = forcingOf(Work, Out);
  Grid Steady;
  const auto AddSteady = [&](double Sign) {
    return fillGrid(P.Team, State.Current,
                    [&](const Segment &S, double *Cells) {
                      for (int64_t At = 0; At < S.Length; ++At)
                        Cells[At] += Sign * (&Steady[S.Start])[At];
                    })
        .largest();
  };
  if (Added.Period && subtractsSteadyState(Work)) {
    Steady = steadyLine(P, Work.Dirichlet[0].get({0, 0, -1}),
                        Work.Dirichlet[0].get({0, 0, P.Extent[2]}));
    State.Largest = AddSteady(-1);
    Out.Error += TransformNoise * Out.Data.largest();
    Added = {};
  }

  const ModeBox Set = Basis->evolveIntoModes(State, std::move(Added),
                                             Work.Steps, Ffts, Out.Error);
  if (P.DirichletAt && Work.hasForcing())
    Out.Error += addTimeDependentDirichlet(P, *Basis, Work, State.Current,
                                           Out.Data, Ffts);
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
  // With a larger range of scale factors, the magnified rounding noise alone
  // would exceed the tolerance.
  constexpr double MostRange = 1e4;
  std::unique_ptr<Eigenbasis> Basis = Eigenbasis::make(P, MostRange);
  return Basis ? std::make_unique<Modal>(P, std::move(Basis)) : nullptr;
}

} // namespace stencilc::spectral
