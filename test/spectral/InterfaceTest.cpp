// The C interface: each method on a case made for it, and every refusal.
#include "Experiment.h"

#include <fftw3.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cerrno>
#include <cfenv>
#include <cmath>
#include <fstream>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

using namespace stencilc::test;

namespace {

void expectAccurate(Experiment E, long long Steps, double Bound = 1e-12) {
  ASSERT_EQ(E.advance(Steps), STENCILC_OK);
  EXPECT_LE(E.error(E.loop(Steps)), Bound);
}

void expectRefused(Experiment E, long long Steps, stencilc_status Why) {
  EXPECT_STREQ(stencilc_status_name(E.advance(Steps)),
               stencilc_status_name(Why));
  EXPECT_TRUE(E.unchanged());
}

/// Random inside, and `Outside` outside.
auto insideOnly(const Experiment &E, double Outside = 0) {
  return [=, Extent = E.Extent](const Coordinates &X, int Array) {
    for (size_t Axis = 0; Axis < Extent.size(); ++Axis)
      if (X[Axis] < 0 || X[Axis] >= Extent[Axis])
        return Outside;
    return noise(X, Array);
  };
}

/// Conduction with a conductivity that varies from point to point.
Experiment material(long long Points) {
  Experiment E{{Points, Points}, star(2, 0, 0)};
  E.WeightAt = [Taps = E.Taps](const Coordinates &X, int Tap) {
    long double Sum = 0;
    for (int Other = 1; Other < 5; ++Other) {
      const Coordinates Y = {X[0] + Taps[Other].offset[0],
                             X[1] + Taps[Other].offset[1]};
      Sum += Tap == 0 || Tap == Other
                 ? 0.05 + 0.09 * (noise(X, 5) + noise(Y, 5))
                 : 0;
    }
    return Tap ? Sum : 1 - Sum;
  };
  return E;
}

TEST(Interface, LeavesTheCallersArithmeticAlone) {
  Experiment E{{200, 200}, star(2, 0.25, 0.25)};
  E.Threads = 2;
  E.reset();
  const PlanHandle Plan = E.plan();
  const stencilc_state State = E.state();
  std::fenv_t Saved;
  std::feholdexcept(&Saved);
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
  errno = EPIPE;
  const stencilc_status Status = stencilc_plan_advance(Plan.get(), &State, 300);
  const int Error = errno, Flags = std::fetestexcept(FE_ALL_EXCEPT),
            Direction = std::fegetround();
  std::fesetenv(&Saved);
  ASSERT_EQ(Status, STENCILC_OK);
  EXPECT_EQ(Error, EPIPE);
  EXPECT_EQ(Flags, 0);
  EXPECT_EQ(Direction, FE_UPWARD);
  EXPECT_LE(E.error(E.loop(300)), 1e-12);
}

TEST(Transforms, ServeEveryPairOfEndsWithEveryAlgorithm) {
  // A matrix for 30, the period for 255 to 257 in turn, and a chirp otherwise.
  for (const long long Points : {30, 255, 256, 257, 419})
    for (const stencilc_wall Low :
         {Dirichlet, CellNeumann, VertexNeumann, Periodic})
      for (const stencilc_wall High :
           {Dirichlet, CellNeumann, VertexNeumann, Periodic})
        if ((Low == Periodic) == (High == Periodic)) {
          SCOPED_TRACE(testing::Message() << Points << ' ' << Low << High);
          expectAccurate({{Points, 17}, star(2, 0.2, 0.2), {{{Low, High}}}},
                         21);
          expectAccurate({{Points}, star(1, 0.5, 0.5), {{{Low, High}}}}, 301);
        }
}

TEST(Transforms, KeepTheLowBitsOfAnEigenvalue) {
  // On a periodic axis a cosine is one mode, so its decay has a closed form.
  constexpr long long Points = 100000, Steps = 1000000000;
  const long double Angle = 2 * std::acos(-1.0L) / Points;
  Experiment E{{Points}, star(1, 0.25, 0.25), {{{Periodic, Periodic}}}};
  E.Start = [&](const Coordinates &X, int) { return std::cos(Angle * X[0]); };
  ASSERT_EQ(E.advance(Steps), STENCILC_OK);
  const double Decay =
      std::exp(Steps * std::log1p(-std::pow(std::sin(Angle / 2), 2)));
  for (const long long X : {0, 1234, 50000})
    EXPECT_NEAR(E.Arrays[0][E.index({X})], Decay * std::cos(Angle * X), 1e-14);
}

TEST(Transforms, FollowAStrongDecay) {
  Experiment E{{40, 40}, star(2, 0.2, 0.2)};
  E.Taps[0].weight = 0.19;
  E.Start = insideOnly(E);
  expectAccurate(E, 8000);
}

TEST(Transforms, LoseMassIfTheWeightsDo) {
  Experiment E{{50}, star(1, 0.33333, 0.33333), {{{CellNeumann, CellNeumann}}}};
  E.Taps[0].weight = 0.33333;
  expectAccurate(E, 100000);
}

TEST(Transforms, ServeLongLines) {
  expectAccurate({{70001}, star(1, 0.25, 0.25)}, 150);
  // Few modes are alive, so these are transformed in sections.
  for (const Ends &Boundaries : {Ends{Dirichlet, Dirichlet},
                                 {VertexNeumann, CellNeumann},
                                 {Periodic, Periodic}})
    expectAccurate({{2500}, star(1, 0.25, 0.25), {Boundaries}}, 12000);
  Experiment Wave{{70001}, star(1, 0.5, 0.5)};
  Wave.Taps[0].weight += 1;
  Wave.Taps.push_back({{}, 1, -1});
  Wave.Source = 1e-3;
  expectAccurate(Wave, 150);
}

TEST(Drift, IsFoldedInEveryDimension) {
  expectAccurate({{300}, star(1, 0.3, 0.2)}, 40000);
  expectAccurate({{70, 60}, star(2, 0.1, 0.3)}, 500);
  expectAccurate({{20, 22, 24}, star(3, 0.2, 0.05)}, 60);
}

TEST(DirichletValues, MayChangeWithTimeInEveryDimension) {
  for (Experiment E : {Experiment{{900}, star(1, 0.35, 0.1)},
                       Experiment{{40, 50}, star(2, 0.21, 0.2)},
                       Experiment{{12, 13, 14}, star(3, 0.1, 0.1)}}) {
    E.DirichletAt = noise;
    expectAccurate(E, 1500);
  }
}

TEST(Plans, ServeManyCalls) {
  Experiment E{{33, 47}, star(2, 0.2, 0.2)};
  E.DirichletArrays = 2;
  E.reset();
  const PlanHandle Plan = E.plan();
  stencilc_state State = E.state();
  for (const long long Steps : {101, 7, 0, 101, 400}) {
    ASSERT_EQ(stencilc_plan_advance(Plan.get(), &State, Steps), STENCILC_OK);
    State.step += Steps;
    // A program that uses FFTW itself may do this at any time.
    fftw_cleanup();
  }
  EXPECT_EQ(stencilc_plan_method(Plan.get()), STENCILC_FFT);
  EXPECT_LE(E.error(E.loop(State.step)), 1e-13);
}

TEST(Plans, MayBeUsedOnSeveralThreadsAtOnce) {
  std::vector<std::jthread> Users;
  for (long long Points = 500; Points < 508; ++Points)
    Users.emplace_back(
        [=] { expectAccurate({{Points, 9}, star(2, 0.2, 0.2)}, 30); });
}

TEST(Results, KeepTheSignOfTheData) {
  Experiment E{{200, 200}, star(2, 0.1, 0.1)};
  E.Start = [](const Coordinates &X, int) { return X == Coordinates{9, 9}; };
  ASSERT_EQ(E.advance(100), STENCILC_OK);
  EXPECT_EQ(std::ranges::min(E.Arrays[0]), 0);
}

TEST(Chebyshev, ServesVariableWeights) {
  Experiment E = material(70);
  E.Threads = 3;
  E.reset();
  const PlanHandle Plan = E.plan();
  const stencilc_state State = E.state();
  ASSERT_EQ(stencilc_plan_advance(Plan.get(), &State, 2001), STENCILC_OK);
  EXPECT_EQ(stencilc_plan_method(Plan.get()), STENCILC_CHEBYSHEV);
  EXPECT_LE(E.error(E.loop(2001)), 1e-13);
}

TEST(Chebyshev, TilesAPeriodicAxis) {
  for (Experiment E :
       {Experiment{{9001}, star(1, 0.3, 0.3), {{{Periodic, Periodic}}}},
        Experiment{{90, 80},
                   star(2, 0.2, 0.2),
                   {{{Periodic, Periodic}, {CellNeumann, VertexNeumann}}}}}) {
    E.Method = STENCILC_CHEBYSHEV;
    E.Threads = 2;
    expectAccurate(E, 500);
  }
}

TEST(Chebyshev, GivesTheSameBitsWhateverTheTiles) {
  // Each grid is tiled even on one thread, and otherwise for three.
  for (const std::vector<long long> &Extent :
       {std::vector{40003LL}, {203LL, 101LL}, {51LL, 22LL, 19LL}})
    for (const stencilc_wall Condition : {Dirichlet, VertexNeumann, Periodic}) {
      SCOPED_TRACE(testing::Message() << Extent.size() << ' ' << Condition);
      Experiment Serial{Extent, star(Extent.size(), 0.1, 0.1)};
      Serial.Taps[0].weight -= 0.1;
      Serial.Taps.push_back({{-2}, 0, 0.05});
      Serial.Taps.push_back({{2}, 0, 0.05});
      Serial.Boundaries.fill({Condition, Condition});
      Serial.Method = STENCILC_CHEBYSHEV;
      Experiment Parallel = Serial;
      Parallel.Threads = 3;
      ASSERT_EQ(Serial.advance(60), STENCILC_OK);
      ASSERT_EQ(Parallel.advance(60), STENCILC_OK);
      EXPECT_TRUE(Serial.Arrays == Parallel.Arrays);
      EXPECT_LE(Serial.error(Serial.loop(60)), 1e-13);
    }
}

TEST(Chebyshev, RefusesACheckerboardThatOutlivesItsAccuracy) {
  Experiment E{{6, 6, 6}, star(3, 1.0 / 6, 1.0 / 6)};
  E.Boundaries.fill({Periodic, Periodic});
  E.Method = STENCILC_CHEBYSHEV;
  E.Start = [](const Coordinates &X, int) {
    return (X[0] + X[1] + X[2]) % 2 + 0.01 * noise(X, 0);
  };
  expectAccurate(E, 20000);
  expectRefused(E, 2000000, STENCILC_INACCURATE);
}

TEST(Steady, IsTheLimitOfTheLoop) {
  Experiment Heated{{14, 11}, star(2, 0.2, 0.2), {{{CellNeumann, Dirichlet}}}};
  Heated.SourceAt = [](const Coordinates &X) { return noise(X, 3); };
  Experiment Alternating{{12, 9}, star(2, 0.25, 0.25)};
  Alternating.DirichletArrays = 2;
  Experiment Damped{{15}, star(1, 0.3, 0.3)};
  Damped.Taps[0].weight += 0.9;
  Damped.Taps.push_back({{}, 1, -0.9});
  for (Experiment E :
       {Heated, Alternating, Damped, material(12),
        Experiment{{12, 9},
                   star(2, 0.125, 0.125),
                   {{{CellNeumann, CellNeumann}, {Periodic, Periodic}}}},
        Experiment{{12}, star(1, 0.375, 0.125), {{{Periodic, Periodic}}}},
        Experiment{{25}, star(1, 0.25, 0.25)},
        Experiment{{200}, star(1, 0.4, 0.1)},
        Experiment{{30, 20}, star(2, 0.3, 0.1)}}) {
    SCOPED_TRACE(testing::PrintToString(E.Extent));
    ASSERT_EQ(E.steady(), STENCILC_OK);
    EXPECT_LE(E.error(E.loop(12000)), 1e-12);
  }
}

TEST(Steady, IsRefusedIfThereIsNone) {
  Experiment Filling{{20}, star(1, 0.25, 0.25), {{{CellNeumann, CellNeumann}}}};
  Filling.Source = 1e-9;
  Experiment TimeDependent{{20}, star(1, 0.25, 0.25)};
  TimeDependent.DirichletAt = noise;
  Experiment Wave{{20}, star(1, 0.3, 0.3)};
  Wave.Taps[0].weight += 1;
  Wave.Taps.push_back({{}, 1, -1});
  const Experiment Oscillating{
      {20}, star(1, 0.5, 0.5), {{{Periodic, Periodic}}}};
  for (Experiment E : {Filling, TimeDependent, Wave, Oscillating}) {
    EXPECT_EQ(E.steady(), STENCILC_NO_LIMIT);
    EXPECT_TRUE(E.unchanged());
  }
}

stencilc_status count(Experiment &E, double Limit, long long Most,
                      long long &Steps) {
  E.reset();
  const stencilc_state State = E.state();
  return stencilc_plan_count(E.plan().get(), &State, Limit, Most, &Steps);
}

TEST(Count, FindsTheStepOfTheLoop) {
  Experiment Heated{{21, 30}, star(2, 0.25, 0.25)};
  Heated.Source = 1e-3;
  for (Experiment E :
       {Heated, material(25), Experiment{{300}, star(1, 0.3, 0.2)}}) {
    E.reset();
    const std::vector<double> Changes = E.loop(3000).Changes;
    for (const double Limit : {10.0, 0.1, 1e-3, 1e-6, 1e-9}) {
      long long Steps = -1;
      ASSERT_EQ(count(E, Limit, 3000, Steps), STENCILC_OK) << Limit;
      EXPECT_EQ(Steps, std::ranges::count_if(Changes, [&](double Change) {
                  return Change > Limit;
                }));
    }
    EXPECT_TRUE(E.unchanged());
  }
}

TEST(Count, LeavesACloseCallToTheLoop) {
  Experiment E{{21, 30}, star(2, 0.25, 0.25)};
  E.reset();
  long long Steps = 0;
  EXPECT_EQ(count(E, E.loop(500).Changes.back(), 3000, Steps),
            STENCILC_TOO_CLOSE);
}

TEST(Refusals, NameTheirCause) {
  expectRefused({{50, 50}, star(2, 0.3, 0.3)}, 1000, STENCILC_UNSTABLE);

  Experiment Cheap{{50, 50}, star(2, 0.2, 0.2)};
  Cheap.StepSeconds = 1e-6;
  expectRefused(Cheap, 20, STENCILC_STEPPING_WINS);

  Experiment Skewed{{50, 50}, star(2, 0.2, 0.2)};
  Skewed.Taps[0].weight -= 0.1;
  Skewed.Taps.push_back({{1, 1}, 0, 0.1});
  expectRefused(Skewed, 1000, STENCILC_NO_METHOD);

  // Everything drifts out, and what is left is far below the noise.
  Experiment Drained{{300}, star(1, 0.4, 0.1)};
  Drained.Start = insideOnly(Drained);
  expectRefused(Drained, 2000, STENCILC_INACCURATE);
}

TEST(Refusals, CoverValuesThatAreNotFinite) {
  for (const double Bad : {NAN, INFINITY})
    for (const long long Place : {-1, 7})
      for (Experiment E :
           {Experiment{{40, 40}, star(2, 0.2, 0.2)},
            Experiment{{40, 40}, star(2, 0.3, 0.1)},
            Experiment{{400}, star(1, 0.3, 0.1)}, material(40)}) {
        E.Start = [=](const Coordinates &X, int) {
          return X == Coordinates{Place} ? Bad : 1;
        };
        expectRefused(E, 100, STENCILC_NOT_FINITE);
      }
}

TEST(Refusals, CoverBrokenDescriptions) {
  const Experiment E{{8, 8}, star(2, 0.2, 0.2)};
  static constexpr stencilc_tap Distant = {{0, 1}, 1, 0.5};
  for (const auto Break : std::initializer_list<void (*)(stencilc_problem &)>{
           [](stencilc_problem &P) { P.size = 0; },
           [](stencilc_problem &P) { P.axes = 4; },
           [](stencilc_problem &P) { P.interior.hi[1] = 0; },
           [](stencilc_problem &P) { P.walls[0][1] = Periodic; },
           [](stencilc_problem &P) { P.taps = nullptr; },
           [](stencilc_problem &P) { P.taps = &Distant, P.tap_count = 1; },
           [](stencilc_problem &P) { P.method = stencilc_strategy(5); }}) {
    stencilc_problem P = E.problem();
    Break(P);
    stencilc_plan *Plan = nullptr;
    EXPECT_EQ(stencilc_plan_create(&P, &Plan), STENCILC_INVALID);
    EXPECT_EQ(Plan, nullptr);
  }
  const stencilc_state Empty{};
  EXPECT_EQ(stencilc_plan_advance(E.plan().get(), &Empty, 1), STENCILC_INVALID);
  EXPECT_EQ(stencilc_plan_advance(nullptr, &Empty, 1), STENCILC_INVALID);
}

/// Advances with only `Room` more bytes of address space, and exits with the
/// status if the arrays are as that promises.
[[noreturn]] void advanceWithin(Experiment E, long long Steps, double Room) {
  E.reset();
  const stencilc_state State = E.state();
  const PlanHandle Plan = E.plan();
  rlim_t Pages = 0;
  std::ifstream("/proc/self/statm") >> Pages;
  rlimit Before;
  getrlimit(RLIMIT_AS, &Before);
  const rlimit Tight = {Pages * getpagesize() + static_cast<rlim_t>(Room),
                        Before.rlim_max};
  setrlimit(RLIMIT_AS, &Tight);
  const stencilc_status Status =
      stencilc_plan_advance(Plan.get(), &State, Steps);
  setrlimit(RLIMIT_AS, &Before);
  std::_Exit(E.unchanged() == (Status != STENCILC_OK) ? Status : 99);
}

TEST(MemoryDeathTest, StaysWithinItsLimitsAndFailsCleanly) {
  // A fresh process, whose heap holds nothing spare.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  constexpr double Slack = 32e6;
  Experiment Plate{{2500, 2500}, star(2, 0.2, 0.2)};
  Plate.SourceAt = [](const Coordinates &X) { return X[0] * 1e-9; };
  EXPECT_EXIT(advanceWithin(Plate, 1000, 2 * 8 * 2500 * 2500 + Slack),
              testing::ExitedWithCode(STENCILC_OK), "");
  EXPECT_EXIT(advanceWithin(Plate, 1000, 1.5 * 8 * 2500 * 2500),
              testing::ExitedWithCode(STENCILC_OUT_OF_MEMORY), "");
  Experiment Rod{{2000002}, star(1, 0.2, 0.2)};
  Rod.SourceAt = Plate.SourceAt;
  EXPECT_EXIT(advanceWithin(Rod, 1000000000, 16 * 8 * 2000002),
              testing::ExitedWithCode(STENCILC_OK), "");
}

} // namespace
