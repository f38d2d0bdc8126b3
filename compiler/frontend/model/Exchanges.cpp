#include "frontend/model/Exchanges.h"

#include "ir/Text.h"
#include "stencilc/distributed.h"

#include <algorithm>

namespace stencilc::frontend {

/// The exchanges, each with its position as in `Nest::Order`.
static std::vector<std::pair<size_t, const Effect *>>
exchangesOf(const Trace &Step) {
  std::vector<std::pair<size_t, const Effect *>> All;
  for (size_t Number = 0; Number < Step.Effects.size(); ++Number)
    if (Step.Effects[Number].Kind == Effect::Form::Exchange)
      All.emplace_back(2 * Number + 1, &Step.Effects[Number]);
  return All;
}

bool hasExchanges(const Trace &Step) { return !exchangesOf(Step).empty(); }

std::optional<Assumptions> checkOwnExchanges(const Trace &Step,
                                             Recurrences &Evolution,
                                             const Assumptions &Assumed,
                                             SymbolTable &Symbols) {
  const SideExit *First = nullptr;
  for (const SideExit &Each : Step.SideExits) {
    if (Each.Why.Id != "own-exchange" ||
        std::ranges::any_of(Each.When, [&](Expr Test) {
          return Symbols.depends(Evolution.resolve(Test)) & Varying;
        }))
      continue;
    First = First ? First : &Each;
    if (Each.When.empty() || Each.When[0] != First->When[0] ||
        !Step.Continues || hasExchanges(Step))
      refuse(First->Why);
  }
  if (!First || Assumed.SideExitTests.contains(First->When[0]))
    return std::nullopt;
  return Assumed.withSideExit(First->When[0], First->Why);
}

/// Like `RegionBuilder::uniform`, but it may load the pointers to rows, as
/// `&u[0][0]` does.
static Expr throughTables(Expr Resolved, RegionContext &Context) {
  return Rewriter([&](Expr E, Rewriter &Self) {
    if (E->Kind != Op::Lookup || !Context.Symbols.isPointer(E))
      return Context.Builder.translate(E, Self);
    return ir::convert(
        ir::indirect(ir::convert(Self(E->Operands[0]), Type::Pointer)),
        Type::I64);
  })(Resolved);
}

void translateExchanges(RegionContext &Context) {
  std::vector<ir::Exchange> &All = Context.Builder.Region.Exchanges;
  for (const auto &[Order, Call] : exchangesOf(Context.Step)) {
    Context.Builder.Where = Call->Where;
    if (All.size() == STENCILC_MAX_EXCHANGES)
      refuse(Obstacle::LongStep, Call->Where,
             ir::cat("a step has more than ", All.size(), " exchanges"));
    const auto Translate = [&](Expr Argument) {
      Expr Resolved = Context.Evolution.resolve(Argument);
      Expr Value = Context.Builder.fromParameters(Resolved);
      Value = Value ? Value : throughTables(Resolved, Context);
      if (Value->Variation & ir::WithReduced)
        refuse(Obstacle::GlobalReduction, Call->Where,
               "this exchange depends on values in the grid");
      return ir::convert(Value, Type::I64);
    };
    // Where the call is not made, its arguments may not be safe to evaluate.
    const auto IfReached = [&](Expr Argument) {
      Expr Reached = allOf(Call->When);
      return Reached ? ir::select(Reached, Argument, zero(Argument->ValueType))
                     : Argument;
    };
    const std::vector<Expr> &Arguments = Call->Value->Operands;
    All.push_back({0, Translate(Arguments[0]),
                   Translate(IfReached(Arguments[1])),
                   Translate(IfReached(Arguments[2]))});
  }
  Context.Builder.Where = Context.Builder.Region.Where;
}

bool isExchangeBetween(const Nest &Earlier, const Nest &Later,
                       const Trace &Step) {
  return std::ranges::any_of(exchangesOf(Step), [&](const auto &Each) {
    return Earlier.Order < Each.first && Each.first < Later.Order;
  });
}

/// A point source such as `if (is_mine) u[row - first][j] += f` lies outside
/// the slab on the other ranks, where it would seem to overlap some other
/// array. On those ranks it is moved to the slab's first row, where it still
/// stores nothing.
static void keepInSlab(StageWriter &Writer, RegionContext &Context) {
  ir::Stage &S = Writer.Stage;
  Expr Test = S.Stores.empty() ? nullptr : S.Stores[0].Condition;
  const Polynomial &Row = Writer.Map.Point[0];
  if (!Test || Test->Variation || S.Points || !S.ReductionUpdates.empty() ||
      Writer.Map.Counter[0] || isNear(Row, Context.MainDomain[0].First) ||
      isNear(Row, Context.MainDomain[0].Last) ||
      std::ranges::count(S.Stores, Test, &ir::Store::Condition) !=
          std::ssize(S.Stores))
    return;
  auto &[Lo, Hi] = S.Domain[0];
  Lo.Start = ir::select(Test, Lo.Start,
                        Context.Builder.index(Context.MainDomain[0].First));
  Hi.Start = ir::binary(Op::Add, Lo.Start, ir::integer(1));
}

void placeExchanges(std::deque<StageWriter> &Stages, RegionContext &Context) {
  for (StageWriter &Stage : Stages)
    if (hasExchanges(Context.Step))
      keepInSlab(Stage, Context);
  auto Next = Context.Builder.Region.Exchanges.begin();
  for (const auto &[Order, Call] : exchangesOf(Context.Step)) {
    for (const StageWriter &Stage : Stages) {
      Next->Place += Stage.First.Order < Order;
      for (const StageAccess &Each : Stage.Accesses)
        if (Stage.First.Order > Order && Each.Order < Order)
          refuse(Obstacle::ReadBeforeExchange, Each.Where,
                 ir::cat("this is read before the exchange at line ",
                         Call->Where.Line, ", and used after it"));
    }
    ++Next;
  }
}

} // namespace stencilc::frontend
