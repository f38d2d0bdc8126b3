#include "Experiment.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>

namespace stencilc::test {

void runTeam(int Threads, void (*Work)(void *), void *Context) {
  std::vector<std::jthread> Others;
  for (int Thread = 1; Thread < Threads; ++Thread)
    Others.emplace_back(Work, Context);
  Work(Context);
}

double noise(const Coordinates &X, long long Seed) {
  uint64_t Bits = Seed + 7;
  for (const long long Part : X) {
    Bits = (Bits + Part + 99) * 0x9e3779b97f4a7c15;
    Bits = (Bits ^ Bits >> 29) * 0xbf58476d1ce4e5b9;
    Bits ^= Bits >> 32;
  }
  return std::ldexp(Bits >> 11, -53);
}

std::vector<stencilc_tap> star(int Axes, long double Low, long double High) {
  std::vector<stencilc_tap> Taps = {{{}, 0, 1 - Axes * (Low + High)}};
  for (int Axis = 0; Axis < Axes; ++Axis)
    for (const int Offset : {-1, 1}) {
      Taps.push_back({{}, 0, Offset < 0 ? Low : High});
      Taps.back().offset[Axis] = Offset;
    }
  return Taps;
}

size_t Experiment::index(const Coordinates &X) const {
  size_t Index = 0;
  for (size_t Axis = 0; Axis < Extent.size(); ++Axis)
    Index = Index * (Extent[Axis] + 2 * Halo) + X[Axis] + Halo;
  return Index;
}

void Experiment::forEachPoint(
    long long Margin,
    const std::function<void(const Coordinates &)> &Body) const {
  Coordinates Lo{}, Hi = {1, 1, 1}, X;
  for (size_t Axis = 0; Axis < Extent.size(); ++Axis) {
    Lo[Axis] = -Margin;
    Hi[Axis] = Extent[Axis] + Margin;
  }
  for (X[0] = Lo[0]; X[0] < Hi[0]; ++X[0])
    for (X[1] = Lo[1]; X[1] < Hi[1]; ++X[1])
      for (X[2] = Lo[2]; X[2] < Hi[2]; ++X[2])
        Body(X);
}

static std::vector<double> startOf(const Experiment &E, int Array) {
  std::vector<double> Cells;
  E.forEachPoint(E.Halo, [&](const Coordinates &X) {
    Cells.push_back(E.Start(X, Array));
  });
  return Cells;
}

static bool isSecondOrder(const Experiment &E) {
  return std::ranges::any_of(E.Taps, &stencilc_tap::age);
}

void Experiment::reset() {
  for (const stencilc_tap &T : Taps)
    for (const int Offset : T.offset)
      Halo = std::max<long long>(Halo, std::abs(Offset));
  Arrays.resize(DirichletArrays);
  for (int Array = 0; Array < DirichletArrays; ++Array)
    Arrays[Array] = startOf(*this, Array);
  if (isSecondOrder(*this))
    Previous = startOf(*this, -1);
}

static Coordinates importPoint(const Experiment &E, const long long *Point) {
  Coordinates X{};
  std::copy_n(Point, E.Extent.size(), X.begin());
  return X;
}

/// Visits the cells outside the interior, without walking through it.
static void storeDirichletValues(void *Context, long long Step,
                                 const stencilc_field *Cells) {
  const auto &E = *static_cast<const Experiment *>(Context);
  for (size_t Axis = 0; Axis < E.Extent.size(); ++Axis) {
    Experiment Side{E.Extent, {}};
    Side.Extent[Axis] = 0;
    Side.forEachPoint(E.Halo, [&](Coordinates X) {
      X[Axis] += X[Axis] >= 0 ? E.Extent[Axis] : 0;
      char *At = static_cast<char *>(Cells->base);
      for (int Other = 0; Other < 3; ++Other)
        At += X[Other] * Cells->stride[Other];
      *reinterpret_cast<double *>(At) = E.DirichletAt(X, Step);
    });
  }
}

stencilc_problem Experiment::problem() const {
  stencilc_problem P{};
  P.size = sizeof P;
  P.axes = Extent.size();
  for (int Axis = 0; Axis < P.axes; ++Axis) {
    P.interior.hi[Axis] = Extent[Axis];
    std::ranges::copy(Boundaries[Axis], P.walls[Axis]);
  }
  P.tap_count = Taps.size();
  P.taps = Taps.data();
  P.source = Source;
  if (SourceAt)
    P.source_at = [](void *Context, const long long *Point) {
      const auto &E = *static_cast<const Experiment *>(Context);
      return E.SourceAt(importPoint(E, Point));
    };
  if (WeightAt)
    P.weights_at = [](void *Context, const long long *Point,
                      long double *Weights) {
      const auto &E = *static_cast<const Experiment *>(Context);
      for (size_t Tap = 0; Tap < E.Taps.size(); ++Tap)
        Weights[Tap] = E.WeightAt(importPoint(E, Point), Tap);
    };
  if (DirichletAt)
    P.drive = storeDirichletValues;
  P.method = Method;
  P.threads = Threads;
  P.team = runTeam;
  return P;
}

stencilc_state Experiment::state() {
  const auto FieldOf = [&](std::vector<double> &Cells) {
    stencilc_field F{Cells.data() + index({}), {}, sizeof(double), 0, 0};
    for (size_t Axis = 0; Axis < Extent.size(); ++Axis) {
      Coordinates Next{};
      Next[Axis] = 1;
      F.stride[Axis] = (index(Next) - index({})) * sizeof(double);
    }
    return F;
  };
  Fields.resize(Arrays.size());
  std::ranges::transform(Arrays, Fields.begin(), FieldOf);
  stencilc_state S{};
  S.size = sizeof S;
  S.current = Fields[0];
  if (!Previous.empty())
    S.previous = FieldOf(Previous);
  S.wall_count = DirichletArrays;
  S.walls = Fields.data();
  S.context = this;
  S.step_seconds = StepSeconds;
  return S;
}

PlanHandle Experiment::plan() const {
  const stencilc_problem P = problem();
  stencilc_plan *Plan = nullptr;
  stencilc_plan_create(&P, &Plan);
  return {Plan, stencilc_plan_destroy};
}

stencilc_status Experiment::advance(long long Steps) {
  reset();
  const stencilc_state S = state();
  return stencilc_plan_advance(plan().get(), &S, Steps);
}

stencilc_status Experiment::steady() {
  reset();
  const stencilc_state S = state();
  return stencilc_plan_steady(plan().get(), &S);
}

/// The cell that a read outside the interior finds.
static Coordinates sourceOf(const Experiment &E, Coordinates X) {
  for (size_t Axis = 0; Axis < E.Extent.size(); ++Axis) {
    const long long N = E.Extent[Axis];
    const bool High = X[Axis] >= N;
    const long long Distance = High ? X[Axis] - N + 1 : -X[Axis];
    const stencilc_wall Kind = E.Boundaries[Axis][High];
    if (Distance <= 0 || Kind == Dirichlet)
      continue;
    const long long Depth = Kind == CellNeumann     ? Distance - 1
                            : Kind == VertexNeumann ? Distance
                                                    : N - Distance;
    X[Axis] = High ? N - 1 - Depth : Depth;
  }
  return X;
}

Experiment::Exact Experiment::loop(long long Steps) const {
  const auto Widen = [&](int Array) {
    const std::vector<double> Cells = startOf(*this, Array);
    return std::vector<long double>(Cells.begin(), Cells.end());
  };
  Exact Out{Widen(0), Widen(-1), {}};
  std::vector<size_t> Interior;
  std::vector<bool> Inside(Out.Current.size());
  std::vector<long double> Weights, Added;
  forEachPoint(0, [&](const Coordinates &X) {
    Interior.push_back(index(X));
    Inside[index(X)] = true;
    Added.push_back(Source + (SourceAt ? SourceAt(X) : 0));
    for (size_t T = 0; T < Taps.size() && (WeightAt || Added.size() == 1); ++T)
      Weights.push_back(WeightAt ? WeightAt(X, T) : Taps[T].weight);
  });
  std::vector<std::pair<size_t, Coordinates>> Ghosts;
  forEachPoint(Halo, [&](const Coordinates &X) {
    if (!Inside[index(X)])
      Ghosts.emplace_back(index(X), sourceOf(*this, X));
  });
  std::vector<size_t> Shifts(Taps.size());
  std::ranges::transform(Taps, Shifts.begin(), [&](const stencilc_tap &T) {
    return index({T.offset[0], T.offset[1], T.offset[2]}) - index({});
  });

  for (long long Step = 0; Step < Steps; ++Step) {
    for (const auto &[Cell, From] : Ghosts)
      Out.Current[Cell] = Inside[index(From)] ? Out.Current[index(From)]
                          : DirichletAt       ? DirichletAt(From, Step)
                                        : Start(From, Step % DirichletArrays);
    const std::array Levels = {Out.Current.data(), Out.Previous.data()};
    long double Change = 0;
    for (size_t At = 0; At < Interior.size(); ++At) {
      const size_t Cell = Interior[At];
      const long double *Weight = &Weights[WeightAt ? At * Taps.size() : 0];
      long double Sum = Added[At];
      for (size_t T = 0; T < Taps.size(); ++T)
        Sum += Weight[T] * Levels[Taps[T].age][Cell + Shifts[T]];
      Change = std::max(Change, std::abs(Sum - Levels[0][Cell]));
      Levels[1][Cell] = Sum;
    }
    Out.Changes.push_back(Change);
    std::swap(Out.Current, Out.Previous);
  }
  return Out;
}

double Experiment::error(const Exact &Wanted) const {
  long double Largest = 0, Error = 0;
  const auto Compare = [&](double Got, long double Want) {
    Largest = std::max(Largest, std::abs(Want));
    Error = std::isfinite(Got - Want) ? std::max(Error, std::abs(Got - Want))
                                      : INFINITY;
  };
  forEachPoint(0, [&](const Coordinates &X) {
    Compare(Arrays[0][index(X)], Wanted.Current[index(X)]);
    if (!Previous.empty())
      Compare(Previous[index(X)], Wanted.Previous[index(X)]);
  });
  return Error == 0 ? 0 : Error / Largest;
}

bool Experiment::unchanged() const {
  const auto Same = [&](const std::vector<double> &Cells, int Array) {
    return std::memcmp(Cells.data(), startOf(*this, Array).data(),
                       Cells.size() * sizeof(double)) == 0;
  };
  return Same(Arrays[0], 0) && (Previous.empty() || Same(Previous, -1));
}

} // namespace stencilc::test
