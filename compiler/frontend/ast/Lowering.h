// Lowers Clang's AST to the front end's own tree (source/Tree.h). Each function
// here lists the AST nodes that it models. Any other becomes an Opaque node,
// which is refused only if evaluation reaches it. So code in a branch that few
// steps take need not be modelled.
//
// The comments among the members say which file defines them.
#ifndef STENCILC_FRONTEND_AST_LOWERING_H
#define STENCILC_FRONTEND_AST_LOWERING_H

#include "frontend/ast/Callees.h"
#include "frontend/ast/Uses.h"
#include "frontend/source/Refusals.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"

namespace stencilc::frontend {

constexpr ir::Type Pointer = ir::Type::Pointer;

constexpr int MaxExpressionDepth = 1000;

/// Whether it is `float _Complex` or `double _Complex`.
bool isComplex(clang::QualType T);
/// Whether a value of the type is passed and returned by its address.
inline bool isAggregate(clang::QualType T) {
  return T->isRecordType() || isComplex(T);
}
/// The one type of number that fills an object, if there is one.
std::optional<ir::Type> uniformElementOf(const Layout &Object);
/// Skips the wrappers that have no effect of their own.
const clang::Expr *unwrapped(const clang::Expr *E);
/// Whether every copy of such an object, and every assignment, copies its
/// bytes.
bool copiesAsBytes(clang::ASTContext &Context, clang::QualType T);
/// The statements from `Inner` out to `Outer`; empty if it is not in there.
std::vector<const clang::Stmt *> enclosing(const clang::Stmt *Inner,
                                           const clang::Stmt *Outer);
/// Whether destroying such an object does no more than free vectors of numbers.
bool onlyFreesVectors(clang::ASTContext &Context, clang::QualType T);

class Lowering {
public:
  Lowering(clang::ASTContext &Context, const Directives &Preprocessed,
           Linker &Shared, std::string Path, bool IsMain);

  SourceLoop loop(const clang::Stmt &Loop, const clang::FunctionDecl &Within);
  void define(const clang::FunctionDecl &Definition, Function &Into);
  std::string linkName(const clang::NamedDecl &D);
  /// The source text that the lowered code depends on. Macros.h finds the
  /// macros in it.
  std::vector<clang::SourceRange> Ranges;
  /// The lowered code depends on whether `char` is signed.
  mutable bool UsesPlainChar = false;

private:
  using Form = Node::Form;
  using Nodes = std::vector<const Node *>;

  using Names = std::vector<const clang::ValueDecl *>;

  /// What is known of the function being lowered. Its automatic variables are
  /// made afresh each time, so that a function can be inlined into itself.
  struct Activation {
    const clang::FunctionDecl *Function = nullptr;
    /// Nodes without side effects: `this`, and a lambda's own object.
    const Node *This = nullptr, *Closure = nullptr;
    const Variable *Result = nullptr;
    std::map<const clang::Decl *, Variable *> Variables{};
    /// The variable that holds each variable-length array's extent; null if the
    /// extent is evaluated where it is written.
    std::map<const clang::Expr *, const Variable *> Extents{};
    /// A thread's own copies, inside OpenMP constructs.
    std::map<const clang::ValueDecl *, const Variable *> Privates{};
    /// The references that stand for static variables: see Statics.cpp.
    std::map<const clang::ValueDecl *, const Variable *> Initialised{};
    /// What the innermost `omp parallel` of this function shares.
    Names TeamShares{};
    bool InParallel = false; ///< In such a construct.
    int Expressions = 0;     ///< How many have been lowered.
    /// The Opaque node of the last expression beyond the limit.
    Node *TooLong = nullptr;
    /// This and the members below are set only in the function that holds the
    /// marked loop.
    const clang::Stmt *Loop = nullptr;
    LocalNames Locals{};
    bool InStoppingLoop = false; ///< For the next Loop node.
    /// The variables that an OpenMP construct round that loop privatises.
    std::set<const clang::Decl *> PrivateRound{};
    /// The innermost `omp parallel` round that loop, if it is in this function.
    const clang::Stmt *Team = nullptr;
    /// The variables that it, or a construct inside it, privatises.
    std::set<const clang::Decl *> PrivateInTeam{};
  };

  // Statements.cpp
  Node *make(Form Kind, ir::Type Type, Nodes Children = {});
  Node *opaque(Obstacle Kind, std::string Cause);
  Node *unknown(ir::Type Type, Obstacle Kind, std::string Cause);
  Node *constant(int64_t Value, ir::Type Type = ir::Type::I64);
  Node *binary(ir::Op Operator, const Node *Left, const Node *Right);
  Node *addressOf(const Variable *Var);
  Node *declare(const Variable *Var, Nodes Value = {});
  Node *valueOf(const Variable *Var);
  Node *sequence(Nodes Children);
  Node *statement(const clang::Stmt *S);
  Node *bareStatement(const clang::Stmt &S);
  Node *loopStatement(const clang::Stmt &Whole, const clang::Stmt *Init,
                      const clang::Expr *Test, const clang::Stmt *Body,
                      const clang::Expr *Increment);
  Node *loopOf(const clang::Stmt &Whole, Node *Test,
               llvm::function_ref<Node *()> Body, Node *Increment);
  Node *switchStatement(const clang::SwitchStmt &S);
  Node *returnStatement(const clang::ReturnStmt &S);
  Node *declaration(const clang::Decl &D);
  void noteCountedValues(const clang::ForStmt &For);
  void noteCallees(const clang::Stmt &S, Node &Lowered);
  Node *sited(Node *Lowered, const clang::Expr &E);

