#include "frontend/model/Versioning.h"

#include "frontend/eval/Expander.h"
#include "frontend/model/Alternation.h"
#include "frontend/model/Replay.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

/// A typical step, for guessing which way a test goes.
constexpr int64_t TypicalStep = 13;

/// Whether a test is likely to hold in most steps.
static bool isUsual(Expr Test, const Trace &Step, Recurrences &Evolution,
                    SymbolTable &Symbols) {
  return ir::constantOf(bareTest(Rewriter([&](Expr E, Rewriter &) -> Expr {
           if (E == ir::step())
             return ir::integer(TypicalStep);
           if (!Symbols.symbol(E, Symbol::Form::Scalar) ||
               !isInteger(E->ValueType))
             return nullptr;
           return ir::integer(Step.Next.contains(E) ? 0 : TypicalSize,
                              E->ValueType);
         })(Evolution.resolve(Test))))
             .value_or(0) != 0;
}

/// Whether a test changes with time and seldom holds, and the step has effects
/// outside its branch.
static bool isRare(Expr Test, const Trace &Step, Recurrences &Evolution,
                   SymbolTable &Symbols) {
  return Step.Continues && Symbols.depends(Evolution.resolve(Test)) & Varying &&
         !isUsual(Test, Step, Evolution, Symbols) &&
         !std::ranges::all_of(Step.Effects, [&](const Effect &Other) {
           return std::ranges::count(Other.When, Test);
         });
}

static bool guardsStore(Expr Test, const Trace &Step) {
  return std::ranges::any_of(Step.Effects, [&](const Effect &Each) {
    return Each.Address && std::ranges::count(Each.When, Test);
  });
}

bool isInvariantCondition(Expr Test, Recurrences &Evolution,
                          SymbolTable &Symbols) {
  return Symbols.depends(Test) == OnScalar &&
         !(Symbols.depends(Evolution.resolve(Test)) & Varying) &&
         std::ranges::none_of(ir::nodesOf({Test}), [](Expr Part) {
           return Part->Kind == Op::Divide || Part->Kind == Op::Remainder ||
                  isCallLike(Part);
         });
}

std::optional<Advice> settleBranches(Trace &Step, Recurrences &Evolution,
                                     const Assumptions &Assumed,
                                     bool MaySpecialise, SymbolTable &Symbols) {
  size_t Depth = 0;
  for (const Effect &Each : Step.Effects)
    Depth = std::max(Depth, Each.Loops.size());
  for (Effect &Each : Step.Effects) {
    // A stage need not test that the step took no side exit, since it would not
    // run otherwise.
    for (SideExit &Other : Step.SideExits)
      if (!Other.When.empty() &&
          std::equal(Other.When.begin(), Other.When.end() - 1,
                     Each.When.begin(),
                     Each.When.begin() +
                         std::min(Each.When.size(), Other.When.size() - 1)) &&
          !(Symbols.depends(Other.When.back()) &
            (OnRead | OnReduction | OnUnknown)))
        Other.PrecedesStages |=
            std::erase(Each.When, negation(Other.When.back())) > 0;
    if (Each.Loops.empty() || Each.Kind == Effect::Form::Failure)
      continue;
    const ir::RejectReason Why = refusal(Obstacle::SomeSteps, Each.Where,
                                         "this sweep runs only in some steps");
    for (Expr Test : Each.When) {
      if (Symbols.depends(Test) & OnCounters)
        continue;
      if (MaySpecialise && isInvariantCondition(Test, Evolution, Symbols))
        return Specialisation{Test, {}, Why};
      if (takesTurns(Evolution.resolve(Test), Symbols) &&
          guardsStore(Test, Step))
        continue;
      if ((Each.Loops.size() == Depth ||
           Each.Kind == Effect::Form::ReductionUpdate) &&
          (Each.Kind != Effect::Form::ReductionUpdate ||
           !hasShortPeriod(Evolution.resolve(Test), Symbols)) &&
          isRare(Test, Step, Evolution, Symbols) &&
          !Assumed.SideExitTests.contains(Test))
        return Assumed.withSideExit(Test, Why);
    }
  }
  return std::nullopt;
}

std::optional<Assumptions> exitAtRareEffects(const Trace &Step,
                                             Recurrences &Evolution,
                                             const Assumptions &Assumed,
                                             SymbolTable &Symbols,
                                             const ir::RejectReason &Why) {
  for (const Effect &Each : Step.Effects)
    for (Expr Test : Each.When)
      if (Each.Address && !(Symbols.depends(Test) & (OnCounters | OnRead)) &&
          isRare(Test, Step, Evolution, Symbols) &&
          !Assumed.SideExitTests.contains(Test))
        return Assumed.withSideExit(
            Test, refusal(Obstacle::SomeSteps, Each.Where,
                          "it stores only in some steps, and " + Why.Cause));
  return std::nullopt;
}

