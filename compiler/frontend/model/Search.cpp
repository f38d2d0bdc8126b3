#include "frontend/model/Search.h"

#include "frontend/eval/Budget.h"
#include "frontend/eval/TracePrinter.h"
#include "frontend/model/Attempt.h"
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
constexpr size_t MaxSeparateSweeps = 128;
/// Once a version has a stage with more loads, no larger radius gets a version.
constexpr size_t MaxLoadsToGrow = 256;
/// The operations allowed for the loop as a whole, and for its sweeps one by
/// one. They take about two seconds and one.
constexpr int64_t WholeBudget = 12'000'000, SweepsBudget = 5'000'000;

constexpr std::array<UnrollLimits, 3> Unrollings = {
    {{}, {32, 32, 64}, {2, 2, 2}}};

using ModelOrRejection = std::variant<CallSiteModel, Rejection>;

bool hasStageWithMoreLoads(const ir::Region &R, size_t Loads) {
  return std::ranges::any_of(R.Stages, [&](const ir::Stage &Each) {
    return ir::loadsOf(Each).size() > Loads;
  });
}

bool isLoopStatement(const Node &Code) {
  return Code.Kind == Node::Form::Block && !Code.Children.empty() &&
         Code.Children.back()->Kind == Node::Form::Loop;
}

