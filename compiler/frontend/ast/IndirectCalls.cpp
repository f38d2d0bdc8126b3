// Lowering the addresses of functions, and calls through them. A virtual call
// becomes a call through the pointer in the object's table:
//
//   scheme->step(u, v)   =>   (*(*(void ***)scheme)[2])(scheme, u, v)
#include "frontend/ast/Lowering.h"

#include "frontend/ast/ClangVersion.h"

#include "frontend/ast/Targets.h"

#include "clang/AST/VTableBuilder.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace stencilc::frontend {

Node *Lowering::functionAddress(const FunctionDecl &F) {
  // A call site names the function by its symbol, so that must mean this one.
  const std::string Symbol = linkName(F);
  const bool Links = IsMain || (F.isExternallyVisible() &&
                                !Shared.StaticInMain.contains(Symbol));
  if (!Links || F.isMultiVersion() || F.isWeak() ||
      Context.getSourceManager().isInSystemHeader(F.getLocation()))
    return opaque(Obstacle::IndirectCall, "the address of '" +
                                              F.getNameAsString() +
                                              "' is not modelled");
  Node *Call = invoke(F, {});
  if (Call->Kind != Form::Call)
    return Call;
  Variable *&Known = Statics[F.getCanonicalDecl()];
  if (!Known) {
    Known = temporary(F.getType());
    Known->Name = F.getNameAsString();
    Known->GlobalName = Symbol;
    Known->Code = Call->Callee;
  }
  Node *Address = addressOf(Known);
  Address->Callee = Call->Callee;
  return Address;
}

/// The pointer that a virtual call takes from the table of `Object`.
Node *Lowering::virtualFunction(const CXXMethodDecl &Method, Node *Object) {
  auto *Tables = dyn_cast<ItaniumVTableContext>(Context.getVTableContext());
  if (!Tables || Tables->isRelativeLayout() || isa<CXXDestructorDecl>(Method))
    return opaque(Obstacle::IndirectCall, "this virtual call is not modelled");
  noteType(recordType(*Method.getParent()));
  const int64_t Slot = Tables->getMethodVTableIndex(Method.getCanonicalDecl());
  return make(Form::Load, Pointer,
              {binary(ir::Op::Add, make(Form::Load, Pointer, {Object}),
                      constant(Slot * ir::sizeOf(Pointer)))});
}

Node *Lowering::indirectCall(const CallExpr &E, Node *Result) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(E.getDirectCallee());
  const auto *Member = dyn_cast<CXXMemberCallExpr>(&E);
  const QualType Type = E.getCallee()->getType();
  if (!Method && (Member || !Type->isFunctionPointerType() ||
                  !Type->getPointeeType()->isFunctionProtoType())) {
    Node *Why = opaque(Obstacle::IndirectCall,
                       "which function this calls is known only at run time");
    for (const Expr *Each : E.arguments())
      Why->HiddenParts.push_back(argument(Each));
    return Why;
  }
  Nodes Before, Arguments, Callee;
  if (Result)
    Arguments.push_back(Result);
  for (const FunctionDecl *Each :
       Method ? overridersOf(*Method, Context)
              : targetsOfPointer(*E.getCallee(), Context))
    if (Node *Address = functionAddress(*Each); Address->Kind == Form::Address)
      Callee.push_back(Address);
  if (Method) {
    const Variable *Object = temporary(Context.VoidPtrTy);
    Before.push_back(declare(
        Object,
        {lower(Member ? Member->getImplicitObjectArgument() : E.getArg(0))}));
    Arguments.push_back(valueOf(Object));
    Callee.push_back(virtualFunction(*Method, valueOf(Object)));
  } else {
    Callee.push_back(lower(E.getCallee()));
  }
  for (const Expr *Argument :
       llvm::drop_begin(E.arguments(), Method && !Member))
    Arguments.push_back(argument(Argument));
  Arguments.push_back(sequence(Callee));
  Node *Call = make(Form::Call,
                    scalarType(E.getCallReturnType(Context)).value_or(Pointer),
                    Arguments);
  Call->Callee = &Shared.Trees.Functions.emplace_back();
  Call->Callee->Name = "a function pointer";
  Call->Callee->IsIndirect = true;
  for (const FunctionDecl *Each : Callees.possibleCallees(E))
    Call->MayCall.push_back(function(*Each));
  Before.push_back(Call);
  return Method ? sequence(Before) : Call;
}

} // namespace stencilc::frontend
