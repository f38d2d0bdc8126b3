// The model has one thread. It stands for an OpenMP team, in a program without
// races, provided that no value depends on how the work is shared out. So what
// a thread's own variable holds after a share of the work is unknown, unless it
// is that thread's part of a reduction, and the parts are then gathered.
#include "frontend/eval/Evaluator.h"

#include "frontend/eval/Names.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stencilc::frontend {

using FoldKind = ir::Reduction::Operator;

static ir::RejectReason runByEveryThread(const ir::Location &Where) {
  return refusal("openmp-team", Where, "every thread of the team runs this");
}

void Evaluator::openMP(const Node &N) {
  if (At.Running == Threads::NoTeam && N.Directive != Construct::Parallel)
    refuse(refusal("openmp-team", N.Where,
                   "this is shared by an OpenMP team that runs the "
                   "whole time loop"),
           Rejection::Form::Fatal);
  const Position Outer = At;
  if (N.Directive == Construct::Parallel || N.Directive == Construct::Task) {
    if (At.Running == Threads::Every)
      refuse(runByEveryThread(N.Where));
    At.Running = Threads::Every;
    At.BeforeTeam = At.Declared.size();
    run(*N.Children[0]);
  } else if (At.Running != Threads::Every) {
    run(*N.Children[0]);
  } else if (N.Directive == Construct::Exclusive) {
    takeTurns(N);
  } else {
    shareOut(N);
  }
  At = Outer;
}

bool Evaluator::isThreadsOwn(Expr Cell) const {
  const int Place = declarationOf(Cell);
  return std::cmp_greater_equal(Place, At.BeforeTeam) &&
         std::cmp_less(Place, At.BeforeWork);
}

/// Whether `Value` is `Before` with further points folded into it.
static bool continues(Expr Value, Expr Before, const std::vector<Fold> &Folds,
                      Symbols &Table) {
  const std::vector<Expr> &Of = Value->Operands;
  if (Value == Before)
    return true;
  if (const auto Id = foldOf(Value))
    return !Folds[*Id].IsSample &&
           (continues(Of[1], Before, Folds, Table) ||
            // The value that each row's own extreme starts from is folded in.
            (Folds[*Id].Kind != FoldKind::Sum && contains(Of[1], Before) &&
             !(Table.depends(Of[1]) & ~Table.depends(Before))));
  // A flag that some point may raise.
  return Value->Kind == Op::Select && foldOf(Of[0]) &&
         Folds[*foldOf(Of[0])].Name.empty() &&
         continues(Of[2], Before, Folds, Table);
}

/// After a share of the work, which some threads have done and others have not.
void Evaluator::forgetThreadsValues(const Node &N, const ExprMap &Before) {
  for (auto &[Cell, Value] : Now.Cells)
    if (isThreadsOwn(Cell) &&
        !continues(Value, valueOf(Cell, Before), Result.Folds, Table))
      Value =
          Table.unknown(Table.symbol(Cell)->ValueType,
                        refusal("openmp-team", where(N),
                                "'" + nameOf(Table, Cell) +
                                    "' depends on which thread does this work"),
                        &N, Cell);
}

void Evaluator::shareOut(const Node &N) {
  const ExprMap Before = Now.Cells;
  At.BeforeWork = At.Declared.size();
  At.Running = N.Directive == Construct::Loop ? Threads::Divided : Threads::One;
  At.Divided = &N;
  while (At.Divided->Kind != Form::Loop && !At.Divided->Children.empty())
    At.Divided = At.Divided->Children.back();
  if (N.Directive != Construct::Loop)
    At.Divided = nullptr;
  run(*N.Children[0]);
  // One thread's part of a reduction must not pass for the whole.
  for (const auto &[Own, Part] : Before) {
    if (!isThreadsOwn(Own) || !(Table.depends(Part) & OnFold) ||
        std::ranges::any_of(Before, [&](const auto &Other) {
          return std::cmp_less(declarationOf(Other.first), At.BeforeTeam) &&
                 contains(Other.second, Part);
        }))
      continue;
    for (const auto &[Cell, Value] : Now.Cells)
      if (std::cmp_less(declarationOf(Cell), At.BeforeTeam) &&
          std::ranges::any_of(ir::nodesOf({Part}), [&](Expr Each) {
            return foldOf(Each) && contains(Value, Each);
          }))
        refuse("openmp-team", where(N),
               "this uses only one thread's '" + nameOf(Table, Own) + "'");
  }
  forgetThreadsValues(N, Before);
}

/// A critical section that every thread runs. Each shared cell that it changes
/// is replaced by a symbol, so that the update shows whatever the cell held.
void Evaluator::takeTurns(const Node &N) {
  const Checkpoint Before = save();
  run(*N.Children[0]);
  if (Result.Effects.size() > Before.Effects || !Now.Live)
    refuse(runByEveryThread(N.Where));
  ExprMap Totals;
  for (const auto &[Cell, Value] : Now.Cells)
    if (std::cmp_less(declarationOf(Cell), At.BeforeTeam) &&
        Value != valueOf(Cell, Before.Now.Cells))
      Totals[Cell] = Table.unknown(Table.symbol(Cell)->ValueType,
                                   runByEveryThread(N.Where), &N, Cell);
  restore(Before);
  for (const auto &[Cell, Total] : Totals)
    Now.Cells[Cell] = Total;
  run(*N.Children[0]);
  const ExprMap Updates = Now.Cells;
  for (const auto &[Cell, Update] : Updates) {
    if (!std::cmp_less(declarationOf(Cell), At.BeforeTeam) ||
        (!Totals.contains(Cell) && Update == valueOf(Cell, Before.Now.Cells)))
      continue;
    Expr Whole =
        Totals.contains(Cell)
            ? gathered(Update, Totals[Cell], valueOf(Cell, Before.Now.Cells))
            : nullptr;
    if (!Whole)
      refuse("openmp-clause", N.Where,
             "the way in which the threads' parts of '" + nameOf(Table, Cell) +
                 "' are combined is not modelled");
    Now.Cells[Cell] = Whole;
  }
}

