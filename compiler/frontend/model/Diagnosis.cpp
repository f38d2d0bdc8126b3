#include "frontend/model/Diagnosis.h"

#include "frontend/eval/Budget.h"
#include "frontend/eval/Expander.h"
#include "frontend/eval/TracePrinter.h"
#include "frontend/eval/Waivers.h"
#include "frontend/model/Search.h"
#include "ir/Text.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

/// The operations allowed for each of the search's two parts.
constexpr int64_t DiagnosisBudget = 8'000'000;
/// A longer step is not modelled again. Its chains have their own refusals.
constexpr size_t MostEffectsToModel = 256;
constexpr int MostRounds = 12;

bool isOuterLoop(const ir::RejectReason &Why) {
  return Why.Kind == Obstacle::InnerIteration ||
         Why.Kind == Obstacle::IterationOverRow ||
         Why.Kind == Obstacle::Patches || Why.Kind == Obstacle::Blocks;
}

/// Whether it speaks of the step as a whole. It then says nothing of a step
/// from which parts have been left out.
bool isAboutWholeStep(const ir::RejectReason &Why) {
  return Why.Kind == Obstacle::NoSweep || Why.Kind == Obstacle::LongStep ||
         Why.Kind == Obstacle::FailingGuard;
}

/// Whether other limits on unrolling might avoid it.
bool mayDependOnUnrolling(const MetObstacle &Met) {
  return Met.Why.Kind == Obstacle::LongStep ||
         Met.Why.Kind == Obstacle::WorkArray ||
         Met.Why.Kind == Obstacle::MovingPointers ||
         Met.Why.Kind == Obstacle::IndirectCall;
}

class Diagnosis {
public:
  Diagnosis(const Node &Statement, const ir::RejectReason &First,
            const ir::PassDumps &Dumps)
      : Statement(Statement), First(First), Dumps(Dumps) {}

  std::vector<ir::RejectReason> run(bool HasChains) {
    const bool IsWhole = survey();
    // A loop that is taken for an axis makes nonsense of all within it.
    const bool MayBeConsequence =
        std::ranges::any_of(Waived.Known, isOuterLoop) &&
        First.Id != "opaque-call" && First.Id != "own-exchange";
    // A label is no further obstacle than the jump to it.
    const bool IsTarget = First.Kind == Obstacle::Jump &&
                          std::ranges::count(Waived.Known, Obstacle::Jump,
                                             &ir::RejectReason::Kind);
    if (!MayBeConsequence && !IsTarget)
      add(First);
    // Of an outer loop only one trip is left. Its chains have their own
    // refusals.
    if (IsWhole && std::ranges::none_of(Waived.Known, isOuterLoop))
      modelTheRest();
    std::vector<ir::RejectReason> All = Waived.Known;
    const auto Main =
        std::ranges::min_element(All, {}, [&](const ir::RejectReason &Why) {
          return rankOf(Why, HasChains);
        });
    std::rotate(All.begin(), Main, Main + 1);
    std::ranges::stable_sort(All.begin() + 1, All.end(), {},
                             &ir::RejectReason::Where);
    return All;
  }

private:
  bool add(const ir::RejectReason &Why) {
    if (Waived.covers(Why))
      return false;
    Waived.Known.push_back(Why);
    if (Why.Kind == Obstacle::EarlyExit)
      Waived.EarlyExits.emplace(Why.Where, Why);
    return true;
  }

  /// The main cause has the least rank. If the sweeps are optimised, it is what
  /// no change could remove; and otherwise what keeps them as written.
  int rankOf(const ir::RejectReason &Why, bool HasChains) const {
    const bool IsInherent = waitsForWholeGrid(Why) ||
                            Why.Kind == Obstacle::InnerIteration ||
                            Why.Kind == Obstacle::Collective;
    if (IsInherent)
      return (HasChains ? 0 : 6) + !waitsForWholeGrid(Why);
    if (Why.Kind == Obstacle::LongStep)
      return 8;
    const bool IsBetweenSweeps = std::ranges::any_of(
        BetweenSweeps, std::bind_front(isSameObstacle, Why));
    return (IsBetweenSweeps ? 4 : 2) + !isSameObstacle(Why, First);
  }

  /// Whether a test that changes with time fails in a typical step.
  bool isSeldomTrue(Expr Test, const Trace &Step) {
    constexpr int64_t TypicalStep = 13;
    bool Changes = false;
    Expr Typical = Rewriter([&](Expr E, Rewriter &) -> Expr {
      if (!Symbols.symbol(E, Symbol::Form::Scalar) || !isInteger(E->ValueType))
        return nullptr;
      Changes |= Step.Next.contains(E);
      return ir::integer(Step.Next.contains(E) ? TypicalStep : TypicalSize,
                         E->ValueType);
    })(Test);
    return Changes && ir::constantOf(bareTest(Typical)) == 0;
  }

