#include "tiling/TileGraph.h"

#include <bit>
#include <cmath>
#include <cstdint>

namespace stencilc::tiling {
namespace {

/// The variables are the step, the coordinates (over their divisors), and for
/// each tile dimension the value of h at the tile's lower edge.
constexpr int PointVariables = 1 + MaxAxes;

/// sum(Coefficients * variable) <= Bound. The coefficients are whole numbers.
struct Inequality {
  std::array<double, PointVariables + MaxDimensions> Coefficients{};
  double Bound = 0;
  unsigned Sources = 0; ///< The original inequalities that it is a sum of.
};

using System = std::vector<Inequality>;

void addRange(System &S, Inequality Form, double Lo, double Hi) {
  for (const double Bound : {Hi, -Lo}) {
    Form.Bound = Bound;
    Form.Sources = 1U << S.size();
    S.push_back(Form);
    for (double &Coefficient : Form.Coefficients)
      Coefficient = -Coefficient;
  }
}

/// Fourier-Motzkin elimination of the point. After n variables, a sum of more
/// than n + 1 sources is redundant (Kohler, 1967).
System projectOntoTiles(System S) {
  for (int Variable = 0; Variable < PointVariables; ++Variable) {
    System Next;
    for (const Inequality &A : S) {
      if (A.Coefficients[Variable] == 0)
        Next.push_back(A);
      for (const Inequality &B : S) {
        const double Up = A.Coefficients[Variable],
                     Down = -B.Coefficients[Variable];
        if (Up <= 0 || Down <= 0 ||
            std::popcount(A.Sources | B.Sources) > Variable + 2)
          continue;
        Inequality Sum{.Bound = Down * A.Bound + Up * B.Bound,
                       .Sources = A.Sources | B.Sources};
        for (size_t I = 0; I < Sum.Coefficients.size(); ++I)
          Sum.Coefficients[I] =
              Down * A.Coefficients[I] + Up * B.Coefficients[I];
        Next.push_back(Sum);
      }
    }
    S = std::move(Next);
  }
  return S;
}

/// For each dimension, the bounds on its edge once those before it are fixed.
std::vector<System> boundsOfDimensions(const IterationSpace &Space,
                                       const Tiling &T, Int Steps) {
  System S;
  addRange(S, {.Coefficients = {1}}, 0, Steps - 1);
  for (int Axis = 0; Axis < Space.axes(); ++Axis) {
    if (T.PeriodicDimension[Axis] >= 0)
      continue;
    Int Divisor = 1;
    for (const TileDimension &D : T.Dimensions)
      Divisor = std::max<Int>(Divisor, divisorOf(D.Plane, Axis));
    Inequality Form;
    Form.Coefficients[1 + Axis] = 1;
    addRange(S, Form, floorDiv(Space.Hull.lo[Axis], Divisor),
             floorDiv(Space.Hull.hi[Axis] - 1, Divisor));
  }
  std::vector<System> Bounds;
  for (const TileDimension &D : T.Dimensions) {
    Inequality Form{.Coefficients = {static_cast<double>(D.Plane.per_step)}};
    std::copy_n(D.Plane.per_axis, MaxAxes, Form.Coefficients.begin() + 1);
    const size_t Variable = PointVariables + Bounds.size();
    Form.Coefficients[Variable] = -1;
    const auto [Least, Most] = shiftRange(D.Plane, Space.stages());
    addRange(S, Form, -Most, ceilDiv(D.Span, D.Parts) - Least);
    Bounds.push_back(projectOntoTiles(S));
    std::erase_if(Bounds.back(), [&](const Inequality &I) {
      return I.Coefficients[Variable] == 0;
    });
  }
  return Bounds;
}

/// Appends the tiles that agree with `Tile` in the dimensions before `Level`.
bool enumerate(const Tiling &T, const std::vector<System> &Bounds,
               TileIndex Tile, size_t Level, size_t MostTiles,
               std::vector<TileIndex> &Tiles) {
  if (Level == T.Dimensions.size() || Level >= MaxDimensions) {
    Tiles.push_back(Tile);
    return Tiles.size() <= MostTiles;
  }
  const TileDimension &D = T.Dimensions[Level];
  Int First = 0, Last = D.Parts - 1;
  if (std::ranges::count(T.PeriodicDimension, Level) == 0) {
    double Lo = -Unbounded, Hi = Unbounded;
    for (const Inequality &I : Bounds[Level]) {
      double Rest = I.Bound;
      for (size_t Outer = 0; Outer < Level; ++Outer)
        Rest -= I.Coefficients[PointVariables + Outer] *
                T.Dimensions[Outer].edge(Tile[Outer]);
      const double Own = I.Coefficients[PointVariables + Level];
      if (Own > 0)
        Hi = std::min(Hi, std::floor(Rest / Own));
      else
        Lo = std::max(Lo, std::ceil(Rest / Own));
    }
    First = ceilDiv((static_cast<Int>(Lo) - D.Origin) * D.Parts, D.Span);
    Last = ceilDiv((static_cast<Int>(Hi) + 1 - D.Origin) * D.Parts, D.Span) - 1;
  }
  for (Int K = First; K <= Last; ++K) {
    Tile[Level] = K;
    if (!enumerate(T, Bounds, Tile, Level + 1, MostTiles, Tiles))
      return false;
  }
  return true;
}

} // namespace

std::optional<TileGraph> buildTileGraph(const IterationSpace &Space,
                                        const Tiling &T, Int Steps,
                                        size_t MostTiles) {
  TileGraph G;
  if (!enumerate(T, boundsOfDimensions(Space, T, Steps), {}, 0, MostTiles,
                 G.Tiles))
    return std::nullopt;
  G.Successors.resize(G.Tiles.size());
  G.Waits.resize(G.Tiles.size());
  for (size_t Number = 0; Number < G.Tiles.size(); ++Number) {
    G.Successors[Number].fill(-1);
    for (size_t Along = 0; Along < T.Dimensions.size(); ++Along) {
      TileIndex Next = G.Tiles[Number];
      // Once round a periodic axis, t + x has grown by what t - x has lost.
      if (++Next[Along] == T.Dimensions[Along].Parts &&
          std::ranges::count(T.PeriodicDimension, Along)) {
        Next[Along + 1] += Next[Along];
        Next[Along] = 0;
      }
      const auto Match = std::ranges::lower_bound(G.Tiles, Next);
      if (Match == G.Tiles.end() || *Match != Next)
        continue;
      G.Successors[Number][Along] = Match - G.Tiles.begin();
      ++G.Waits[Match - G.Tiles.begin()];
    }
  }
  return G;
}

TileGraph buildBand(const IterationSpace &Space, const Tiling &T, Int &Steps) {
  // Threads wait at the end of a band, so a large team needs more tiles in it.
  const size_t MostTiles = std::max(1 << 15, T.Threads << 9);
  // A band that is cut short stays even, so that swapped arrays are back.
  for (Steps = std::min<Int>(Steps, 1 << 20);; Steps = 2 * ceilDiv(Steps, 4))
    if (std::optional<TileGraph> Graph =
            buildTileGraph(Space, T, Steps, Steps > 2 ? MostTiles : INT32_MAX))
      return std::move(*Graph);
}

} // namespace stencilc::tiling
