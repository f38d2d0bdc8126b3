// The programs that eval/SetUp.h runs to reach a loop.
#include "frontend/ast/Lowering.h"

#include "frontend/ast/Targets.h"

#include <utility>

using namespace clang;

namespace stencilc::frontend {

/// In a trial, an unknown pointer is the address of an object of its own.
Node *Lowering::newObject(const CXXNewExpr &E) {
  const Variable *Address = temporary(Context.VoidPtrTy);
  return sequence(
      {declare(Address, {make(Form::Unknown, Pointer)}),
       initialise(valueOf(Address), E.getAllocatedType(), E.getInitializer()),
       valueOf(Address)});
}

Node *Lowering::callWithUnknowns(const FunctionDecl &F) {
  Function &Callee = *function(F);
  if (Callee.Define)
    std::exchange(Callee.Define, nullptr)(Callee);
  Nodes Arguments;
  for (const Variable *Parameter : Callee.Parameters)
    Arguments.push_back(make(Form::Unknown, Parameter->TypeLayout->Scalar));
  Node *Call = make(Form::Call, ir::Type::I32, Arguments);
  Call->Callee = &Callee;
  return Call;
}

/// Each program initialises the globals. The first then calls `main`, and the
/// second the function that holds the place.
Lowering::Nodes Lowering::setUp(const ir::Location &Reached) {
  constexpr int64_t MostBytes = 4096;
  if (!SetUpLowering) {
    SetUpLinker = std::make_unique<Linker>();
    SetUpLinker->Define = [](const std::string &, Function &) {};
    SetUpLowering = std::make_unique<Lowering>(Context, Preprocessed,
                                               *SetUpLinker, Path, IsMain);
    SetUpLowering->IsSetUp = true;
  }
  Lowering &Apart = *SetUpLowering;
  std::vector<const VarDecl *> Globals;
  const FunctionDecl *Main = nullptr, *Holder = nullptr;
  forEachUserDecl(*Context.getTranslationUnitDecl(), [&](const Decl &D) {
    if (const auto *Var = dyn_cast<VarDecl>(&D);
        Var && Var->hasGlobalStorage() && Var->hasInit() &&
        !Var->isStaticLocal() && !Var->getType()->isReferenceType() &&
        Apart.layoutOf(Var->getType())->Size <= MostBytes)
      Globals.push_back(Var);
    const auto *F = dyn_cast<FunctionDecl>(&D);
    if (!F || !F->doesThisDeclarationHaveABody())
      return;
    const ir::Location First = locate(Preprocessed, F->getBeginLoc());
    if (F->isMain())
      Main = F;
    else if (!Holder && First.File == Reached.File &&
             First.Line <= Reached.Line &&
             Reached.Line <= locate(Preprocessed, F->getEndLoc()).Line)
      Holder = F;
  });
  Nodes Initialisers, Programs;
  Apart.Current = {.Function = Main ? Main : Holder};
  for (const VarDecl *Var : Main || Holder ? Globals : decltype(Globals)())
    Initialisers.push_back(Apart.initialise(
        Apart.addressOf(Apart.variable(*Var)), Var->getType(), Var->getInit()));
  for (const FunctionDecl *Start : {Main, Holder})
    if (Start)
      Programs.push_back(Apart.sequence(
          {Apart.sequence(Initialisers), Apart.callWithUnknowns(*Start)}));
  return Programs;
}

} // namespace stencilc::frontend
