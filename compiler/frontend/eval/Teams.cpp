// Evaluating OpenMP constructs. The evaluator runs one thread. In a program
// without races that stands for the whole team, provided that no value depends
// on how the work is divided. So a private variable is unknown after a
// worksharing construct, unless it holds the thread's partial result of a
// reduction, and the partial results are then combined.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Names.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stencilc::frontend {

using ReductionKind = ir::Reduction::Operator;

static ir::RejectReason runByEveryThread(const ir::Location &Where) {
  return refusal(Obstacle::OpenMPTeam, Where,
                 "every thread of the team runs this");
}

void Evaluator::openMP(const Node &N) {
  // The call site would have to know which variables that team shares.
  if (Assumed.IsShared && N.IsInParallel && Nesting.Calls.empty())
    refuse(Obstacle::OpenMPTeam, N.Where,
           "this directive belongs to a parallel region that starts outside "
           "this statement");
  if (Nesting.Running == Threads::NoTeam && N.Directive != Construct::Parallel)
    refuse(refusal(Obstacle::OpenMPTeam, N.Where,
                   "this directive belongs to an OpenMP team that starts "
                   "outside the time loop"),
           Rejection::Form::Fatal);
  const Position Outer = Nesting;
  if (N.Directive == Construct::Parallel || N.Directive == Construct::Task) {
    if (Nesting.Running == Threads::Every)
      refuse(runByEveryThread(N.Where));
    Nesting.Running = Threads::Every;
    Nesting.BeforeTeam = Nesting.Declared.size();
    run(*N.Children[0]);
  } else if (Nesting.Running != Threads::Every) {
    run(*N.Children[0]);
  } else if (N.Directive == Construct::Exclusive) {
    criticalSection(N);
  } else {
    workshare(N);
  }
  Nesting = Outer;
}

bool Evaluator::isThreadsOwn(Expr Scalar) const {
  const int Declaration = declarationOf(Scalar);
  if (const Variable *Var = Symbols.variableOf(Scalar);
      Assumed.IsShared && Declaration < 0)
    return Var && Var->IsThreadsOwn;
  return std::cmp_greater_equal(Declaration, Nesting.BeforeTeam) &&
         std::cmp_less(Declaration, Nesting.BeforeWork);
}

bool Evaluator::isTeams(Expr Scalar) const {
  return std::cmp_less(declarationOf(Scalar), Nesting.BeforeTeam) &&
         !isThreadsOwn(Scalar);
}

/// Whether `Value` is `Before` with further points accumulated into it.
static bool continues(Expr Value, Expr Before,
                      const std::vector<SweepReduction> &Reductions,
                      SymbolTable &Symbols) {
  const std::vector<Expr> &Operands = Value->Operands;
  if (Value == Before)
    return true;
  if (const auto Id = reductionIdOf(Value))
    return !Reductions[*Id].IsSample &&
           (continues(Operands[1], Before, Reductions, Symbols) ||
            // The initial value of each row's own extreme has been merged into
            // the operand.
            (Reductions[*Id].Kind != ReductionKind::Sum &&
             contains(Operands[1], Before) &&
             !(Symbols.depends(Operands[1]) & ~Symbols.depends(Before))));
  // A flag that some point may raise.
  return Value->Kind == Op::Select && reductionIdOf(Operands[0]) &&
         Reductions[*reductionIdOf(Operands[0])].Name.empty() &&
         continues(Operands[2], Before, Reductions, Symbols);
}

/// Makes the private scalars unknown that a worksharing construct has changed,
/// since only some threads have done that work.
void Evaluator::forgetThreadsValues(const Node &N, const ExprMap &Before) {
  for (auto &[Scalar, Value] : Current.Scalars)
    if (isThreadsOwn(Scalar) &&
        !continues(Value, valueOf(Scalar, Before), Result.Reductions, Symbols))
      Value = unknown(Symbols.symbol(Scalar)->ValueType,
                      refusal(Obstacle::OpenMPTeam, where(N),
                              "'" + nameOf(Symbols, Scalar) +
                                  "' depends on which thread does this work"),
                      N, Scalar);
}

