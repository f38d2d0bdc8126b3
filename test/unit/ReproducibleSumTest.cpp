#include "cpu/ReproducibleSum.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

using stencilc::runtime::ReproducibleSum;

static double reproducibleSumOf(const std::vector<double> &Terms, int Parts) {
  std::vector<ReproducibleSum> Partial(Parts);
  for (size_t Place = 0; Place < Terms.size(); ++Place)
    Partial[Place % Parts].add(Terms[Place]);
  ReproducibleSum Total;
  for (const ReproducibleSum &Each : Partial)
    Total.add(Each);
  return Total.value();
}

TEST(ReproducibleSum, IgnoresOrderAndGrouping) {
  std::mt19937 Random(1);
  std::vector<double> Terms(1000);
  long double Expected = 0;
  for (double &Each : Terms) {
    Each = std::ldexp(std::uniform_real_distribution(-1.0, 2.0)(Random),
                      static_cast<int>(Random() % 300) - 150);
    Expected += Each;
  }
  const double First = reproducibleSumOf(Terms, 1);
  EXPECT_NEAR(First / Expected, 1, 1e-15);
  for (int Parts = 2; Parts < 20; ++Parts) {
    std::ranges::shuffle(Terms, Random);
    EXPECT_EQ(reproducibleSumOf(Terms, Parts), First);
  }
}

TEST(ReproducibleSum, KeepsALoneTerm) {
  using Limits = std::numeric_limits<double>;
  for (const double Term : {0.1, -1e300, Limits::max(), Limits::denorm_min(),
                            -Limits::infinity(), 0.0, -0.0}) {
    const double Sum = reproducibleSumOf({-0.0, Term}, 2);
    EXPECT_EQ(Sum, Term);
    EXPECT_EQ(std::signbit(Sum), std::signbit(Term));
  }
  EXPECT_TRUE(std::isnan(reproducibleSumOf({1, Limits::quiet_NaN()}, 1)));
}
