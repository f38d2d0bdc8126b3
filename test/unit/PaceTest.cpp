#include "invocation/Pace.h"

#include <gtest/gtest.h>

namespace stencilc::runtime {

TEST(Pace, AShortRunIsOneBatch) {
  EXPECT_EQ(Pace().steps(1000, 1e-4, 32), 1000);
}

TEST(Pace, ALongRunGoesInWholeTiles) {
  EXPECT_EQ(Pace().steps(Unbounded, 1.0 / 1024, 1), 256);
  EXPECT_EQ(Pace().steps(Unbounded, 1.0 / 1024, 48), 240);
}

TEST(Pace, SlowStepsGoInBandsOfTwoTiles) {
  EXPECT_EQ(Pace().steps(1000, 10, 1), 1);
  EXPECT_EQ(Pace().steps(1000, 10, 16), 32);
}

TEST(Pace, AShortRemainderJoinsTheLastBatch) {
  EXPECT_EQ(Pace().steps(40, 10, 16), 40);
}

} // namespace stencilc::runtime