  // Functions.cpp
  std::optional<ir::RejectReason> surroundingsOf(const clang::Stmt &Loop);
  std::vector<Declaration> namesRound(const clang::Stmt &Loop);

  // Statics.cpp
  void locateStatics(const clang::FunctionDecl &F);
  Node *initialiseStatic(const clang::VarDecl &D);

  // RangeLoops.cpp
  Node *rangeLoop(const clang::CXXForRangeStmt &S);
  std::optional<RangeLoopText> textOfRangeLoop(const clang::CXXForRangeStmt &S);

  // ThreadNumbers.cpp
  bool setsThreadNumber(const clang::Stmt &S, const clang::VarDecl &Var);
  bool isThreadNumber(const clang::Expr &E, const clang::Stmt &User);
  bool picksFirstThread(const clang::Expr &Test, const clang::Stmt &User);
  Node *asMaster(const clang::IfStmt &If, const Node *Then);

  // Types.cpp
  std::optional<ir::Type> scalarType(clang::QualType T) const;
  const Layout *layoutOf(clang::QualType T);
  void noteType(clang::QualType T);
  Node *unmodelledType(clang::QualType T, Nodes Parts = {});
  Node *sizeOf(clang::QualType T);
  void bindExtents(clang::QualType T, Nodes &Into);
  void spellExtents(const clang::VarDecl &D, const Variable &Var);
  void noteWrittenExtents(clang::QualType T);

  // Variables.cpp
  Variable *temporary(clang::QualType T);
  Variable *variable(const clang::VarDecl &D);
  Variable *namedAlias(const clang::ValueDecl &D);
  Node *named(const clang::ValueDecl &D);
  void describeGlobal(const clang::VarDecl &D, Variable &Var);
  bool isStable(const clang::Expr &E, const clang::VarDecl *Except = nullptr);
  Node *scalarConstant(const clang::VarDecl &D);
  Node *aggregateConstant(const clang::VarDecl &D, const Variable &Var);

  // Closures.cpp
  void describeClosure(const clang::CXXRecordDecl &Class, Layout &Into);
  Node *captured(const clang::ValueDecl *D);
  Node *closure(Node *Target, const clang::LambdaExpr &E, bool OnlyLasting);
  bool lasts(const clang::LambdaExpr &E, const clang::LambdaCapture &C);

  // OpenMP.cpp
  struct Directive;
  std::optional<ir::RejectReason>
  openMPRound(llvm::ArrayRef<const clang::Stmt *> Enclosing);
  Node *directed(const clang::Stmt &S, llvm::ArrayRef<const Pragma *> Pragmas);
  Node *openMP(Construct Kind, Nodes Parts);
  Node *privatise(const clang::ValueDecl &D, bool Copies);
  Node *original(const clang::ValueDecl &D);
  Node *gather(const clang::ValueDecl &D, const std::string &Operator,
               Nodes &Before);
  Node *constructOf(const Directive &D, const clang::Stmt &S,
                    llvm::ArrayRef<const Pragma *> Inner);

  // Expressions.cpp
  Node *lower(const clang::Expr *E);
  Node *effects(const clang::Expr *E);
  Node *place(const clang::Expr &E);
  Node *scalar(const clang::Expr &E, ir::Type Type);
  Node *literal(const clang::APValue &Value, ir::Type Type);
  Node *load(const clang::Expr &E);
  Node *cast(const clang::CastExpr &E, ir::Type Type);
  Node *toBase(const clang::CastExpr &E);
  Node *convert(Node *Value, clang::QualType To);
  Node::Rounding rounding() const;
  Node *truth(Node *Value);
  Node *unaryOperator(const clang::UnaryOperator &E, ir::Type Type);
  Node *binaryOperator(const clang::BinaryOperator &E);
  Node *arithmetic(clang::BinaryOperatorKind Kind, Node *Left,
                   clang::QualType LeftType, Node *Right,
                   clang::QualType RightType);
  Node *assignment(const clang::Expr &E, Node *Target);
  Node *field(Node *Object, const clang::FieldDecl &Field);

  // Initialisers.cpp
  Node *initialise(Node *Target, clang::QualType T, const clang::Expr *Value);
  Node *initialiseList(Node *Target, const clang::InitListExpr &List);
  Node *construct(Node *Target, const clang::CXXConstructExpr &E);
  Node *clear(Node *Target, const Layout &Object);
  Node *objects(Form Kind, Node *First, Node *Second, clang::QualType T);
  Node *materialise(const clang::Expr &E);
  Node *unlessCopiesMembers(clang::QualType T);

