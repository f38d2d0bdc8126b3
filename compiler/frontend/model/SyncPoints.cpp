#include "frontend/model/SyncPoints.h"

#include "frontend/model/Replay.h"
#include "frontend/model/WholeSteps.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

using Moment = ir::SyncPoint::Moment;

class SyncPointFinder {
public:
  SyncPointFinder(const std::vector<bool> &IsReplaced, bool Repeats,
                  RegionContext &Context)
      : IsReplaced(IsReplaced), Repeats(Repeats), Step(Context.Step),
        Evolution(Context.Evolution), Symbols(Context.Symbols),
        Builder(Context.Builder), Context(Context) {}

  void run() {
    const bool RepeatsLast = repeatsLastStep(Context);
    for (const SideExit &Each : Step.SideExits) {
      const bool IsLast =
          (Step.Spares.empty() ||
           (RepeatsLast && isFromGrid(allOf(Each.When), Context))) &&
          Each.EffectsBefore == Step.Effects.size() && !Each.PrecedesStages &&
          (Each.StatementId < 0 || !IsReplaced[Each.StatementId]);
      addSyncPoint(Each, IsLast ? Moment::AfterStages : Moment::BeforeStages);
      if (IsLast)
        ExitsAfterStages.push_back(&Each);
    }
    if (!Repeats)
      Counts.emplace_back(1);
    for (Expr Test : Repeats ? conjunctsOf(Step.Continues) : PathCondition())
      if (ir::constantOf(Test) == 0)
        Counts.emplace_back(1);
      else if (!ir::constantOf(Test))
        addSyncPoint({{negation(Test)},
                      0,
                      -1,
                      refusal(Obstacle::ExitWithinStep, Builder.Region.Where,
                              "the loop's test"),
                      true,
                      {}},
                     Step.Spares.empty() || isFromGrid(Test, Context)
                         ? Moment::AfterStages
                         : Moment::BeforeStages);
    Builder.Where = Builder.Region.Where;
    if (Counts.empty())
      return;
    Polynomial Least = Counts[0];
    for (const Polynomial &Count : Counts)
      Least = lesser(Least, Count);
    Builder.Region.Steps = Builder.fromParameters(greater(Least, 1).expr());
  }

  std::vector<const SideExit *> ExitsAfterStages;
  /// Some code or test that could end the loop is left to the user's loop.
  bool HasHiddenExit = false;
  /// The exits whose tests use the grids' values.
  int ConvergenceExits = 0;

private:
  /// The number of steps up to the first after which `Continues` fails, if it
  /// compares a counter with a bound.
  std::optional<Polynomial> stepsWhile(Expr Continues) {
    Expander Expand(Symbols);
    const auto Comparison = Expand.relation(Continues);
    const auto Slope =
        Comparison ? Comparison->Value.coefficient(ir::step()).constant() : 0;
    if (!Slope || *Slope == 0 || Comparison->Kind == Op::Equal)
      return std::nullopt;
    Polynomial Slack = Comparison->Value.with(ir::step(), 0);
    if (depends(Symbols, Slack) & ~OnScalar ||
        (Comparison->Kind == Op::NotEqual ? std::abs(*Slope) != 1 : *Slope > 0))
      return std::nullopt;
    if (Comparison->Kind == Op::NotEqual) {
      Slack = Slack * -*Slope - 1;
      Expand.Checks.push_back(Slack + 1);
    }
    for (const Polynomial &Check : Expand.Checks)
      Builder.require(Check, {}, "counter-range");
    return divided(Slack + 2 * std::abs(*Slope), std::abs(*Slope));
  }

  /// A part of the condition that the entry cannot evaluate at that moment is
  /// assumed to hold, which only makes the entry return more often.
  void addSyncPoint(const SideExit &Source, Moment At) {
    Builder.Where = Source.Why.Where;
    std::vector<Expr> Tests;
    bool IsWhole = true;
    for (Expr Whole : Source.When)
      for (Expr Test : conjunctsOf(Evolution.resolve(Whole))) {
        const std::vector<Expr> Parts = ir::nodesOf({Test});
        const bool IsLate = std::ranges::any_of(Parts, [&](Expr Part) {
          const Symbol *Carried = Symbols.symbol(Part, Symbol::Form::Carried);
          return (Carried &&
                  Symbols.depends(Step.Next.at(Carried->Root)) & OnUnknown) ||
                 (At == Moment::BeforeStages &&
                  (reductionIdOf(Part) ||
                   (Part->Kind == Op::Lookup &&
                    Evolution.isWritten(Part->Operands[0]))));
        });
        if (!IsLate && !(Symbols.depends(Test) & OnUnknown))
          Tests.push_back(Test);
        else
          IsWhole = false;
      }
    HasHiddenExit |= !Source.LeavesLoop || !IsWhole;
    ConvergenceExits +=
        Source.LeavesLoop && IsWhole &&
        std::ranges::any_of(Source.When, [&](Expr Test) {
          return Symbols.depends(Evolution.resolve(Test)) & OnRead ||
                 isFromGrid(Test, Context);
        });
    if (Tests.empty() && At == Moment::BeforeStages)
      refuse(Source.Why);
    Expr When = Tests.empty() ? ir::integer(1, Type::I32) : allOf(Tests);
    if (Source.LeavesLoop && Repeats)
      if (const auto Count = stepsWhile(negation(When))) {
        Counts.push_back(*Count - (At == Moment::BeforeStages));
        if (At == Moment::AfterStages)
          return;
        // The count of steps ends before this exit, unless step 0 takes it.
        When = substitute(When, ir::step(), ir::integer(0));
      }
    Builder.Region.SyncPoints.push_back(
        {At, Builder.uniform(When), Source.Why.Where, Source.Why.Cause});
  }

  const std::vector<bool> &IsReplaced;
  bool Repeats;
  const Trace &Step;
  Recurrences &Evolution;
  SymbolTable &Symbols;
  RegionBuilder &Builder;
  RegionContext &Context;
  std::vector<Polynomial> Counts; ///< Each bounds the number of steps.
};

} // namespace

std::vector<const SideExit *> addSyncPoints(const Node &Code,
                                            const std::vector<bool> &IsReplaced,
                                            RegionContext &Context) {
  SyncPointFinder Finder(IsReplaced, Code.Kind == Node::Form::Loop, Context);
  Finder.run();
  Context.Builder.Region.HostMayStop =
      Code.InStoppingLoop ||
      (Finder.HasHiddenExit && Code.DataExits > Finder.ConvergenceExits);
  Context.Builder.Region.CalleeMayStop =
      Finder.HasHiddenExit && Code.CallsMayExit;
  return std::move(Finder.ExitsAfterStages);
}

} // namespace stencilc::frontend
