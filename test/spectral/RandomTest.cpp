// Seeded problems of every kind, unstable ones included. Each is either refused
// with its arrays unchanged, or within the bound of the extended-precision
// loop. STENCILC_TEST_SEEDS=N runs N of each kind.
#include "Experiment.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

using namespace stencilc::test;

namespace {

enum Kind {
  Symmetric,
  Torus,
  Drift,
  Wave,
  TimeDependent,
  Line,
  Variable,
  Wide,
  Arbitrary
};
constexpr std::array KindNames = {"Symmetric", "Torus",         "Drift",
                                  "Wave",      "TimeDependent", "Line",
                                  "Variable",  "Wide",          "Arbitrary"};

class Generator {
public:
  Generator(Kind Which, int Seed) : Which(Which), Engine(Seed * 16 + Which) {}
  Experiment make();
  long long steps(const Experiment &E);

private:
  double real(double Lo, double Hi) {
    return Lo + (Hi - Lo) * std::ldexp(Engine() >> 11, -53);
  }
  double scale(double Lo, double Hi) {
    return Lo * std::pow(Hi / Lo, real(0, 1));
  }
  int below(int Count) { return Engine() % Count; }
  bool oneIn(int Count) { return below(Count) == 0; }

  void chooseGrid(Experiment &E, int Radius);
  void chooseWeights(Experiment &E, int Radius);
  void varyWeights(Experiment &E);
  void chooseData(Experiment &E);