std::optional<Assumptions> exitAtRareRotations(const Trace &Step,
                                               Recurrences &Evolution,
                                               const Assumptions &Assumed,
                                               SymbolTable &Symbols,
                                               const ir::Location &Where) {
  const std::vector<Expr> Used = ir::nodesOf(expressionsOf(Step));
  for (const auto &[Scalar, Next] : Step.Next) {
    if (Next->Kind != Op::Select || isReal(Scalar->ValueType) ||
        !std::ranges::binary_search(Used, Scalar, ir::ById()))
      continue;
    Expr Test = bareTest(Next->Operands[0]);
    if (Symbols.depends(Test) != OnScalar ||
        Symbols.depends(Evolution.resolve(Test)) & OnCarried)
      continue;
    for (Expr Seldom : {Test, negation(Test)})
      if (isRare(Seldom, Step, Evolution, Symbols) &&
          !Assumed.SideExitTests.contains(Seldom))
        return Assumed.withSideExit(
            Seldom, refusal(Obstacle::SomeSteps, Where,
                            "the arrays trade places otherwise in some steps"));
  }
  return std::nullopt;
}

Expr invariantConditionIn(const Trace &Step, Recurrences &Evolution,
                          SymbolTable &Symbols) {
  for (Expr Part : ir::nodesOf(expressionsOf(Step)))
    if (Part->Kind == Op::Select &&
        Symbols.depends(Part) &
            (isReal(Part->ValueType) ? OnRead : OnCounters) &&
        isInvariantCondition(Part->Operands[0], Evolution, Symbols))
      return bareTest(Part->Operands[0]);
  return nullptr;
}

Expr conditionOnArrays(const Trace &Step, Recurrences &Evolution,
                       SymbolTable &Symbols) {
  std::vector<Expr> Addresses = accessedAddresses(Step);
  for (Expr Part : ir::nodesOf(Addresses))
    if (Step.Next.contains(Part))
      Addresses.push_back(Step.Next.at(Part));
  for (Expr Part : ir::nodesOf(Addresses))
    if (Part->Kind == Op::Select &&
        (Symbols.rooted(Part->Operands[1]).Root ||
         Symbols.rooted(Part->Operands[2]).Root ||
         Symbols.depends(Evolution.resolve(Part)) & Varying) &&
        isInvariantCondition(Part->Operands[0], Evolution, Symbols))
      return bareTest(Part->Operands[0]);
  return nullptr;
}

std::optional<Specialisation> specialiseRadius(const Trace &Step,
                                               Recurrences &Evolution,
                                               SymbolTable &Symbols,
                                               const ir::RejectReason &Why) {
  constexpr int Largest = 8;
  const auto IsTap = [&](const Effect &Each) {
    return Each.Loops.size() > 1 &&
           std::ranges::any_of(Step.Effects, [&](const Effect &Other) {
             return Other.Loops.size() < Each.Loops.size() &&
                    !Other.Loops.empty() &&
                    Other.Loops.back() == Each.Loops[Other.Loops.size() - 1] &&
                    (Other.Address == Each.Address ||
                     (Other.Value &&
                      Symbols.depends(Other.Value) & OnReduction));
           });
  };
  for (const Effect &Each : Step.Effects) {
    if (!Each.Value || !IsTap(Each))
      continue;
    const Sweep &Taps = Step.Sweeps[Each.Loops.back()];
    Expr Length = (Expander(Symbols).modular(Taps.Hi) -
                   Expander(Symbols).modular(Taps.Lo))
                      .expr();
    std::vector<Expr> Scalars = ir::nodesOf({Length});
    std::erase_if(Scalars, [&](Expr Part) { return !Symbols.symbol(Part); });
    if (Scalars.size() != 1 ||
        !isInvariantCondition(Scalars[0], Evolution, Symbols) ||
        Symbols.isPointer(Scalars[0]) || isReal(Scalars[0]->ValueType))
      continue;
    // The size may be the radius, the order or the width.
    Specialisation Radii{Scalars[0], {}, Why};
    Expr Last = ir::integer(0);
    for (int Value = 1;
         Value <= 2 * Largest + 1 && Radii.Values.size() < Largest; ++Value) {
      Expr Size = ir::integer(Value, Scalars[0]->ValueType);
      if (Expr Count = substitute(Length, Scalars[0], Size);
          std::exchange(Last, Count) != Count)
        Radii.Values.push_back(Size);
    }
    return Radii;
  }
  return std::nullopt;
}

} // namespace stencilc::frontend
