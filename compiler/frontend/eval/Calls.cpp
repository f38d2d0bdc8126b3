// Evaluating calls. A call is inlined, unless it exchanges halos or only does
// input and output.
#include "frontend/eval/Evaluator.h"

#include "ir/Text.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

constexpr size_t MaxCallDepth = 32;

static bool startsWithOneOf(const std::string &Name,
                            std::initializer_list<const char *> Prefixes) {
  return std::ranges::any_of(
      Prefixes, [&](const char *Prefix) { return Name.starts_with(Prefix); });
}

/// Whether it is one of the MPI functions that halos are exchanged with.
static bool passesMessages(const std::string &Name) {
  return startsWithOneOf(Name,
                         {"MPI_Send", "MPI_Recv", "MPI_Isend", "MPI_Irecv",
                          "MPI_Ssend", "MPI_Issend", "MPI_Bsend", "MPI_Start",
                          "MPI_Neighbor_", "MPI_Ineighbor_", "MPI_Win_fence"});
}

/// The refusal of a call that cannot be followed into its function. Within a
/// library, `Written` is the function that the user has called, and otherwise
/// it is `Callee`.
static ir::RejectReason whyNotInlined(const Node &Call, const Function &Callee,
                                      const Function &Written,
                                      const ir::Location &Where, bool InSweep) {
  const std::string Name = "'" + Written.Name + "'";
  const Obstacle Unseen =
      InSweep ? Obstacle::CallInSweep : Obstacle::CallInEveryStep;
  if (Callee.Body || (Callee.IsVariadic && !Call.CallsSystemHeader))
    return refusal(InSweep ? Obstacle::OutputInSweep : Unseen, Where,
                   Name + " may have side effects: a function with a variable "
                          "number of arguments is not followed");
  if (startsWithOneOf(Callee.Name,
                      {"MPI_Allreduce", "MPI_Iallreduce", "MPI_Reduce",
                       "MPI_Allgather", "MPI_Gather", "MPI_Scatter",
                       "MPI_Alltoall", "MPI_Bcast", "MPI_Barrier"}))
    return refusal(Obstacle::Collective, Where,
                   Name + " involves all the ranks in this step");
  if (!Call.CallsSystemHeader && !Callee.Name.starts_with("MPI_"))
    return refusal(Obstacle::UndefinedCall, Where,
                   Name +
                       " may have side effects: its definition cannot be seen");
  if (InSweep && startsWithOneOf(Callee.Name, {"rand", "drand48", "erand48",
                                               "lrand48", "mrand48"}))
    return refusal(Obstacle::RandomNumbers, Where,
                   Name +
                       " gives numbers that depend on the order of the points");
  return refusal(Unseen, Where, Name + " may have side effects");
}

Expr Evaluator::exchange(const Node &N) {
  if (!Nesting.Loops.empty() || Nesting.Running != Threads::NoTeam)
    refuse(Obstacle::CallInEveryStep, where(N),
           "halos are exchanged inside a sweep or an OpenMP team");
  std::vector<Expr> Arguments = operands(N);
  if (Current.Live)
    record(Effect::Form::Exchange, N).Value =
        ir::call(N.Callee->Name, std::move(Arguments), Type::I64);
  return nullptr;
}

static Function *functionAt(Expr Pointer, const SymbolTable &Symbols) {
  const Symbol *Address = Symbols.symbol(Pointer, Symbol::Form::Address);
  return Address ? Address->Var->Code : nullptr;
}

/// Refuses a call through a pointer that no version could know.
static IndirectCall describeCall(const Node &Call, const ir::Location &Where,
                                 Expr Pointer, SymbolTable &Symbols) {
  IndirectCall Described;
  Described.Pointer = Pointer;
  Described.Why =
      refusal(Obstacle::IndirectCall, Where,
              "which function this calls is known only at run time");
  const std::vector<const Node *> &Parts = Call.Children.back()->Children;
  for (size_t Index = 0; Index + 1 < Parts.size(); ++Index)
    Described.Candidates.push_back(Symbols.address(*Parts[Index]->Var));
  if (Described.Candidates.empty() || ir::constantOf(Pointer) ||
      Symbols.depends(Pointer) & ~(OnScalar | OnRead))
    refuse(Described.Why);
  return Described;
}

Expr Evaluator::call(const Node &N) {
  const bool IsIndirect = N.Callee->IsIndirect;
  std::vector<Expr> Arguments;
  Function *Target = N.Callee;
  if (IsIndirect) {
    Arguments = operands(N);
    Expr Pointer = Arguments.back();
    Arguments.pop_back();
    Target = functionAt(Pointer, Symbols);
    if (!Target && Current.Live) {
      IndirectCall Call = describeCall(N, where(N), Pointer, Symbols);
      Call.When = Current.When;
      Call.InSweep = !Nesting.Loops.empty();
      Result.IndirectCalls.push_back(std::move(Call));
    }
    if (!Target)
      return nullptr;
  }
  Function &Callee = *Target;
  if (Callee.Define)
    std::exchange(Callee.Define, nullptr)(Callee);
  if (Callee.Name == "stencilc_slab_exchange" && !IsIndirect &&
      N.Children.size() == 3)
    return exchange(N);
  if (passesMessages(Callee.Name))
    refuse(Obstacle::OwnExchange, where(N),
           "'" + Callee.Name + "' passes messages between steps");
  if (!Callee.WhyUndefined.empty())
    refuse(Obstacle::UncertainDefinition, where(N), Callee.WhyUndefined);
  if (!Callee.Body ||
      Callee.Parameters.size() + IsIndirect != N.Children.size())
    refuse(whyNotInlined(
        N, Callee, Nesting.LibraryCall ? *Nesting.LibraryFunction : Callee,
        where(N), !Nesting.Loops.empty()));
  if (!IsIndirect)
    Arguments = operands(N);
  if (std::ranges::count(Nesting.Calls, &Callee) ||
      Nesting.Calls.size() == MaxCallDepth)
    refuse(Obstacle::Recursion, where(N),
           ir::cat("'", Callee.Name, "' is recursive, or more than ",
                   MaxCallDepth, " calls deep"));
  const size_t Declared = Nesting.Declared.size(), Mark = Pending.size();
  const PathCondition Entry = Current.When;
  const ir::Location *Outer = Nesting.LibraryCall;
  if (!Outer) {
    Nesting.LibraryFunction = &Callee;
    Nesting.TestsBeforeLibrary = Entry.size();
  }
  Nesting.LibraryCall = N.CallsSystemHeader ? &where(N) : nullptr;
  Nesting.Calls.push_back(&Callee);
  for (size_t Index = 0; Index < Arguments.size(); ++Index) {
    const Variable &Parameter = *Callee.Parameters[Index];
    if (Parameter.TypeLayout->Kind != Layout::Form::Scalar)
      refuse(Obstacle::UnsupportedType, where(N),
             "the type of '" + Parameter.Name + "' is not modelled");
    declare(Parameter);
    store(Symbols.address(Parameter),
          ir::convert(Arguments[Index],
                      asArithmetic(Parameter.TypeLayout->Scalar)),
          Parameter.TypeLayout->Scalar, N);
  }
  run(*Callee.Body);
  Expr Value = arrive(Form::Return, Mark, Entry);
  Nesting.Calls.pop_back();
  Nesting.LibraryCall = Outer;
  leaveScope(Declared);
  return Value;
}

} // namespace stencilc::frontend
