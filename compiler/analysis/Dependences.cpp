#include "analysis/Dependences.h"

#include "analysis/DistanceSets.h"
#include "ir/Text.h"

#include <algorithm>
#include <set>

namespace stencilc::analysis {

using namespace ir;

namespace {

/// A load or a store of a buffer that the region writes.
// NOLINTNEXTLINE(bugprone-exception-escape): isl objects are copied, not moved.
struct StageAccess {
  int Stage = 0;
  Access Element;
  bool Writes = false;
  int Array = 0;        ///< The first buffer of its rotation.
  isl::map Relation{};  ///< From the stage's instances to elements.
  isl::map Accessors{}; ///< The reverse.
};

/// All instances, for the parameters that give each dense stage with fixed
/// bounds at least one row.
isl::set whereStagesHaveRows(const Region &R, PolyhedralModel &Grid) {
  isl::set Instances = Grid.instanceSpace().universe_set();
  for (const Stage &S : R.Stages)
    if (!S.Points && std::ranges::none_of(S.Domain, [](const Range &Along) {
          return Along.Lo.PerStep || Along.Hi.PerStep;
        }))
      Instances =
          Instances.intersect(Grid.valueOf(S.Domain[0].Lo.Start)
                                  .lt_set(Grid.valueOf(S.Domain[0].Hi.Start)));
  return Instances;
}

std::vector<StageAccess> listAccesses(const Region &R, PolyhedralModel &Grid,
                                      const DependenceOptions &Options) {
  std::vector<StageAccess> All;
  for (int Stage = 0; Stage < std::ssize(R.Stages); ++Stage) {
    isl::set Domain = Grid.domainOf(R.Stages[Stage]);
    if (Options.AssumesRows)
      Domain = Domain.intersect(whereStagesHaveRows(R, Grid));
    const auto Add = [&](const Access &Element, bool Writes) {
      const isl::map Relation =
          Grid.accessRelation(Element).intersect_domain(Domain);
      All.push_back({Stage, Element, Writes,
                     rotationOf(R, Element.Buffer).First, Relation,
                     Relation.reverse()});
    };
    for (const Store &Assignment : R.Stages[Stage].Stores)
      Add(Assignment.Element, true);
    for (const Access &Element : loadsOf(R.Stages[Stage]))
      if (isWritten(R, Element.Buffer))
        Add(Element, false);
  }
  return All;
}

/// The first wrapped load sets the period. One with another period then has
/// unbounded distances, which leaves the axis without hyperplanes.
std::optional<PeriodicDimension>
findPeriod(const std::vector<StageAccess> &Accesses, int Axis) {
  std::optional<PeriodicDimension> Periodic;
  int64_t Radius = 0;
  for (const StageAccess &Each : Accesses) {
    const Index &At = Each.Element.At[Axis];
    Radius = std::max(Radius, std::abs(At.Offset));
    if (!Periodic && At.Kind == Index::Form::Wrapped)
      Periodic = PeriodicDimension{At.Lo, At.Hi};
  }
  if (Periodic)
    Periodic->LeastPoints = 4 * Radius + 1;
  return Periodic;
}

class DependenceFinder {
public:
  DependenceFinder(const Region &R, PolyhedralModel &Grid, Dependences &Deps,
                   DistanceSets &Exact)
      : R(R), Grid(Grid), Deps(Deps), Exact(Exact),
        Identity(
            isl::multi_aff::identity_on_domain(Grid.instanceSpace()).as_map()),
        InPeriods(Grid.instanceSpace().universe_set()) {
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      if (Deps.Periodic[Axis])
        addPeriod(Axis, *Deps.Periodic[Axis]);
  }

  void relate(const StageAccess &Source, const StageAccess &Target) {
    if (Source.Array != Target.Array || !(Source.Writes || Target.Writes))
      return;
    isl::map Conflicts = Source.Relation.apply_range(Target.Accessors);
    const bool SameStage = Source.Stage == Target.Stage;
    // Within one list an item is always at the same point.
    if (SameStage && R.Buffers[Source.Element.Buffer].ItemStride)
      Conflicts = Conflicts.intersect(samePoint());
    // A kernel's loops run over the stored coordinates, so the bounds of a
    // dependence that they carry are not taken the short way round.
    if (SameStage && Source.Element.Buffer == Target.Element.Buffer) {
      const isl::map Carried = Conflicts.intersect(orderInNest(Source.Stage));
      add(Source, Target, Carried.deltas(), shortestDistances(Carried));
    }
    const isl::set Distances = shortestDistances(
        Conflicts.intersect(orderOfSweeps(Source.Stage, Target.Stage)));
    add(Source, Target, Distances, Distances);
  }

private:
  /// Records how a distance along the axis is taken the short way round.
  void addPeriod(int Axis, const PeriodicDimension &Periodic) {
    Expr X = counter(Axis);
    Expr Period = binary(Op::Subtract, Periodic.Hi, Periodic.Lo);
    const auto AtMost = [&](Expr Left, Expr Right) {
      return Grid.valueOf(Left).le_set(Grid.valueOf(Right));
    };
    InPeriods = InPeriods.intersect(AtMost(Periodic.Lo, X))
                    .intersect(AtMost(plus(X, 1), Periodic.Hi))
                    .intersect(AtMost(integer(Periodic.LeastPoints), Period));
    const int64_t Near = Periodic.LeastPoints / 2;
    Expr Shortest =
        select(binary(Op::Less, X, integer(-Near)), binary(Op::Add, X, Period),
               select(binary(Op::Less, integer(Near), X),
                      binary(Op::Subtract, X, Period), X));
    ShortWays.push_back(
        isl::multi_pw_aff::identity_on_domain(Grid.instanceSpace())
            .set_at(1 + Axis, Grid.valueOf(Shortest))
            .as_map());
  }

