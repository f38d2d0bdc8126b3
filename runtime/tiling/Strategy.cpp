#include "tiling/Strategy.h"

namespace stencilc::tiling {

constexpr Strategy AsWritten{.Name = "original",
                             .Kind = StrategyKind::AsWritten};
constexpr Strategy Fft{
    .Name = "fft", .Kind = StrategyKind::SkipsSteps, .Method = STENCILC_FFT};
constexpr Strategy Chebyshev{.Name = "chebyshev",
                             .Kind = StrategyKind::SkipsSteps,
                             .Method = STENCILC_CHEBYSHEV};

#define STRATEGY(Object) extern const Strategy Object;
#include "tiling/Strategies.def"
#undef STRATEGY

/// Null after the last. It needs no constructor, so a region that runs in
/// another's finds it ready.
static constinit std::array<const Strategy *, MostStrategies> Table = {
#define STRATEGY(Object) &(Object),
#include "tiling/Strategies.def"
#undef STRATEGY
};

std::span<const Strategy *const> strategies() {
  return {Table.begin(), std::ranges::find(Table, nullptr)};
}

const Strategy *findStrategy(std::string_view Name) {
  for (const Strategy *Each : strategies())
    if (Each->Name == Name)
      return Each;
  return nullptr;
}

const Strategy &distributedStrategy() {
  return **std::ranges::find_if(strategies(), &Strategy::IsDistributed);
}

StrategyRegistration::StrategyRegistration(const Strategy &Added) {
  Table.at(strategies().size()) = &Added;
}

StrategyRegistration::~StrategyRegistration() {
  Table[strategies().size() - 1] = nullptr;
}

const char *missingHardware(const Strategy &S, const Machine &M) {
  if (S.Needs.SeveralCacheLevels && M.CacheLevels < 2)
    return "several levels of cache";
  return S.Needs.SeveralCores && M.Cores < 2 ? "several cores" : nullptr;
}

Tiling makeTiling(const IterationSpace &Space, const Configuration &C) {
  TilingBuilder Builder(Space, C);
  C.Strategy->Cut(Builder);
  return Builder.finish();
}

std::string formatTile(const Configuration &C, int Axes) {
  std::string Text;
  for (int Place = 0; Place <= Axes; ++Place) {
    Text += Place ? "x" : "";
    Text += C.Tile[Place] < Unbounded ? std::to_string(C.Tile[Place]) : "*";
  }
  return Text;
}

} // namespace stencilc::tiling
