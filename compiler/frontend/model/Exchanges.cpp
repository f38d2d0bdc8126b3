#include "frontend/model/Exchanges.h"

#include "ir/Text.h"
#include "stencilc/spread.h"

#include <algorithm>

namespace stencilc::frontend {

/// The exchanges, each with its order as in Nest.
static std::vector<std::pair<size_t, const Effect *>>
exchangesOf(const Trace &Step) {
  std::vector<std::pair<size_t, const Effect *>> All;
  for (size_t Number = 0; Number < Step.Effects.size(); ++Number)
    if (Step.Effects[Number].Kind == Effect::Form::Exchange)
      All.emplace_back(2 * Number + 1, &Step.Effects[Number]);
  return All;
}

bool hasExchanges(const Trace &Step) { return !exchangesOf(Step).empty(); }

void checkOwnExchanges(const Trace &Step, Recurrences &Time, Symbols &Table) {
  for (const Halt &Each : Step.Halts)
    if (Each.Why.Id == "own-exchange" &&
        std::ranges::none_of(Each.When, [&](Expr Test) {
          return Table.depends(Time.resolve(Test)) & Varying;
        }))
      refuse(Each.Why);
}

/// Like `Translator::scalar`, but it may load the pointers to rows: `&u[0][0]`.
static Expr throughTables(Expr Resolved, Modelling &With) {
  return Rewriter([&](Expr E, Rewriter &Self) {
    if (E->Kind != Op::Lookup || !With.Table.isPointer(E))
      return With.Out.translate(E, Self);
    return ir::convert(
        ir::indirect(ir::convert(Self(E->Operands[0]), Type::Pointer)),
        Type::I64);
  })(Resolved);
}

void translateExchanges(Modelling &With) {
  std::vector<ir::Exchange> &All = With.Out.Region.Exchanges;
  for (const auto &[Order, Call] : exchangesOf(With.Step)) {
    With.Out.Where = Call->Where;
    if (All.size() == STENCILC_MAX_EXCHANGES)
      refuse("limit", Call->Where,
             ir::cat("a step has more than ", All.size(), " exchanges"));
    const auto Translate = [&](Expr Argument) {
      Expr Resolved = With.Time.resolve(Argument);
      Expr Value = With.Out.fromParameters(Resolved);
      Value = Value ? Value : throughTables(Resolved, With);
      if (Value->Variation & ir::WithReduced)
        refuse("reduction-use", Call->Where,
               "this exchange depends on values in the grid");
      return ir::convert(Value, Type::I64);
    };
    // Where the call is not made, its arguments may not be safe to evaluate.
    const auto IfMade = [&](Expr Argument) {
      Expr Made = allOf(Call->When);
      return Made ? ir::select(Made, Argument, zero(Argument->ValueType))
                  : Argument;
    };
    const std::vector<Expr> &Of = Call->Value->Operands;
    All.push_back({0, Translate(Of[0]), Translate(IfMade(Of[1])),
                   Translate(IfMade(Of[2]))});
  }
  With.Out.Where = With.Out.Region.Where;
}

bool isExchangeBetween(const Nest &Earlier, const Nest &Later,
                       const Trace &Step) {
  return std::ranges::any_of(exchangesOf(Step), [&](const auto &Each) {
    return Earlier.Order < Each.first && Each.first < Later.Order;
  });
}

/// A source such as `if (is_mine) u[row - first][j] += f` lies outside the slab
/// on the other ranks, where it would seem to overlap some other array. There
/// it is moved to the slab's first row, and still stores nothing.
static void keepInSlab(StageWriter &Writer, Modelling &With) {
  ir::Stage &S = Writer.Stage;
  Expr Test = S.Stores.empty() ? nullptr : S.Stores[0].Condition;
  const Polynomial &Row = Writer.Place.Point[0];
  if (!Test || Test->Variation || S.Points || !S.ReductionUpdates.empty() ||
      Writer.Place.Counter[0] || isNear(Row, With.Main[0].First) ||
      isNear(Row, With.Main[0].Last) ||
      std::ranges::count(S.Stores, Test, &ir::Store::Condition) !=
          std::ssize(S.Stores))
    return;
  auto &[Lo, Hi] = S.Domain[0];
  Lo.Start = ir::select(Test, Lo.Start, With.Out.index(With.Main[0].First));
  Hi.Start = ir::binary(Op::Add, Lo.Start, ir::integer(1));
}

void placeExchanges(std::deque<StageWriter> &Stages, Modelling &With) {
  for (StageWriter &Stage : Stages)
    if (hasExchanges(With.Step))
      keepInSlab(Stage, With);
  auto Next = With.Out.Region.Exchanges.begin();
  for (const auto &[Order, Call] : exchangesOf(With.Step)) {
    for (const StageWriter &Stage : Stages) {
      Next->Place += Stage.First.Order < Order;
      for (const Touch &Each : Stage.Touches)
        if (Stage.First.Order > Order && Each.Order < Order)
          refuse("loop-order", Each.Where,
                 ir::cat("this is read before the exchange at line ",
                         Call->Where.Line, ", and used after it"));
    }
    ++Next;
  }
}

} // namespace stencilc::frontend
