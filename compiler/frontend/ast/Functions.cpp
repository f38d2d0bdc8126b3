// The two starting points of lowering: a marked loop, and a function that it
// calls.
#include "frontend/ast/Exits.h"
#include "frontend/ast/Lowering.h"
#include "frontend/ast/Templates.h"
#include "frontend/source/Refusals.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace stencilc::frontend {

std::vector<const Stmt *> enclosing(const Stmt *Inner, const Stmt *Outer) {
  if (!Outer || Inner == Outer)
    return Outer ? std::vector{Outer} : std::vector<const Stmt *>();
  for (const Stmt *Child : Outer->children())
    if (std::vector Chain = enclosing(Inner, Child); !Chain.empty()) {
      Chain.push_back(Outer);
      return Chain;
    }
  return {};
}

/// Why the loop cannot be optimised, whatever its body holds.
std::optional<ir::RejectReason> Lowering::surroundingsOf(const Stmt &Loop) {
  if (!offsetOf(Preprocessed, Loop.getBeginLoc()))
    return refusal(
        Obstacle::IncludedFile, Where,
        "the loop is in a header that a flag, or a system header, includes");
  if (Current.Function->isDependentContext())
    return refusal(Obstacle::UnusedTemplate, Where,
                   "this file has no instantiation of the loop's template");
  if (Current.Function->isConstexpr() &&
      !isLambdaCallOperator(Current.Function))
    return refusal(Obstacle::Constexpr, Where,
                   "the loop is in a constexpr function");
  if (Preprocessed.Extended.Refused)
    return Preprocessed.Extended.Refused;
  if (const auto Why = Current.Function->isWeak()
                           ? std::nullopt
                           : unmodelledAttribute(*Current.Function))
    return refusal(Obstacle::Extension, Where, *Why);
  return openMPRound(enclosing(&Loop, Current.Function->getBody()));
}

/// The local names, and the macros that would change a name at a call site or
/// at the end of the file.
std::vector<Declaration> Lowering::namesRound(const Stmt &Loop) {
  std::vector<Declaration> Declarations;
  Declarations.reserve(Current.Locals.Scopes.size());
  for (const auto &[D, Scope] : Current.Locals.Scopes)
    Declarations.push_back({D->getNameAsString(), Scope});
  const Span Text = spanOf(Loop.getSourceRange(), Preprocessed);
  for (const auto &[Name, State] : Preprocessed.PP->macros()) {
    size_t End = SIZE_MAX;
    for (const MacroDirective *At =
             Preprocessed.PP->getLocalMacroDirectiveHistory(Name);
         At && End > Text.Begin; At = At->getPrevious()) {
      const size_t Begin = offsetOrInclusion(Preprocessed, At->getLocation());
      const auto *Defines = dyn_cast<DefMacroDirective>(At);
      const MacroInfo *Macro = Defines ? Defines->getInfo() : nullptr;
      // As in `#define stdout stdout`.
      if (Macro && Macro->isObjectLike() &&
          !(Macro->getNumTokens() == 1 &&
            Macro->tokens()[0].getIdentifierInfo() == Name))
        Declarations.push_back({Name->getName().str(), {Begin, End}, true});
      End = Begin;
    }
  }
  return Declarations;
}

