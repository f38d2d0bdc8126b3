// From Clang's AST to the source tree. Code that has no place in the tree
// becomes an Opaque node, which matters only if evaluation reaches it.
#ifndef STENCILC_FRONTEND_AST_LOWERING_H
#define STENCILC_FRONTEND_AST_LOWERING_H

#include "frontend/ast/Directives.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"

namespace stencilc::frontend {

constexpr ir::Type Pointer = ir::Type::Pointer;

/// How the code that can see a variable uses it.
struct Uses {
  bool Modified = false; ///< After its initialisation.
  bool Escapes = false;
};

class Lowering {
public:
  Lowering(clang::ASTContext &Context, const Directives &Seen, Linker &Shared,
           std::string Path, bool IsMain);

  SourceLoop loop(const clang::Stmt &Loop, const clang::FunctionDecl &Within);
  void define(const clang::FunctionDecl &Definition, Function &Into);
  std::string linkName(const clang::NamedDecl &D);
  /// The text that the lowered code depends on.
  std::vector<clang::SourceRange> Ranges;

private:
  using Form = Node::Form;
  using Nodes = std::vector<const Node *>;

  // Statements.cpp
  Node *make(Form Kind, ir::Type Type, Nodes Children = {});
  Node *opaque(const char *Id, std::string Cause);
  Node *constant(int64_t Value, ir::Type Type = ir::Type::I64);
  Node *binary(ir::Op Operator, const Node *Left, const Node *Right);
  Node *addressOf(const Variable *Var);
  Node *declare(const Variable *Var, Nodes Value = {});
  Node *valueOf(const Variable *Var);
  Node *sequence(Nodes Children);
  Node *statement(const clang::Stmt *S);
  Node *bareStatement(const clang::Stmt &S);
  Node *loopStatement(const clang::Stmt *Init, const clang::Expr *Test,
                      const clang::Stmt *Body, const clang::Expr *Increment);
  Node *switchStatement(const clang::SwitchStmt &S);
  Node *returnStatement(const clang::Expr *Value);
  Node *declaration(const clang::Decl &D);
  Node *sited(Node *Lowered, const clang::Expr &E);
  void applyDirectives(const clang::Stmt &S, Node &Lowered);

  // Variables.cpp
  std::optional<ir::Type> scalarType(clang::QualType T) const;
  const Layout *layoutOf(clang::QualType T);
  void noteType(clang::QualType T);
  Node *sizeOf(clang::QualType T);
  void bindExtents(clang::QualType T, Nodes &Into);
  void spellExtents(const clang::VarDecl &D, const Variable &Var);
  Variable *temporary(clang::QualType T);
  Variable *variable(const clang::VarDecl &D);
  void describeGlobal(const clang::VarDecl &D, Variable &Var);
  Uses usesOf(const clang::VarDecl &D);
  bool isStable(const clang::Expr &E);
  const clang::Expr *standInFor(const clang::VarDecl &D);
  std::vector<Declaration> localsOf(const clang::FunctionDecl &F);
  Span spanOf(clang::SourceRange Range) const;

  // Expressions.cpp
  Node *lower(const clang::Expr *E);
  Node *effects(const clang::Expr *E);
  Node *place(const clang::Expr &E);
  Node *scalar(const clang::Expr &E, ir::Type Type);
  Node *load(const clang::Expr &E);
  Node *cast(const clang::CastExpr &E, ir::Type Type);
  Node *toBase(const clang::CastExpr &E);
  Node *convert(Node *Value, clang::QualType To);
  Node *truth(Node *Value);
  Node *unaryOperator(const clang::UnaryOperator &E, ir::Type Type);
  Node *binaryOperator(const clang::BinaryOperator &E);
  Node *arithmetic(clang::BinaryOperatorKind Kind, Node *Left,
                   clang::QualType LeftType, Node *Right,
                   clang::QualType RightType);
  Node *assignment(const clang::Expr &E, Node *Target);
  Node *field(Node *Object, const clang::FieldDecl &Field);
  Node *initialise(Node *Target, clang::QualType T, const clang::Expr *Value);
  Node *initialiseList(Node *Target, const clang::InitListExpr &List);
  Node *clear(Node *Target, const Layout &Of);
  Node *materialise(const clang::Expr &E);

  // Calls.cpp
  Node *call(const clang::CallExpr &E, Node *Result);
  Node *libraryCall(const clang::CallExpr &E, const clang::FunctionDecl &F);
  Node *standardCall(const clang::CallExpr &E, const clang::FunctionDecl &F,
                     Node *Result);
  Node *quietCall(const clang::CallExpr &E, const std::string &Name);
  Node *construct(Node *Target, const clang::CXXConstructExpr &E);
  Node *invoke(const clang::FunctionDecl &F, Nodes Arguments);
  Node *objects(Form Kind, Node *First, Node *Second, clang::QualType T);

  clang::ASTContext &Context;
  const Directives &Seen;
  Linker &Shared;
  std::string Path;
  bool IsMain;
  clang::ASTNameGenerator Mangler;
  std::map<const clang::Decl *, Variable *> Variables;
  std::map<const clang::Decl *, Function *> Functions;
  std::map<void *, Layout *> Layouts;
  std::set<const clang::Type *> Noted;
  /// The variable that holds each variable-length array's extent.
  std::map<const clang::Expr *, const Variable *> Extents;
  std::map<const clang::Decl *, Uses> Usage;
  std::set<const clang::Decl *> Scanned;
  std::map<const clang::Decl *, Span> Scopes;
  std::map<const clang::Decl *, std::vector<Variable::Read>> Reads;

  // The state of the function being lowered.
  const clang::FunctionDecl *Current = nullptr;
  const Variable *This = nullptr;
  const Variable *Result = nullptr;
  /// `this` at the marked loop, which its lambdas capture.
  const Variable *OuterThis = nullptr;
  bool WithSites = false;
  ir::Location Where;
  int Depth = 0;
};

} // namespace stencilc::frontend

#endif
