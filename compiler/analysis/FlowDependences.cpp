#include "analysis/FlowDependences.h"

#include "analysis/DistanceSets.h"
#include "ir/Printer.h"
#include "ir/Text.h"

namespace stencilc::analysis {

using namespace ir;

namespace {

/// A store, from the instances of its stage to elements.
// NOLINTNEXTLINE(bugprone-exception-escape): isl objects are copied, not moved.
struct WriteRelation {
  int Stage = 0;
  bool IsCertain = false;
  isl::map Relation;
};

class FlowFinder {
public:
  FlowFinder(const Region &R, isl::ctx Context) : R(R), Model(R, Context) {
    for (int Number = 0; Number < std::ssize(R.Stages); ++Number) {
      const Stage &S = R.Stages[Number];
      Domains.push_back(Model.domainOf(S));
      Dates.push_back(named(Model.scheduleOf(Number).as_map(), Number));
      for (const Store &Assignment : S.Stores)
        Writes[rotationOf(R, Assignment.Element.Buffer).First].push_back(
            {Number, !Assignment.Condition && !S.Points,
             relationOf(Number, Assignment.Element)});
    }
  }

  LoadSources sourcesOf(int Stage, const Access &Element) {
    const isl::map Read = relationOf(Stage, Element);
    const auto &Candidates = Writes.at(rotationOf(R, Element.Buffer).First);
    const isl::union_flow Flow = computeFlow(Stage, Read, Candidates);
    std::map<int, isl::map> BySource;
    const auto Add = [&](int From, const isl::map &Pairs) {
      isl::map &All = BySource[From];
      All = All.is_null() ? Pairs : All.unite(Pairs);
    };
    Flow.may_dependence().foreach_map([&](const isl::map &Pairs) {
      Add(StageNamed.at(Pairs.domain_tuple_id().get()), unnamed(Pairs));
    });
    // The points of a list share one date, so isl sees no flow among them.
    for (const WriteRelation &Write : Candidates)
      if (Write.Stage == Stage && R.Stages[Stage].Points)
        Add(Stage, isl::manage(isl_map_equate(
                       Write.Relation.apply_range(Read.reverse()).release(),
                       isl_dim_in, 0, isl_dim_out, 0)));

    LoadSources Sources{Stage, Element};
    for (const auto &[From, Pairs] : BySource)
      if (const isl::set Distances = Pairs.deltas().project_out_all_params();
          !Distances.is_empty())
        Sources.Stores.push_back({boundDistances(From, Stage, Distances),
                                  finiteBound(Distances.dim_max_val(0))});
    Flow.may_no_source().foreach_map([&](const isl::map &Unwritten) {
      const isl::set Readers = Unwritten.domain().project_out_all_params();
      Sources.ReadsInitial = !Readers.is_empty();
      Sources.LastInitialStep = finiteBound(Readers.dim_max_val(0));
    });
    return Sources;
  }

private:
  isl::map relationOf(int Stage, const Access &Element) {
    return Model.accessRelation(Element).intersect_domain(Domains[Stage]);
  }

  /// isl tells the instances of stages apart by the names of their tuples.
  isl::map named(const isl::map &FromInstances, int Stage) {
    const isl::id Name = isl::manage(isl_id_alloc(
        FromInstances.ctx().get(), cat('S', Stage).c_str(), nullptr));
    StageNamed[Name.get()] = Stage;
    return FromInstances.set_domain_tuple(Name);
  }

  static isl::map unnamed(const isl::map &Pairs) {
    return isl::manage(isl_map_reset_tuple_id(
        isl_map_reset_tuple_id(Pairs.copy(), isl_dim_in), isl_dim_out));
  }

  isl::union_flow computeFlow(int Stage, const isl::map &Read,
                              const std::vector<WriteRelation> &Candidates) {
    isl::union_map Certain = isl::union_map::empty(Read.ctx());
    isl::union_map Possible = Certain, Schedule = Dates[Stage];
    for (const WriteRelation &Write : Candidates) {
      isl::union_map &Kind = Write.IsCertain ? Certain : Possible;
      Kind = Kind.unite(named(Write.Relation, Write.Stage));
      Schedule = Schedule.unite(Dates[Write.Stage]);
    }
    return isl::union_access_info(named(Read, Stage))
        .set_must_source(Certain)
        .set_may_source(Possible)
        .set_schedule_map(Schedule)
        .compute_flow();
  }

  const Region &R;
  PolyhedralModel Model;
  std::vector<isl::set> Domains;
  std::vector<isl::map> Dates;
  /// By the first buffer of a rotation.
  std::map<int, std::vector<WriteRelation>> Writes;
  std::map<const isl_id *, int> StageNamed;
};

} // namespace

Result<FlowDependences> findFlowDependences(const Region &R) {
  const IslContext Context = makeIslContext();
  FlowDependences Flow;
  try {
    FlowFinder Finder(R, Context.get());
    for (int Stage = 0; Stage < std::ssize(R.Stages); ++Stage)
      for (const Access &Element : loadsOf(R.Stages[Stage]))
        if (isWritten(R, Element.Buffer))
          Flow.push_back(Finder.sourcesOf(Stage, Element));
  } catch (const isl::exception &Error) {
    return NotApplicable{
        cat("isl could not follow the values: ", Error.what())};
  }
  return Flow;
}

std::string print(const Region &R, const FlowDependences &Flow) {
  std::ostringstream Out;
  for (const LoadSources &Load : Flow) {
    const Type Element = R.Buffers[Load.Element.Buffer].Element;
    Out << "  stage " << Load.Stage << " reads "
        << ir::print(R, load(Load.Element, Element)) << '\n';
    for (const FlowDependence &D : Load.Stores)
      Out << "    from stage " << D.From << " steps "
          << print(DistanceRange{D.LeastSteps, D.MostSteps}) << " distance "
          << printDistance(R, D) << '\n';
    if (Load.ReadsInitial)
      Out << "    from the entry in steps "
          << print(DistanceRange{0, Load.LastInitialStep}) << '\n';
  }
  return Out.str();
}

} // namespace stencilc::analysis