  /// The obstacles that a typical step meets. `Effects` is set if evaluation
  /// reaches the end of the step.
  std::vector<MetObstacle> evaluate(const UnrollLimits &Limits,
                                    std::optional<size_t> &Effects) {
    const Node &Loop = *Statement.Children.back();
    const BudgetScope Scope(SurveyBudget, Loop.Where);
    Assumptions Assumed;
    Assumed.Unroll = Limits;
    Assumed.Waived = &Waived;
    const auto Evaluated = evaluateStep(Loop, Assumed, Symbols);
    const auto *Step = std::get_if<Trace>(&Evaluated);
    Dumps.after(DiagnosePass, [&] {
      std::string Text =
          Step
              ? printTrace(*Step, Symbols)
              : "  refused: " + std::get<Rejection>(Evaluated).Why.Cause + "\n";
      for (const MetObstacle &Each : Waived.Met)
        Text += ir::cat("  waived at line ", Each.Why.Where.Line, ": ",
                        Each.Why.Cause, "\n");
      return Text;
    });
    std::vector<MetObstacle> Met = Waived.Met;
    std::erase_if(Met, [&](const MetObstacle &Each) {
      if (!Step)
        return !Each.InSweep && !Each.When.empty() && !isOuterLoop(Each.Why);
      return std::ranges::any_of(
          Each.When, [&](Expr Test) { return isSeldomTrue(Test, *Step); });
    });
    if (Step)
      Effects = Step->Effects.size();
    else if (const auto &Why = std::get<Rejection>(Evaluated).Why;
             !isAboutWholeStep(Why) && !Waived.hasMet(Why.Id) &&
             !Waived.hasMet("limit"))
      Met.push_back({Why, {}, true});
    return Met;
  }

  /// Adds what evaluation meets. Returns whether the rest is worth modelling.
  bool survey() {
    std::optional<size_t> Effects;
    std::vector<MetObstacle> Met = evaluate(Unrollings[0], Effects);
    for (const UnrollLimits &Limits : std::span(Unrollings).subspan(1)) {
      if (std::ranges::none_of(Met, mayDependOnUnrolling))
        break;
      std::optional<size_t> OtherEffects;
      const std::vector<MetObstacle> Others = evaluate(Limits, OtherEffects);
      if (!OtherEffects)
        break;
      std::erase_if(Met, [&](const MetObstacle &Each) {
        return mayDependOnUnrolling(Each) &&
               std::ranges::none_of(Others, [&](const MetObstacle &Other) {
                 return isSameObstacle(Each.Why, Other.Why);
               });
      });
    }
    for (const MetObstacle &Each : Met)
      if (add(Each.Why) && !Each.InSweep && Each.Why.Id != "own-exchange" &&
          Each.Why.Id != "loop-form")
        BetweenSweeps.push_back(Each.Why);
    return Effects && *Effects <= MostEffectsToModel;
  }

  void modelTheRest() {
    const ir::PassDumps NoDumps;
    const auto AnyCallSite = [](const CallSiteModel &) {
      return std::optional<ir::RejectReason>();
    };
    int64_t Budget = DiagnosisBudget;
    for (int Round = 0; Round < MostRounds; ++Round) {
      const ModelOrRejection Modelled = modelTimeLoop(
          Statement, {Symbols, AnyCallSite, NoDumps, Budget, 1, {}, &Waived});
      const auto *Rejected = std::get_if<Rejection>(&Modelled);
      if (!Rejected || isAboutWholeStep(Rejected->Why) || !add(Rejected->Why))
        return;
    }
  }

  const Node &Statement;
  const ir::RejectReason &First;
  const ir::PassDumps &Dumps;
  SymbolTable Symbols;
  Waivers Waived{Symbols};
  int64_t SurveyBudget = DiagnosisBudget;
  /// The obstacles that evaluation has met outside any sweep.
  std::vector<ir::RejectReason> BetweenSweeps;
};

} // namespace

std::vector<ir::RejectReason> findObstacles(const Node &Statement,
                                            const ir::RejectReason &First,
                                            bool HasChains,
                                            const ir::PassDumps &Dumps) {
  // The back end's refusals come after the whole step has been modelled.
  if (Statement.Kind != Node::Form::Block ||
      Statement.Children.back()->Kind != Node::Form::Loop ||
      First.Id.starts_with("fpga-") || First.Id == "analysis-limit")
    return {First};
  return Diagnosis(Statement, First, Dumps).run(HasChains);
}

} // namespace stencilc::frontend
