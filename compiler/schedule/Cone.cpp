// A hyperplane is legal iff it falls along no dependence (Bandishti et al., SC
// 2012). For a dependence from stage a to stage b, that is
//
//   (shift[b] - shift[a]) + slope * steps + normal . distance >= 0
//
// for all its distances. By Farkas' lemma, the affine functions that are not
// negative on a polyhedron form a cone, whose constraints isl computes. All the
// dependences together so give a cone in [slope, normal..., shift...]. With the
// normal fixed, its lexicographic minimum is the flattest legal hyperplane,
// which for a diamond is an extreme ray, rounded up to an integer slope.
#include "schedule/Cone.h"

#include "analysis/DistanceSets.h"
#include "ir/Text.h"

#include <algorithm>
#include <isl/mat.h>
#include <set>
#include <span>

namespace stencilc::schedule {
namespace {

using analysis::FarthestDistance;

constexpr int SteepestSlope = 256;

isl::multi_aff variablesOf(isl::ctx Context, size_t Count) {
  return isl::multi_aff::identity_on_domain(
      isl::space::unit(Context).add_unnamed_tuple(Count));
}

/// From a distance [steps, x0, ...] to the distances that it can be in the
/// subspace. Moving by d changes floor(x / r) by a q with |d - r q| < r.
isl::map projectionOnto(const Subspace &Within, int Axes, isl::ctx Context) {
  const isl::space Pairs =
      isl::space::unit(Context).add_unnamed_tuple(1 + Axes).add_unnamed_tuple(
          1 + Within.Axes.size());
  const isl::multi_aff Distance = isl::multi_aff::domain_map(Pairs);
  const isl::multi_aff Projected = isl::multi_aff::range_map(Pairs);
  isl::set Related = Distance.at(0).eq_set(Projected.at(0));
  for (size_t Place = 0; Place < Within.Axes.size(); ++Place) {
    const int Axis = Within.Axes[Place], Divisor = Within.Divisor[Axis];
    const isl::aff Moved = Distance.at(1 + Axis);
    const isl::aff Multiple = Projected.at(1 + Place).scale(Divisor);
    Related = Related.intersect(Moved.lt_set(Multiple.add_constant(Divisor)))
                  .intersect(Moved.gt_set(Multiple.add_constant(-Divisor)));
  }
  return Related.unwrap();
}

/// Polyhedra that hold the set and have no existential variables, which Farkas'
/// lemma cannot take. More distances only rule out more hyperplanes, so this is
/// safe. The exact bounds keep what matters of a stride: that an array of a
/// rotation is next written two steps later, say, and not one.
isl::set relax(const isl::set &Distances) {
  isl::set Relaxed = isl::manage(isl_set_remove_divs(Distances.copy()));
  for (unsigned Place = 0; Place < Distances.tuple_dim(); ++Place) {
    if (const isl::val Least = Distances.dim_min_val(Place); Least.is_int())
      Relaxed = isl::manage(isl_set_lower_bound_val(
          Relaxed.release(), isl_dim_set, Place, Least.copy()));
    if (const isl::val Most = Distances.dim_max_val(Place); Most.is_int())
      Relaxed = isl::manage(isl_set_upper_bound_val(
          Relaxed.release(), isl_dim_set, Place, Most.copy()));
  }
  return Relaxed;
}

/// The integer vectors [constant, slope, normal...] of the affine functions
/// that are not negative at any of the distances.
isl::basic_set nonNegativeFunctions(const isl::set &Distances) {
  const isl::basic_set Rational =
      isl::manage(isl_set_coefficients(relax(Distances).release()));
  // Only a set that is built anew from the constraints is one of integers.
  const auto Constraints = [&](auto *MatrixOf) {
    return MatrixOf(Rational.get(), isl_dim_cst, isl_dim_param, isl_dim_set,
                    isl_dim_div);
  };
  return isl::manage(isl_basic_set_from_constraint_matrices(
      isl_space_set_alloc(Distances.ctx().get(), 0, 1 + Distances.tuple_dim()),
      Constraints(isl_basic_set_equalities_matrix),
      Constraints(isl_basic_set_inequalities_matrix), isl_dim_cst,
      isl_dim_param, isl_dim_set, isl_dim_div));
}

/// Halving keeps the work near linear, as isl simplifies every intersection.
isl::basic_set intersectAll(std::span<const isl::basic_set> Sets) {
  const size_t Half = Sets.size() / 2;
  return Half == 0 ? Sets.front()
                   : intersectAll(Sets.first(Half))
                         .intersect(intersectAll(Sets.subspan(Half)));
}

isl::basic_set bounded(isl::basic_set Set, unsigned Place, long Least,
                       long Most) {
  isl_ctx *Context = Set.ctx().get();
  return isl::manage(isl_basic_set_upper_bound_val(
      isl_basic_set_lower_bound_val(Set.release(), isl_dim_set, Place,
                                    isl_val_int_from_si(Context, Least)),
      isl_dim_set, Place, isl_val_int_from_si(Context, Most)));
}

class HyperplaneCone {
public:
  HyperplaneCone(const ir::Region &R, const analysis::Dependences &Deps,
                 const Subspace &Within)
      : R(R), Deps(Deps), Within(Within), FirstShift(1 + Within.Axes.size()),
        Unknowns(variablesOf(Deps.Exact->Context.get(),
                             FirstShift + R.Stages.size())) {
    applyFarkas();
    std::map<std::pair<int, int>, std::set<size_t>> ByStages;
    for (size_t Number = 0; Number < Deps.All.size(); ++Number)
      ByStages[{Deps.All[Number].From, Deps.All[Number].To}].insert(
          ConeOf[Number]);
    std::vector<isl::basic_set> Constraints = {limits()};
    for (const auto &[Stages, Distinct] : ByStages)
      Constraints.push_back(between(Stages.first, Stages.second, Distinct));
    Legal = intersectAll(Constraints);
  }