void Evaluator::workshare(const Node &N) {
  const ExprMap Before = Current.Scalars;
  Nesting.BeforeWork = Nesting.Declared.size();
  Nesting.Running =
      N.Directive == Construct::Loop ? Threads::Divided : Threads::One;
  Nesting.Divided = &N;
  while (Nesting.Divided->Kind != Form::Loop &&
         !Nesting.Divided->Children.empty())
    Nesting.Divided = Nesting.Divided->Children.back();
  if (N.Directive != Construct::Loop)
    Nesting.Divided = nullptr;
  run(*N.Children[0]);
  // One thread's partial result must not be mistaken for the whole reduction.
  for (const auto &[Own, Part] : Before) {
    if (!isThreadsOwn(Own) || !(Symbols.depends(Part) & OnReduction) ||
        std::ranges::any_of(Before, [&](const auto &Other) {
          return isTeams(Other.first) && contains(Other.second, Part);
        }))
      continue;
    for (const auto &[Scalar, Value] : Current.Scalars)
      if (isTeams(Scalar) &&
          std::ranges::any_of(ir::nodesOf({Part}), [&](Expr Each) {
            return reductionIdOf(Each) && contains(Value, Each);
          }))
        refuse(Obstacle::OpenMPTeam, where(N),
               "this uses only one thread's '" + nameOf(Symbols, Own) + "'");
  }
  forgetThreadsValues(N, Before);
}

/// A critical section that every thread runs. It is evaluated with a symbol in
/// each shared scalar that it changes, which gives the update as a function of
/// that scalar.
void Evaluator::criticalSection(const Node &N) {
  const Checkpoint Before = save();
  run(*N.Children[0]);
  if (Result.Effects.size() > Before.Effects || !Current.Live)
    refuse(runByEveryThread(N.Where));
  ExprMap Totals;
  for (const auto &[Scalar, Value] : Current.Scalars)
    if (isTeams(Scalar) && Value != valueOf(Scalar, Before.Current.Scalars))
      Totals[Scalar] = Symbols.unknown(Symbols.symbol(Scalar)->ValueType,
                                       runByEveryThread(N.Where), &N, Scalar);
  restore(Before);
  for (const auto &[Scalar, Total] : Totals)
    Current.Scalars[Scalar] = Total;
  run(*N.Children[0]);
  const ExprMap Updates = Current.Scalars;
  for (const auto &[Scalar, Update] : Updates) {
    if (!isTeams(Scalar) || (!Totals.contains(Scalar) &&
                             Update == valueOf(Scalar, Before.Current.Scalars)))
      continue;
    Expr Whole = Totals.contains(Scalar)
                     ? gathered(Update, Totals[Scalar],
                                valueOf(Scalar, Before.Current.Scalars))
                     : nullptr;
    if (!Whole)
      refuse(Obstacle::OpenMPClause, N.Where,
             "the way in which the threads' parts of '" +
                 nameOf(Symbols, Scalar) + "' are combined is not modelled");
    Current.Scalars[Scalar] = Whole;
  }
}

