#include "spectral/Eigenbasis.h"

#include "spectral/Propagator.h"

namespace stencilc::spectral {

Extended driftSlope(const Problem &P, int Axis) {
  if (!isDirichlet(P, Axis))
    return 0;
  Extended Below = 0, Above = 0, Agreement = 0;
  for (const Tap &T : P.Taps) {
    Point Image = T.Offset;
    Image[Axis] = -Image[Axis];
    if (T.Offset[Axis] > 0)
      Above += std::abs(T.Weight);
    if (T.Offset[Axis] < 0) {
      Below += std::abs(T.Weight);
      Agreement += T.Weight * weightAt(P, Image);
    }
  }
  if (Below + Above == 0 || asymmetry(P, Axis) == 0)
    return 0;
  return Agreement > 0 ? std::log1p((Below - Above) / Above) / 2 : INFINITY;
}

Symmetrised symmetrise(const Problem &P) {
  Symmetrised Form{P};
  for (int Axis = 0; Axis < Rank; ++Axis) {
    Form.Slopes[Axis] = driftSlope(P, Axis);
    Form.LogRange += std::abs(Form.Slopes[Axis]) * P.Extent[Axis];
  }
  if (!std::isfinite(Form.LogRange))
    return Form;
  Extended Gained = 0;
  for (Tap &T : Form.Step.Taps) {
    Extended Exponent = 0;
    for (int Axis = 0; Axis < Rank; ++Axis)
      Exponent += Form.Slopes[Axis] * T.Offset[Axis];
    const Extended Gain = T.Weight * std::expm1(Exponent);
    T.Weight += Gain;
    Gained += Gain;
  }
  Form.Step.OneMinusSum -= Gained;
  for (int Axis = 0; Axis < Rank; ++Axis)
    if (!isPeriodic(P, Axis))
      Form.Mismatch += asymmetry(Form.Step, Axis) / 2;
  return Form;
}

std::unique_ptr<Eigenbasis> Eigenbasis::make(const Problem &P,
                                             double MostRange) {
  if (P.WeightsAt)
    return nullptr;
  for (int Axis = 0; Axis < Rank; ++Axis)
    if (!isPeriodic(P, Axis) && radius(P, Axis) > 1)
      return nullptr;
  Symmetrised Form = symmetrise(P);
  if (Form.LogRange > std::log(MostRange) || Form.Mismatch > MostMismatch)
    return nullptr;
  return std::make_unique<Eigenbasis>(std::move(Form));
}

Eigenbasis::Eigenbasis(Symmetrised Given)
    : Form(std::move(Given)), Modes(Form.Step, Form.Slopes),
      Eigenvalues(Form.Step, Modes) {
  for (int Axis = 0; Axis < Rank; ++Axis) {
    const std::vector<double> &Divisors = Modes.axis(Axis).Envelope;
    double Squares = 0;
    for (double Divisor : Divisors)
      Squares += 1 / (Divisor * Divisor);
    if (!Divisors.empty())
      Spread *= std::sqrt(Squares / Divisors.size());
  }
}

// The neglected weights form an advection term, whose effect is proportional to
// the data's gradient. Diffusion flattens the gradient, so the error grows as
// the square root of the time. With waves it grows linearly.
double Eigenbasis::mismatch(int64_t Steps) const {
  if (step().HasPrevious)
    return Form.Mismatch * Steps;
  double Distance = 0;
  for (int Axis = 0; Axis < Rank; ++Axis) {
    double Variance = 0;
    for (const Tap &T : step().Taps)
      Variance += T.Offset[Axis] ? std::abs(T.Weight) : 0;
    if (Variance > 0 && !isPeriodic(step(), Axis))
      Distance = std::max(Distance, std::min(std::sqrt(Steps / Variance),
                                             step().Extent[Axis] / Variance));
  }
  return Form.Mismatch * Distance;
}

ModeBox Eigenbasis::alive(int64_t Steps) {
  // At second order, a double root makes a mode grow in proportion to the
  // steps.
  const double Margin = Decayed + (step().HasPrevious ? std::log(Steps) : 0);
  ModeBox Live = Modes.allModes();
  Eigenvalues.prune(Live, Steps == Forever ? -Neutral
                                           : std::min(0.0, Eigenvalues.rate()) -
                                                 Margin / Steps);
  return Live;
}

static double countOf(const ModeBox &Modes) {
  return Modes[0].size() * Modes[1].size() * Modes[2].size();
}

double Eigenbasis::seconds(int64_t Steps, bool Forced, bool HasMap) {
  const ModeBox Live = alive(Steps), All = Modes.allModes();
  const bool Second = step().HasPrevious;
  const double Pruned = Modes.seconds(Live), Full = Modes.seconds(All);
  const double In = Forced && isLine(step()) ? Full : Pruned;
  const double Transforms =
      (1 + Second) * (In + (Forced ? Full : Pruned)) + HasMap * Full;
  const double PerLive = Second ? 100e-9 + 15e-9 * std::log2(Steps + 1.0)
                         : Eigenvalues.simple() ? 30e-9
                                                : 200e-9;
  const double PerDead = Eigenvalues.simple() && !Second ? 6e-9 : 80e-9;
  const double Total = Transforms + countOf(Live) * PerLive +
                       countOf(All) * (3e-9 + Forced * PerDead);
  return 150e-6 + 1.3 * Total / (isLine(step()) ? 1 : step().Team.Threads);
}

/// The root mean square of values whose largest magnitude is known.
static double typicalSize(const Grid &Values, double Largest) {
  double Squares = 0;
  for (int64_t At = 0; At < Values.size(); ++At) {
    const double Relative = Values.data()[At] / Largest;
    Squares += Relative * Relative;
  }
  return Largest * std::sqrt(Squares / Values.size());
}

ModeBox Eigenbasis::evolveIntoModes(Levels &State, Forcing Added, int64_t Steps,
                                    FftCache &Ffts, double &Error) {
  if (Steps == Forever ? Eigenvalues.rate() > Neutral
                       : Eigenvalues.rate() * Steps > AllowedGrowth)
    throw Declined{STENCILC_UNSTABLE};
  const ModeBox All = Modes.allModes();
  PropagatorInput Input{.State = State,
                        .Added = Added,
                        .Steps = Steps,
                        .Live = alive(Steps),
                        .Spread = Spread};
  Input.Set = Added.Period ? All : Input.Live;

  // In 1-D, transforming a second set of modes would need a second chirp
  // kernel, which is larger than the grid.
  const ModeBox &Needed = isLine(step()) ? Input.Set : Input.Live;
  if (State.Largest > 0)
    Modes.apply(Direction::IntoModes, State.Current, Needed, Ffts);
  if (State.OtherLargest > 0)
    Modes.apply(Direction::IntoModes, State.Other, Needed, Ffts);
  if (Added.MapLargest > 0) {
    Input.MapSize = std::min(Added.MapLargest * Spread,
                             typicalSize(Added.Map, Added.MapLargest) *
                                 std::exp(Form.LogRange));
    Modes.apply(Direction::IntoModes, Added.Map, All, Ffts);
  }
  // A boundary term is transformed only along its side of the grid. Its
  // coefficients in the normal direction are known in closed form, so no
  // rounding noise enters the slow modes, which would magnify it.
  std::erase_if(Added.BoundaryTerms,
                [](const BoundaryTerm &F) { return F.Largest == 0; });
  for (const BoundaryTerm &Term : Added.BoundaryTerms)
    Modes.apply(Direction::IntoModes, Term.Values, All, Ffts, Term.Axis);
  if (Added.Uniform != 0)
    for (int Axis = 0; Axis < Rank; ++Axis)
      Input.Ones[Axis] = Modes.modesOfOnes(Axis, Ffts);

  Error += propagate(*this, Input);
  return Input.Set;
}

void Eigenbasis::intoPoints(Levels &State, const ModeBox &Set, FftCache &Ffts) {
  Modes.apply(Direction::IntoPoints, State.Current, Set, Ffts);
  if (State.Other)
    Modes.apply(Direction::IntoPoints, State.Other, Set, Ffts);
}

} // namespace stencilc::spectral
