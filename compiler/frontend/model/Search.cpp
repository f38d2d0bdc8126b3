#include "frontend/model/Search.h"

#include "frontend/eval/Budget.h"
#include "frontend/eval/TracePrinter.h"
#include "frontend/model/Facts.h"
#include "frontend/model/Recurrences.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

constexpr int MaxAttempts = 200;
/// How many nested specialisations there may be of conditions that a kernel
/// could test instead, and how many in all.
constexpr size_t MaxOptionalSpecialisations = 3;
constexpr size_t MaxSpecialisations = 5;
constexpr size_t MaxVersions = 16;
/// Once a version has a stage with more loads, no larger radius gets a version.
constexpr size_t MaxLoadsToGrow = 256;

bool hasStageWithMoreLoads(const ir::Region &R, size_t Loads) {
  return std::ranges::any_of(R.Stages, [&](const ir::Stage &Each) {
    return ir::loadsOf(Each).size() > Loads;
  });
}

/// Whether sweeps are left to a side exit that all steps take or none does. An
/// exit from the loop or the program is not one that all steps take.
bool assumesOptionOff(const Trace &Step, SymbolTable &Symbols) {
  return std::ranges::any_of(Step.SideExits, [&](const SideExit &Each) {
    return !Each.When.empty() && !Each.LeavesLoop &&
           Each.Why.Id != "control-flow" &&
           (Each.EffectsBefore < Step.Effects.size() ||
            Each.Why.Id != "opaque-call") &&
           !(Symbols.depends(allOf(Each.When)) & Varying) &&
           std::ranges::none_of(ir::nodesOf(Each.When),
                                [&](Expr Part) { return Step.changes(Part); });
  });
}

/// The values that get a version. For the counter of a short loop round a
/// chain, they are those that it takes.
std::vector<Expr> valuesFor(const Specialisation &Split,
                            const SymbolTable &Symbols) {
  if (Split.Values.empty())
    return {Split.What, negation(Split.What)};
  const Variable *Var = Symbols.variableOf(Split.What);
  if (!Var || Var->CountedValues.empty())
    return Split.Values;
  std::vector<Expr> Values(Var->CountedValues.size());
  std::ranges::transform(Var->CountedValues, Values.begin(), [&](int64_t Each) {
    return ir::integer(Each, Split.What->ValueType);
  });
  return Values;
}

std::string describe(const Outcome &Result, const SymbolTable &Symbols) {
  if (const auto *Rejected = std::get_if<Rejection>(&Result))
    return ir::cat("refused: ", Rejected->Why.Cause, " [", Rejected->Why.Id,
                   "]");
  const auto *Next = std::get_if<Advice>(&Result);
  if (!Next)
    return "a region";
  if (const auto *Split = std::get_if<Specialisation>(Next))
    return "a version for each value of " + printValue(Split->What, Symbols);
  return "evaluate again, under new assumptions";
}

class Search {
public:
  explicit Search(const SearchContext &Context)
      : Symbols(Context.Symbols), CheckCallSite(Context.CheckCallSite),
        Dumps(Context.Dumps), Budget(Context.Budget),
        MostFailedVersions(Context.MostFailedVersions),
        Aliases(Context.Aliases), Waived(Context.Waived) {}

