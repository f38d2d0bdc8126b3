#include "schedule/Hyperplanes.h"

#include "ir/Text.h"
#include "schedule/Cone.h"

#include <algorithm>

namespace stencilc::schedule {

using ir::cat;
using ir::NotApplicable;

const Hyperplane *Hyperplanes::find(const Coefficients &Normal) const {
  const auto Match = std::ranges::find(Legal, Normal, &Hyperplane::Normal);
  return Match == Legal.end() ? nullptr : &*Match;
}

std::optional<NotApplicable>
Hyperplanes::whyNot(const Coefficients &Normal) const {
  if (find(Normal))
    return std::nullopt;
  const auto Match =
      std::ranges::find(Missing, Normal, &MissingHyperplane::Normal);
  return Match == Missing.end()
             ? NotApplicable{"tiles cannot be cut in that direction"}
             : Match->Why;
}

Coefficients axisNormal(int Axis, int Sign) {
  Coefficients Normal{};
  Normal[Axis] = Sign;
  return Normal;
}

std::vector<Coefficients> unitNormals(const std::vector<int> &Axes) {
  std::vector<Coefficients> Normals;
  for (unsigned Flips = 0; Flips < 1U << Axes.size(); Flips += 2)
    for (const int Sign : {1, -1}) {
      Coefficients &Normal = Normals.emplace_back();
      for (size_t Place = 0; Place < Axes.size(); ++Place)
        Normal[Axes[Place]] = Flips >> Place & 1 ? -Sign : Sign;
    }
  return Normals;
}

/// The embedding in which a star stencil is convex (Khilkov, section 4). It
/// divides each of the two outer coordinates by the stencil's reach along it.
/// An arm of the star then moves one quotient by at most 1, so the stencil is a
/// cross of radius 1 in the quotients. In three dimensions rows stay whole.
static ir::Result<Subspace> embedStar(const ir::Region &R,
                                      const analysis::Dependences &Deps) {
  if (R.Axes < 2)
    return NotApplicable{"every stencil in one dimension is convex"};
  if (Deps.WhyOnlyCarried)
    return *Deps.WhyOnlyCarried;
  if (Deps.Periodic[0] || Deps.Periodic[1])
    return NotApplicable{"an axis wraps round"};
  Subspace Quotients{{0, 1}};
  Coefficients &Reach = Quotients.Divisor;
  for (const analysis::Dependence &D : Deps.All) {
    if (D.isCarried())
      return NotApplicable{"points depend on each other within a step"};
    if (!D.Distance[0].isZero() && !D.Distance[1].isZero())
      return NotApplicable{"the stencil has diagonal points, so is not a star"};
    for (const int Axis : Quotients.Axes)
      Reach[Axis] =
          std::max<int64_t>({Reach[Axis], -D.Distance[Axis].Least.value_or(0),
                             D.Distance[Axis].Most.value_or(0)});
  }
  if (Reach[0] == 1 && Reach[1] == 1)
    return NotApplicable{"a star of radius 1 is convex already"};
  return Quotients;
}

static void append(Hyperplanes &All, const Hyperplanes &More) {
  All.Legal.insert(All.Legal.end(), More.Legal.begin(), More.Legal.end());
  All.Missing.insert(All.Missing.end(), More.Missing.begin(),
                     More.Missing.end());
}

Hyperplanes findHyperplanes(const ir::Region &R,
                            const analysis::Dependences &Deps) {
  Hyperplanes All;
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    append(All, solveHyperplanes(R, Deps, {{Axis}}));
  const ir::Result<Subspace> Embedded = embedStar(R, Deps);
  if (const auto *Quotients = std::get_if<Subspace>(&Embedded))
    append(All, solveHyperplanes(R, Deps, *Quotients));
  else
    for (const Coefficients &Normal : unitNormals({0, 1}))
      All.Missing.push_back({Normal, std::get<NotApplicable>(Embedded)});
  return All;
}

static std::string printFunction(const Hyperplane &H) {
  std::string Text = H.Slope == 1 ? "t" : cat(H.Slope, "*t");
  for (int Axis = 0; Axis < ir::MaxAxes; ++Axis)
    if (H.Normal[Axis])
      Text += cat(H.Normal[Axis] > 0 ? " + x" : " - x", Axis,
                  H.Divisor[Axis] == 1 ? "" : cat('/', H.Divisor[Axis]));
  return Text;
}

std::string print(const std::vector<Hyperplane> &Legal) {
  std::string Text;
  for (const Hyperplane &H : Legal)
    Text += cat("  hyperplane ", printFunction(H), " shifts ",
                ir::join(H.Shift, " "), '\n');
  return Text;
}

std::string print(const Hyperplanes &All) {
  std::string Text = print(All.Legal);
  for (const auto &[Normal, Why] : All.Missing)
    Text +=
        cat("  no ", printFunction({.Normal = Normal}), ": ", Why.Cause, '\n');
  return Text;
}

} // namespace stencilc::schedule