/// Whether some array is overwritten from step to step. Without this test, a
/// loop over rows would pass for a time loop that keeps every time level.
bool overwritesAnArray(const ir::Region &R) {
  return std::ranges::any_of(R.Stages, [&](const ir::Stage &Each) {
    return std::ranges::any_of(Each.Stores, [&](const ir::Store &Store) {
      return !R.Buffers[Store.Element.Buffer].StepStride;
    });
  });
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
  Search(SymbolTable &Symbols, const CallSiteCheck &CheckCallSite,
         const ir::PassDumps &Dumps)
      : Symbols(Symbols), CheckCallSite(CheckCallSite), Dumps(Dumps) {}

  /// `Statement` is a loop with its initialisation.
  ModelOrRejection asTimeLoop(const Node &Statement) {
    const Node &Loop = *Statement.Children.back();
    if (!Statement.Site || !Loop.Children[1]->Site)
      return Rejection{
          refusal("macro-statement", Loop.Where,
                  "the loop or its body is no whole statement of this file")};
    return tryUnrollings(Loop, *Statement.Site, *Loop.Children[1]->Site);
  }

  /// Adds a model for each statement under `Code` that has one of its own. The
  /// rest run as written, so only a fatal rejection is returned.
  std::optional<Rejection> sweepBySweep(const Node &Code,
                                        std::vector<CallSiteModel> &Into) {
    if (Code.Structural) {
      for (const Node *Child : Code.Children)
        if (auto Fatal = sweepBySweep(*Child, Into))
          return Fatal;
      return std::nullopt;
    }
    if (!Code.Site || !Code.Site->TypeName.empty())
      return std::nullopt;
    if (Into.size() > MaxSeparateSweeps)
      return Rejection{refusal("limit", Code.Where,
                               ir::cat("a step has more than ",
                                       MaxSeparateSweeps, " sweeps")),
                       Rejection::Form::Fatal};
    ModelOrRejection Result = tryUnrollings(Code, *Code.Site, *Code.Site);
    const auto *Rejected = std::get_if<Rejection>(&Result);
    // A loop that is no sweep may be an inner time loop.
    const bool TriesTimeLoop =
        Rejected && !Rejected->isFatal() && isLoopStatement(Code);
    if (TriesTimeLoop)
      Result = asTimeLoop(Code);
    if (auto *Modelled = std::get_if<CallSiteModel>(&Result)) {
      if (!TriesTimeLoop || overwritesAnArray(Modelled->Versions[0].Region))
        Into.push_back(std::move(*Modelled));
    } else if (std::get<Rejection>(Result).isFatal()) {
      return std::get<Rejection>(Result);
    }
    return std::nullopt;
  }

  /// Gives the sweeps their own budget, whatever the whole loop has used.
  void renewBudget() { Budget = std::max(Budget, SweepsBudget); }

private:
  /// If all fail, the reason is the one under the usual limits.
  ModelOrRejection tryUnrollings(const Node &Code, const TextSite &Whole,
                                 const TextSite &Body) {
    std::optional<Rejection> First;
    for (const UnrollLimits &Limits : Unrollings) {
      CallSiteModel Candidate{Whole, Body, {}};
      Assumptions Assumed;
      Assumed.Unroll = Limits;
      std::optional<Rejection> Rejected =
          addVersions(Code, Assumed, {}, Candidate);
      if (!Rejected)
        if (const auto Why = CheckCallSite(Candidate))
          Rejected = Rejection{*Why};
      if (!Rejected)
        return Candidate;
      if (Rejected->isFatal())
        return *Rejected;
      if (!First)
        First = Rejected;
    }
    return *First;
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
        return std::nullopt;
      }
      if (const auto *Rejected = std::get_if<Rejection>(&Result))
        return *Rejected;
      Advice &Next = std::get<Advice>(Result);
      if (const auto *Split = std::get_if<Specialisation>(&Next))
        return specialise(Code, Assumed, Conditions, *Split, Into);
      Assumed = std::get<Assumptions>(std::move(Next));
    }
    return Rejection{
        refusal("limit", Code.Where, "the loop has too many modes or arrays")};
  }

  Outcome attempt(const Attempt &Current) {
    const BudgetScope Scope(Budget, Current.Code.Where);
    const std::variant<Trace, Rejection> Evaluated =
        evaluateStep(Current.Code, Current.Assumed, Symbols);
    const auto *Step = std::get_if<Trace>(&Evaluated);
    Outcome Result = Step ? modelTrace(Current, *Step, Symbols)
                          : std::get<Rejection>(Evaluated);
    ++Attempts;
    Dumps.after(EvaluatePass, [&] {
      return ir::cat("attempt ", Attempts, ": the ",
                     Current.Code.Kind == Node::Form::Loop ? "time loop"
                                                           : "statement",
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
    const size_t Earlier = Into.Versions.size();
    std::optional<Rejection> First;
    for (Expr Value : IsTest ? PathCondition{Split.What, negation(Split.What)}
                             : Split.Values) {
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
      if (!Rejected && !IsTest &&
          hasStageWithMoreLoads(Into.Versions.back().Region, MaxLoadsToGrow))
        break;
      if (!First)
        First = Rejected;
    }
    if (Into.Versions.size() > Earlier)
      return std::nullopt;
    return First.value_or(Rejection{Split.Why});
  }

  SymbolTable &Symbols;
  const CallSiteCheck &CheckCallSite;
  const ir::PassDumps &Dumps;
  int64_t Budget = WholeBudget;
  int Attempts = 0;
};

/// Keeps the separate sweeps that are worth a call of their own: not those that
/// only update a boundary, and none unless one of them is a stencil.
void keepWorthwhile(std::vector<CallSiteModel> &Sweeps) {
  int Axes = 0;
  for (const CallSiteModel &Each : Sweeps)
    Axes = std::max(Axes, Each.Versions[0].Region.Axes);
  std::erase_if(Sweeps, [&](const CallSiteModel &Each) {
    return Each.Versions[0].Region.Axes < Axes;
  });
  if (std::ranges::none_of(Sweeps, [](const CallSiteModel &Each) {
        return hasStageWithMoreLoads(Each.Versions[0].Region, 1);
      }))
    Sweeps.clear();
}

} // namespace

LoopModel modelLoop(const Node &Loop, SymbolTable &Symbols,
                    const CallSiteCheck &CheckCallSite,
                    const ir::PassDumps &Dumps) {
  if (Loop.Kind == Node::Form::Fatal || Loop.Kind == Node::Form::Opaque)
    return {{}, refusal(Loop.RejectId, Loop.Where, Loop.Cause)};
  Search Searcher(Symbols, CheckCallSite, Dumps);
  ModelOrRejection AsWhole = Searcher.asTimeLoop(Loop);
  if (auto *Modelled = std::get_if<CallSiteModel>(&AsWhole))
    return {{std::move(*Modelled)}, std::nullopt};
  const Rejection &Rejected = std::get<Rejection>(AsWhole);
  if (Rejected.isFatal())
    return {{}, Rejected.Why};

  const Node &TimeLoop = *Loop.Children.back();
  std::vector<CallSiteModel> Sweeps;
  Searcher.renewBudget();
  if (const auto Fatal = Searcher.sweepBySweep(*TimeLoop.Children[1], Sweeps))
    return {{}, Fatal->Why};
  for (CallSiteModel &Sweep : Sweeps)
    for (Version &Each : Sweep.Versions) {
      Each.Region.HostMayStop |=
          TimeLoop.DataExits > 0 || TimeLoop.InStoppingLoop;
      Each.Region.CalleeMayStop |= TimeLoop.CallsMayExit;
    }
  keepWorthwhile(Sweeps);
  return {std::move(Sweeps), Rejected.Why};
}

} // namespace stencilc::frontend
