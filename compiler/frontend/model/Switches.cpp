#include "frontend/model/Switches.h"

#include <algorithm>

namespace stencilc::frontend {

/// Whether a test never changes, and the entry can evaluate it even if the step
/// would not.
static bool isOption(Expr Test, Recurrences &Evolution, SymbolTable &Symbols) {
  if (Symbols.depends(Test) & ~(OnScalar | OnRead))
    return false;
  Expr Resolved = Evolution.resolve(Test);
  const unsigned Bits = Symbols.depends(Resolved);
  return !(Bits & Varying) &&
         std::ranges::none_of(ir::nodesOf({Resolved}), [&](Expr Part) {
           const bool Divides =
               Part->Kind == Op::Divide || Part->Kind == Op::Remainder;
           return isCallLike(Part) ||
                  (Divides &&
                   ir::constantOf(Part->Operands[1]).value_or(0) <= 0) ||
                  (Bits & OnInvariantLoad && isReal(Part->ValueType));
         });
}

static PathCondition optionsIn(const PathCondition &When,
                               Recurrences &Evolution, SymbolTable &Symbols) {
  PathCondition Options;
  for (Expr Whole : When)
    for (Expr Test : conjunctsOf(Whole))
      if (isOption(Test, Evolution, Symbols) &&
          std::ranges::count(Options, Test) == 0)
        Options.push_back(Test);
  return Options;
}

static void keepShared(PathCondition &Tests, const PathCondition &Others) {
  std::erase_if(
      Tests, [&](Expr Test) { return std::ranges::count(Others, Test) == 0; });
}

bool hasFewOptions(const Trace &Step, Recurrences &Evolution,
                   const Assumptions &Assumed, SymbolTable &Symbols) {
  constexpr size_t MostOptions = 3, MostEffects = 24;
  ExprSet Options;
  const auto Add = [&](Expr Test) {
    Options.insert(Test->Kind == Op::Not ? negation(Test) : Test);
  };
  for (const auto &[Test, Holds] : Assumed.Tests)
    Add(Test);
  for (Expr Test : Step.MergedTests)
    if (isOption(Test, Evolution, Symbols))
      Add(Test);
  for (const Effect &Each : Step.Effects)
    for (Expr Test : Each.When)
      if (!Each.Loops.empty() && Each.Kind != Effect::Form::Failure &&
          !optionsIn({Test}, Evolution, Symbols).empty())
        Add(Test);
  return Assumed.Unmerged.empty() && Options.size() <= MostOptions &&
         std::ranges::count_if(Step.Effects, &Effect::Value) <=
             std::ptrdiff_t{MostEffects};
}

std::optional<Assumptions> separateOptions(const Trace &Step,
                                           Recurrences &Evolution,
                                           const Assumptions &Assumed,
                                           SymbolTable &Symbols) {
  Assumptions Revised = Assumed;
  for (Expr Test : Step.MergedTests)
    if (isOption(Test, Evolution, Symbols))
      Revised.Unmerged.insert(Test);
  if (Revised.Unmerged.size() == Assumed.Unmerged.size())
    return std::nullopt;
  return Revised;
}

/// The condition without the tests `Taken`, which are known to hold.
static PathCondition withoutTests(const PathCondition &When,
                                  const PathCondition &Taken) {
  PathCondition Left;
  for (Expr Whole : When) {
    PathCondition Parts = conjunctsOf(Whole);
    const size_t Erased = std::erase_if(
        Parts, [&](Expr Test) { return std::ranges::count(Taken, Test) > 0; });
    if (!Parts.empty())
      Left.push_back(Erased ? allOf(Parts) : Whole);
  }
  return Left;
}

void findSwitches(Trace &Step, Recurrences &Evolution, SymbolTable &Symbols) {
  // Effects in the same loops may have to share a stage.
  std::map<std::vector<int>, PathCondition> ByLoops;
  for (Effect &Each : Step.Effects) {
    PathCondition When = Each.When;
    // A failure's last test is the check itself.
    if (Each.Kind == Effect::Form::Failure && !When.empty())
      When.pop_back();
    Each.Switches = optionsIn(When, Evolution, Symbols);
    if (Each.Kind != Effect::Form::Failure)
      keepShared(ByLoops.insert({Each.Loops, Each.Switches}).first->second,
                 Each.Switches);
  }
  for (Effect &Each : Step.Effects) {
    if (Each.Kind == Effect::Form::Failure)
      continue;
    if (!Each.Loops.empty())
      Each.Switches = ByLoops[Each.Loops];
    Each.When = withoutTests(Each.When, Each.Switches);
  }
}

PathCondition switchesOfRead(Expr Read, const Trace &Step,
                             Recurrences &Evolution, SymbolTable &Symbols) {
  std::optional<PathCondition> Shared;
  for (const StepStatement &Statement : Step.Statements)
    for (const StatementRead &Each : Statement.Reads)
      if (Each.Accessed->Kind == Op::Lookup &&
          Evolution.resolve(Each.Accessed) == Read) {
        const PathCondition Own = optionsIn(Each.When, Evolution, Symbols);
        keepShared(Shared ? *Shared : Shared.emplace(Own), Own);
      }
  return Shared.value_or(PathCondition());
}

std::optional<Assumptions> assumeOff(const PathCondition &Switches,
                                     const Trace &Step,
                                     const Assumptions &Assumed,
                                     const ir::RejectReason &Why) {
  if (Switches.empty() || Assumed.SideExitTests.contains(Switches.back()))
    return std::nullopt;
  size_t Depth = 0;
  for (const Effect &Each : Step.Effects)
    if (std::ranges::count(Each.Switches, Switches.back()) == 0)
      Depth = std::max(Depth, Each.Loops.size());
  int Lost = 0, Kept = 0;
  bool HasAlternative = false;
  for (const Effect &Each : Step.Effects) {
    if (!Each.Value || Each.Loops.size() < Depth)
      continue;
    ++(std::ranges::count(Each.Switches, Switches.back()) ? Lost : Kept);
    HasAlternative |=
        std::ranges::count(Each.Switches, negation(Switches.back())) > 0;
  }
  if (Depth == 0 || (Lost > Kept && !HasAlternative))
    return std::nullopt;
  return Assumed.withSideExit(Switches.back(), Why);
}

static Polynomial tripCountOf(const NestLoop &Loop) {
  const Polynomial Extent = Loop.Hi - Loop.Lo;
  return Extent.with(ir::step(), 0) - Extent.constantTerm();
}

std::vector<Polynomial> sharedExtents(const std::vector<Nest> &Nests) {
  std::vector<NestLoop> Deepest;
  for (const Nest &Each : Nests)
    if (Each.Loops.size() > Deepest.size())
      Deepest = Each.Loops;
  std::vector<Polynomial> Shared = {0};
  for (const NestLoop &Loop : Deepest)
    if (std::ranges::all_of(Nests, [&](const Nest &Other) {
          return Other.Loops.size() < Deepest.size() ||
                 std::ranges::count(Other.Loops, tripCountOf(Loop),
                                    tripCountOf) > 0;
        }))
      Shared.push_back(tripCountOf(Loop));
  return Shared;
}

void allowEmpty(Nest &Changed, const std::vector<Polynomial> &Shared,
                SymbolTable &Symbols) {
  if (!Changed.Enabled &&
      std::ranges::all_of(Changed.Loops, [&](const NestLoop &Loop) {
        return std::ranges::count(Shared, tripCountOf(Loop)) > 0;
      }))
    return;
  PathCondition Tests;
  if (Changed.Enabled)
    Tests.push_back(Changed.Enabled);
  for (const NestLoop &Loop : Changed.Loops)
    if (const Polynomial Extent = Loop.Hi - Loop.Lo;
        !(depends(Symbols, Extent) & Varying) &&
        Extent.constant().value_or(0) <= 0)
      Tests.push_back(ir::binary(Op::Greater,
                                 (Extent - Extent.constantTerm()).expr(),
                                 ir::integer(-Extent.constantTerm())));
  Changed.Enabled = allOf(Tests);
}

} // namespace stencilc::frontend
