// A lambda is an object with a member for each capture, and its body reads them
// through its own address.
#include "frontend/ast/Lowering.h"

#include "clang/AST/ASTLambda.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace stencilc::frontend {

void Lowering::describeClosure(const CXXRecordDecl &Class, Layout &Into) {
  if (Class.capture_size() < 2 ||
      llvm::none_of(Class.captures(),
                    [](const LambdaCapture &C) { return C.isImplicit(); }))
    return;
  Into.CaptureList = "";
  const auto Bracket = Preprocessed.TokenNumber.find(Class.getLocation());
  if (!IsMain || Bracket == Preprocessed.TokenNumber.end() ||
      Class.getLambdaCallOperator()->isTemplateInstantiation() ||
      llvm::any_of(Class.captures(), [](const LambdaCapture &C) {
        return C.isExplicit() || C.capturesVLAType();
      }))
    return;
  const SourceLocation Default = Preprocessed.Tokens[Bracket->second + 1];
  const auto Offset = offsetOf(Preprocessed, Default);
  // Other files that include a header keep its lambdas as they are written.
  if (!Offset || Default.isMacroID() ||
      (Class.isExternallyVisible() &&
       !Context.getSourceManager().isWrittenInMainFile(Default)))
    return;
  std::vector<std::string> Captures;
  for (const LambdaCapture &C : Class.captures())
    Captures.push_back(C.capturesThis()
                           ? "this"
                           : (C.getCaptureKind() == LCK_ByRef ? "&" : "") +
                                 C.getCapturedVar()->getNameAsString());
  Into.CaptureList = llvm::join(Captures, ", ");
  Into.CaptureDefault = {*Offset, *Offset + 1};
}

/// The address of what the lambda being lowered has captured of `D`, or with
/// null its `this`. Returns null if it has not.
Node *Lowering::captured(const ValueDecl *D) {
  if (!isLambdaCallOperator(Current.Function))
    return nullptr;
  llvm::DenseMap<const ValueDecl *, FieldDecl *> Fields;
  FieldDecl *Field = nullptr;
  llvm::cast<CXXMethodDecl>(Current.Function)
      ->getParent()
      ->getCaptureFields(Fields, Field);
  if (D)
    Field = Fields.lookup(D);
  if (!Field)
    return nullptr;
  if (D && Current.Loop)
    return valueOf(namedAlias(*D));
  if (!Current.Closure)
    return opaque(Obstacle::UnsupportedCode,
                  "this form of lambda is not modelled");
  Node *Address = field(sequence({Current.Closure}), *Field);
  const QualType T = Field->getType();
  return T->isReferenceType() || (!D && T->isPointerType())
             ? make(Form::Load, Pointer, {Address})
             : Address;
}

/// Whether capturing it again in the marked loop would give what the closure
/// has. The closure is in scope there, so the variable is the same one.
bool Lowering::lasts(const LambdaExpr &E, const LambdaCapture &C) {
  if (C.getCaptureKind() == LCK_This)
    return true;
  if (!C.capturesVariable() || E.isInitCapture(&C) ||
      Current.PrivateRound.contains(C.getCapturedVar()))
    return false;
  if (C.getCaptureKind() == LCK_ByRef)
    return true;
  const auto *D = dyn_cast<VarDecl>(C.getCapturedVar());
  if (!D || E.isMutable() || D->getType()->isReferenceType() ||
      !D->getType().isTriviallyCopyableType(Context) ||
      !Current.Locals.Scopes.contains(D))
    return false;
  const CXXRecordDecl *Class =
      Context.getBaseElementType(D->getType())->getAsCXXRecordDecl();
  const Uses Use = Usage.usesOf(*D);
  return !(Class && Class->hasMutableFields()) &&
         (!Use.Modified ||
          (!Use.Exposed &&
           Use.LastAssignment <
               offsetOrInclusion(Preprocessed, E.getBeginLoc())));
}

/// Initialises a closure. For one that was made before the marked loop,
/// `OnlyLasting` limits this to the captures for which `lasts` holds, whose
/// values are known without reading the closure.
Node *Lowering::closure(Node *Target, const LambdaExpr &E, bool OnlyLasting) {
  Nodes Parts;
  for (const auto [C, Field, Value] : llvm::zip(
           E.captures(), E.getLambdaClass()->fields(), E.capture_inits())) {
    if (OnlyLasting && !lasts(E, C))
      continue;
    Parts.push_back(
        Value ? initialise(field(Target, *Field), Field->getType(), Value)
              : opaque(Obstacle::UnsupportedType,
                       "a lambda captures a variable-length array"));
  }
  return sequence(Parts);
}

} // namespace stencilc::frontend
