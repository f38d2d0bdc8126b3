#include "frontend/model/SharedSteps.h"

#include "frontend/eval/Names.h"

#include <algorithm>

namespace stencilc::frontend {

static bool mayReturn(const Node &Code) {
  bool Returns = false;
  forEachNode(Code, [&](const Node &Each) {
    Returns |= Each.Kind == Node::Form::Return;
  });
  return Returns;
}

/// Whether the code meets an `omp for` whichever way its branches go. OpenMP
/// then demands that all the team's threads run it, so they can wait for each
/// other at its start.
static bool alwaysDividesLoop(const Node &Code, int Calls = 0) {
  constexpr int MostCalls = 8;
  switch (Code.Kind) {
  case Node::Form::OpenMP:
    return Code.Directive == Construct::Loop;
  case Node::Form::If:
    return alwaysDividesLoop(*Code.Children[1], Calls) &&
           alwaysDividesLoop(*Code.Children[2], Calls);
  case Node::Form::Call:
    return Calls < MostCalls && Code.Callee && Code.Callee->Body &&
           alwaysDividesLoop(*Code.Callee->Body, Calls + 1);
  case Node::Form::Block:
  case Node::Form::Sequence:
    for (const Node *Child : Code.Children) {
      if (alwaysDividesLoop(*Child, Calls))
        return true;
      if (mayReturn(*Child))
        break;
    }
    return false;
  default:
    return false;
  }
}

void checkTeamMeets(const Node &Code, const Assumptions &Assumed,
                    const Trace &Step) {
  const bool IsOnlyVersion = Assumed.Tests.empty() && Assumed.Constant.empty();
  if (alwaysDividesLoop(Code.Kind == Node::Form::Loop ? *Code.Children[1]
                                                      : Code) ||
      (IsOnlyVersion &&
       std::ranges::any_of(Step.Effects, [](const Effect &Each) {
         return Each.By == Threads::Divided && Each.When.empty();
       })))
    return;
  refuse(
      refusal(Obstacle::OpenMPTeam, Code.Where,
              "an OpenMP team runs this, and no 'omp for' divides every step"),
      Code.Kind == Node::Form::Loop ? Rejection::Form::Unmodelled
                                    : Rejection::Form::Fatal);
}

/// Whether the statement is itself such a construct.
static bool isConstruct(const Node &Statement, Construct Kind) {
  if (Statement.AsMaster)
    return Kind == Construct::Single;
  return Statement.HasDirective && !Statement.IsCompound &&
         std::ranges::any_of(Statement.Children, [&](const Node *Child) {
           return Child->Kind == Node::Form::OpenMP && Child->Directive == Kind;
         });
}

/// Whether a thread's partial result is read only to add to it, or to combine
/// it with those of the others. The program cannot then tell how they are
/// divided.
static bool isOnlyCombined(const Variable &Part, const Trace &Step) {
  const auto Combines = [&](const Variable::Read &Read) {
    return std::ranges::any_of(Step.Statements, [&](const StepStatement &Each) {
      const Node &Source = *Each.Source;
      return Source.Site && Source.Site->Text.holds(Read.Offset) &&
             (isConstruct(Source, Construct::Loop) ||
              isConstruct(Source, Construct::Exclusive));
    });
  };
  return !Part.Escapes && std::ranges::all_of(Part.Reads, Combines);
}

void shareAmongTeam(const Node &Code, const Assumptions &Assumed,
                    const Trace &Step, const std::function<bool(Expr)> &IsSeen,
                    const std::function<bool(Expr)> &IsFromGrid,
                    SymbolTable &Symbols, Version &Built) {
  checkTeamMeets(Code, Assumed, Step);
  Built.IsShared = true;
  Built.CallsLate = false;
  const auto IsOwn = [&](Expr Scalar) {
    const Variable *Var = Symbols.variableOf(Scalar);
    return Var && Var->IsThreadsOwn;
  };
  const auto Refuse = [&](Expr Scalar, const ir::Location &Where) {
    refuse(Obstacle::OpenMPTeam, Where,
           "'" + nameOf(Symbols, Scalar) +
               "' may differ from thread to thread");
  };
  for (const auto &[Scalar, Next] : Step.Next)
    if (IsOwn(Scalar) && !Built.Reexecutes &&
        Symbols.depends(Next) & OnUnknown && IsSeen(Scalar))
      Refuse(Scalar, Code.Where);
  // A thread's own result of a reduction may be only its part of the whole.
  for (const WriteBack &Write : Built.AtTop)
    if (IsOwn(Write.Scalar) && IsFromGrid(Write.Scalar))
      Refuse(Write.Scalar, Code.Where);
  for (Replacement &Each : Built.Replacements) {
    const StepStatement &Statement =
        *std::ranges::find_if(Step.Statements, [&](const StepStatement &Other) {
          return Other.Source->Site &&
                 Other.Source->Site->Text == Each.Site.Text;
        });
    if (!Each.Site.TypeName.empty())
      refuse(Obstacle::OpenMPTeam, Each.Where,
             "the team's sweeps are part of an expression");
    Each.ByOneThread = isConstruct(*Statement.Source, Construct::Loop) ||
                       isConstruct(*Statement.Source, Construct::Single);
    for (const auto &[Scalar, Value] : Each.Writes)
      if (IsOwn(Scalar) && IsFromGrid(Statement.Writes.at(Scalar)) &&
          !(Each.ByOneThread &&
            isOnlyCombined(*Symbols.variableOf(Scalar), Step)))
        Refuse(Scalar, Each.Where);
  }
}

} // namespace stencilc::frontend