  ir::Result<Hyperplane> flattest(const Coefficients &Normal) const {
    // Plain `lexmin` would first eliminate every unknown to find a domain.
    const isl::set Least = isl::manage(isl_basic_set_partial_lexmin(
        withNormal(Legal, 1, Normal).release(),
        isl_basic_set_universe(Legal.space().params().release()), nullptr));
    if (Least.is_empty())
      return explain(Normal);
    const isl::multi_val Values = Least.sample_point().multi_val();
    Hyperplane H{static_cast<int>(Values.at(0).num_si()), Normal,
                 Within.Divisor};
    for (size_t Stage = 0; Stage < R.Stages.size(); ++Stage)
      H.Shift.push_back(Values.at(FirstShift + Stage).num_si());
    return H;
  }

private:
  /// Most dependences have the same distances in the subspace as some other.
  void applyFarkas() {
    const isl::map Projection = projectionOnto(Within, R.Axes, Unknowns.ctx());
    std::vector<isl::set> Distinct;
    std::map<const isl_set *, size_t> Seen;
    for (const isl::set &Distances : Deps.Exact->Each) {
      if (const auto Known = Seen.find(Distances.get()); Known != Seen.end()) {
        ConeOf.push_back(Known->second);
        continue;
      }
      const isl::set Projected = Distances.apply(Projection);
      const auto Same = std::ranges::find_if(Distinct, [&](const isl::set &S) {
        return isl_set_plain_is_equal(S.get(), Projected.get()) ==
               isl_bool_true;
      });
      ConeOf.push_back(Seen[Distances.get()] = Same - Distinct.begin());
      if (Same == Distinct.end()) {
        Distinct.push_back(Projected);
        Cones.push_back(nonNegativeFunctions(Projected));
      }
    }
  }

