#include "codegen/module/Control.h"

#include "analysis/Demand.h"
#include "analysis/Reductions.h"
#include "analysis/RunAhead.h"
#include "codegen/module/Builder.h"
#include "ir/Printer.h"

namespace stencilc::codegen {

using namespace kernel;

static Expr reducedParameter() {
  return parameterOf("const stencilc_value *", "reduced");
}

static Expr defineCheck(Module &Out, const ir::Region &R) {
  if (R.Guards.empty())
    return nullptr;
  Routine Check(R, "check", namedType("const char *"),
                {blockParameter(), stepParameter()},
                "The first assumption that does not hold in a step, or null.");
  for (const ir::Guard &Each : R.Guards)
    Check.add(
        If{unary(ir::Op::Not, Check.Lower(Each.Holds)),
           {Return{string(Each.Reason + ": " + ir::print(R, Each.Holds))}}});
  Check.add(Return{integer(0, Int)});
  return Check.defineIn(Out);
}

/// A member's address is summed as a number, since its struct's pointer may be
/// null where the loop does not use it.
static Expr addressAsNumber(Routine &In, ir::Expr Address) {
  const Type Number = scalar(ir::Type::U64);
  if (Address->Kind != ir::Op::Add || Address->ValueType != ir::Type::Pointer)
    return convert(In.Lower(Address), Number);
  return binary(ir::Op::Add, addressAsNumber(In, Address->Operands[0]),
                addressAsNumber(In, Address->Operands[1]));
}

static Expr defineScalars(Module &Out, const ir::Region &R) {
  if (R.AddressTaken.empty() && R.HostReads.empty())
    return nullptr;
  constexpr std::string_view Entry = "struct stencilc_scalar";
  Expr Number = variable("number", Int);
  Routine Scalars(R, "scalar", namedType(Entry), {blockParameter(), Number},
                  "The scalars in memory that no array may overlap.");
  const auto Lower = [&](ir::Expr Address) {
    return Address->Kind == ir::Op::Add
               ? convert(addressAsNumber(Scalars, Address),
                         namedType("const void *"))
               : Scalars.Lower(Address);
  };
  std::vector<Expr> All;
  All.reserve(R.AddressTaken.size() + R.HostReads.size());
  for (const auto &[Address, Bytes, Written] : R.AddressTaken)
    All.push_back(record({{"address", Lower(Address)},
                          {"bytes", number(Bytes)},
                          {"written", number(Written)}}));
  for (size_t Read = 0; Read < R.HostReads.size(); ++Read)
    All.push_back(record({{"address", Lower(R.HostReads[Read].Address)},
                          {"bytes", number(R.HostReads[Read].Bytes)},
                          {"host_read", integer(plan::hostReadBit(Read),
                                                scalar(ir::Type::U64))}}));
  // Every entry asks for each of them, so a call must not compute them all.
  for (size_t Place = 0; Place < All.size(); ++Place) {
    Expr Local = parameterOf(Entry, "scalar");
    const Block Gives = {Let{Local, All[Place]}, Return{Local}};
    if (Place + 1 < All.size())
      Scalars.add(If{equal(Number, integer(Place, Int)), Gives});
    else
      append(Scalars.F.Body, Gives);
  }
  return Scalars.defineIn(Out);
}

Expr defineGuards(Module &Out, const ir::Region &R, const plan::Descriptor &D) {
  return record({{"check", defineCheck(Out, R)},
                 {"scalar_count", number(D.Region.guards.scalar_count)},
                 {"scalar", defineScalars(Out, R)}});
}

/// `E` in a form that is safe to evaluate for a step that never runs. The
/// runtime evaluates the scalar control ahead, before it knows on which step a
/// reduction stops the loop.
static ir::Expr runAhead(const ir::Region &R, ir::Expr E) {
  return analysis::stopCondition(R) ? analysis::withTotalDivisions(E) : E;
}

static Expr defineSteps(Module &Out, const ir::Region &R) {
  if (!R.Steps)
    return nullptr;
  Routine Steps(R, "steps", Long, {blockParameter()}, "The steps that remain.");
  Steps.add(Return{Steps.Lower(R.Steps)});
  return Steps.defineIn(Out);
}

static Expr defineSyncPoint(Module &Out, const ir::Region &R,
                            const plan::Descriptor &D) {
  if (D.SyncPoints.empty())
    return nullptr;
  Routine First(R, "sync_point", Int, {blockParameter(), stepParameter()},
                "The first statement in a step that needs the user's loop to "
                "run, or -1.");
  constexpr Type Bits = scalar(ir::Type::U64);
  for (size_t Number = 0; Number < D.SyncPoints.size(); ++Number) {
    Stmt Test = If{First.Lower(runAhead(R, D.SyncPointConditions[Number])),
                   {Return{integer(Number, Int)}}};
    if (const uint64_t Bit = D.SyncPointBits[Number])
      Test = If{binary(ir::Op::BitAnd,
                       member(First.Leaves.Block, "written_reads", Bits),
                       integer(Bit, Bits)),
                {Test}};
    First.add(Test);
  }
  First.add(Return{integer(-1, Int)});
  return First.defineIn(Out);
}

static Expr defineDemand(Module &Out, const ir::Region &R, ir::Expr InOrder) {
  const analysis::Demand Asked = analysis::findDemand(R);
  if (!analysis::stopCondition(R) && ir::constantOf(Asked.Kept) == 0)
    return nullptr;
  constexpr ir::Type Bits = ir::Type::U32;
  ir::Expr All = ir::integer(0, Bits);
  for (const auto &[When, Bit] : {std::pair{Asked.Kept, STENCILC_KEPT},
                                  {Asked.Tested, STENCILC_TESTED},
                                  {Asked.MayStop, STENCILC_MAY_STOP},
                                  {InOrder, STENCILC_IN_ORDER}})
    All = ir::binary(
        ir::Op::Add, All,
        ir::select(When, ir::integer(Bit, Bits), ir::integer(0, Bits)));
  Routine Demand(R, "demand", scalar(Bits), {blockParameter(), stepParameter()},
                 "What a step's reductions are needed for: see "
                 "`stencilc_demand`.");
  Demand.add(Return{Demand.Lower(analysis::withTotalDivisions(All))});
  return Demand.defineIn(Out);
}

Expr defineControl(Module &Out, const ir::Region &R, ir::Expr InOrder,
                   const plan::Descriptor &D) {
  const analysis::LateValues Late(R);
  std::vector<ir::Expr> Initial, Next, Settled, Starts;
  for (const ir::CarriedScalar &Each : R.Carried) {
    const bool IsLate = Late.isScalar(Next.size());
    Initial.push_back(Each.Initial);
    if (Late.hasScalars())
      Settled.push_back(IsLate ? analysis::withTotalDivisions(Each.Next)
                               : nullptr);
    Next.push_back(IsLate ? ir::carried(Next.size(), Each.ValueType)
                          : runAhead(R, Each.Next));
  }
  Starts.reserve(R.Reductions.size());
  for (const ir::Reduction &Each : R.Reductions)
    Starts.push_back(Each.Initial);
  const stencilc_control &Control = D.Region.control;
  const auto DescribeSyncPoint = [](const stencilc_sync_point &Each) {
    return record({{"before_stages", number(Each.before_stages)},
                   {"line", integer(Each.line)}});
  };
  return record(
      {{"steps", defineSteps(Out, R)},
       {"carried_count", number(Control.carried_count)},
       {"start",
        defineValues(Out, R, "start", {}, Initial,
                     "The scalars that steps pass on, before step 0.")},
       {"carry",
        defineValues(Out, R, "carry", {stepParameter(), reducedParameter()},
                     Next, "The same after a step.")},
       {"settle",
        defineValues(Out, R, "settle", {stepParameter(), reducedParameter()},
                     Settled, "Those of them that depend on reductions.")},
       {"demand", defineDemand(Out, R, InOrder)},
       {"reset",
        defineValues(Out, R, "reset", {stepParameter()}, Starts,
                     "The values that a step's reductions start from.")},
       {"sync_points",
        defineTable(Out, "struct stencilc_sync_point", "sync_points",
                    eachOf(D.SyncPoints, DescribeSyncPoint))},
       {"sync_point", defineSyncPoint(Out, R, D)},
       {"exit_values",
        defineValues(
            Out, R, "exit_values", {stepParameter(), reducedParameter()},
            R.ExitValues,
            "What the call site needs, if `step` was the last to run.")},
       {"waits_for_reductions", number(Control.waits_for_reductions)},
       {"host_reexecutes", number(Control.host_reexecutes)}});
}

static Expr defineStops(Module &Out, const ir::Region &R) {
  ir::Expr Condition = analysis::stopCondition(R);
  if (!Condition)
    return nullptr;
  Routine Stops(R, "stops", Int,
                {blockParameter(), stepParameter(), reducedParameter()},
                "Whether a step with these reductions may end the loop.");
  Expr Test = Stops.Lower(analysis::withTotalDivisions(Condition));
  Stops.add(Return{
      Test->IsTruth ? Test : unary(ir::Op::Not, unary(ir::Op::Not, Test))});
  return Stops.defineIn(Out);
}

Expr defineConvergence(Module &Out, const ir::Region &R,
                       const plan::Descriptor &D) {
  const stencilc_convergence &Test = D.Region.convergence;
  return record(
      {{"stops", defineStops(Out, R)},
       {"line", number(Test.line)},
       {"has_lookahead", number(Test.has_lookahead)},
       {"lookahead_reduction", number(Test.lookahead_reduction)},
       {"recheck",
        record({{"first_stage", number(Test.recheck.first_stage)},
                {"end_stage", number(Test.recheck.end_stage)},
                {"doubt_as_written", number(Test.recheck.doubt_as_written)},
                {"last_as_written", number(Test.recheck.last_as_written)}})},
       {"may_speculate", number(Test.may_speculate)}});
}

} // namespace stencilc::codegen
