#include "predict/Predictor.h"

#include <cmath>
#include <cstdlib>

namespace stencilc::runtime {

const char *missingHardware(stencilc_strategy Strategy, const Machine &M) {
  if (Strategy < STENCILC_RECT || Strategy > STENCILC_NONCONVEX)
    return nullptr;
  if (M.CacheLevels < 2)
    return "several levels of cache";
  return Strategy != STENCILC_RECT && M.Cores < 2 ? "several cores" : nullptr;
}

std::vector<Candidate> rank(const Run &R, Int Steps, const Request &Asked,
                            const Machine &) {
  const int Axes = R.Region->axes;
  double Points = 0;
  for (int Stage = 0; Stage < R.Region->stage_count; ++Stage)
    Points += pointsIn(R, Stage, 0);
  Configuration C{.Threads = Points > 2e4 || Asked.Forced ? Asked.Threads : 1};
  if (Asked.Forced >= STENCILC_RECT && Asked.Forced <= STENCILC_NONCONVEX) {
    C.Strategy = Asked.Forced;
  } else if (Asked.Forced != STENCILC_SWEEP && Points > 1e6 && Steps > 1) {
    for (const auto S : {STENCILC_RECT, STENCILC_PARTIAL_DIAMOND})
      if (R.Region->strategies >> S & 1)
        C.Strategy = S;
  }
  if (!canTile(R, C.Strategy))
    C.Strategy = STENCILC_SWEEP;
  if (C.Strategy != STENCILC_SWEEP) {
    C.Tile = Axes == 1   ? TileSizes{1024, 16384}
             : Axes == 2 ? TileSizes{128, 128, 512}
                         : TileSizes{32, 32, 32, 1024};
    C.Front[0] = Axes == 1 ? 1024 : 4;
  }
  for (int Place = 0; Place <= Axes; ++Place)
    if (Asked.Tile[Place])
      C.Tile[Place] = Asked.Tile[Place];
  if (const char *Text = std::getenv("STENCILC_FRONT"))
    std::copy_n(parseTileSizes(Text)->begin(), 3, C.Front.begin());
  if (C.Strategy == STENCILC_MWD && Asked.GroupSize)
    C.GroupSize = Asked.GroupSize;
  return {{C, Points * 3e-10}};
}

Choice predict(const Run &R, Int Steps, const Request &Asked) {
  const Candidate Best = rank(R, Steps, Asked, thisMachine())[0];
  return {Best.Setting,
          Best.StepSeconds,
          {Best.Setting.Threads},
          R.Region->witness >= 0 && Best.Setting.Strategy != STENCILC_SWEEP
              ? 32
              : 0};
}

} // namespace stencilc::runtime
