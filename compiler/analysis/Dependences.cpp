#include "analysis/Dependences.h"

#include "analysis/DistanceSets.h"
#include "ir/Text.h"

#include <algorithm>
#include <set>
#include <span>

namespace stencilc::analysis {

using namespace ir;

namespace {

/// A load or a store of a buffer that the region writes.
struct StageAccess {
  int Stage = 0;
  Access Element;
  bool Writes = false;
  int Array = 0;     ///< The first buffer of its rotation.
  int Relation = -1; ///< Its number among the distinct ones, once it is known.
};

/// Numbers isl maps so that equal texts have equal numbers.
class MapNumbering {
public:
  int numberOf(const isl::map &Map) {
    const auto [Entry, IsNew] = Numbers.try_emplace(cat(Map), Maps.size());
    if (IsNew)
      Maps.push_back(Map);
    return Entry->second;
  }
  const isl::map &operator[](int Number) const { return Maps[Number]; }

private:
  std::map<std::string, int> Numbers;
  std::vector<isl::map> Maps;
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

/// In the order of the stages.
std::vector<StageAccess> listAccesses(const Region &R) {
  std::vector<bool> Written(R.Buffers.size());
  for (size_t Buffer = 0; Buffer < Written.size(); ++Buffer)
    Written[Buffer] = isWritten(R, Buffer);
  std::vector<StageAccess> All;
  for (int Stage = 0; Stage < std::ssize(R.Stages); ++Stage) {
    const auto Add = [&](const Access &Element, bool Writes) {
      All.push_back(
          {Stage, Element, Writes, rotationOf(R, Element.Buffer).First});
    };
    for (const Store &Assignment : R.Stages[Stage].Stores)
      Add(Assignment.Element, true);
    for (const Access &Element : loadsOf(R.Stages[Stage]))
      if (Written[Element.Buffer])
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
                   DistanceSets &Exact, const DependenceOptions &Options)
      : R(R), Grid(Grid), Deps(Deps), Exact(Exact), Options(Options),
        Identity(
            isl::multi_aff::identity_on_domain(Grid.instanceSpace()).as_map()),
        InPeriods(Grid.instanceSpace().universe_set()) {
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      if (Deps.Periodic[Axis])
        addPeriod(Axis, *Deps.Periodic[Axis]);
  }

  void relate(StageAccess &Source, StageAccess &Target) {
    if (Source.Array != Target.Array || !(Source.Writes || Target.Writes))
      return;
    const bool SameStage = Source.Stage == Target.Stage;
    if (SameStage && Source.Element.Buffer == Target.Element.Buffer)
      add(Source, Target, orderInNest(Source.Stage), true);
    if (!Options.OnlyCarried)
      add(Source, Target, orderOfSweeps(Source.Stage, Target.Stage), false);
  }

private:
  /// Two access relations, and the order of their instances.
  struct Question {
    int Source, Target, Order;
    bool IsCarried;
    bool AtSamePoint; ///< Within one list an item is always at the same point.
    auto operator<=>(const Question &) const = default;
  };
  // NOLINTNEXTLINE(bugprone-exception-escape): isl objects are not moved.
  struct Answer {
    Dependence Bounds;
    isl::set ForHyperplanes;
  };

  /// From the stage's instances to elements.
  int relationOf(StageAccess &A) {
    if (A.Relation >= 0)
      return A.Relation;
    isl::set &Domain = Domains[A.Stage];
    if (Domain.is_null()) {
      Domain = Grid.domainOf(R.Stages[A.Stage]);
      if (Options.AssumesRows)
        Domain = Domain.intersect(whereStagesHaveRows(R, Grid));
    }
    return A.Relation = Maps.numberOf(
               Grid.accessRelation(A.Element).intersect_domain(Domain));
  }

  /// The stages of a long step repeat a few patterns, on different arrays. So
  /// isl answers each question once.
  void add(StageAccess &Source, StageAccess &Target, int Order,
           bool IsCarried) {
    const Question Asked = {relationOf(Source), relationOf(Target), Order,
                            IsCarried,
                            Source.Stage == Target.Stage &&
                                R.Buffers[Source.Element.Buffer].ItemStride};
    auto Known = Answers.find(Asked);
    if (Known == Answers.end())
      Known = Answers.emplace(Asked, answer(Asked)).first;
    if (!Known->second)
      return;
    Dependence &D = Deps.All.emplace_back(Known->second->Bounds);
    D.From = Source.Stage;
    D.To = Target.Stage;
    D.Anti = !Source.Writes;
    Exact.Each.push_back(Known->second->ForHyperplanes);
  }

  std::optional<Answer> answer(const Question &Asked) const {
    isl::map Pairs =
        Maps[Asked.Source].apply_range(Maps[Asked.Target].reverse());
    if (Asked.AtSamePoint)
      Pairs = Pairs.intersect(samePoint());
    Pairs = Pairs.intersect(Maps[Asked.Order]);
    const isl::set Shortest = shortestDistances(Pairs).project_out_all_params();
    // A kernel's loops run over the stored coordinates, so the bounds of a
    // dependence that they carry are not taken the short way round.
    const isl::set Distances = Asked.IsCarried && !ShortWays.empty()
                                   ? Pairs.deltas().project_out_all_params()
                                   : Shortest;
    if (Distances.is_empty())
      return std::nullopt;
    return Answer{boundDistances(0, 0, Distances), Shortest};
  }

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
  int orderOfSweeps(int From, int To) {
    // The order depends only on whether the source's stage comes first.
    int &Order = SweepOrders[From < To];
    const auto SweepOf = [&](int Stage) {
      return isl_map_project_out(Grid.scheduleOf(Stage).as_map().release(),
                                 isl_dim_out, 2, R.Axes);
    };
    if (Order < 0)
      Order = Maps.numberOf(
          isl::manage(isl_map_lex_lt_map(SweepOf(From), SweepOf(To)))
              .coalesce());
    return Order;
  }

  /// The pairs of one sweep in which the target may come later. A list may
  /// have its points in any order.
  int orderInNest(int Stage) {
    if (const auto Known = NestOrders.find(Stage); Known != NestOrders.end())
      return Known->second;
    const isl::map Date = Grid.scheduleOf(Stage).as_map();
    return NestOrders[Stage] = Maps.numberOf(
               R.Stages[Stage].Points
                   ? agreeing(0, 1).subtract(Identity)
                   : agreeing(0, 1).intersect(isl::manage(
                         isl_map_lex_lt_map(Date.copy(), Date.copy()))));
  }

  const Region &R;
  PolyhedralModel &Grid;
  Dependences &Deps;
  DistanceSets &Exact;
  const DependenceOptions &Options;
  isl::map Identity;
  /// The instances within the periods. The runtime checks that all are.
  isl::set InPeriods;
  std::vector<isl::map> ShortWays;
  std::map<int, isl::set> Domains; ///< By stage.
  MapNumbering Maps;
  /// These are numbers of maps.
  std::array<int, 2> SweepOrders = {-1, -1};
  std::map<int, int> NestOrders;
  std::map<Question, std::optional<Answer>> Answers;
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
    std::vector<StageAccess> Accesses = listAccesses(R);
    for (int Axis = 0; Axis < R.Axes && Options.UnrollsPeriods; ++Axis)
      Deps.Periodic[Axis] = findPeriod(Accesses, Axis);
    DependenceFinder Finder(R, Grid, Deps, *Exact, Options);
    for (StageAccess &Source : Accesses)
      for (StageAccess &Target :
           Options.OnlyCarried
               ? std::span(std::ranges::equal_range(Accesses, Source.Stage, {},
                                                    &StageAccess::Stage))
               : std::span(Accesses))
        Finder.relate(Source, Target);
  } catch (const isl::exception &Error) {
    return NotApplicable{
        cat("isl could not find the dependences: ", Error.what())};
  }
  return Deps;
}

/// Why the dependences between stages are not worth finding, if they are not.
static std::optional<NotApplicable> whyOnlyCarried(const Region &R) {
  // Their number grows with the square of this.
  constexpr size_t MostStages = 48;
  if (constantOf(R.Steps) == 1)
    return NotApplicable{"the steps must run one at a time"};
  if (R.Stages.size() > MostStages)
    return NotApplicable{cat("a step has more than ", MostStages, " stages")};
  return std::nullopt;
}

Result<Dependences> findUsefulDependences(const Region &R) {
  std::optional<NotApplicable> Why = whyOnlyCarried(R);
  if (!Why) {
    Result<Dependences> All = findDependences(R);
    if (std::holds_alternative<Dependences>(All))
      return All;
    Why = std::get<NotApplicable>(All);
  }
  Result<Dependences> Carried = findDependences(R, {.OnlyCarried = true});
  if (auto *Deps = std::get_if<Dependences>(&Carried))
    Deps->WhyOnlyCarried = Why;
  return Carried;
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