  /// If all fail, the reason is the one under the usual limits.
  ModelOrRejection tryUnrollings(const Node &Code, const TextSite &Whole,
                                 const TextSite &Body) {
    std::optional<Rejection> First;
    for (const UnrollLimits &Limits : Unrollings) {
      CallSiteModel Candidate{Whole, Body, {}};
      Assumptions Assumed;
      Assumed.Unroll = Limits;
      Assumed.Waived = Waived;
      if (Code.Kind != Node::Form::Loop && !givesNewTrace(Code, Assumed))
        continue;
      std::optional<Rejection> Rejected =
          addVersions(Code, Assumed, {}, Candidate);
      if (!Rejected)
        addAliasedVersions(Code, Assumed, Candidate);
      if (!Rejected)
        if (const auto Why = CheckCallSite(Candidate))
          Rejected = Rejection{*Why};
      if (!Rejected)
        return Candidate;
      if (Rejected->isFatal())
        return *Rejected;
      FailedVersions = 0;
      if (!First)
        First = Rejected;
    }
    return *First;
  }

private:
  /// Puts a version for each set of equal pointers before the general ones,
  /// whose buffers would overlap.
  void addAliasedVersions(const Node &Code, const Assumptions &Assumed,
                          CallSiteModel &Into) {
    const auto Uses = [&](Expr Pointer) {
      return std::ranges::any_of(Into.Versions, [&](const Version &Each) {
        return std::ranges::any_of(Each.Parameters, [&](Expr Parameter) {
          return Parameter == Pointer ||
                 Symbols.outermost(Parameter).first == Pointer;
        });
      });
    };
    CallSiteModel Aliased{Into.Whole, Into.Body, {}};
    std::set<PathCondition> Tried;
    for (const ExprMap &Equal : Aliases) {
      Assumptions Narrower = Assumed;
      PathCondition Tests;
      for (const auto &[Later, Earlier] : Equal)
        if (Uses(Later) && Uses(Earlier)) {
          Narrower.Constant[Later] = Earlier;
          Tests.push_back(ir::binary(Op::Equal, Later, Earlier));
        }
      if (!Tests.empty() && Tried.insert(Tests).second)
        Into.LacksVersion |=
            addVersions(Code, Narrower, Tests, Aliased).has_value();
    }
    Into.AliasedVersions = Aliased.Versions.size();
    Into.Versions.insert(Into.Versions.begin(), Aliased.Versions.begin(),
                         Aliased.Versions.end());
  }

  /// Whether other limits on unrolling could help. Under a version for a radius
  /// they may, even if the first trace is the same.
  bool givesNewTrace(const Node &Code, const Assumptions &Assumed) {
    const BudgetScope Scope(Budget, Code.Where);
    const auto Evaluated = evaluateStep(Code, Assumed, Symbols);
    const auto *Step = std::get_if<Trace>(&Evaluated);
    return !Step || Traces.insert(expressionsOf(*Step)).second || HasRadius;
  }

  /// Adds the versions that apply where `Conditions` hold, or says why there is
  /// none.
  std::optional<Rejection> addVersions(const Node &Code, Assumptions Assumed,
                                       const PathCondition &Conditions,
                                       CallSiteModel &Into) {
    for (int Count = 0;
         Count < MaxAttempts && Into.Versions.size() < MaxVersions; ++Count) {
      Outcome Result =
          attempt({Code, Into.Whole.Text, Assumed,
                   Conditions.size() < MaxOptionalSpecialisations});
      if (auto *Built = std::get_if<Version>(&Result)) {
        Built->Conditions = Conditions;
        Into.Versions.push_back(std::move(*Built));
        Into.LacksVersion |= AssumesOptionOff;
        return std::nullopt;
      }
      if (const auto *Rejected = std::get_if<Rejection>(&Result))
        return *Rejected;
      Advice &Next = std::get<Advice>(Result);
      if (const auto *Split = std::get_if<Specialisation>(&Next))
        return specialise(Code, Assumed, Conditions, *Split, Into);
      Assumed = std::get<Assumptions>(std::move(Next));
    }
    return Rejection{refusal(Obstacle::LongStep, Code.Where,
                             "the loop has too many run-time options")};
  }