namespace {

/// `Total + Part`, or the larger or the smaller of the two.
struct Combination {
  ReductionKind Kind = ReductionKind::Sum;
  Expr Part = nullptr;
};

std::optional<Combination> combinationOf(Expr Update, Expr Total) {
  const std::vector<Expr> &Operands = Update->Operands;
  const auto Combining = [&](ReductionKind Kind, Expr A, Expr B) {
    return (A == Total) == (B == Total)
               ? std::nullopt
               : std::optional(Combination{Kind, A == Total ? B : A});
  };
  if (Update->Kind == Op::Add)
    return Combining(ReductionKind::Sum, Operands[0], Operands[1]);
  if (const std::optional<ReductionKind> Extreme = extremeTakenBy(Update))
    return Combining(*Extreme, Operands[0], Operands[1]);
  if (Update->Kind != Op::Select || Operands[0]->Kind < Op::Less ||
      Operands[0]->Kind > Op::GreaterEqual ||
      !std::ranges::is_permutation(Operands[0]->Operands,
                                   std::array{Operands[1], Operands[2]}))
    return std::nullopt;
  const bool KeepsLeft = Operands[0]->Operands[0] == Operands[1];
  return Combining((Operands[0]->Kind >= Op::Greater) == KeepsLeft
                       ? ReductionKind::Maximum
                       : ReductionKind::Minimum,
                   Operands[1], Operands[2]);
}

bool isIdentity(Expr Value, ReductionKind Kind) {
  const Type T = Value->ValueType;
  if (Kind == ReductionKind::Sum)
    return Value == zero(T) || Value == neutralOfSum(T);
  if (isReal(T))
    return Value ==
           ir::real(Kind == ReductionKind::Maximum ? -INFINITY : INFINITY, T);
  const int64_t Least = isSigned(T) ? uint64_t(1) << (8 * sizeOf(T) - 1) : 0;
  return Value ==
         ir::integer(Kind == ReductionKind::Maximum ? Least : ~Least, T);
}

/// Combines the threads' copies of a flag. This is valid if two threads'
/// updates in turn equal one update with the flags ORed, which is tested on
/// sample values.
Expr gatheredFlag(Expr Update, Expr Total, Expr Old) {
  std::vector<Expr> Raised = ir::nodesOf({Update});
  std::erase_if(Raised, [](Expr Part) { return !reductionIdOf(Part); });
  if (Raised.size() != 1 || isReal(Total->ValueType))
    return nullptr;
  const auto After = [&](Expr Value, bool Raises) {
    return Rewriter(ExprMap{
        {Total, Value}, {Raised[0], ir::integer(Raises, Type::I32)}})(Update);
  };
  bool KeepsOld = true;
  for (const int Sample : {0, 1, 2, 5, -1}) {
    Expr Start = ir::integer(Sample, Total->ValueType);
    KeepsOld &= After(Start, false) == Start;
    for (const int Raisers : {0, 1, 2, 3})
      if (Expr Once = After(Start, Raisers != 0);
          !ir::constantOf(Once) ||
          After(After(Start, Raisers & 1), Raisers & 2) != Once)
        return nullptr;
  }
  return ir::select(Raised[0], After(Old, true),
                    KeepsOld ? Old : After(Old, false));
}

} // namespace

/// The value of a shared scalar that held `Old`, once every thread has applied
/// `Update` to it; null if that depends on the number of threads. In `Update`,
/// the symbol `Total` stands for the scalar.
Expr Evaluator::gathered(Expr Update, Expr Total, Expr Old) {
  if (!(Symbols.depends(Update) & (OnUnknown | OnReduction)))
    return Update;
  const std::optional<Combination> Combined = combinationOf(Update, Total);
  if (std::ranges::any_of(ir::nodesOf({Update}), [&](Expr Part) {
        return reductionIdOf(Part) &&
               Result.Reductions[*reductionIdOf(Part)].Name.empty();
      }))
    return gatheredFlag(Update, Total, Old);
  if (!Combined || Symbols.depends(Combined->Part) & OnUnknown)
    return nullptr;
  // Widening each partial result only rounds the whole in another valid way.
  Expr Part = Combined->Part;
  if (Part->Kind == Op::Convert &&
      isReal(Part->ValueType) == isReal(Part->Operands[0]->ValueType) &&
      sizeOf(Part->ValueType) >= sizeOf(Part->Operands[0]->ValueType))
    Part = Part->Operands[0];
  Expr Start = Part;
  for (; reductionIdOf(Start); Start = Start->Operands[1]) {
    const int Id = *reductionIdOf(Start);
    if (Result.Reductions[Id].Kind != Combined->Kind ||
        Result.Reductions[Id].IsSample ||
        (Combined->Kind == ReductionKind::Sum &&
         std::ranges::any_of(Result.Effects, [&](const Effect &Each) {
           return Each.ReductionId == Id && Each.By == Threads::Every;
         })))
      return nullptr;
  }
  const bool IsNeutral = isIdentity(Start, Combined->Kind);
  if (Symbols.depends(Start) & OnReduction ||
      (Combined->Kind == ReductionKind::Sum && !IsNeutral))
    return nullptr;
  // Where possible the result is one reduction that starts from the old value,
  // since later passes can do most with that form.
  if (Part != Combined->Part || (!IsNeutral && Start != Old) ||
      (Symbols.depends(Old) & (OnRead | OnReduction) &&
       !(reductionIdOf(Old) &&
         Result.Reductions[*reductionIdOf(Old)].Kind == Combined->Kind &&
         !Result.Reductions[*reductionIdOf(Old)].IsSample)))
    return substitute(Update, Total, Old);
  const std::function<Expr(Expr)> FromOld = [&](Expr Partial) {
    return reductionIdOf(Partial)
               ? reductionResult(*reductionIdOf(Partial),
                                 FromOld(Partial->Operands[1]))
               : Old;
  };
  return FromOld(Part);
}

} // namespace stencilc::frontend