  Kind Which;
  std::mt19937_64 Engine;
};

void Generator::chooseGrid(Experiment &E, int Radius) {
  const int Axes = Which == Line ? 1 : 1 + below(3);
  const double Longest =
      std::array{Which == Variable ? 5000 : 2500, 110, 22}[Axes - 1];
  for (int Axis = 0; Axis < Axes; ++Axis) {
    const double Shortest = Which == Line || Which == Drift ? Longest / 8 : 1;
    E.Extent.push_back(scale(Shortest, Longest));
    if (Which == Torus ? !oneIn(4) : Which != Line && oneIn(6))
      E.Boundaries[Axis] = {Periodic, Periodic};
    else if (Which == Drift || Which == Wide ? oneIn(6) : oneIn(2))
      for (stencilc_wall &End : E.Boundaries[Axis])
        End = std::array{Dirichlet, CellNeumann, VertexNeumann}[below(3)];
    if (E.Boundaries[Axis] != Ends{})
      E.Extent[Axis] += Radius;
  }
}

/// A star or a product of weights along each axis, scaled to a sum near 1.
void Generator::chooseWeights(Experiment &E, int Radius) {
  const int Axes = E.Extent.size();
  std::array<std::map<int, double>, 3> Along;
  for (int Axis = 0; Axis < Axes; ++Axis) {
    const bool Wraps = E.Boundaries[Axis][0] == Periodic;
    const bool Skew =
        Which == Line || Which == Arbitrary || (Which == Torus && Wraps) ||
        ((Which == Drift || oneIn(8)) && E.Boundaries[Axis] == Ends{});
    const double Ratio = !Skew      ? 1
                         : oneIn(2) ? 1 + real(-4, 4) / (E.Extent[Axis] + 4)
                         : oneIn(8) ? 0
                                    : real(-0.1, 2);
    Along[Axis][0] = oneIn(5) ? 0 : scale(0.5, 30);
    for (int Offset = 1; Offset <= (Which != Torus || Wraps ? Radius : 1);
         ++Offset) {
      const double Weight = Offset == 1 ? real(0.3, 1) : real(-0.05, 0.2);
      Along[Axis][Offset] = Weight * (Which == Wide ? 1 : Ratio);
      Along[Axis][-Offset] = Weight;
    }
  }
  const bool Box = Which != Variable && (Axes < 3 || Radius == 1) && oneIn(3);
  long double Sum = 0;
  Experiment{std::vector<long long>(Axes, 1), {}}.forEachPoint(
      Radius, [&](const Coordinates &O) {
        double Weight = 1;
        for (int Axis = 0; Axis < Axes; ++Axis)
          if (Box || O[Axis] || (O == Coordinates{} && Axis == 0))
            Weight *= Along[Axis][O[Axis]];
        if (!Box && std::ranges::count(O, 0) < 2)
          return;
        Weight *= Which == Arbitrary ? real(-0.3, 1) : 1;
        E.Taps.push_back({{int(O[0]), int(O[1]), int(O[2])}, 0, Weight});
        Sum += Weight;
      });
  const double Gain = oneIn(2)   ? 1
                      : oneIn(8) ? real(-1.2, 1.2)
                                 : 1 + real(-1, 0.1) * scale(1e-9, 1e-2);
  const bool Second = Which == Wave || (Which == Torus && oneIn(8));
  const double Older = !Second ? 0 : oneIn(2) ? -1 : -1 + scale(1e-6, 1);
  const double Speed = Second ? real(0.05, 2.1) : 1;
  for (stencilc_tap &T : E.Taps)
    T.weight = static_cast<double>(T.weight * Gain * Speed / Sum);
  if (Second) {
    E.Taps.push_back({{}, 0, 1.0L - Older - Speed});
    E.Taps.push_back({{}, 1, Older});
  }
}

/// Conduction through a random material with a random capacity, and at times
/// holes whose cells keep the value of this level or of the previous one.
void Generator::varyWeights(Experiment &E) {
  E.Taps = star(E.Extent.size(), 0, 0);
  const int MaskedAge = below(2), Seed = below(1000);
  const double Holes = oneIn(2) ? 0 : 0.05, Rough = oneIn(8) ? 0.5 : 0;
  E.Taps.push_back({{}, MaskedAge, 0});
  E.WeightAt = [=, Taps = E.Taps, Extent = E.Extent](const Coordinates &X,
                                                     int Tap) -> long double {
    if (const bool Hole = noise(X, Seed) < Holes;
        Hole || Tap == std::ssize(Taps) - 1)
      return Hole && Tap == std::ssize(Taps) - 1;
    const auto Flow = [&](int Number) {
      Coordinates Y = X;
      for (size_t Axis = 0; Axis < Extent.size(); ++Axis)
        Y[Axis] =
            (Y[Axis] + Taps[Number].offset[Axis] + Extent[Axis]) % Extent[Axis];
      return (noise(X, Seed + 1) + noise(Y, Seed + 1) +
              Rough * noise(X, Number)) /
             (2.5 + noise(X, Seed + 2)) / (2.0 * Extent.size());
    };
    long double Rest = 1;
    for (int Number = 1; Tap == 0 && Number + 1 < std::ssize(Taps); ++Number)
      Rest -= Flow(Number);
    return Tap ? Flow(Tap) : Rest;
  };
}

void Generator::chooseData(Experiment &E) {
  E.DirichletArrays = oneIn(2) ? 1 : oneIn(4) ? 3 + below(2) : 2;
  E.Threads = 1 + below(3);
  const double Size = scale(1e-6, 1e6), Mean = oneIn(2) ? 0 : real(-2, 2);
  const double BoundaryScale = oneIn(4) ? 0 : 1, Density = oneIn(6) ? 0.02 : 1;
  const int Seed = below(1000);
  E.Start = [=, Extent = E.Extent](const Coordinates &X, int Array) {
    double Factor = noise(X, Seed) < Density ? Size : 0;
    for (size_t Axis = 0; Axis < Extent.size(); ++Axis)
      Factor *= X[Axis] < 0 || X[Axis] >= Extent[Axis] ? BoundaryScale : 1;
    return Factor * (Mean + noise(X, Seed + Array + 2));
  };
  if (oneIn(4))
    E.Source = Size * scale(1e-6, 1);
  if (oneIn(4))
    E.SourceAt = [=, Strength = Size * scale(1e-6, 1)](const Coordinates &X) {
      return Strength * (noise(X, Seed + 9) - 0.5);
    };
  if (Which == TimeDependent || (Which == Line && oneIn(2)))
    E.DirichletAt = [=](const Coordinates &X, long long Step) {
      return Size * (Mean + noise(X, Step));
    };
}

Experiment Generator::make() {
  Experiment E;
  const int Radius = Which == Wide ? 2
                     : Which == Torus || Which == Line || Which == Arbitrary
                         ? 1 + below(2)
                         : 1;
  chooseGrid(E, Radius);
  chooseWeights(E, Radius);
  if (Which == Variable)
    varyWeights(E);
  chooseData(E);
  return E;
}

long long Generator::steps(const Experiment &E) {
  double Work = E.Taps.size();
  for (const long long Points : E.Extent)
    Work *= Points + 2;
  const double Most = std::max(2.0, 1e7 / (Work + 100));
  return oneIn(4) ? scale(1, Most) : real(Most / 8, Most) + 1;
}

class RandomTest : public testing::TestWithParam<int> {};

TEST_P(RandomTest, EveryAcceptedResultIsWithinTheBound) {
  const auto Which = static_cast<Kind>(GetParam());
  const char *Asked = std::getenv("STENCILC_TEST_SEEDS");
  const int Seeds = Asked ? std::stoi(Asked) : 100;
  std::map<std::string, int> Statuses;
  double Worst = 0;
  for (int Seed = 0; Seed < Seeds; ++Seed) {
    Generator Random(Which, Seed);
    Experiment E = Random.make();
    const long long Steps = Random.steps(E);
    const stencilc_status Status = E.advance(Steps);
    ++Statuses[stencilc_status_name(Status)];
    if (Status != STENCILC_OK) {
      EXPECT_TRUE(E.unchanged()) << "seed " << Seed;
      continue;
    }
    const double Error = E.error(E.loop(Steps));
    EXPECT_LE(Error, 1e-11) << "seed " << Seed << ", " << Steps << " steps on "
                            << testing::PrintToString(E.Extent);
    Worst = std::max(Worst, Error);
  }
  std::cout << testing::PrintToString(Statuses) << ", worst " << Worst << '\n';
  // Refusing everything must not pass for being right.
  EXPECT_GE(Statuses["ok"], Seeds / (Which == Arbitrary ? 10 : 3));
  EXPECT_EQ(Statuses["invalid"], 0);
}

INSTANTIATE_TEST_SUITE_P(Kinds, RandomTest,
                         testing::Range(0, static_cast<int>(KindNames.size())),
                         [](const auto &Info) {
                           return KindNames[Info.param];
                         });

} // namespace
