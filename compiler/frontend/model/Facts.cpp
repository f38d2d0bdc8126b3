#include "frontend/model/Facts.h"

#include "frontend/model/Dispatch.h"
#include "frontend/model/Exchanges.h"
#include "frontend/model/FailingGuards.h"
#include "frontend/model/IndexTables.h"
#include "frontend/model/LoopEnds.h"
#include "frontend/model/Sizes.h"

namespace stencilc::frontend {

/// The trial run up to `Code`, made once; or null if it does not get there.
static const SetUp *setUpBefore(const Node &Code, SymbolTable &Symbols) {
  const auto [Entry, IsNew] =
      Symbols.SetUps.try_emplace({Code.Where.File, Code.Where.Line});
  if (!IsNew)
    return Entry->second.get();
  const SetUpSource *Source = nullptr;
  forEachNode(Code,
              [&](const Node &Part) { Source = Source ? Source : Part.SetUp; });
  if (Source)
    if (auto Found = SetUp::run((*Source)(Code.Where), Code.Where))
      Entry->second = std::make_shared<const SetUp>(std::move(*Found));
  return Entry->second.get();
}

/// The pointers to the step's arrays, unless they change or must not alias.
static ExprSet fixedRoots(const Trace &Step, Recurrences &Evolution,
                          SymbolTable &Symbols) {
  const std::vector<Expr> Addresses = accessedAddresses(Step);
  ExprSet Roots;
  for (Expr Address : Addresses)
    if (Expr Root = Symbols.baseOf(Address);
        Root && Symbols.symbol(Root, Symbol::Form::Scalar) &&
        !Step.changes(Root) && !Step.Unaliased.contains(Root) &&
        Evolution.resolve(Root) == Root)
      Roots.insert(Root);
  return Roots;
}

/// Two names of one written array would always fail the test for overlap. If
/// two pointers seem to be such, advises a version in which they are equal, and
/// in that version the use of one for both.
static std::optional<Advice> unifyAliases(const Node &Code, const Trace &Step,
                                          Recurrences &Evolution,
                                          const Assumptions &Assumed,
                                          SymbolTable &Symbols) {
  const ExprSet Roots = fixedRoots(Step, Evolution, Symbols);
  const SetUp *Before = Roots.size() > 1 ? setUpBefore(Code, Symbols) : nullptr;
  if (!Before)
    return std::nullopt;
  std::map<int64_t, Expr> ByAddress;
  for (Expr Root : Roots) {
    const int64_t Address = Before->numberOf(Root, Symbols).value_or(0);
    Expr First = ByAddress.insert({Address, Root}).first->second;
    if (Address == 0 || First == Root ||
        !(Evolution.isWritten(Root) || Evolution.isWritten(First)))
      continue;
    Expr Same = ir::binary(Op::Equal, Root, First);
    const auto Outcome = Assumed.Tests.find(Same);
    if (Outcome == Assumed.Tests.end())
      return Specialisation{
          Same,
          {},
          refusal(
              Obstacle::LongStep, Code.Where,
              "too many arrays are reached through two different pointers")};
    if (Outcome->second) {
      Assumptions Revised = Assumed;
      Revised.Equal[Root] = First;
      return Revised;
    }
  }
  return std::nullopt;
}

static Outcome modelIfItCanRun(const Attempt &Current, const Trace &Step,
                               SymbolTable &Symbols) {
  Outcome Built = modelTrace(Current, Step, Symbols);
  if (const auto *Found = std::get_if<Version>(&Built))
    if (const auto Why = whyNeverRuns(*Found, Symbols))
      return Rejection{*Why};
  return Built;
}

/// Whether the outcome may be due to sizes that are not known to be related.
static bool mayNeedRelations(const Outcome &Built) {
  if (const auto *Rejected = std::get_if<Rejection>(&Built))
    return Rejected->Why.Id == "subscript" || Rejected->Why.Id == "loop-form";
  const auto *Found = std::get_if<Version>(&Built);
  return Found && mayHaveHiddenRelations(Found->Region);
}

static Outcome modelWithGuesses(const Attempt &Current, Trace Step,
                                SymbolTable &Symbols) {
  const bool Repeats = Current.Code.Kind == Node::Form::Loop;
  const auto Before = [&] { return setUpBefore(Current.Code, Symbols); };
  std::optional<Advice> Unused;
  Recurrences Evolution(Step, Repeats, Current.Assumed, Symbols, Unused);
  if (Evolution.reclassifyScalars())
    return modelTrace(Current, Step, Symbols);
  if (Repeats && Current.MaySpecialise && !hasExchanges(Step))
    if (auto Next = unifyAliases(Current.Code, Step, Evolution, Current.Assumed,
                                 Symbols))
      return std::move(*Next);
  if (auto Revised = relateLoopEnds(Step, Evolution, Current.Assumed, Symbols))
    return Advice(std::move(*Revised));
  replaceIndexTables(Step, Evolution, Before, Symbols);

  Outcome Built = modelIfItCanRun(Current, Step, Symbols);
  std::optional<Assumptions> Related;
  if (mayNeedRelations(Built))
    Related = relateSizes(Step, Evolution, Current.Assumed, Before(), Symbols);
  if (!Related)
    return Built;
  if (const auto *Found = std::get_if<Version>(&Built);
      !Found || failsUnder(Related->Equal, *Found, Symbols))
    return Advice(std::move(*Related));
  Outcome Better = modelIfItCanRun(
      {Current.Code, Current.Whole, *Related, Current.MaySpecialise}, Step,
      Symbols);
  return std::holds_alternative<Version>(Better) ? Better : Built;
}

Outcome modelWithFacts(const Attempt &Current, const Trace &Step,
                       SymbolTable &Symbols) {
  std::variant<Outcome, Rejection> Result = catchRejection([&]() -> Outcome {
    if (!Step.IndirectCalls.empty())
      return resolveIndirectCall(Step, Current.Assumed, Symbols);
    return Step.Effects.empty() ? modelTrace(Current, Step, Symbols)
                                : modelWithGuesses(Current, Step, Symbols);
  });
  if (auto *Completed = std::get_if<Outcome>(&Result))
    return std::move(*Completed);
  // An analysis that refuses a guess may have advice on the step as it is.
  if (Step.IndirectCalls.empty())
    return modelTrace(Current, Step, Symbols);
  return std::get<Rejection>(std::move(Result));
}

} // namespace stencilc::frontend
