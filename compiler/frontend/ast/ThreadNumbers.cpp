// A test that a thread's number is 0 is another way to write `omp master`:
//
//   int id = omp_get_thread_num();
//   if (id == 0 && t % 10 == 0)      =>   #pragma omp master
//     report();                           if (t % 10 == 0) report();
#include "frontend/ast/Lowering.h"

#include "frontend/ast/Exits.h"

using namespace clang;

namespace stencilc::frontend {

static bool asksThreadNumber(const Expr *E) {
  const auto *Call = E ? dyn_cast<CallExpr>(E->IgnoreParenImpCasts()) : nullptr;
  const FunctionDecl *F = Call ? Call->getDirectCallee() : nullptr;
  return F && F->isExternC() && !F->hasBody() &&
         F->getNameAsString() == "omp_get_thread_num";
}

/// Whether the statement gives the variable the thread's number, and no later
/// text changes it.
bool Lowering::setsThreadNumber(const Stmt &S, const VarDecl &Var) {
  const Uses Use = Usage.usesOf(Var);
  if (const auto *Group = dyn_cast<DeclStmt>(&S))
    return llvm::is_contained(Group->decls(), &Var) && !Use.Modified &&
           asksThreadNumber(Var.getInit());
  const auto *Set = dyn_cast<BinaryOperator>(&S);
  const auto *Name = Set ? dyn_cast<DeclRefExpr>(Set->getLHS()) : nullptr;
  return Name && Name->getDecl() == &Var && Set->getOpcode() == BO_Assign &&
         asksThreadNumber(Set->getRHS()) && !Use.Exposed &&
         pragmasBefore(Preprocessed, S.getBeginLoc()).empty() &&
         offsetOf(Preprocessed, Name->getLocation()) == Use.LastAssignment;
}

/// Whether `E` is the number of the thread that runs `User`, in its innermost
/// team.
bool Lowering::isThreadNumber(const Expr &E, const Stmt &User) {
  const auto *Name = dyn_cast<DeclRefExpr>(E.IgnoreParenImpCasts());
  const auto *Var = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  if (!Var)
    return asksThreadNumber(&E);
  if (!Var->hasLocalStorage() || Name->refersToEnclosingVariableOrCapture() ||
      !Var->getType()->isIntegerType() ||
      Context.getTypeSize(Var->getType()) < Context.getTypeSize(Context.IntTy))
    return false;
  const auto StartsConstruct = [](const Pragma *P) {
    return P->Name == "omp" && !isOneOf(P->Clauses[0].Name, "barrier flush");
  };
  const Stmt *Inner = nullptr;
  for (const Stmt *Outer : enclosing(&User, Current.Function->getBody())) {
    if (const auto *Block = dyn_cast<CompoundStmt>(Outer))
      for (const auto *Each = Block->body_begin(); *Each != Inner; ++Each)
        if (setsThreadNumber(**Each, *Var))
          return !entryInto(*Block, false);
    if (llvm::any_of(pragmasBefore(Preprocessed, Outer->getBeginLoc()),
                     StartsConstruct))
      return false;
    Inner = Outer;
  }
  return false;
}

bool Lowering::picksFirstThread(const Expr &Test, const Stmt &User) {
  const Expr *Bare = Test.IgnoreParenImpCasts();
  if (const auto *Not = dyn_cast<UnaryOperator>(Bare))
    return Not->getOpcode() == UO_LNot &&
           isThreadNumber(*Not->getSubExpr(), User);
  const auto *Equal = dyn_cast<BinaryOperator>(Bare);
  const auto Compares = [&](const Expr *Number, const Expr *Zero) {
    Expr::EvalResult Folded;
    return Zero->EvaluateAsInt(Folded, Context) && Folded.Val.getInt() == 0 &&
           isThreadNumber(*Number, User);
  };
  return Equal && Equal->getOpcode() == BO_EQ &&
         (Compares(Equal->getLHS(), Equal->getRHS()) ||
          Compares(Equal->getRHS(), Equal->getLHS()));
}

static void addConjuncts(const Expr &Test, std::vector<const Expr *> &Into) {
  const auto *Both = dyn_cast<BinaryOperator>(Test.IgnoreParenImpCasts());
  if (!Both || Both->getOpcode() != BO_LAnd)
    return Into.push_back(&Test);
  addConjuncts(*Both->getLHS(), Into);
  addConjuncts(*Both->getRHS(), Into);
}

/// See `Node::AsMaster`. Null unless it is such a statement.
Node *Lowering::asMaster(const IfStmt &If, const Node *Then) {
  if (!Preprocessed.OpenMP || If.getElse() || If.getInit() ||
      If.getConditionVariable())
    return nullptr;
  std::vector<const Expr *> Tests;
  addConjuncts(*If.getCond(), Tests);
  const auto PicksFirst = [&](const Expr *Test) {
    return picksFirstThread(*Test, If);
  };
  if (std::erase_if(Tests, PicksFirst) == 0)
    return nullptr;
  bool Jumps = false;
  forEachNode(*Then, [&](const Node &Part) {
    Jumps |= Part.Kind == Form::Break || Part.Kind == Form::Continue ||
             Part.Kind == Form::Return;
  });
  if (Jumps || llvm::any_of(Tests, [&](const Expr *Test) {
        return Test->HasSideEffects(Context);
      }))
    return nullptr;
  for (const Expr *Test : llvm::reverse(Tests))
    Then = make(Form::If, ir::Type::I32, {lower(Test), Then, sequence({})});
  return openMP(Construct::Single, {Then});
}

} // namespace stencilc::frontend