  isl::set shortestDistances(const isl::map &Pairs) const {
    if (ShortWays.empty())
      return Pairs.deltas();
    isl::set Distances =
        Pairs.intersect_domain(InPeriods).intersect_range(InPeriods).deltas();
    for (const isl::map &ShortWay : ShortWays)
      Distances = Distances.apply(ShortWay);
    return Distances;
  }

  /// The pairs of instances that agree in some of [t, x0, ...].
  isl::map agreeing(int First, int Count) const {
    isl_map *Pairs = isl_map_universe(Identity.space().release());
    for (int Place = First; Place < First + Count; ++Place)
      Pairs = isl_map_equate(Pairs, isl_dim_in, Place, isl_dim_out, Place);
    return isl::manage(Pairs);
  }

  isl::map samePoint() const { return agreeing(1, R.Axes); }

  /// The pairs in which the target belongs to a later sweep than the source.
  const isl::map &orderOfSweeps(int From, int To) {
    // The order depends only on whether the source's stage comes first.
    isl::map &Order = SweepOrders[From < To];
    const auto SweepOf = [&](int Stage) {
      return isl_map_project_out(Grid.scheduleOf(Stage).as_map().release(),
                                 isl_dim_out, 2, R.Axes);
    };
    if (Order.is_null())
      Order = isl::manage(isl_map_lex_lt_map(SweepOf(From), SweepOf(To)))
                  .coalesce();
    return Order;
  }

  /// The pairs of one sweep in which the target may come later. A list may
  /// have its points in any order.
  const isl::map &orderInNest(int Stage) {
    isl::map &Order = NestOrders[Stage];
    if (!Order.is_null())
      return Order;
    const isl::map Date = Grid.scheduleOf(Stage).as_map();
    return Order = R.Stages[Stage].Points
                       ? agreeing(0, 1).subtract(Identity)
                       : agreeing(0, 1).intersect(isl::manage(
                             isl_map_lex_lt_map(Date.copy(), Date.copy())));
  }

  void add(const StageAccess &Source, const StageAccess &Target,
           const isl::set &ForBounds, const isl::set &ForHyperplanes) {
    const isl::set Distances = ForBounds.project_out_all_params();
    if (Distances.is_empty())
      return;
    Deps.All.push_back(boundDistances(Source.Stage, Target.Stage, Distances));
    Deps.All.back().Anti = !Source.Writes;
    Exact.Each.push_back(ForHyperplanes.project_out_all_params());
  }

  const Region &R;
  PolyhedralModel &Grid;
  Dependences &Deps;
  DistanceSets &Exact;
  isl::map Identity;
  /// The instances within the periods. The runtime checks that all are.
  isl::set InPeriods;
  std::vector<isl::map> ShortWays;
  std::array<isl::map, 2> SweepOrders;
  std::map<int, isl::map> NestOrders;
};

} // namespace

std::optional<int64_t> finiteBound(const isl::val &Value) {
  if (!Value.is_int() || Value.abs().gt(FarthestDistance))
    return std::nullopt;
  return Value.get_num_si();
}

Dependence boundDistances(int From, int To, const isl::set &Distances) {
  Dependence D{From, To, false,
               finiteBound(Distances.dim_min_val(0)).value_or(1)};
  for (unsigned Axis = 0; Axis + 1 < Distances.tuple_dim(); ++Axis)
    D.Distance[Axis] = {finiteBound(Distances.dim_min_val(1 + Axis)),
                        finiteBound(Distances.dim_max_val(1 + Axis))};
  return D;
}

Result<Dependences> findDependences(const Region &R,
                                    const DependenceOptions &Options) {
  const auto Exact = std::make_shared<DistanceSets>();
  Dependences Deps{.All = {}, .Exact = Exact};
  try {
    PolyhedralModel Grid(R, Exact->Context.get());
    const std::vector<StageAccess> Accesses = listAccesses(R, Grid, Options);
    for (int Axis = 0; Axis < R.Axes && Options.UnrollsPeriods; ++Axis)
      Deps.Periodic[Axis] = findPeriod(Accesses, Axis);
    DependenceFinder Finder(R, Grid, Deps, *Exact);
    for (const StageAccess &Source : Accesses)
      for (const StageAccess &Target : Accesses)
        Finder.relate(Source, Target);
  } catch (const isl::exception &Error) {
    return NotApplicable{
        cat("isl could not find the dependences: ", Error.what())};
  }
  return Deps;
}

std::string print(const DistanceRange &Range) {
  if (Range.Least && Range.Least == Range.Most)
    return cat(*Range.Least);
  return cat(Range.Least ? cat(*Range.Least) : "", "..",
             Range.Most ? cat(*Range.Most) : "");
}

std::string printDistance(const Region &R, const Dependence &D) {
  std::vector<std::string> Ranges(R.Axes);
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    Ranges[Axis] = print(D.Distance[Axis]);
  return cat('(', join(Ranges), ')');
}

std::string print(const Region &R, const std::vector<Dependence> &All) {
  std::set<std::string> Printed;
  std::string Text;
  for (const Dependence &D : All) {
    const std::string Line =
        cat("  stage ", D.From, D.Anti ? " load" : " store", " -> stage ", D.To,
            " steps ", D.LeastSteps, ".. distance ", printDistance(R, D), '\n');
    if (Printed.insert(Line).second)
      Text += Line;
  }
  return Text;
}

} // namespace stencilc::analysis