  /// Time must advance, and no shift is negative.
  isl::basic_set limits() const {
    isl::basic_set Limits = bounded(
        isl::manage(isl_basic_set_universe(Unknowns.space().range().release())),
        0, 1, SteepestSlope);
    for (size_t Stage = 0; Stage < R.Stages.size(); ++Stage)
      Limits = bounded(Limits, FirstShift + Stage, 0, FarthestDistance);
    return Limits;
  }

  /// What the dependences from one stage to another ask of the unknowns.
  isl::basic_set between(int From, int To,
                         const std::set<size_t> &Distinct) const {
    std::vector<isl::basic_set> Each;
    Each.reserve(Distinct.size());
    for (const size_t Number : Distinct)
      Each.push_back(Cones[Number]);
    isl::multi_aff Function =
        Unknowns.at(FirstShift + To).sub(Unknowns.at(FirstShift + From));
    for (unsigned Place = 0; Place < FirstShift; ++Place)
      Function = Function.flat_range_product(Unknowns.at(Place));
    return isl::manage(isl_basic_set_preimage_multi_aff(
        isl_basic_set_remove_redundancies(intersectAll(Each).release()),
        Function.release()));
  }

  isl::basic_set withNormal(isl::basic_set Set, unsigned Place,
                            const Coefficients &Normal) const {
    for (const int Axis : Within.Axes)
      Set = bounded(Set, Place++, Normal[Axis], Normal[Axis]);
    return Set;
  }

  /// Names the first dependence that rules out the normal by itself.
  ir::NotApplicable explain(const Coefficients &Normal) const {
    for (size_t Number = 0; Number < Deps.All.size(); ++Number) {
      const analysis::Dependence &D = Deps.All[Number];
      const isl::basic_set Functions =
          bounded(bounded(withNormal(Cones[ConeOf[Number]], 2, Normal), 1, 1,
                          FarthestDistance),
                  0, 0, D.From == D.To ? 0 : FarthestDistance);
      if (!Functions.is_empty())
        continue;
      const unsigned Line = R.Stages[D.To].Where.Line;
      return {D.isCarried() ? ir::cat("points of the sweep at line ", Line,
                                      " depend on each other within a step")
                            : ir::cat("the sweep at line ", Line,
                                      " depends on points at any distance")};
    }
    return {ir::cat("a step reaches more than ", SteepestSlope, " points")};
  }

  const ir::Region &R;
  const analysis::Dependences &Deps;
  const Subspace &Within;
  unsigned FirstShift;
  isl::multi_aff Unknowns; ///< [slope, normal..., shift...]
  /// The distinct results of Farkas' lemma, and which each dependence has.
  std::vector<isl::basic_set> Cones;
  std::vector<size_t> ConeOf;
  isl::basic_set Legal;
};

} // namespace

Hyperplanes solveHyperplanes(const ir::Region &R,
                             const analysis::Dependences &Deps,
                             const Subspace &Within) {
  Hyperplanes Solved;
  const auto RuleOutAll = [&](const ir::NotApplicable &Why) {
    Hyperplanes None;
    for (const Coefficients &Normal : unitNormals(Within.Axes))
      None.Missing.push_back({Normal, Why});
    return None;
  };
  if (Deps.WhyOnlyCarried)
    return RuleOutAll(*Deps.WhyOnlyCarried);
  try {
    const HyperplaneCone Cone(R, Deps, Within);
    for (const Coefficients &Normal : unitNormals(Within.Axes)) {
      const ir::Result<Hyperplane> Flattest = Cone.flattest(Normal);
      if (const auto *H = std::get_if<Hyperplane>(&Flattest))
        Solved.Legal.push_back(*H);
      else
        Solved.Missing.push_back(
            {Normal, std::get<ir::NotApplicable>(Flattest)});
    }
  } catch (const isl::exception &Error) {
    return RuleOutAll(
        {ir::cat("isl could not derive a tiling: ", Error.what())});
  }
  return Solved;
}

} // namespace stencilc::schedule