namespace {

/// `Total + Part`, or the larger or the smaller of the two.
struct Combination {
  FoldKind Kind = FoldKind::Sum;
  Expr Part = nullptr;
};

std::optional<Combination> combinationOf(Expr Update, Expr Total) {
  const std::vector<Expr> &Of = Update->Operands;
  const auto With = [&](FoldKind Kind, Expr A, Expr B) {
    return (A == Total) == (B == Total)
               ? std::nullopt
               : std::optional(Combination{Kind, A == Total ? B : A});
  };
  if (Update->Kind == Op::Add)
    return With(FoldKind::Sum, Of[0], Of[1]);
  if (const std::optional<FoldKind> Extreme = extremeTakenBy(Update))
    return With(*Extreme, Of[0], Of[1]);
  if (Update->Kind != Op::Select || Of[0]->Kind < Op::Less ||
      Of[0]->Kind > Op::GreaterEqual ||
      !std::ranges::is_permutation(Of[0]->Operands, std::array{Of[1], Of[2]}))
    return std::nullopt;
  const bool KeepsLeft = Of[0]->Operands[0] == Of[1];
  return With((Of[0]->Kind >= Op::Greater) == KeepsLeft ? FoldKind::Maximum
                                                        : FoldKind::Minimum,
              Of[1], Of[2]);
}

bool isIdentity(Expr Value, FoldKind Kind) {
  const Type T = Value->ValueType;
  if (Kind == FoldKind::Sum)
    return Value == zero(T) || Value == neutralOfSum(T);
  if (isReal(T))
    return Value ==
           ir::real(Kind == FoldKind::Maximum ? -INFINITY : INFINITY, T);
  const int64_t Least = isSigned(T) ? uint64_t(1) << (8 * sizeOf(T) - 1) : 0;
  return Value == ir::integer(Kind == FoldKind::Maximum ? Least : ~Least, T);
}

/// Gathers a flag that is either raised or not, if two threads' updates come to
/// the same as one's.
Expr gatheredFlag(Expr Update, Expr Total, Expr Old) {
  std::vector<Expr> Raised = ir::nodesOf({Update});
  std::erase_if(Raised, [](Expr Part) { return !foldOf(Part); });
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

/// What a shared cell that held `Old` holds once every thread has applied
/// `Update` to it; null if that depends on their number.
Expr Evaluator::gathered(Expr Update, Expr Total, Expr Old) {
  if (!(Table.depends(Update) & (OnUnknown | OnFold)))
    return Update;
  const std::optional<Combination> Found = combinationOf(Update, Total);
  if (std::ranges::any_of(ir::nodesOf({Update}), [&](Expr Part) {
        return foldOf(Part) && Result.Folds[*foldOf(Part)].Name.empty();
      }))
    return gatheredFlag(Update, Total, Old);
  if (!Found || Table.depends(Found->Part) & OnUnknown)
    return nullptr;
  // Widening each thread's part is one more way to round the whole.
  Expr Part = Found->Part;
  if (Part->Kind == Op::Convert &&
      isReal(Part->ValueType) == isReal(Part->Operands[0]->ValueType) &&
      sizeOf(Part->ValueType) >= sizeOf(Part->Operands[0]->ValueType))
    Part = Part->Operands[0];
  Expr Start = Part;
  for (; foldOf(Start); Start = Start->Operands[1]) {
    const int Id = *foldOf(Start);
    if (Result.Folds[Id].Kind != Found->Kind || Result.Folds[Id].IsSample ||
        (Found->Kind == FoldKind::Sum &&
         std::ranges::any_of(Result.Effects, [&](const Effect &Each) {
           return Each.Fold == Id && Each.By == Threads::Every;
         })))
      return nullptr;
  }
  const bool IsNeutral = isIdentity(Start, Found->Kind);
  if (Table.depends(Start) & OnFold ||
      (Found->Kind == FoldKind::Sum && !IsNeutral))
    return nullptr;
  // One fold from the old value is what the passes that follow understand.
  if (Part != Found->Part || (!IsNeutral && Start != Old) ||
      (Table.depends(Old) & (OnRead | OnFold) &&
       !(foldOf(Old) && Result.Folds[*foldOf(Old)].Kind == Found->Kind &&
         !Result.Folds[*foldOf(Old)].IsSample)))
    return substitute(Update, Total, Old);
  const std::function<Expr(Expr)> FromOld = [&](Expr Folded) {
    return foldOf(Folded)
               ? folded(*foldOf(Folded), FromOld(Folded->Operands[1]))
               : Old;
  };
  return FromOld(Part);
}

} // namespace stencilc::frontend