  Outcome attempt(const Attempt &Current) {
    const BudgetScope Scope(Budget, Current.Code.Where);
    const std::variant<Trace, Rejection> Evaluated =
        evaluateStep(Current.Code, Current.Assumed, Symbols);
    const auto *Step = std::get_if<Trace>(&Evaluated);
    Outcome Result = Step ? modelWithFacts(Current, *Step, Symbols)
                          : std::get<Rejection>(Evaluated);
    AssumesOptionOff = Step && assumesOptionOff(*Step, Symbols);
    ++Attempts;
    Dumps.after(EvaluatePass, [&] {
      return ir::cat("attempt ", Attempts, ": the ",
                     Current.Code.Kind == Node::Form::Loop ? "time loop"
                                                           : "statements",
                     " at line ", Current.Code.Where.Line, "\n",
                     printAssumptions(Current.Assumed, Symbols),
                     Step ? printTrace(*Step, Symbols) : "",
                     "  outcome: ", describe(Result, Symbols), "\n");
    });
    return Result;
  }

  /// One version is enough: for a value that gets none, the loop runs as
  /// written.
  std::optional<Rejection> specialise(const Node &Code,
                                      const Assumptions &Assumed,
                                      const PathCondition &Conditions,
                                      const Specialisation &Split,
                                      CallSiteModel &Into) {
    if (Conditions.size() == MaxSpecialisations ||
        Assumed.Constant.contains(Split.What) ||
        Assumed.Tests.contains(Split.What))
      return Rejection{Split.Why};
    const bool IsTest = Split.Values.empty();
    HasRadius |= !IsTest;
    const size_t Earlier = Into.Versions.size();
    std::optional<Rejection> First;
    for (Expr Value : valuesFor(Split, Symbols)) {
      Assumptions Narrower = Assumed;
      PathCondition Tests = Conditions;
      if (IsTest) {
        Narrower.Tests[Value] = true;
        Narrower.Tests[negation(Value)] = false;
        Tests.push_back(Value);
      } else {
        Narrower.Constant[Split.What] = Value;
        Tests.push_back(ir::binary(Op::Equal, Split.What, Value));
      }
      std::optional<Rejection> Rejected =
          addVersions(Code, Narrower, Tests, Into);
      if (Rejected && Rejected->isFatal())
        return Rejected;
      Into.LacksVersion |= Rejected.has_value();
      if (Rejected && Rejected->Why.Id == "reduction-use")
        Into.BarrierInSomeMode = Rejected->Why;
      if (!Rejected && !IsTest &&
          hasStageWithMoreLoads(Into.Versions.back().Region, MaxLoadsToGrow))
        break;
      if (!First)
        First = Rejected;
      if (Rejected && IsTest && ++FailedVersions > MostFailedVersions)
        break;
    }
    if (Into.Versions.size() > Earlier)
      return std::nullopt;
    return First.value_or(Rejection{Split.Why});
  }

  SymbolTable &Symbols;
  const CallSiteCheck &CheckCallSite;
  const ir::PassDumps &Dumps;
  int64_t &Budget;
  size_t MostFailedVersions;
  std::span<const ExprMap> Aliases;
  Waivers *Waived;
  int Attempts = 0;
  size_t FailedVersions = 0;
  bool HasRadius = false;
  bool AssumesOptionOff = false; ///< Of the last attempt.
  std::set<std::vector<Expr>> Traces;
};

} // namespace

ModelOrRejection modelTimeLoop(const Node &Statement,
                               const SearchContext &Context) {
  if (Statement.Kind == Node::Form::Fatal ||
      Statement.Kind == Node::Form::Opaque)
    return Rejection{
        refusal(Statement.Obstacle, Statement.Where, Statement.Cause),
        Rejection::Form::Fatal};
  const Node &Loop = *Statement.Children.back();
  if (!Statement.Site || !Loop.Children[1]->Site)
    return Rejection{refusal(
        Obstacle::MacroStatement, Loop.Where,
        "the loop or its body is only part of what a macro expands to")};
  return Search(Context).tryUnrollings(Loop, *Statement.Site,
                                       *Loop.Children[1]->Site);
}

ModelOrRejection modelStatements(const Node &Code, const TextSite &Text,
                                 const SearchContext &Context) {
  return Search(Context).tryUnrollings(Code, Text, Text);
}

} // namespace stencilc::frontend
