// Evaluating the effects that stay with the user's loop: input, output, and
// stores to histories. They are only listed, for model/Replay.h.
#include "frontend/eval/Evaluator.h"

#include <algorithm>
#include <ranges>

namespace stencilc::frontend {

/// Whether the call may be made with values that were kept for its step. If
/// not, it becomes a side exit, and a later attempt may decide otherwise.
bool Evaluator::mayReplay(const Node &N, bool ReadsArrays) {
  if (!IsTimeLoop || !Assumed.MayReplay || Nesting.Loops.size() > 1 ||
      Nesting.Running != Threads::NoTeam)
    return false;
  PathCondition When = Current.When;
  std::erase_if(When, [&](Expr Test) {
    return Symbols.depends(Test) & (OnCounters | OnPrevious) ||
           Assumed.ReplayedTests.contains(Test);
  });
  if (!When.empty())
    Result.ReplayableCalls.push_back(
        {When, ReadsArrays, N.Moves == Node::Transfer::FromFile});
  return When.empty();
}

Expr Evaluator::ioCall(const Node &N) {
  const bool Transfers = N.Moves != Node::Transfer::None;
  const bool InLoop = !Nesting.Loops.empty();
  const ir::RejectReason Why = refusal(
      InLoop ? Obstacle::OutputInSweep : Obstacle::CallInEveryStep, where(N),
      "'" + N.Name +
          (InLoop ? "' has side effects, inside a loop of the step"
                  : "' has side effects that cannot wait until several steps "
                    "are done"));
  if ((InLoop &&
       (!mayReplay(N, true) || N.Moves > Node::Transfer::FromMemory)) ||
      (Waived && Waived->covers(Why)))
    refuse(Why);
  const std::vector<Expr> Arguments = operands(N);
  unsigned Bits = N.Moves == Node::Transfer::FromMemory ? OnRead : 0U;
  for (Expr Argument : Arguments)
    Bits |= Symbols.depends(Argument);
  if ((Transfers || Bits & (OnRead | OnReduction)) &&
      !mayReplay(N, Bits & OnRead))
    refuse(Why);
  // In `out << a << b`, the first call's stream is the second's too.
  Expr Stream = N.Stream ? Arguments[*N.Stream] : nullptr;
  if (std::ranges::count(Result.IoCalls, Stream, &IoCall::Value))
    Stream = nullptr;
  const int64_t Serial = std::ssize(Result.IoCalls) + 1;
  Expr Value = N.Moves == Node::Transfer::FromFile
                   ? Symbols.input(N, Serial)
                   : unknown(N.Type, Why, N, nullptr, Serial);
  Result.IoCalls.push_back({Current.When, Arguments,
                            static_cast<int>(Result.Statements.size()), Why,
                            N.ReadsText, Stream, N.StreamIsFile, Value, &N,
                            InLoop ? Nesting.Loops.back() : -1, Nesting.Running,
                            Result.Effects.size()});
  return Value;
}

bool Evaluator::isInHostArray(Expr Address) const {
  if (Assumed.HostArrays.empty() || !Nesting.Loops.empty())
    return false;
  Expr Base = Symbols.baseOf(Address);
  return Base && Assumed.HostArrays.contains(Base);
}

void Evaluator::storeOnHost(Expr Address, Expr Value, const Node &N) {
  IoCall &Store = Result.IoCalls.emplace_back();
  Store.When = Current.When;
  Store.Arguments = {Address, Value};
  Store.StatementId = Result.Statements.size();
  Store.Why = refusal(Obstacle::UnfinishedReduction, where(N),
                      "this stores a value that the same step computes");
  Store.Source = &N;
  Store.By = Nesting.Running;
}

/// What the step has just stored to that element of a host array, or null.
Expr Evaluator::storedOnHost(Expr Address, Type T) const {
  for (const IoCall &Each : Result.IoCalls | std::views::reverse)
    if (Each.isStore())
      return Each.Arguments[0] == Address &&
                     Each.Arguments[1]->ValueType == T &&
                     std::ranges::mismatch(Each.When, Current.When).in1 ==
                         Each.When.end()
                 ? Each.Arguments[1]
                 : nullptr;
  return nullptr;
}

} // namespace stencilc::frontend
