#include "tiles/TileGraph.h"

#include <bit>
#include <cmath>

namespace stencilc::runtime {
namespace {

/// The variables are the step, the coordinates (in cells), and for each cut the
/// value of h at the tile's lower edge.
constexpr int PointVariables = 1 + MaxAxes;

/// sum(Of * variable) <= Bound. The coefficients are whole numbers.
struct Inequality {
  std::array<double, PointVariables + MaxCuts> Of{};
  double Bound = 0;
  unsigned Sources = 0; ///< The first inequalities that it is a sum of.
};

using System = std::vector<Inequality>;

void addRange(System &S, Inequality Form, double Lo, double Hi) {
  for (const double Bound : {Hi, -Lo}) {
    Form.Bound = Bound;
    Form.Sources = 1U << S.size();
    S.push_back(Form);
    for (double &Coefficient : Form.Of)
      Coefficient = -Coefficient;
  }
}

/// Fourier-Motzkin elimination of the point. After n variables, a sum of more
/// than n + 1 sources is redundant (Kohler, 1967).
System projectOntoTiles(System S) {
  for (int Variable = 0; Variable < PointVariables; ++Variable) {
    System Next;
    for (const Inequality &A : S) {
      if (A.Of[Variable] == 0)
        Next.push_back(A);
      for (const Inequality &B : S) {
        const double Up = A.Of[Variable], Down = -B.Of[Variable];
        if (Up <= 0 || Down <= 0 ||
            std::popcount(A.Sources | B.Sources) > Variable + 2)
          continue;
        Inequality Sum{.Bound = Down * A.Bound + Up * B.Bound,
                       .Sources = A.Sources | B.Sources};
        for (size_t I = 0; I < Sum.Of.size(); ++I)
          Sum.Of[I] = Down * A.Of[I] + Up * B.Of[I];
        Next.push_back(Sum);
      }
    }
    S = std::move(Next);
  }
  return S;
}

/// For each cut, what bounds its edge once the cuts before it are fixed.
std::vector<System> boundsOfCuts(const Run &R, const Tiling &T, Int Count) {
  System S;
  addRange(S, {.Of = {1}}, 0, Count - 1);
  for (int Axis = 0; Axis < R.Region->axes; ++Axis) {
    if (T.RingCut[Axis] >= 0)
      continue;
    Int Cell = 1;
    for (const Cut &C : T.Cuts)
      Cell = std::max<Int>(Cell, C.Face.divisor[Axis]);
    Inequality Form;
    Form.Of[1 + Axis] = 1;
    addRange(S, Form, floorDiv(R.Hull.lo[Axis], Cell),
             floorDiv(R.Hull.hi[Axis] - 1, Cell));
  }
  std::vector<System> Bounds;
  for (const Cut &C : T.Cuts) {
    Inequality Form{.Of = {static_cast<double>(C.Face.per_step)}};
    std::copy_n(C.Face.per_axis, MaxAxes, Form.Of.begin() + 1);
    const size_t Variable = PointVariables + Bounds.size();
    Form.Of[Variable] = -1;
    const auto [Least, Most] = shiftRange(C, R.Region->stage_count);
    addRange(S, Form, -Most, ceilDiv(C.Span, C.Parts) - Least);
    Bounds.push_back(projectOntoTiles(S));
    std::erase_if(Bounds.back(),
                  [&](const Inequality &I) { return I.Of[Variable] == 0; });
  }
  return Bounds;
}

/// Appends the tiles that agree with `Tile` on the cuts before `Level`.
bool enumerate(const Tiling &T, const std::vector<System> &Bounds,
               TileIndex Tile, size_t Level, size_t MostTiles,
               std::vector<TileIndex> &Tiles) {
  if (Level == T.Cuts.size()) {
    Tiles.push_back(Tile);
    return Tiles.size() <= MostTiles;
  }
  const Cut &C = T.Cuts[Level];
  Int First = 0, Last = C.Parts - 1;
  if (std::ranges::count(T.RingCut, Level) == 0) {
    double Lo = -Unbounded, Hi = Unbounded;
    for (const Inequality &I : Bounds[Level]) {
      double Rest = I.Bound;
      for (size_t Outer = 0; Outer < Level; ++Outer)
        Rest -= I.Of[PointVariables + Outer] * T.Cuts[Outer].edge(Tile[Outer]);
      const double Own = I.Of[PointVariables + Level];
      if (Own > 0)
        Hi = std::min(Hi, std::floor(Rest / Own));
      else
        Lo = std::max(Lo, std::ceil(Rest / Own));
    }
    First = ceilDiv((static_cast<Int>(Lo) - C.Origin) * C.Parts, C.Span);
    Last = ceilDiv((static_cast<Int>(Hi) + 1 - C.Origin) * C.Parts, C.Span) - 1;
  }
  for (Int K = First; K <= Last; ++K) {
    Tile[Level] = K;
    if (!enumerate(T, Bounds, Tile, Level + 1, MostTiles, Tiles))
      return false;
  }
  return true;
}

} // namespace

std::optional<TileGraph> buildTileGraph(const Run &R, const Tiling &T,
                                        Int Count, size_t MostTiles) {
  TileGraph G;
  if (!enumerate(T, boundsOfCuts(R, T, Count), {}, 0, MostTiles, G.Tiles))
    return std::nullopt;
  G.Successors.resize(G.Tiles.size());
  G.Waits.resize(G.Tiles.size());
  for (size_t Number = 0; Number < G.Tiles.size(); ++Number) {
    G.Successors[Number].fill(-1);
    for (size_t Along = 0; Along < T.Cuts.size(); ++Along) {
      TileIndex Next = G.Tiles[Number];
      // Once round a ring, t + x has grown by what t - x has lost.
      if (++Next[Along] == T.Cuts[Along].Parts &&
          std::ranges::count(T.RingCut, Along)) {
        Next[Along + 1] += Next[Along];
        Next[Along] = 0;
      }
      const auto Found = std::ranges::lower_bound(G.Tiles, Next);
      if (Found == G.Tiles.end() || *Found != Next)
        continue;
      G.Successors[Number][Along] = Found - G.Tiles.begin();
      ++G.Waits[Found - G.Tiles.begin()];
    }
  }
  return G;
}

} // namespace stencilc::runtime
