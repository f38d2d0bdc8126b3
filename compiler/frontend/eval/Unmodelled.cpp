// Code in a sweep that is not modelled, in a branch that no point may take. The
// region then assumes that none does:
//
//   if (verbose) trace(i, u[i]);               =>   a side exit if verbose
//   if (i >= n) { report(i); exit(1); }        =>   a guard that i < n
#include "frontend/eval/Evaluator.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

/// Whether the code looks like the report of an error: it may end the program
/// or throw, itself or through a few calls.
static bool mayEndProgram(const Node &Code, int Calls = 3) {
  bool Ends = false;
  forEachNode(Code, [&](const Node &Part) {
    Ends |= Part.Kind == Node::Form::Exit;
    if (Ends || Part.Kind != Node::Form::Call || Calls == 0)
      return;
    if (Part.Callee->Define)
      std::exchange(Part.Callee->Define, nullptr)(*Part.Callee);
    Ends = Part.Callee->Body && mayEndProgram(*Part.Callee->Body, Calls - 1);
  });
  return Ends;
}

/// Whether the test is the same at every point, and can be evaluated before the
/// step. Unless it `IsReached`, some other test may be what makes it safe.
static bool isKnownBeforeStep(Expr Test, bool IsReached, SymbolTable &Symbols) {
  return Symbols.depends(Test) == OnScalar &&
         std::ranges::none_of(ir::nodesOf({Test}), [&](Expr Part) {
           const bool Divides =
               Part->Kind == Op::Divide || Part->Kind == Op::Remainder;
           return !IsReached &&
                  (isReal(Part->ValueType) || isCallLike(Part) ||
                   (Divides && !ir::constantOf(Part->Operands[1])));
         });
}

/// Evaluates an arm of a branch in a sweep, whose test ends `Current.When`.
Expr Evaluator::runOrExclude(const Node &N) {
  const auto IsUniform = [&](Expr Test) {
    return Symbols.depends(Test) == OnScalar;
  };
  const PathCondition Own = conjunctsOf(Current.When.back());
  if (std::ranges::all_of(
          Own, [&](Expr Test) { return Symbols.depends(Test) & OnRead; }))
    return run(N);
  const Checkpoint Before = save();
  Nesting.MayBeExcluded = true;
  const std::variant<Expr, Rejection> Evaluated =
      catchRejection([&] { return run(N); });
  Nesting.MayBeExcluded = Before.Nesting.MayBeExcluded;
  if (const Expr *Value = std::get_if<Expr>(&Evaluated))
    return *Value;
  const Rejection &Rejected = std::get<Rejection>(Evaluated);
  // A recursion or a long loop is the sweep's own work, and no rare case.
  if (Rejected.Kind != Rejection::Form::Unmodelled ||
      Rejected.Why.Id == "limit")
    refuse(Rejected.Why, Rejected.Kind);
  restore(Before);
  if (std::ranges::none_of(Own, IsUniform) || mayEndProgram(N)) {
    record(Effect::Form::Failure, N).Unmodelled = Rejected.Why;
  } else {
    SideExit Exit{
        {},           0,     static_cast<int>(Result.Statements.size()),
        Rejected.Why, false, {},
        true};
    bool IsReached = true;
    for (Expr Whole : Current.When)
      for (Expr Test : conjunctsOf(Whole))
        if (isKnownBeforeStep(Test, IsReached, Symbols))
          Exit.When.push_back(Test);
        else
          IsReached = false;
    if (Exit.When.empty() || std::ranges::count(Own, Exit.When.back()) == 0)
      refuse(Rejected.Why);
    Result.SideExits.push_back(std::move(Exit));
  }
  Current.Live = false;
  return zero(N.Type);
}

} // namespace stencilc::frontend
