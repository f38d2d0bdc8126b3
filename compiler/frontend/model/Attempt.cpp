#include "frontend/model/Attempt.h"

#include "frontend/eval/Names.h"
#include "frontend/model/CarriedScalars.h"
#include "frontend/model/Components.h"
#include "frontend/model/Exchanges.h"
#include "frontend/model/MixedLayouts.h"
#include "frontend/model/SharedSteps.h"
#include "frontend/model/Switches.h"
#include "frontend/model/Version.h"
#include "frontend/model/Versioning.h"

namespace stencilc::frontend {
namespace {

class TraceModeller {
public:
  TraceModeller(const Attempt &Current, Trace &Step, SymbolTable &Symbols)
      : Current(Current), Step(Step), Symbols(Symbols) {}

  /// Runs a part of the attempt that may be refused. A refusal that came with
  /// advice gives way to the advice.
  template <typename Callable> Outcome outcomeOf(const Callable &Work) {
    std::variant<Outcome, Rejection> Result = catchRejection(Work);
    if (auto *Completed = std::get_if<Outcome>(&Result))
      return std::move(*Completed);
    if (AdviceOnRefusal)
      return *AdviceOnRefusal;
    return std::get<Rejection>(std::move(Result));
  }

  Outcome run() {
    if (Step.IsShared && !Step.Continues)
      checkTeamMeets(Current.Code, Current.Assumed, Step);
    if (auto Revised = unrollComponents(Step, Current.Assumed, Symbols))
      return Advice(std::move(*Revised));
    Recurrences Evolution(Step, Current.Code.Kind == Node::Form::Loop,
                          Current.Assumed, Symbols, AdviceOnRefusal);
    if (auto Revised = Evolution.reclassifyScalars())
      return Advice(std::move(*Revised));
    if (auto Revised =
            checkOwnExchanges(Step, Evolution, Current.Assumed, Symbols))
      return Advice(std::move(*Revised));
    checkSpecialisedValues(Evolution);
    if (auto Next = chooseVersions(Evolution))
      return std::move(*Next);
    findPeriodicInductions(Evolution);
    return buildUntilStable(Evolution);
  }

private:
  /// The call site tests these once for many steps, so they must not change.
  /// Resolving them also adds the guards under which they do not.
  void checkSpecialisedValues(Recurrences &Evolution) {
    for (const auto &[Scalar, Value] : Current.Assumed.Constant)
      if (!isInvariantCondition(Scalar, Evolution, Symbols) ||
          Step.Next.contains(Scalar))
        refuse(Obstacle::RunTimeOffset, Current.Code.Where,
               "the offset '" + nameOf(Symbols, Scalar) +
                   "' changes with time");
    for (const auto &[Test, Holds] : Current.Assumed.Tests)
      Evolution.resolve(Test);
  }

  std::optional<Advice> chooseVersions(Recurrences &Evolution) {
    // Tests such as `rank == 0` must not give the ranks different kernels.
    const bool HasExchanges = hasExchanges(Step);
    const bool MaySpecialise =
        Current.MaySpecialise && !HasExchanges &&
        hasFewOptions(Step, Evolution, Current.Assumed, Symbols);
    if (auto Next = settleBranches(Step, Evolution, Current.Assumed,
                                   MaySpecialise, Symbols))
      return Next;
    if (!MaySpecialise && !HasExchanges) {
      if (auto Revised =
              separateOptions(Step, Evolution, Current.Assumed, Symbols))
        return std::move(*Revised);
      findSwitches(Step, Evolution, Symbols);
    }
    if (Expr Test = MaySpecialise
                        ? invariantConditionIn(Step, Evolution, Symbols)
                        : nullptr)
      return Specialisation{Test,
                            {},
                            refusal(Obstacle::LongStep, Current.Code.Where,
                                    "the loop has too many run-time options")};
    return std::nullopt;
  }

