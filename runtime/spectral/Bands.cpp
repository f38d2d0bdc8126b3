// The TurboStencil method for advection between Dirichlet boundaries, by the
// method of images. Data drifts from the upstream boundary to the downstream
// one, and q <= 1 is the ratio of the weights against and with the drift.
//
// The paper's images grow like q^-j beyond one boundary, which destroys every
// digit. So only the upstream boundary gets images, -q^j u[j]. The downstream
// one is padded with zeros, and what crosses it is reflected back times -q^j.
// The padded problem is periodic, so transforms solve it. This is exact as long
// as no influence travels from one boundary to the other, so the steps are
// taken in bands that are short enough for that.
#include "spectral/Propagator.h"

namespace stencilc::spectral {
namespace {

struct DriftAxis {
  int Axis;
  int Upstream;   ///< 0 for the low end of the axis, 1 for the high end.
  Extended Ratio; ///< The ratio q.
};

/// The padded, periodic problem that stands in for a band of up to `Steps`
/// steps.
struct PaddedProblem {
  int64_t Steps = 0;
  /// For each drifting axis, how many images matter.
  Point Images{};
  Problem Periodic;
};

class Bands final : public Method {
public:
  Bands(const Problem &P, std::vector<DriftAxis> Drifts, double Mismatch)
      : P(P), Drifts(std::move(Drifts)), Mismatch(Mismatch) {}
  double seconds(const Job &Work) override;
  Outcome advance(const Job &Work, FftCache &Ffts) override;

private:
  int64_t stepsThatMatter(const Job &Work) const;
  PaddedProblem padFor(int64_t Steps) const;
  std::pair<PaddedProblem, double> chooseBand(const Job &Work) const;
  void reflect(const Grid &Cells, bool Fold) const;
  void pad(const Grid &From, const Grid &To) const;
  void addFolded(const Grid &From, const Grid &To) const;
  Grid responseOf(const Job &Work, int64_t Steps, Outcome &Out, double &Error,
                  FftCache &Ffts);