  // Complex.cpp
  /// The parts of a value. A real one has no `Im`.
  struct Complex {
    Node *Re = nullptr, *Im = nullptr;
  };
  Node *kept(Node *Value, clang::QualType T, Nodes &Before);
  Node *negated(Node *Value);
  Node *unordered(Nodes First, Nodes Second);
  Complex converted(Complex Value, clang::QualType To);
  Complex complexAt(Node *Address, clang::QualType T, Nodes &Before);
  Node *storeComplex(Node *Target, clang::QualType T, Complex Value,
                     Nodes Before);
  Complex partsOf(const clang::Expr *E, Nodes &Before);
  Complex partsOfCall(const std::string &Name, clang::QualType T,
                      const std::vector<Complex> &Arguments, Nodes &Before);
  std::pair<Complex, Complex> complexOperands(const clang::Expr *Left,
                                              const clang::Expr *Right,
                                              Nodes &Before);
  Complex complexArithmetic(clang::BinaryOperatorKind Kind, clang::QualType T,
                            Complex A, Complex B, Nodes &Before);
  Complex complexCast(const clang::CastExpr &E, Nodes &Before);
  std::optional<Complex> complexOperator(const clang::Expr &E, Nodes &Before);
  Node *complexAssignment(const clang::BinaryOperator &E, Node *Target);
  Node *initialiseComplex(Node *Target, clang::QualType T,
                          const clang::Expr *Value);
  Node *fromComplex(const clang::Expr &E);
  Node *placeOfPart(const clang::UnaryOperator &E);
  Node *complexCall(const clang::CallExpr &E, const clang::FunctionDecl &F,
                    Node *Result);
  Node *argument(const clang::Expr *E);

  // Allocations.cpp
  Node *allocateBlock(Node *Bytes, clang::QualType Cleared);
  Node *allocationCall(const clang::CallExpr &E, llvm::StringRef Name);
  Node *newOrDelete(const clang::Expr &E);
  Node *moveVector(Node *To, Node *From, clang::QualType T);
  Node *allocateVector(Node *Target, Node *Bytes, clang::QualType T);
  Node *vectorBytes(Node *Vector);
  Node *fill(Node *First, Node *Count, Node *Value);
  Node *copyVector(Node *Target, Node *From, clang::QualType T);
  Node *copyWithVectors(Node *Target, Node *From, clang::QualType T);
  Node *constructVector(Node *Target, const clang::CXXConstructExpr &E);
  Node *moveAssignVector(const clang::CallExpr &E, const clang::Expr &To,
                         const clang::Expr &From);

  // Transfers.cpp
  Node *transfer(Node::Transfer Moves, const std::string &Name, ir::Type Type,
                 Nodes Children);
  Node *inputCall(const clang::CallExpr &E, const std::string &Name);
  Node *appendCall(const clang::CXXMemberCallExpr &E);
  Node *transferCall(const clang::CallExpr &E, const std::string &Name);
  std::vector<std::string> respell(const clang::CallExpr &E,
                                   const std::string &Name);

  // Calls.cpp
  Node *call(const clang::CallExpr &E, Node *Result);
  Node *libraryCall(const clang::CallExpr &E, const clang::FunctionDecl &F);
  Node *standardCall(const clang::CallExpr &E, const clang::FunctionDecl &F,
                     Node *Result);
  Node *ioCall(const clang::CallExpr &E, const std::string &Name);
  Function *function(const clang::FunctionDecl &F);
  Node *invoke(const clang::FunctionDecl &F, Nodes Arguments);

  // IndirectCalls.cpp
  Node *functionAddress(const clang::FunctionDecl &F);
  Node *virtualFunction(const clang::CXXMethodDecl &Method, Node *Object);
  Node *indirectCall(const clang::CallExpr &E, Node *Result);

  // SetUpProgram.cpp
  Nodes setUp(const ir::Location &Reached);
  Node *newObject(const clang::CXXNewExpr &E);
  Node *callWithUnknowns(const clang::FunctionDecl &F);

  clang::ASTContext &Context;
  const Directives &Preprocessed;
  Linker &Shared;
  std::string Path;
  bool IsMain;
  clang::ASTNameGenerator Mangler;
  UseScanner Usage;
  CalleeFinder Callees{Context};
  std::map<const clang::Decl *, Variable *> Statics;
  std::map<const clang::Decl *, Function *> Functions;
  std::map<void *, Layout *> Layouts;
  std::set<const clang::Type *> Noted;

  /// What lowers the code before a loop. It is apart from this object, so that
  /// the results do not come to depend on that code's macros and callees.
  std::unique_ptr<Linker> SetUpLinker;
  std::unique_ptr<Lowering> SetUpLowering;
  const SetUpSource SetUpOf = [this](const ir::Location &Reached) {
    return setUp(Reached);
  };

  /// It lowers such code. Destructors and allocators then do not matter.
  bool IsSetUp = false;

  Activation Current;
  /// Statements are given their text sites, as those of the marked loop need.
  bool WithSites = false;
  ir::Location Where;
  clang::FPOptions Floating; ///< In effect at the expression being lowered.
  int Depth = 0;
};

} // namespace stencilc::frontend

#endif
