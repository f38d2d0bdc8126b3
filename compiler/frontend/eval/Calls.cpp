// A call is inlined, unless it exchanges halos or cannot touch the grids.
#include "frontend/eval/Evaluator.h"

#include "ir/Text.h"

#include <algorithm>
#include <array>
#include <utility>

namespace stencilc::frontend {

constexpr size_t MaxCallDepth = 32;

/// Whether it is one of the MPI functions that halos are exchanged with.
static bool passesMessages(const std::string &Name) {
  return std::ranges::any_of(
      std::array{"MPI_Send", "MPI_Recv", "MPI_Isend", "MPI_Irecv", "MPI_Ssend",
                 "MPI_Issend", "MPI_Bsend", "MPI_Start", "MPI_Neighbor_",
                 "MPI_Ineighbor_", "MPI_Win_fence"},
      [&](const char *Prefix) { return Name.starts_with(Prefix); });
}

Expr Evaluator::exchange(const Node &N) {
  if (!At.Loops.empty() || At.Running != Threads::NoTeam)
    refuse("opaque-call", where(N),
           "halos are exchanged inside a sweep or an OpenMP team");
  std::vector<Expr> Arguments = operands(N);
  if (Now.Live)
    record(Effect::Form::Exchange, N).Value =
        ir::call(N.Callee->Name, std::move(Arguments), Type::I64);
  return nullptr;
}

Expr Evaluator::call(const Node &N) {
  Function &Callee = *N.Callee;
  if (Callee.Define)
    std::exchange(Callee.Define, nullptr)(Callee);
  if (Callee.Name == "stencilc_slab_exchange" && N.Children.size() == 3)
    return exchange(N);
  if (passesMessages(Callee.Name))
    refuse("own-exchange", where(N),
           "'" + Callee.Name + "' passes messages between steps");
  if (!Callee.WhyUndefined.empty())
    refuse("uncertain-definition", where(N), Callee.WhyUndefined);
  if (!Callee.Body || Callee.Parameters.size() != N.Children.size())
    refuse("opaque-call", where(N),
           "'" + Callee.Name + "' may have side effects");
  std::vector<Expr> Arguments = operands(N);
  if (std::ranges::count(At.Calls, &Callee) || At.Calls.size() == MaxCallDepth)
    refuse("limit", where(N),
           ir::cat("'", Callee.Name, "' is recursive, or more than ",
                   MaxCallDepth, " calls deep"));
  const size_t Declared = At.Declared.size(), Mark = Pending.size();
  const Path Entry = Now.When;
  const ir::Location *Outer = At.LibraryCall;
  At.LibraryCall = N.CallsSystemHeader ? &where(N) : nullptr;
  At.Calls.push_back(&Callee);
  for (size_t Place = 0; Place < Arguments.size(); ++Place) {
    const Variable &Parameter = *Callee.Parameters[Place];
    if (Parameter.Of->Kind != Layout::Form::Scalar)
      refuse("unsupported-type", where(N),
             "the type of '" + Parameter.Name + "' is not modelled");
    declare(Parameter);
    store(Table.address(Parameter),
          ir::convert(Arguments[Place], asArithmetic(Parameter.Of->Scalar)),
          Parameter.Of->Scalar, N);
  }
  run(*Callee.Body);
  Expr Value = arrive(Form::Return, Mark, Entry);
  At.Calls.pop_back();
  At.LibraryCall = Outer;
  leaveScope(Declared);
  return Value;
}

Expr Evaluator::quiet(const Node &N) {
  const ir::RejectReason Why =
      refusal("opaque-call", where(N), "'" + N.Name + "' has side effects");
  if (!At.Loops.empty())
    refuse(Why);
  const std::vector<Expr> Arguments = operands(N);
  for (Expr Argument : Arguments)
    if (Table.depends(Argument) & (OnRead | OnFold))
      refuse(Why);
  // In `out << a << b`, the first call's stream is the second's too.
  Expr Stream = N.Stream ? Arguments[*N.Stream] : nullptr;
  if (std::ranges::count(Result.Quiet, Stream, &QuietCall::Value))
    Stream = nullptr;
  Result.Quiet.push_back({Now.When, Arguments,
                          static_cast<int>(Result.Units.size()), Why,
                          N.ReadsText, Stream, N.StreamIsFile});
  return Result.Quiet.back().Value =
             Table.unknown(N.Type, Why, &N, nullptr, Result.Quiet.size());
}

} // namespace stencilc::frontend
