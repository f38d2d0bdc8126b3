#include "frontend/model/Attempt.h"

#include "frontend/eval/Names.h"
#include "frontend/model/Choices.h"
#include "frontend/model/Exchanges.h"
#include "frontend/model/Variant.h"

namespace stencilc::frontend {
namespace {

class TraceModeller {
public:
  TraceModeller(const Attempt &Current, Trace &Step, Symbols &Table)
      : Current(Current), Step(Step), Table(Table) {}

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
    Recurrences Time(Step, Current.Code.Kind == Node::Form::Loop, Current.Given,
                     Table, AdviceOnRefusal);
    if (auto Revised = Time.reclassifyScalars())
      return Advice(std::move(*Revised));
    checkOwnExchanges(Step, Time, Table);
    checkSpecialisedValues(Time);
    if (auto Next = chooseVersions(Time))
      return std::move(*Next);
    findPeriodicInductions(Time);
    return buildUntilStable(Time);
  }

private:
  /// The call site tests these once for many steps, so they must not change.
  /// Resolving them also adds the guards under which they do not.
  void checkSpecialisedValues(Recurrences &Time) {
    for (const auto &[Cell, Value] : Current.Given.Constant)
      if (!isMode(Cell, Time, Table) || Step.Next.contains(Cell))
        refuse("subscript", Current.Code.Where,
               "the offset '" + nameOf(Table, Cell) + "' changes with time");
    for (const auto &[Test, Holds] : Current.Given.Tests)
      Time.resolve(Test);
  }

  std::optional<Advice> chooseVersions(Recurrences &Time) {
    // Tests such as `rank == 0` must not give the ranks different kernels.
    const bool MaySpecialise = Current.MaySpecialise && !hasExchanges(Step);
    if (auto Next =
            settleBranches(Step, Time, Current.Given, MaySpecialise, Table))
      return Next;
    if (Expr Test = MaySpecialise ? modeIn(Step, Time, Table) : nullptr)
      return Specialisation{
          Test,
          {},
          refusal("limit", Current.Code.Where, "the loop has too many modes")};
    return std::nullopt;
  }

  /// Addresses are compared in each state of the rotation, so the periodic
  /// induction variables that they use must all be known beforehand.
  void findPeriodicInductions(Recurrences &Time) {
    for (Expr Part : ir::nodesOf(expressionsOf(Step)))
      if (Part->Kind == Op::Lookup)
        Time.withPhases(Time.resolve(Part->Operands[0]));
    for (const Effect &Each : Step.Effects)
      Time.withPhases(Time.resolve(Each.Address));
  }

  /// Building may find more periodic induction variables or carried scalars,
  /// which the parts built before them lack. It is repeated until it finds
  /// none.
  Outcome buildUntilStable(Recurrences &Time) {
    Demands Wanted;
    for (;;) {
      const int States = Time.phaseCount();
      const size_t Carried = Wanted.Carried.size();
      Outcome Built = outcomeOf([&] {
        return buildVariant(Current, Step, Time, Table, Wanted,
                            AdviceOnRefusal);
      });
      const auto *Rejected = std::get_if<Rejection>(&Built);
      if (std::holds_alternative<Advice>(Built) ||
          (Rejected && Rejected->endsAttempt()))
        return Built;
      if (States != Time.phaseCount())
        continue;
      if (Rejected)
        return diagnose(*Rejected, Time);
      if (Carried == Wanted.Carried.size())
        return Built;
    }
  }

  /// Looks for a likely cause of a refusal that another attempt could avoid.
  Outcome diagnose(const Rejection &Rejected, Recurrences &Time) {
    if (auto Radii = specialiseRadius(Step, Time, Table, Rejected.Why))
      return Advice(std::move(*Radii));
    if (auto Revised =
            haltRareEffects(Step, Time, Current.Given, Table, Rejected.Why))
      return Advice(std::move(*Revised));
    return Rejected;
  }

  const Attempt &Current;
  Trace &Step;
  Symbols &Table;
  /// Set by an analysis that is about to refuse, if it knows what would help.
  std::optional<Advice> AdviceOnRefusal;
};

} // namespace

Outcome modelTrace(const Attempt &Current, Trace Step, Symbols &Table) {
  if (Step.Effects.empty())
    return Rejection{Step.Halts.empty()
                         ? refusal("no-sweep", Current.Code.Where,
                                   "the loop holds no sweep over an array")
                         : Step.Halts[0].Why};
  TraceModeller Modeller(Current, Step, Table);
  return Modeller.outcomeOf([&] { return Modeller.run(); });
}

} // namespace stencilc::frontend
