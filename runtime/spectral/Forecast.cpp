// The grid is divided into blocks, each represented by its largest magnitude.
// In T steps a value spreads over a distance x with a factor of about exp(-(x -
// speed T)^2 / (2 variance T)). A block takes the largest contribution in place
// of the sum of all, so the spreading can be done one axis at a time.
#include "spectral/Forecast.h"

#include "spectral/Boundary.h"
#include "spectral/CellAccuracy.h"
#include "spectral/Propagator.h"

#include <mutex>

namespace stencilc::spectral {
namespace {

/// How values move along one axis in one step.
struct Motion {
  /// Towards the low and the high end.
  std::array<double, 2> Speed{};
  double Variance = 0;
};

class CoarseGrid {
public:
  explicit CoarseGrid(const Problem &P);

  void add(const Point &X, double Magnitude);
  /// `Read` gives the values of a segment, which count `Factor` times.
  void addAll(const std::function<void(const Segment &, double *)> &Read,
              double Factor);
  void addAtDirichletEnds(double Magnitude);
  Range range() const { return rangeOf({}, Sizes); }
  std::array<Motion, Rank> motions(void *Context) const;
  void spread(int Axis, const Motion &Step, double Steps);

private:
  const Problem &P;
  Point Side, Count;
  Grid Sizes;
};

} // namespace

CoarseGrid::CoarseGrid(const Problem &P) : P(P) {
  const int64_t Most = std::array{16, 40, 256}[P.FirstAxis];
  for (int Axis = 0; Axis < Rank; ++Axis) {
    Side[Axis] = (P.Extent[Axis] + Most - 1) / Most;
    Count[Axis] = (P.Extent[Axis] + Side[Axis] - 1) / Side[Axis];
  }
  Sizes = Grid::zeros(Count);
}

/// A cell outside the interior counts for the nearest block.
void CoarseGrid::add(const Point &X, double Magnitude) {
  Point Block;
  for (int Axis = 0; Axis < Rank; ++Axis)
    Block[Axis] = std::clamp<int64_t>(X[Axis] / Side[Axis], 0, Count[Axis] - 1);
  Sizes[Block] = std::max(Sizes[Block], Magnitude);
}

void CoarseGrid::addAll(
    const std::function<void(const Segment &, double *)> &Read, double Factor) {
  const Segments All(P.Extent);
  std::mutex Lock;
  runInParallel(P.Team, All.count(), All.length(), [&](WorkQueue &Queue) {
    const Grid Local = Grid::zeros(Count);
    std::vector<double> Values(All.length());
    Queue.forEach([&](int64_t Number) {
      const auto [Start, Length] = All[Number];
      Read({Start, Length}, Values.data());
      double *Size =
          &Local[{Start[0] / Side[0], Start[1] / Side[1], Start[2] / Side[2]}];
      for (int64_t At = 0, End = Side[2] - Start[2] % Side[2]; At < Length;
           End += Side[2], ++Size) {
        double Largest = *Size;
        for (; At < std::min(End, Length); ++At)
          Largest = std::max(Largest, std::abs(Values[At]));
        *Size = Largest;
      }
    });
    const std::lock_guard Guard(Lock);
    for (int64_t At = 0; At < Sizes.size(); ++At)
      Sizes.data()[At] = std::max(Sizes.data()[At], Factor * Local.data()[At]);
  });
}

void CoarseGrid::addAtDirichletEnds(double Magnitude) {
  forEachPoint({}, Count, [&](const Point &Block) {
    for (int Axis = 0; Axis < Rank; ++Axis)
      for (int End = 0; End < 2; ++End)
        if (P.Boundaries[Axis][End] == STENCILC_WALL_FIXED &&
            Block[Axis] == End * (Count[Axis] - 1))
          Sizes[Block] = std::max(Sizes[Block], Magnitude);
  });
}

/// Weights that vary are sampled in each block, and the fastest motion counts.
std::array<Motion, Rank> CoarseGrid::motions(void *Context) const {
  std::array<Motion, Rank> Fastest;
  std::vector<Tap> Taps = P.Taps;
  std::vector<Extended> Given(P.TapIndices.size());
  forEachPoint({}, P.WeightsAt ? Count : Point{1, 1, 1}, [&](Point X) {
    if (P.WeightsAt) {
      for (int Axis = 0; Axis < Rank; ++Axis)
        X[Axis] *= Side[Axis];
      P.WeightsAt(Context, exportPoint(P, X).data(), Given.data());
      Taps = P.Taps;
      for (size_t At = 0; At < Given.size(); ++At)
        if (P.TapIndices[At] >= 0)
          Taps[P.TapIndices[At]].Weight += Given[At];
    }
    for (int Axis = 0; Axis < Rank; ++Axis) {
      double Mean = 0, Variance = 0;
      for (const auto &[Offset, Weight] : Taps) {
        Mean += Weight * Offset[Axis];
        Variance += std::abs(Weight) * Offset[Axis] * Offset[Axis];
      }
      // The weights beside the centre are the square of a wave's speed.
      const double Wave = P.PreviousWeight != 0 ? std::sqrt(Variance / 2) : 0;
      Motion &Most = Fastest[Axis];
      Most.Speed[0] = std::max({Most.Speed[0], Mean, Wave});
      Most.Speed[1] = std::max({Most.Speed[1], -Mean, Wave});
      Most.Variance = std::max(Most.Variance, Variance);
    }
  });
  return Fastest;
}

void CoarseGrid::spread(int Axis, const Motion &Step, double Steps) {
  const int64_t N = Count[Axis], Stride = Sizes.strides()[Axis];
  if (Step.Variance == 0)
    return;
  // The last block may be short, so a distance that wraps around a periodic
  // axis is counted as one block less.
  const auto FactorOver = [&](int64_t Distance, int End) {
    const double Gap =
        std::max(0.0, (Distance - 1.0) * Side[Axis] - Step.Speed[End] * Steps);
    return std::exp(-Gap * Gap / (2 * Step.Variance * Steps));
  };
  std::vector<double> Factors(2 * N - 1), Line(N);
  for (int64_t Move = 1 - N; Move < N; ++Move)
    Factors[Move + N - 1] = std::max(
        FactorOver(std::abs(Move), Move > 0),
        isPeriodic(P, Axis) ? FactorOver(N - 1 - std::abs(Move), Move < 0) : 0);
  Point Starts = Count;
  Starts[Axis] = 1;
  forEachPoint({}, Starts, [&](const Point &Start) {
    double *First = &Sizes[Start];
    for (int64_t At = 0; At < N; ++At)
      Line[At] = First[At * Stride];
    for (int64_t From = 0; From < N; ++From)
      for (int64_t To = 0; To < N; ++To)
        First[To * Stride] = std::max(First[To * Stride],
                                      Line[From] * Factors[To - From + N - 1]);
  });
}

bool staysBelowNoise(const Problem &P, const Job &Work,
                     bool DirichletCellsExist) {
  CoarseGrid Coarse(P);
  const auto AddLevel = [&](const Field &Level) {
    Coarse.addAll(
        [&](const Segment &S, double *To) { readSegment(Level, S, To); }, 1);
  };
  AddLevel(Work.Current);
  if (P.HasPrevious)
    AddLevel(Work.Previous);
  if (DirichletCellsExist && !P.DirichletAt)
    for (const Field &Values : Work.Dirichlet)
      forEachDirichletCell(
          P, [&](const Point &X) { Coarse.add(X, std::abs(Values.get(X))); });
  else
    Coarse.addAtDirichletEnds(Coarse.range().Hi > 0 ? Coarse.range().Hi : 1);

  // No method's error is below that of a transform. Cases within a factor of 3
  // of the threshold are left to the accuracy test itself.
  const double NoiseLevel =
      TransformNoise * CellErrorMargin / cellTolerance(Work.Current) / 3;
  const auto HasBlockBelowNoise = [&] {
    const Range Sizes = Coarse.range();
    return Sizes.Lo <= NoiseLevel * Sizes.Hi;
  };
  if (!HasBlockBelowNoise())
    return false;
  if (hasSource(P))
    Coarse.addAll([&](const Segment &S,
                      double *To) { readSource(P, Work.Context, S, To); },
                  Work.Steps);
  const std::array<Motion, Rank> Motions = Coarse.motions(Work.Context);
  for (int Axis = 0; Axis < Rank; ++Axis)
    Coarse.spread(Axis, Motions[Axis], Work.Steps);
  return HasBlockBelowNoise();
}

double forecastSeconds(const Problem &P) {
  const double PerCell = 1.5e-9 * (1 + P.HasPrevious) + (P.SourceAt ? 5e-9 : 0);
  return 200e-6 + volume(P.Extent) * PerCell / P.Team.Threads;
}

} // namespace stencilc::spectral
