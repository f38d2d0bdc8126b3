// TurboStencil for asymmetric steps. Data drifts from the upstream wall to the
// downstream one, and q <= 1 is the ratio of the weights against and with the
// drift. The paper's images grow like q^-j beyond one wall, which destroys
// every digit. So only the upstream wall gets images, -q^j u[j]. The downstream
// one is padded with zeros, and what crosses it is folded back times -q^j. That
// is exact while no influence runs from one wall to the other, which limits the
// length of a band of steps.
#include "spectral/Mixer.h"

namespace stencilc::spectral {
namespace {

struct DriftAxis {
  int Axis;
  int Upstream; ///< The side.
  Wide Ratio;   ///< q.
};

/// The problem on which bands of up to `Steps` steps are convolutions.
struct Padded {
  int64_t Steps = 0;
  /// For each drifting axis, how many images matter.
  Point Images{};
  Problem Ring;
};

class Bands final : public Method {
public:
  Bands(const Problem &P, std::vector<DriftAxis> Drifts, double Mismatch)
      : P(P), Drifts(std::move(Drifts)), Mismatch(Mismatch) {}
  double seconds(const Job &Work) override;
  Outcome jump(const Job &Work, FftCache &Ffts) override;

private:
  int64_t stepsThatMatter(const Job &Work) const;
  Padded padFor(int64_t Steps) const;
  std::pair<Padded, double> chooseBand(const Job &Work) const;
  void reflect(const Grid &Cells, bool Fold) const;
  void pad(const Grid &From, const Grid &To) const;
  void addFolded(const Grid &From, const Grid &To) const;
  Grid responseOf(const Job &Work, int64_t Steps, Outcome &Out, double &Error,
                  FftCache &Ffts);