  /// Addresses are compared in each state of the rotation, so the periodic
  /// induction variables that they use must all be known beforehand.
  void findPeriodicInductions(Recurrences &Evolution) {
    for (Expr Part : ir::nodesOf(expressionsOf(Step)))
      if (Part->Kind == Op::Lookup)
        Evolution.withPeriodicSymbols(Evolution.resolve(Part->Operands[0]));
    for (const Effect &Each : Step.Effects)
      Evolution.withPeriodicSymbols(Evolution.resolve(Each.Address));
  }

  /// Building may find more periodic induction variables or carried scalars,
  /// which the parts built before them lack. It is repeated until it finds
  /// none.
  Outcome buildUntilStable(Recurrences &Evolution) {
    Worklist Work;
    std::optional<std::pair<Rejection, Worklist>> WithCuts;
    for (;;) {
      const int States = Evolution.stateCount();
      const size_t Carried = Work.Carried.size();
      Outcome Built = outcomeOf([&] {
        return buildVersion(Current, Step, Evolution, Symbols, Work,
                            AdviceOnRefusal);
      });
      const auto *Rejected = std::get_if<Rejection>(&Built);
      if (std::holds_alternative<Advice>(Built) ||
          (Rejected && Rejected->endsAttempt()))
        return Built;
      if (States != Evolution.stateCount())
        continue;
      if (Rejected && Work.HasCutLoops && !WithCuts) {
        WithCuts.emplace(*Rejected, Work);
        Work.KeepsLoopsWhole = true;
        continue;
      }
      if (Rejected && WithCuts)
        return diagnose(WithCuts->first, WithCuts->second, Evolution);
      if (Rejected)
        return diagnose(*Rejected, Work, Evolution);
      if (Carried == Work.Carried.size())
        return Built;
    }
  }

  /// Looks for a likely cause of a refusal that another attempt could avoid.
  Outcome diagnose(const Rejection &Rejected, const Worklist &Work,
                   Recurrences &Evolution) {
    if (auto Revised = expandCarriedScalars(Step, Current.Assumed, Symbols))
      return Advice(std::move(*Revised));
    if (auto Radii = specialiseRadius(Step, Evolution, Symbols, Rejected.Why))
      return Advice(std::move(*Radii));
    if (auto Revised = exitAtRareRotations(Step, Evolution, Current.Assumed,
                                           Symbols, Current.Code.Where))
      return Advice(std::move(*Revised));
    if (auto Revised = exitAtRareEffects(Step, Evolution, Current.Assumed,
                                         Symbols, Rejected.Why))
      return Advice(std::move(*Revised));
    if (Expr Test = hasExchanges(Step)
                        ? nullptr
                        : conditionOnArrays(Step, Evolution, Symbols))
      return Advice(Specialisation{Test, {}, Rejected.Why});
    if (auto Revised =
            assumeOff(Work.Switches, Step, Current.Assumed, Rejected.Why))
      return Advice(std::move(*Revised));
    if (Rejected.Why.Kind == Obstacle::MixedLayout ||
        Rejected.Why.Kind == Obstacle::WideStencil)
      return Rejection{explainMixedLayout(Rejected.Why, Step, Symbols)};
    return Rejected;
  }

  const Attempt &Current;
  Trace &Step;
  SymbolTable &Symbols;
  /// Set by an analysis that is about to refuse, if it knows what would help.
  std::optional<Advice> AdviceOnRefusal;
};

} // namespace

Outcome modelTrace(const Attempt &Current, Trace Step, SymbolTable &Symbols) {
  if (Step.Effects.empty())
    return Rejection{Step.SideExits.empty()
                         ? refusal(Obstacle::NoSweep, Current.Code.Where,
                                   "the loop holds no sweep over an array")
                         : Step.SideExits[0].Why};
  TraceModeller Modeller(Current, Step, Symbols);
  return Modeller.outcomeOf([&] { return Modeller.run(); });
}

} // namespace stencilc::frontend
