#include "tiling/Tiling.h"

#include <gtest/gtest.h>

namespace stencilc::tiling {
namespace {

/// The longest list of boxes among the tiles near the origin.
size_t longestTile(const IterationSpace &Space, const Tiling &T, Int Steps) {
  size_t Longest = 0;
  std::vector<TileBox> Boxes;
  for (int Rising = 0; Rising < 8; ++Rising)
    for (int Falling = -6; Falling < 6; ++Falling)
      for (int Band = 0; Band < 4; ++Band) {
        listBoxes(Space, T, {Rising, Falling, Band}, {0, Steps}, Boxes);
        Longest = std::max(Longest, Boxes.size());
      }
  return Longest;
}

// Memory for packed tiles is sized by this bound.
TEST(TileBounds, HoldWhereverARunOfDiamondsInBandsIsResumed) {
  constexpr Int Width = 50, Band = 15, Steps = 60;
  IterationSpace Space;
  Space.Hull = {{0, 0, 0}, {200, 1, 1}};
  Space.Domains = {Space.Hull};
  Tiling Diamonds;
  Diamonds.Dimensions = {{{1, {1}, {}, nullptr}, Width},
                         {{1, {-1}, {}, nullptr}, Width},
                         {TimeHyperplane, Band}};
  for (Int Elapsed = 0; Elapsed < Width; ++Elapsed) {
    const Tiling T = Diamonds.after(Elapsed);
    EXPECT_EQ(longestTile(Space, T, Steps), size_t{Band}) << Elapsed;
    EXPECT_GE(mostBoxes(Space, T, Steps), size_t{Band}) << Elapsed;
  }
}

} // namespace
} // namespace stencilc::tiling
