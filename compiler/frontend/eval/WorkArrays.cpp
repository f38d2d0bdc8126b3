// Arrays that exist only within a sweep or a call, and scalars that an inner
// sweep carries from point to point, become work arrays: storage that the
// runtime gives the region. Privatisation.h then gives each row or column its
// own part.
//
//   s = 0;                        work[-1] = 0
//   for (k = 0; k < n; k++)  =>   for k in [0, n)
//     v[k] = s += u[k];             v[k] = work[k] = work[k - 1] + u[k]
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Names.h"
#include "stencilc/work_array.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

static Expr elementAt(Expr Root, const Polynomial &Index, Type T) {
  return ir::binary(Op::Add, Root, (Index * sizeOf(T)).expr());
}

Expr Evaluator::addWorkArray(const std::string &Name, Expr Bytes,
                             const Node &N) {
  Expr Root = Symbols.workArray(Name);
  // Expansion may add one more for each.
  if (Symbols.workArrayOf(Root) > STENCILC_MAX_WORK_ARRAYS / 2)
    refuse(Obstacle::ManyAllocations, where(N),
           "the step has too many work arrays");
  WorkArrays[Root] = {Nesting.Loops.size(), Bytes,
                      Nesting.Running != Threads::NoTeam ||
                          !Nesting.Loops.empty(),
                      false, where(N)};
  return Root;
}

/// Notes that a local array has been declared. No statement of the user's loop
/// can name one that is declared within a sweep, a team or a call.
void Evaluator::declareArray(const Node &N) {
  const Variable &Var = *N.Var;
  if (Var.TypeLayout->Kind == Layout::Form::Scalar ||
      (Nesting.Loops.empty() && Nesting.Calls.empty() &&
       (Nesting.Running == Threads::NoTeam || Assumed.IsShared)))
    return;
  Expr &Root = WorkArrayOf[&Var];
  if (Indexed.contains(&Var))
    Root = addWorkArray(
        Var.Name,
        Var.Bytes ? run(*Var.Bytes) : ir::integer(Var.TypeLayout->Size), N);
}

/// Evaluates an allocation within a sweep or a team. Returns the address of the
/// three pointers that `Form::Allocate` gives.
Expr Evaluator::allocateWorkArray(Expr Bytes, const Node &N) {
  Expr First = addWorkArray("a block", Bytes, N);
  WorkArrays[First].IsAllocated = true;
  Expr End = ir::binary(Op::Add, First, ir::convert(Bytes, Type::I64));
  const Variable &Pointers = Symbols.newVariable("a block");
  declare(Pointers);
  for (int Offset = 0; Expr Value : {First, End, End}) {
    store(ir::plus(Symbols.address(Pointers), Offset), Value, Type::Pointer, N);
    Offset += sizeOf(Type::Pointer);
  }
  return Symbols.address(Pointers);
}

void Evaluator::clearWorkArray(Expr Address, Type T, int64_t Bytes,
                               const Node &N) {
  Sweep &Bulk = Result.Sweeps[openSweep(N)];
  Bulk.Lo = ir::integer(0);
  Bulk.Hi = ir::integer(Bytes / sizeOf(T));
  Bulk.IsBulk = true;
  store(elementAt(Address, Polynomial::of(Bulk.Counter), T), zero(T), T, N);
  Nesting.Loops.pop_back();
}

/// The scalars that the open sweep carries from point to point, other than the
/// reductions of an outer sweep and those that `Meaning` explains.
ExprSet Evaluator::carriedScalars(const ExprSet &Changed,
                                  const ExprMap &Meaning, const ExprMap &Before,
                                  size_t FirstEffect) {
  const int Depth = Nesting.Loops.size() - 1;
  std::vector<Expr> Uses;
  for (size_t Index = FirstEffect; Index < Result.Effects.size(); ++Index) {
    const Effect &Each = Result.Effects[Index];
    if (Each.Loops != Nesting.Loops)
      return {};
    Uses.insert(Uses.end(), {Each.Value, allOf(Each.When)});
  }
  for (Expr Scalar : Changed) {
    Expr Initial = valueOf(Scalar, Before);
    if (!(Symbols.depends(Initial) & OnUnknown) &&
        !contains(Initial, Symbols.previous(Scalar, Depth - 1)))
      Uses.push_back(Current.Scalars[Scalar]);
  }
  ExprSet Carried;
  while (!Uses.empty())
    for (Expr Part : ir::nodesOf(std::exchange(Uses, {})))
      if (const Symbol *Old = Symbols.symbol(Part, Symbol::Form::Previous);
          Old && Old->Offset == Depth && !Meaning.contains(Part) &&
          !Symbols.isPointer(Part) && Carried.insert(Old->Root).second)
        Uses.push_back(Current.Scalars[Old->Root]);
  return Carried;
}

/// Before a sweep over `Range`, gives each scalar a work array, and stores its
/// value at the point before the first. Each comes with its refusal.
ExprMap Evaluator::startCarrying(
    const std::map<Expr, ir::RejectReason, ir::ById> &Scalars,
    const Sweep &Range, const Node &N) {
  Expander Expand(Symbols);
  const Polynomial Ahead =
      Range.Descending ? Expand.exact(Range.Hi) : Expand.exact(Range.Lo) - 1;
  ExprMap Arrays;
  for (const auto &[Scalar, Why] : Scalars) {
    const Type T = Scalar->ValueType;
    Expr Root = Arrays[Scalar] =
        addWorkArray(nameOf(Symbols, Scalar), nullptr, N);
    WorkArrays[Root].Carries = Why;
    const bool IsUnset = isLocal(Scalar) && !Current.Scalars.contains(Scalar);
    store(elementAt(Root, Ahead, T),
          IsUnset ? zero(T) : valueOf(Scalar, Current.Scalars), T, N);
  }
  return Arrays;
}

/// At the end of the open sweep's body, stores the carried scalars. Adds what
/// they hold at the start of an iteration to `Meaning`, and after the sweep to
/// `After`.
void Evaluator::carry(const ExprMap &Arrays, size_t FirstEffect, const Node &N,
                      ExprMap &Meaning, ExprMap &After) {
  if (Arrays.empty())
    return;
  const int Depth = Nesting.Loops.size() - 1;
  const Sweep Range = Result.Sweeps[Nesting.Loops.back()];
  const Polynomial Here = Polynomial::of(Range.Counter);
  for (const auto &[Scalar, Root] : Arrays) {
    const Type T = Scalar->ValueType;
    Meaning[Symbols.previous(Scalar, Depth)] =
        Symbols.read(elementAt(Root, Here + (Range.Descending ? 1 : -1), T),
                     {FirstEffect, Nesting.Loops.back(), T, where(N)});
    store(elementAt(Root, Here, T), Current.Scalars[Scalar], T, N);
  }
  Expander Expand(Symbols);
  const Polynomial Lo = Expand.exact(Range.Lo), Hi = Expand.exact(Range.Hi);
  for (const auto &[Scalar, Root] : Arrays) {
    const Type T = Scalar->ValueType;
    After[Scalar] = assuming(
        (Hi - Lo).expr(),
        Symbols.read(
            elementAt(Root, Range.Descending ? Lo : Hi - 1, T),
            {Result.Effects.size(), Nesting.Loops[Depth - 1], T, where(N)}));
  }
}

} // namespace stencilc::frontend