  const Problem &P;
  std::vector<DriftAxis> Drifts;
  /// The total weight that deviates from the ratio q, and is neglected.
  double Mismatch;
  PaddedProblem Band;
  std::unique_ptr<Eigenbasis> Basis;
};

} // namespace

/// The largest range of scale factors allowed for the axes with weak drift. It
/// is small because it magnifies the rounding error of every band.
constexpr double MostRange = 30;

// Returns how many of the job's last steps affect the result. By Chernoff's
// bound, as in `reach`, every chain of dependences that is longer has ended at
// the upstream boundary, up to rounding.
int64_t Bands::stepsThatMatter(const Job &Work) const {
  double Least = Work.Steps;
  for (const DriftAxis &Drift : Drifts) {
    double Slope = 8;
    for (int Try = 0; Try < 64; ++Try, Slope *= 0.75) {
      double Moment = 0;
      for (const Tap &T : P.Taps)
        Moment +=
            std::abs(static_cast<double>(T.Weight)) *
            std::exp((Drift.Upstream ? -Slope : Slope) * T.Offset[Drift.Axis]);
      if (Moment < 1 - 1e-12)
        Least = std::min(Least, (Decayed + Slope * P.Extent[Drift.Axis]) /
                                    -std::log(Moment));
    }
  }
  if (Least + 2 * MostPhases >= Work.Steps)
    return Work.Steps;
  const int64_t Dropped = Work.Steps - static_cast<int64_t>(Least) - 1;
  return Work.Steps - Dropped / Work.period() * Work.period();
}

/// `Steps` is 0 in the result if the band is too long.
PaddedProblem Bands::padFor(int64_t Steps) const {
  PaddedProblem Out{Steps, {}, P};
  for (const auto &[Axis, Upstream, Ratio] : Drifts) {
    const int64_t Downwind = reach(P, Axis, Upstream, Steps);
    const int64_t Upwind = reach(P, Axis, !Upstream, Steps);
    if (std::max(Downwind, Upwind) > P.Extent[Axis])
      return {};
    Out.Images[Axis] = Upwind;
    Out.Periodic.Extent[Axis] =
        friendlyLength(P.Extent[Axis] + std::max(Downwind, 3 * Upwind) + 4);
    Out.Periodic.Boundaries[Axis] = {STENCILC_WALL_PERIODIC,
                                     STENCILC_WALL_PERIODIC};
  }
  return Out;
}

/// Longer bands are fewer, but need more padding.
std::pair<PaddedProblem, double> Bands::chooseBand(const Job &Work) const {
  const int64_t Total = stepsThatMatter(Work), Period = Work.period();
  const double Axes = Rank - P.FirstAxis;
  std::pair<PaddedProblem, double> Best = {{}, INFINITY};
  for (double Count = 1; Count <= std::min<double>(Total, 1e4);
       Count = std::ceil(Count * 1.2)) {
    const int64_t Steps = std::ceil(Total / Count / Period) * Period;
    PaddedProblem Candidate = padFor(Steps);
    if (Candidate.Steps == 0)
      continue;
    // The fraction of the modes that do not decay to nothing within a band.
    const double Alive = std::min(1.0, std::pow(30.0 / Steps, Axes / 2));
    const double PerCell = 6e-9 + 6e-9 * Axes + 150e-9 * Alive;
    const double Forced =
        Work.hasForcing() ? 2 * Period * (50e-9 + PerCell) : 0;
    const double Seconds =
        50e-6 * Count + volume(Candidate.Periodic.Extent) *
                            (20e-9 + Forced + Count * PerCell) /
                            (isLine(P) ? 0.5 : P.Team.Threads);
    if (Seconds < Best.second)
      Best = {std::move(Candidate), Seconds};
  }
  return Best;
}

double Bands::seconds(const Job &Work) {
  const int64_t Steps = stepsThatMatter(Work);
  if ((P.DirichletAt && Work.hasForcing()) || Steps == Forever ||
      Mismatch * Steps > Work.Tolerance / 4)
    return INFINITY;
  return chooseBand(Work).second;
}

/// Writes the images beyond each upstream boundary or, with `Fold`, reflects
/// back what has crossed each downstream one. Indices below 0 wrap around.
void Bands::reflect(const Grid &Cells, bool Fold) const {
  for (const DriftAxis &Drift : Drifts) {
    const int Axis = Drift.Axis;
    const bool High = Drift.Upstream != Fold;
    const int64_t Boundary = High ? P.Extent[Axis] : -1,
                  Outward = High ? 1 : -1;
    const int64_t Length = Cells.extent()[Axis], Stride = Cells.strides()[Axis];
    std::vector<double> Factors(Band.Images[Axis] + 1);
    Extended Factor = -1;
    for (double &Entry : Factors) {
      Entry = Factor;
      Factor *= std::abs(Factor) > 1e-100 ? Drift.Ratio : 0;
    }
    for (double *Slab = Cells.data(); Slab < Cells.data() + Cells.size();
         Slab += Length * Stride)
      for (int64_t J = 1; J <= Band.Images[Axis]; ++J) {
        double *Inside = Slab + (Boundary - Outward * J) * Stride;
        double *Outside =
            Slab + (Boundary + Outward * J + Length) % Length * Stride;
        for (int64_t At = 0; At < Stride; ++At)
          if (Fold)
            Inside[At] += Factors[J] * Outside[At];
          else
            Outside[At] = Factors[J] * Inside[At];
      }
  }
}

void Bands::pad(const Grid &From, const Grid &To) const {
  forEachSegment(P.Team, To.extent(), [&](const Segment &S) {
    int64_t Inside = 0;
    if (isInterior(P, S.Start)) {
      Inside = std::min(S.Length, P.Extent[2] - S.Start[2]);
      std::copy_n(&From[S.Start], Inside, &To[S.Start]);
    }
    std::fill_n(&To[S.Start] + Inside, S.Length - Inside, 0.0);
  });
  reflect(To, false);
}

void Bands::addFolded(const Grid &From, const Grid &To) const {
  reflect(From, true);
  forEachSegment(P.Team, To.extent(), [&](const Segment &S) {
    for (int64_t At = 0; At < S.Length; ++At)
      (&To[S.Start])[At] += (&From[S.Start])[At];
  });
}

/// The contribution of the Dirichlet values and the source over one band.
Grid Bands::responseOf(const Job &Work, int64_t Steps, Outcome &Out,
                       double &Error, FftCache &Ffts) {
  Grid Sum = Grid::zeros(P.Extent);
  if (!Work.hasForcing())
    return Sum;
  const std::vector<BoundaryTerm> BoundaryTerms =
      constantBoundaryTerms(P, Work, {}, Out.Data);
  const Grid Step(P.Extent);
  for (int Phase = 0; Phase < Work.period(); ++Phase) {
    Out.Source = loadSource(P, Work.Context, Step);
    for (const BoundaryTerm &Term : BoundaryTerms) {
      Point Layer = P.Extent;
      Layer[Term.Axis] = 1;
      forEachPoint({}, Layer, [&](Point X) {
        X[Term.Axis] = Phase;
        const double Value = Term.Values[X];
        X[Term.Axis] = Term.Side ? P.Extent[Term.Axis] - 1 : 0;
        Step[X] += Value;
      });
    }
    Forcing Added;
    Added.MapLargest = rangeOf(P.Team, Step).largest();
    if (Added.MapLargest == 0)
      continue;
    Added.Period = Work.period();
    Added.MapPhase = Phase;
    Added.Map = Grid(Band.Periodic.Extent);
    pad(Step, Added.Map);
    Levels State{Grid::zeros(Band.Periodic.Extent), {}};
    const ModeBox Set =
        Basis->evolveIntoModes(State, std::move(Added), Steps, Ffts, Error);
    Basis->intoPoints(State, Set, Ffts);
    addFolded(State.Current, Sum);
  }
  return Sum;
}

Outcome Bands::advance(const Job &Work, FftCache &Ffts) {
  if (PaddedProblem Chosen = chooseBand(Work).first;
      !Basis || Chosen.Steps != Band.Steps) {
    Basis.reset();
    Band = std::move(Chosen);
    Basis = Eigenbasis::make(Band.Periodic, MostRange);
  }
  const int64_t Total = stepsThatMatter(Work);
  if (!Basis)
    throw Declined{STENCILC_NO_METHOD};
  if (Basis->symbol().rate() * Total > AllowedGrowth)
    throw Declined{STENCILC_UNSTABLE};

  Outcome Out;
  Out.Positive = !hasNegativeWeight(P);
  Out.Current = Grid(P.Extent);
  Out.Data = load(P.Team, Work.Current, Out.Current);
  double Largest = Out.Data.largest(), ResponseError = 0;
  Grid Response;
  Levels State;
  for (int64_t Done = 0; Done < Total; Done += Band.Steps) {
    Work.poll();
    const int64_t Steps = std::min(Band.Steps, Total - Done);
    if (Done == 0 || Steps < Band.Steps) {
      State.Current = {};
      ResponseError = 0;
      Response = responseOf(Work, Steps, Out, ResponseError, Ffts);
      State.Current = Grid(Band.Periodic.Extent);
    }
    pad(Out.Current, State.Current);
    State.Largest = Largest;
    const ModeBox Set =
        Basis->evolveIntoModes(State, {}, Steps, Ffts, Out.Error);
    Basis->intoPoints(State, Set, Ffts);
    load(P.Team, Response.view(), Out.Current);
    addFolded(State.Current, Out.Current);
    Largest = rangeOf(P.Team, Out.Current).largest();
    Out.Error +=
        ResponseError + std::max(Largest, State.Largest) *
                            (TransformNoise * Basis->spread() +
                             Mismatch * Steps + Basis->mismatch(Steps));
  }
  Out.Error *= std::exp(std::max(0.0, Basis->symbol().rate() * Total));
  return Out;
}

/// Fits the ratio q for one axis by least squares, and adds to `Mismatch` the
/// weights that deviate from it.
static DriftAxis driftOf(const Problem &P, int Axis, double &Mismatch) {
  std::array<Extended, 2> Squares{};
  Extended Product = 0;
  const auto Opposite = [&](const Tap &T) {
    Point Image = T.Offset;
    Image[Axis] = -Image[Axis];
    return weightAt(P, Image);
  };
  for (const Tap &T : P.Taps)
    if (T.Offset[Axis]) {
      Squares[T.Offset[Axis] > 0] += T.Weight * T.Weight;
      Product += T.Weight * Opposite(T) / 2;
    }
  const int Upstream = Squares[1] > Squares[0];
  const Extended Ratio = Product / Squares[Upstream];
  for (const Tap &T : P.Taps) {
    if (T.Offset[Axis] == (Upstream ? 1 : -1))
      Mismatch += std::abs(Opposite(T) - Ratio * T.Weight);
    else if (T.Offset[Axis] && Opposite(T) == 0)
      Mismatch += std::abs(T.Weight);
  }
  return {Axis, Upstream, Ratio};
}

std::unique_ptr<Method> makeBands(const Problem &P) {
  if (P.WeightsAt || P.HasPrevious)
    return nullptr;
  std::array<double, Rank> Ranges{};
  for (int Axis = 0; Axis < Rank; ++Axis) {
    if (!isPeriodic(P, Axis) && radius(P, Axis) > 1)
      return nullptr;
    Ranges[Axis] = std::abs(driftSlope(P, Axis)) * P.Extent[Axis];
  }
  // The axes that drift most are padded, and the rest are rescaled.
  std::vector<DriftAxis> Drifts;
  Problem Periodic = P;
  double Mismatch = 0;
  while (Ranges[0] + Ranges[1] + Ranges[2] > std::log(MostRange)) {
    const int Axis = std::ranges::max_element(Ranges) - Ranges.begin();
    Drifts.push_back(driftOf(P, Axis, Mismatch));
    Periodic.Boundaries[Axis] = {STENCILC_WALL_PERIODIC,
                                 STENCILC_WALL_PERIODIC};
    Ranges[Axis] = 0;
  }
  if (Drifts.empty())
    return nullptr;
  const double Rest = symmetrise(Periodic).Mismatch;
  if (Mismatch + Rest > MostMismatch)
    return nullptr;
  return std::make_unique<Bands>(P, std::move(Drifts), Mismatch);
}

} // namespace stencilc::spectral