  const Problem &P;
  std::vector<DriftAxis> Drifts;
  /// The sum of the weights that are out of proportion.
  double Mismatch;
  Padded Band;
  std::unique_ptr<Eigenbasis> Basis;
};

} // namespace

/// Each band adds its noise, so little of it may be magnified by rescaling.
constexpr double MostRange = 30;

// By Chernoff's bound, as in `reach`: after this many steps every chain of
// reads has ended at the upstream wall, so the earlier steps are forgotten.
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
Padded Bands::padFor(int64_t Steps) const {
  Padded Out{Steps, {}, P};
  for (const auto &[Axis, Upstream, Ratio] : Drifts) {
    const int64_t With = reach(P, Axis, Upstream, Steps);
    const int64_t Against = reach(P, Axis, !Upstream, Steps);
    if (std::max(With, Against) > P.Extent[Axis])
      return {};
    Out.Images[Axis] = Against;
    Out.Ring.Extent[Axis] =
        friendlyLength(P.Extent[Axis] + std::max(With, 3 * Against) + 4);
    Out.Ring.Walls[Axis] = {STENCILC_WALL_PERIODIC, STENCILC_WALL_PERIODIC};
  }
  return Out;
}

/// Longer bands are fewer, but need more padding.
std::pair<Padded, double> Bands::chooseBand(const Job &Work) const {
  const int64_t Total = stepsThatMatter(Work), Period = Work.period();
  const double Axes = Rank - P.FirstAxis;
  std::pair<Padded, double> Best = {{}, INFINITY};
  for (double Count = 1; Count <= std::min<double>(Total, 1e4);
       Count = std::ceil(Count * 1.2)) {
    const int64_t Steps = std::ceil(Total / Count / Period) * Period;
    Padded Candidate = padFor(Steps);
    if (Candidate.Steps == 0)
      continue;
    // The share of the modes that a band leaves alive.
    const double Alive = std::min(1.0, std::pow(30.0 / Steps, Axes / 2));
    const double PerCell = 6e-9 + 6e-9 * Axes + 150e-9 * Alive;
    const double Forced = Work.forced() ? 2 * Period * (50e-9 + PerCell) : 0;
    const double Seconds =
        50e-6 * Count + volume(Candidate.Ring.Extent) *
                            (20e-9 + Forced + Count * PerCell) /
                            (isLine(P) ? 0.5 : P.Crew.Threads);
    if (Seconds < Best.second)
      Best = {std::move(Candidate), Seconds};
  }
  return Best;
}

double Bands::seconds(const Job &Work) {
  const int64_t Steps = stepsThatMatter(Work);
  if ((P.Drive && Work.forced()) || Steps == Forever ||
      Mismatch * Steps > Work.Tolerance / 4)
    return INFINITY;
  return chooseBand(Work).second;
}

/// Writes the images beyond each upstream wall, or folds back what has crossed
/// each downstream one. Indices below 0 wrap around.
void Bands::reflect(const Grid &Cells, bool Fold) const {
  for (const DriftAxis &Drift : Drifts) {
    const int Axis = Drift.Axis;
    const bool High = Drift.Upstream != Fold;
    const int64_t Wall = High ? P.Extent[Axis] : -1, Outward = High ? 1 : -1;
    const int64_t Length = Cells.extent()[Axis], Stride = Cells.strides()[Axis];
    std::vector<double> Factors(Band.Images[Axis] + 1);
    Wide Factor = -1;
    for (double &Entry : Factors) {
      Entry = Factor;
      Factor *= std::abs(Factor) > 1e-100 ? Drift.Ratio : 0;
    }
    for (double *Slab = Cells.data(); Slab < Cells.data() + Cells.size();
         Slab += Length * Stride)
      for (int64_t J = 1; J <= Band.Images[Axis]; ++J) {
        double *Inside = Slab + (Wall - Outward * J) * Stride;
        double *Outside =
            Slab + (Wall + Outward * J + Length) % Length * Stride;
        for (int64_t At = 0; At < Stride; ++At)
          if (Fold)
            Inside[At] += Factors[J] * Outside[At];
          else
            Outside[At] = Factors[J] * Inside[At];
      }
  }
}

void Bands::pad(const Grid &From, const Grid &To) const {
  forEachSegment(P.Crew, To.extent(), [&](const Segment &S) {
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
  forEachSegment(P.Crew, To.extent(), [&](const Segment &S) {
    for (int64_t At = 0; At < S.Length; ++At)
      (&To[S.Start])[At] += (&From[S.Start])[At];
  });
}

/// What the walls and the source add up to in one band.
Grid Bands::responseOf(const Job &Work, int64_t Steps, Outcome &Out,
                       double &Error, FftCache &Ffts) {
  Grid Sum = Grid::zeros(P.Extent);
  if (!Work.forced())
    return Sum;
  const std::vector<Face> Faces = standingFaces(P, Work, {}, Out.Data);
  const Grid Step(P.Extent);
  for (int Phase = 0; Phase < Work.period(); ++Phase) {
    Out.Source = loadSource(P, Work.Context, Step);
    for (const Face &Wall : Faces) {
      Point Layer = P.Extent;
      Layer[Wall.Axis] = 1;
      forEachPoint({}, Layer, [&](Point X) {
        X[Wall.Axis] = Phase;
        const double Value = Wall.Values[X];
        X[Wall.Axis] = Wall.Side ? P.Extent[Wall.Axis] - 1 : 0;
        Step[X] += Value;
      });
    }
    Forcing Added;
    Added.MapLargest = rangeOf(P.Crew, Step).largest();
    if (Added.MapLargest == 0)
      continue;
    Added.Period = Work.period();
    Added.MapPhase = Phase;
    Added.Map = Grid(Band.Ring.Extent);
    pad(Step, Added.Map);
    Levels State{Grid::zeros(Band.Ring.Extent), {}};
    const ModeBox Set =
        Basis->evolveIntoModes(State, std::move(Added), Steps, Ffts, Error);
    Basis->intoPoints(State, Set, Ffts);
    addFolded(State.Current, Sum);
  }
  return Sum;
}

Outcome Bands::jump(const Job &Work, FftCache &Ffts) {
  if (Padded Chosen = chooseBand(Work).first;
      !Basis || Chosen.Steps != Band.Steps) {
    Basis.reset();
    Band = std::move(Chosen);
    Basis = Eigenbasis::make(Band.Ring, MostRange);
  }
  const int64_t Total = stepsThatMatter(Work);
  if (!Basis)
    throw Declined{STENCILC_NO_METHOD};
  if (Basis->symbol().rate() * Total > AllowedGrowth)
    throw Declined{STENCILC_UNSTABLE};

  Outcome Out;
  Out.Positive = !hasNegativeWeight(P);
  Out.Current = Grid(P.Extent);
  Out.Data = load(P.Crew, Work.Current, Out.Current);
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
      State.Current = Grid(Band.Ring.Extent);
    }
    pad(Out.Current, State.Current);
    State.Largest = Largest;
    const ModeBox Set =
        Basis->evolveIntoModes(State, {}, Steps, Ffts, Out.Error);
    Basis->intoPoints(State, Set, Ffts);
    load(P.Crew, Response.view(), Out.Current);
    addFolded(State.Current, Out.Current);
    Largest = rangeOf(P.Crew, Out.Current).largest();
    Out.Error +=
        ResponseError + std::max(Largest, State.Largest) *
                            (TransformNoise * Basis->spread() +
                             Mismatch * Steps + Basis->mismatch(Steps));
  }
  Out.Error *= std::exp(std::max(0.0, Basis->symbol().rate() * Total));
  return Out;
}

/// Also adds to `Mismatch` the weights that do not keep the ratio.
static DriftAxis driftOf(const Problem &P, int Axis, double &Mismatch) {
  std::array<Wide, 2> Squares{};
  Wide Product = 0;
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
  const Wide Ratio = Product / Squares[Upstream];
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
  Problem Ring = P;
  double Mismatch = 0;
  while (Ranges[0] + Ranges[1] + Ranges[2] > std::log(MostRange)) {
    const int Axis = std::ranges::max_element(Ranges) - Ranges.begin();
    Drifts.push_back(driftOf(P, Axis, Mismatch));
    Ring.Walls[Axis] = {STENCILC_WALL_PERIODIC, STENCILC_WALL_PERIODIC};
    Ranges[Axis] = 0;
  }
  if (Drifts.empty())
    return nullptr;
  const double Rest = balance(Ring).Mismatch;
  if (Mismatch + Rest > MostMismatch)
    return nullptr;
  return std::make_unique<Bands>(P, std::move(Drifts), Mismatch);
}

} // namespace stencilc::spectral
