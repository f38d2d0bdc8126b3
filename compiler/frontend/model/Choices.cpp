#include "frontend/model/Choices.h"

#include "frontend/eval/Expander.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

/// A typical step, for guessing which way a test goes.
constexpr int64_t TypicalStep = 13;

/// Whether a test is likely to hold in most steps.
static bool isUsual(Expr Test, const Trace &Step, Recurrences &Time,
                    Symbols &Table) {
  return ir::constantOf(bareTest(Rewriter([&](Expr E, Rewriter &) -> Expr {
           if (E == ir::step())
             return ir::integer(TypicalStep);
           if (!Table.symbol(E, Symbol::Form::Cell) || !isInteger(E->ValueType))
             return nullptr;
           return ir::integer(Step.Next.contains(E) ? 0 : TypicalSize,
                              E->ValueType);
         })(Time.resolve(Test))))
             .value_or(0) != 0;
}

/// Whether a step of a time loop is likely to do its work without the branch.
static bool isRare(Expr Test, const Trace &Step, Recurrences &Time,
                   Symbols &Table) {
  return Step.Continues && Table.depends(Time.resolve(Test)) & Varying &&
         !isUsual(Test, Step, Time, Table) &&
         !std::ranges::all_of(Step.Effects, [&](const Effect &Other) {
           return std::ranges::count(Other.When, Test);
         });
}

bool isMode(Expr Test, Recurrences &Time, Symbols &Table) {
  return Table.depends(Test) == OnCell &&
         !(Table.depends(Time.resolve(Test)) & Varying) &&
         std::ranges::none_of(ir::nodesOf({Test}), [](Expr Part) {
           return Part->Kind == Op::Divide || Part->Kind == Op::Remainder ||
                  isCallLike(Part);
         });
}

std::optional<Advice> settleBranches(Trace &Step, Recurrences &Time,
                                     const Assumptions &Given,
                                     bool MaySpecialise, Symbols &Table) {
  size_t Depth = 0;
  for (const Effect &Each : Step.Effects)
    Depth = std::max(Depth, Each.Loops.size());
  for (Effect &Each : Step.Effects) {
    // A stage need not test that the step did not halt.
    for (Halt &Other : Step.Halts)
      if (!Other.When.empty() &&
          std::equal(Other.When.begin(), Other.When.end() - 1,
                     Each.When.begin(),
                     Each.When.begin() +
                         std::min(Each.When.size(), Other.When.size() - 1)) &&
          !(Table.depends(Other.When.back()) & (OnRead | OnFold | OnUnknown)))
        Other.PrecedesStages |=
            std::erase(Each.When, negation(Other.When.back())) > 0;
    if (Each.Loops.empty() || Each.Kind == Effect::Form::Failure)
      continue;
    const ir::RejectReason Why = refusal("control-flow", Each.Where,
                                         "this sweep runs only in some steps");
    for (Expr Test : Each.When) {
      if (Table.depends(Test) & OnCounters)
        continue;
      if (MaySpecialise && isMode(Test, Time, Table))
        return Specialisation{Test, {}, Why};
      if ((Each.Loops.size() == Depth ||
           Each.Kind == Effect::Form::ReductionUpdate) &&
          isRare(Test, Step, Time, Table) && !Given.Halting.contains(Test))
        return Given.withSideExit(Test, Why);
    }
  }
  return std::nullopt;
}

std::optional<Assumptions> haltRareEffects(const Trace &Step, Recurrences &Time,
                                           const Assumptions &Given,
                                           Symbols &Table,
                                           const ir::RejectReason &Why) {
  for (const Effect &Each : Step.Effects)
    for (Expr Test : Each.When)
      if (Each.Address && !(Table.depends(Test) & (OnCounters | OnRead)) &&
          isRare(Test, Step, Time, Table) && !Given.Halting.contains(Test))
        return Given.withSideExit(
            Test, refusal("control-flow", Each.Where,
                          "it stores only in some steps, and " + Why.Cause));
  return std::nullopt;
}

Expr modeIn(const Trace &Step, Recurrences &Time, Symbols &Table) {
  for (Expr Part : ir::nodesOf(expressionsOf(Step)))
    if (Part->Kind == Op::Select &&
        Table.depends(Part) & (isReal(Part->ValueType) ? OnRead : OnCounters) &&
        isMode(Part->Operands[0], Time, Table))
      return bareTest(Part->Operands[0]);
  return nullptr;
}

std::optional<Specialisation> specialiseRadius(const Trace &Step,
                                               Recurrences &Time,
                                               Symbols &Table,
                                               const ir::RejectReason &Why) {
  constexpr int Largest = 8;
  const auto IsTap = [&](const Effect &Each) {
    return Each.Loops.size() > 1 &&
           std::ranges::any_of(Step.Effects, [&](const Effect &Other) {
             return Other.Loops.size() < Each.Loops.size() &&
                    !Other.Loops.empty() &&
                    Other.Loops.back() == Each.Loops[Other.Loops.size() - 1] &&
                    (Other.Address == Each.Address ||
                     (Other.Value && Table.depends(Other.Value) & OnFold));
           });
  };
  for (const Effect &Each : Step.Effects) {
    if (!Each.Value || !IsTap(Each))
      continue;
    const Sweep &Taps = Step.Sweeps[Each.Loops.back()];
    Expr Length =
        (Expander(Table).modular(Taps.Hi) - Expander(Table).modular(Taps.Lo))
            .expr();
    std::vector<Expr> Cells = ir::nodesOf({Length});
    std::erase_if(Cells, [&](Expr Part) { return !Table.symbol(Part); });
    if (Cells.size() != 1 || !isMode(Cells[0], Time, Table) ||
        Table.isPointer(Cells[0]) || isReal(Cells[0]->ValueType))
      continue;
    // The size may be the radius, the order or the width.
    Specialisation Radii{Cells[0], {}, Why};
    Expr Last = ir::integer(0);
    for (int Value = 1;
         Value <= 2 * Largest + 1 && Radii.Values.size() < Largest; ++Value) {
      Expr Size = ir::integer(Value, Cells[0]->ValueType);
      if (Expr Count = substitute(Length, Cells[0], Size);
          std::exchange(Last, Count) != Count)
        Radii.Values.push_back(Size);
    }
    return Radii;
  }
  return std::nullopt;
}

} // namespace stencilc::frontend