SourceLoop Lowering::loop(const Stmt &Loop, const FunctionDecl &Within) {
  SourceLoop Lowered;
  Where = locate(Preprocessed, Loop.getBeginLoc());
  Current = {.Function = &Within, .Loop = &Loop};
  Lowered.Refused = surroundingsOf(Loop);
  if (Lowered.Refused)
    return Lowered;
  std::optional<Instantiation> Own;
  if (isInstantiated(Within)) {
    auto Instance = instantiationOf(Within, Preprocessed);
    if (const auto *Why = std::get_if<std::string>(&Instance))
      return {.Locals = {},
              .Refused = refusal(Obstacle::TemplateCopy, Where, *Why)};
    Own = std::get<Instantiation>(std::move(Instance));
  }
  Current.Locals = localNamesOf(Within, Preprocessed);
  Lowered.Locals = namesRound(Loop);
  // In a lambda, `this` is that of the member function round it.
  const DeclContext *Owner = &Within;
  while (isLambdaCallOperator(Owner))
    Owner = Owner->getParent()->getParent();
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Owner);
      Method && Method->isImplicitObjectMemberFunction()) {
    Variable *Self = temporary(Method->getThisType());
    Self->IsTemporary = false;
    Self->Name = Self->Spelling = "this";
    Self->Scope = spanOf(Within.getSourceRange(), Preprocessed);
    Current.This = valueOf(Self);
  }
  llvm::SaveAndRestore Sites(WithSites, true);
  Ranges.push_back(Loop.getSourceRange());
  Current.InStoppingLoop =
      llvm::any_of(enclosing(&Loop, Within.getBody()), [&](const Stmt *S) {
        return S != &Loop &&
               isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S) &&
               dataExitsOf(*S, Context);
      });
  Lowered.Loop = statement(&Loop);
  Lowered.HasComputedJump = hasComputedJump(Loop);
  locateStatics(Within);
  if (Own)
    Shared.Instantiations[Lowered.Loop] = *Own;
  // A function's body gets only chains, which hold no labels.
  if (const Stmt *Label = entryInto(Loop, false);
      Label && &Loop != Within.getBody())
    Lowered.Refused =
        refusal(Obstacle::Jump, locate(Preprocessed, Label->getBeginLoc()),
                "a jump can enter the loop at this label");
  if (Current.TooLong)
    Lowered.Refused =
        refusal(Obstacle::LongStep, Where, Current.TooLong->Cause);
  return Lowered;
}

void Lowering::define(const FunctionDecl &Definition, Function &Into) {
  Current = {.Function = &Definition};
  Where = locate(Preprocessed, Definition.getLocation());
  Into.Where = Where;
  if (IsMain && !Definition.isImplicit() &&
      offsetOf(Preprocessed, Definition.getLocation()))
    Into.LowerWithSites = [this, &Definition] {
      return loop(*Definition.getBody(), Definition);
    };
  Ranges.push_back(Definition.getSourceRange());
  if (isExported(Definition))
    Shared.Symbols[&Into] = {linkName(Definition), IsMain};
  if (isAggregate(Definition.getReturnType()))
    Into.Parameters.push_back(Current.Result = temporary(Context.VoidPtrTy));
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Definition);
      Method && Method->isImplicitObjectMemberFunction()) {
    Into.Parameters.push_back(temporary(Context.VoidPtrTy));
    Current.This = valueOf(Into.Parameters.back());
    if (Method->getParent()->isLambda()) {
      Current.Closure = Current.This;
      Current.This = captured(nullptr);
    }
  }
  Nodes Parts;
  if (Preprocessed.Extended.Refused)
    Parts.push_back(
        opaque(Obstacle::Extension, Preprocessed.Extended.Refused->Cause));
  if (const auto Why = unmodelledAttribute(Definition))
    Parts.push_back(opaque(Obstacle::Extension, *Why));
  for (const ParmVarDecl *Parameter : Definition.parameters()) {
    bindExtents(Parameter->getType(), Parts);
    Variable *Var = variable(*Parameter);
    if (!isAggregate(Parameter->getType())) {
      Into.Parameters.push_back(Var);
      continue;
    }
    Into.Parameters.push_back(temporary(Context.VoidPtrTy));
    Parts.push_back(declare(Var));
    Parts.push_back(objects(Form::Copy, addressOf(Var),
                            valueOf(Into.Parameters.back()),
                            Parameter->getType()));
  }
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    for (const CXXCtorInitializer *Init : Constructor->inits())
      if (Init->isMemberInitializer() ||
          Init->getInit()->HasSideEffects(Context) ||
          !Init->isBaseInitializer() ||
          !Init->getBaseClass()->getAsCXXRecordDecl()->isEmpty())
        Parts.push_back(Init->isMemberInitializer()
                            ? initialise(field(sequence({Current.This}),
                                               *Init->getMember()),
                                         Init->getMember()->getType(),
                                         Init->getInit())
                            : opaque(Obstacle::UnsupportedCode,
                                     "a base class is constructed"));
  Parts.push_back(statement(Definition.getBody()));
  if (Definition.getBody())
    locateStatics(Definition);
  Into.Body = make(Form::Block, ir::Type::I32, Parts);
}

} // namespace stencilc::frontend
