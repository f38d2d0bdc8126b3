#include "fpga/Partition.h"

#include <cmath>
#include <functional>
#include <numeric>

namespace stencilc::fpga {

using namespace runtime;

Int Slab::elementAt(const Point &X) const {
  Int Element = Origin;
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Element += (X[Axis] - WithHalos.lo[Axis]) * Strides[Axis];
  return Element;
}

static Box withHalos(const Design &D, Box B) {
  for (int Axis = 0; Axis < D.Axes; ++Axis) {
    B.lo[Axis] -= D.Before[Axis];
    B.hi[Axis] += D.After[Axis];
  }
  return B;
}

static Point extentsOf(const Box &B) {
  return {extentOf(B, 0), extentOf(B, 1), extentOf(B, 2)};
}

static void placeHalos(const Design &D, Slab &S) {
  const Point Extents = extentsOf(S.WithHalos);
  const auto Slices = [&](Int From, Int Count) {
    const Int First = S.Origin + (From - S.WithHalos.lo[0]) * S.Strides[0];
    if (D.Axes == 1)
      return Halo{First, Count, Count > 0};
    return Halo{First, Extents[D.inner()],
                Count * (D.Axes == 3 ? Extents[1] : 1)};
  };
  if (S.Linked[Left]) {
    S.Sent[Left] = Slices(S.Own.lo[0], D.After[0]);
    S.Received[Left] = Slices(S.WithHalos.lo[0], D.Before[0]);
  }
  if (S.Linked[Right]) {
    S.Sent[Right] = Slices(S.Own.hi[0] - D.Before[0], D.Before[0]);
    S.Received[Right] = Slices(S.Own.hi[0], D.After[0]);
  }
}

static void layOut(const Design &D, Slab &S) {
  S.WithHalos = withHalos(D, S.Own);
  S.Strides = stridesOf(D, extentsOf(S.WithHalos), S.Par);
  for (const Channel &C : D.Reads)
    S.Ahead.push_back(std::inner_product(S.Strides.begin(), S.Strides.end(),
                                         C.Rows[0].Offset.begin(), 0LL) /
                          S.Par +
                      lagOf(C, S.Par));
  S.Lead = std::max(0LL, std::ranges::max(S.Ahead));
  S.Origin = (S.Lead - std::min(0LL, std::ranges::min(S.Ahead))) * S.Par;

  const auto BeatAt = [&](Int X0, Int X1, Int X2) {
    return (S.elementAt({X0, X1, X2}) - S.Origin) / S.Par;
  };
  const auto LastBefore = [&](Int Slice) {
    return BeatAt(Slice - 1, S.Own.hi[1] - 1, S.Own.hi[2] - 1) + S.Lead;
  };
  const auto FirstOf = [&](Int Slice) {
    return BeatAt(Slice, S.WithHalos.lo[1], S.WithHalos.lo[2]);
  };
  S.Beats = LastBefore(S.Own.hi[0]) + 1;
  S.Head = std::min(
      S.Beats - 1,
      LastBefore(S.Own.lo[0] + std::max({D.Before[0], D.After[0], 1LL})));
  S.Tail = std::min({S.Beats - 1, FirstOf(S.Own.hi[0]),
                     FirstOf(S.Own.hi[0] - D.Before[0]) + S.Lead});
  S.Elements =
      S.Origin + D.LinkWord +
      std::max(S.Beats * S.Par, extentOf(S.WithHalos, 0) * S.Strides[0]);
  placeHalos(D, S);
}

std::vector<Slab> partition(const Design &D, std::span<const Box> Domains,
                            size_t Count) {
  std::vector<Box> Stored(Domains.begin(), Domains.end());
  Box Hull{};
  for (size_t Stage = 0; Stage < Stored.size(); ++Stage) {
    for (int Axis = 0; Axis < D.Axes; ++Axis) {
      Stored[Stage].lo[Axis] += D.Passes[Stage].Shift[Axis];
      Stored[Stage].hi[Axis] += D.Passes[Stage].Shift[Axis];
    }
    Hull = hullOf(Hull, Stored[Stage]);
  }
  const Int Halos = D.Before[0] + D.After[0];
  const Int Thinnest = std::max({D.Before[0], D.After[0], 1LL});
  const Int Used = std::clamp<Int>(extentOf(Hull, 0) / Thinnest, 1, Count);

  // Slices in a cycle: Par, less what the padding of rows wastes.
  std::vector<double> Speeds;
  for (const Node &N : std::span(D.Nodes).first(Used))
    Speeds.push_back(static_cast<double>(N.par) /
                     stridesOf(D, extentsOf(withHalos(D, Hull)), N.par)[0]);
  std::partial_sum(Speeds.begin(), Speeds.end(), Speeds.begin());

  // D_n = (ds + (N - 1)(H_s + H_e)) Par_n / sum(Par), halos included.
  const double Total = extentOf(Hull, 0) + Used * Halos;
  std::vector<Slab> Slabs(Used);
  Int From = Hull.lo[0];
  for (Int Place = 0; Place < Used; ++Place) {
    const Int Ideal = Hull.lo[0] - (Place + 1) * Halos +
                      std::llround(Total * Speeds[Place] / Speeds.back());
    const Int To = std::min(std::max(Ideal, From + Thinnest),
                            Hull.hi[0] - (Used - 1 - Place) * Thinnest);
    Slab &S = Slabs[Place];
    S.Par = D.Nodes[Place].par;
    S.Own = Hull;
    clip(S.Own, 0, From, To);
    S.Domains = Stored;
    for (Box &Domain : S.Domains)
      clip(Domain, 0, From, To);
    S.Linked = {Place > 0, Place + 1 < Used};
    layOut(D, S);
    From = To;
  }
  return Slabs;
}

bool fitsWindows(const Design &D, const Slab &S) {
  return std::ranges::all_of(D.Reads, [&](const Channel &C) {
    return std::ranges::equal(gapsOf(C, S.Strides, S.Par),
                              gapsOf(C, stridesOf(D, D.Grid, S.Par), S.Par),
                              std::less_equal());
  });
}

} // namespace stencilc::fpga
