#include "frontend/model/Replay.h"

#include "ir/Conditions.h"
#include "ir/Text.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace stencilc::frontend {

/// A tile that ends after this many steps is about as fast as any.
constexpr int64_t DeepTile = 50;

/// The nodes under the roots, and under the next values of the scalars there.
static std::vector<Expr> nodesOverSteps(std::vector<Expr> Pending,
                                        const Trace &Step) {
  std::vector<Expr> All;
  for (ExprSet Seen; !Pending.empty();)
    for (Expr Part : ir::nodesOf(std::exchange(Pending, {}))) {
      All.push_back(Part);
      if (Step.Next.contains(Part) && Seen.insert(Part).second)
        Pending.push_back(Step.Next.at(Part));
    }
  return All;
}

static bool readsGrid(Expr Part, RegionContext &Context) {
  return reductionIdOf(Part) ||
         (Part->Kind == Op::Lookup &&
          Context.Evolution.isWritten(
              Context.Evolution.resolve(Part->Operands[0])));
}

bool isFromGrid(Expr E, RegionContext &Context) {
  return std::ranges::any_of(nodesOverSteps({E}, Context.Step), [&](Expr Part) {
    return readsGrid(Part, Context);
  });
}

/// The values from the grids that may end the loop.
static std::vector<Expr> testedValues(RegionContext &Context) {
  std::vector<Expr> Tests = {Context.Step.Continues};
  for (const SideExit &Each : Context.Step.SideExits)
    Tests.push_back(allOf(Each.When));
  std::vector<Expr> Values = nodesOverSteps(Tests, Context.Step);
  std::erase_if(Values, [&](Expr Part) { return !readsGrid(Part, Context); });
  return Values;
}

/// Such a loop may skip steps or look ahead, which replaying would rule out.
static bool stopsOnExtremes(RegionContext &Context) {
  bool Any = false;
  for (Expr Value : testedValues(Context)) {
    const auto Id = reductionIdOf(Value);
    if (Id && Context.Step.Reductions[*Id].Kind == ir::Reduction::Operator::Sum)
      return false;
    Any |= Id.has_value();
  }
  return Any;
}

bool hasShortPeriod(Expr Test, SymbolTable &Symbols) {
  return (Symbols.depends(Test) & Varying) == OnStep &&
         std::ranges::any_of(ir::nodesOf({Test}), [&](Expr Part) {
           const auto Period = residueOf(Part);
           return Period && Period->Modulus < DeepTile &&
                  Symbols.depends(Part) & OnStep;
         });
}

/// Whether a test may hold in so many steps that tiles should not end there.
static bool isFrequent(Expr Test, bool ReadsArrays, RegionContext &Context) {
  SymbolTable &Symbols = Context.Symbols;
  if (Symbols.depends(Test) & (OnReduction | OnUnknown))
    return false;
  Expr Resolved = Context.Evolution.resolve(Test);
  const unsigned Bits = Symbols.depends(Resolved) & Varying;
  if (Bits != OnStep)
    return Bits == 0;
  if (hasShortPeriod(Resolved, Symbols))
    return !ReadsArrays;
  for (Expr Part : ir::nodesOf({Resolved}))
    if (Part->Kind == Op::Remainder && Symbols.depends(Part) & OnStep)
      return !ReadsArrays && !ir::constantOf(Part->Operands[1]) &&
             !stopsOnExtremes(Context);
  // As in `t > warm_up`.
  const auto Comparison = Expander(Symbols).relation(Resolved);
  return Comparison && Comparison->Kind != Op::Equal;
}

bool takesSideExit(const PathCondition &When, size_t EffectsBefore,
                   const Trace &Step) {
  return std::ranges::any_of(Step.SideExits, [&](const SideExit &Each) {
    return Each.EffectsBefore <= EffectsBefore &&
           std::ranges::mismatch(Each.When, When).in1 == Each.When.end();
  });
}

bool isWorthReplaying(const IoCall &Call, const Assumptions &Assumed,
                      RegionContext &Context) {
  if (Call.isStore() || Call.Loop >= 0)
    return true;
  return !takesSideExit(Call.When, Call.EffectsBefore, Context.Step) &&
         std::ranges::all_of(Call.When, [&](Expr Test) {
           return Assumed.ReplayedTests.contains(Test) ||
                  isFrequent(Test, false, Context);
         });
}

/// The arrays that some sweep accesses, by the pointers that they come from.
static ExprSet sweptArrays(const Trace &Step, const SymbolTable &Symbols) {
  ExprSet Bases;
  std::vector<Expr> Roots;
  for (const Effect &Each : Step.Effects) {
    if (Each.Loops.empty())
      continue;
    Roots.insert(Roots.end(), {Each.Address, Each.Value, allOf(Each.When)});
    if (Expr Base = Each.Address ? Symbols.baseOf(Each.Address) : nullptr)
      Bases.insert(Base);
  }
  for (Expr Part : ir::nodesOf(Roots))
    if (Expr Base = Part->Kind == Op::Lookup ? Symbols.baseOf(Part->Operands[0])
                                             : nullptr)
      Bases.insert(Base);
  return Bases;
}

/// A stage cannot store a reduction. Nor can it store to a new element in each
/// step if tiles are to run beyond the loop's last.
static bool mustStoreOnHost(const Effect &Store, RegionContext &Context) {
  if (std::ranges::any_of(
          nodesOverSteps({Store.Value, allOf(Store.When)}, Context.Step),
          [](Expr Part) { return reductionIdOf(Part).has_value(); }))
    return true;
  const std::vector<Expr> Tested = testedValues(Context);
  return !Tested.empty() &&
         std::ranges::none_of(
             Tested,
             [&](Expr Value) {
               return Value->Kind == Op::Lookup &&
                      Context.Symbols.baseOf(Value->Operands[0]) ==
                          Context.Symbols.baseOf(Store.Address);
             }) &&
         Context.Symbols.depends(Context.Evolution.withPeriodicSymbols(
             Context.Evolution.resolve(Store.Address))) &
             (OnStep | OnCarried);
}

std::optional<Assumptions> adviseReplay(const Assumptions &Assumed,
                                        RegionContext &Context) {
  const Trace &Step = Context.Step;
  Assumptions Revised = Assumed;
  for (const ReplayableCall &Call : Step.ReplayableCalls)
    if (std::ranges::all_of(Call.When, [&](Expr Test) {
          return isFrequent(Test, Call.ReadsArrays && !Call.ReadsInput,
                            Context);
        }))
      Revised.ReplayedTests.insert(Call.When.begin(), Call.When.end());
  std::optional<ExprSet> Swept;
  for (const Effect &Each : Step.Effects) {
    Expr Base = Each.Address && Each.Loops.empty()
                    ? Context.Symbols.baseOf(Each.Address)
                    : nullptr;
    if (!Base)
      continue;
    if (!Swept)
      Swept = sweptArrays(Step, Context.Symbols);
    if (!Swept->contains(Base) && mustStoreOnHost(Each, Context))
      Revised.HostArrays.insert(Base);
  }
  if (Revised.ReplayedTests == Assumed.ReplayedTests &&
      Revised.HostArrays == Assumed.HostArrays)
    return std::nullopt;
  return Revised;
}

void findUsesOfReductions(const ExprSet &Live, RegionContext &Context) {
  const Trace &Step = Context.Step;
  SymbolTable &Symbols = Context.Symbols;
  const auto IsKnown = [&](Expr Test) {
    return !(Symbols.depends(Test) & ~OnScalar) &&
           !(Symbols.depends(Context.Evolution.resolve(Test)) &
             ~(OnScalar | OnStep)) &&
           std::ranges::none_of(ir::nodesOf({Test}), isCallLike);
  };
  const auto WhenUsed = [&](Expr Value) {
    return ir::whenReaches(
        Value, [&](Expr Part) { return readsGrid(Part, Context); }, IsKnown);
  };
  Expr Uses = ir::integer(0, Type::I32);
  std::vector<Expr> Roots(Live.begin(), Live.end());
  for (const IoCall &Call : Step.IoCalls) {
    // Its memory may hold any scalar.
    const bool ReadsAny = Call.Source->Moves == Node::Transfer::FromMemory;
    Expr ByArguments = ir::integer(ReadsAny, Type::I32);
    for (Expr Argument : Call.Arguments)
      ByArguments = ir::anyOf(ByArguments, WhenUsed(Argument));
    Expr When =
        Call.When.empty() ? ir::integer(1, Type::I32) : allOf(Call.When);
    Uses = ir::anyOf(
        Uses, ir::anyOf(WhenUsed(When),
                        ir::both(ir::possibly(When, IsKnown), ByArguments)));
    Roots.push_back(When);
    Roots.insert(Roots.end(), Call.Arguments.begin(), Call.Arguments.end());
    for (const auto &[Scalar, Next] : Step.Next)
      if (const Variable *Var = Symbols.variableOf(Scalar);
          ReadsAny && (!Var || Var->MayBeAliased))
        Roots.push_back(Scalar);
  }
  for (Expr Part : nodesOverSteps(Roots, Step))
    if (Step.Next.contains(Part))
      Uses = ir::anyOf(Uses, WhenUsed(Step.Next.at(Part)));
  Context.Builder.Region.HostUsesReductions =
      Context.Builder.uniform(Context.Evolution.resolve(Uses));
}

std::optional<HostAction> actionFor(const IoCall &Call, const Trace &Step) {
  HostAction Action{nullptr, Call.Source->Respelling, Call.Arguments};
  if (Call.isStore())
    Action.Text = {"__extension__({ void *stencilc_to = (void *)(",
                   ir::cat("); ", ir::spelling(Call.Arguments[1]->ValueType),
                           " stencilc_stored = (",
                           ir::spelling(Call.Arguments[1]->ValueType), ")("),
                   "); (void)__builtin_memcpy(stencilc_to, &stencilc_stored, "
                   "sizeof stencilc_stored); })"};
  if (Call.Loop >= 0 || Action.Text.size() != Action.Values.size() + 1)
    return std::nullopt;
  // An insertion yields its stream.
  for (const IoCall &Earlier : Step.IoCalls | std::views::reverse)
    if (!Action.Values.empty() && Earlier.Value == Action.Values[0] &&
        Earlier.Source->Stream && !Earlier.StreamIsFile)
      Action.Values[0] = Earlier.Arguments[*Earlier.Source->Stream];
  const size_t Shared = Step.Statements[Call.StatementId].When.size();
  Action.Condition =
      allOf({Call.When.begin() + std::min(Shared, Call.When.size()),
             Call.When.end()});
  return Action;
}

} // namespace stencilc::frontend
