// Statements are read once, in the order of the text and whatever the branches.
// Each variable has the origins of the value that it was last given.
#include "frontend/ast/Outliner.h"

#include "frontend/ast/LoopHeads.h"
#include "frontend/ast/Targets.h"
#include "frontend/ast/Templates.h"
#include "ir/Text.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace stencilc::frontend {
namespace {

using outline::Origins;

/// The object of a call or null, and then its arguments.
std::vector<const Expr *> objectAndArguments(const CallExpr &Call) {
  std::vector<const Expr *> All(Call.arg_begin(), Call.arg_end());
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call))
    All.insert(All.begin(), Member->getImplicitObjectArgument());
  else if (!isa<CXXOperatorCallExpr>(Call) ||
           !isa_and_nonnull<CXXMethodDecl>(Call.getDirectCallee()))
    All.insert(All.begin(), nullptr);
  return All;
}

bool mayHoldGrid(QualType T) {
  T = T.getNonReferenceType();
  return T->isPointerType() || T->isArrayType() || T->isRecordType();
}

/// Marks the loads of neighbours among the accesses of one loop body.
void markShifted(std::vector<outline::Access> &Accesses) {
  const auto CountersOf = [](const outline::Access &A) {
    return A.From & outline::AllLoops ? A.From & outline::AllLoops : A.From;
  };
  std::map<Origins, std::set<unsigned>> Subscripts;
  for (const outline::Access &Each : Accesses)
    Subscripts[CountersOf(Each)].insert(Each.Subscripts);
  for (outline::Access &Each : Accesses)
    Each.IsShifted = !Each.IsStore && ((Each.From & outline::SumOfCounters) ||
                                       Subscripts[CountersOf(Each)].size() > 1);
}

class FunctionOutliner {
public:
  FunctionOutliner(ASTContext &Context, const Directives &Preprocessed,
                   ASTNameGenerator &Mangler, outline::File &File)
      : Context(Context), Preprocessed(Preprocessed), Mangler(Mangler),
        File(File) {}

  outline::Function outlineOf(const FunctionDecl &F) {
    const auto *Method = dyn_cast<CXXMethodDecl>(&F);
    Result = {F.getNameAsString(), Mangler.getName(&F), signatureOf(F),
              Method && Method->isVirtual(), isExported(F)};
    Result.Parameters.emplace_back("this");
    for (const ParmVarDecl *Each : F.parameters()) {
      if (Each->getType()->isIntegerType() || mayHoldGrid(Each->getType()) ||
          Each->getType()->isReferenceType())
        Known[Each] = outline::parameterBit(Result.Parameters.size());
      Result.Parameters.push_back(nameOfArray(*Each));
    }
    visit(F.getBody());
    markShifted(Result.Inside.Accesses);
    return std::move(Result);
  }

  void visit(const Stmt *Code) {
    if (!Code || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(Code))
      return;
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Code))
      return visitLoop(*Code);
    if (const auto *Group = dyn_cast<DeclStmt>(Code)) {
      for (const Decl *Each : Group->decls())
        if (const auto *Var = dyn_cast<VarDecl>(Each); Var && Var->getInit()) {
          visit(Var->getInit());
          bind(*Var, *Var->getInit());
        }
      return;
    }
    if (const auto *Value = dyn_cast<Expr>(Code); Value && visitValue(*Value))
      return;
    for (const Stmt *Child : Code->children())
      visit(Child);
  }

private:
  /// An array and the subscripts that lead from it to an element or a row.
  struct Path {
    std::string Array{};
    Origins From = 0;
    std::vector<const Expr *> Subscripts{};
    /// The offset from a plain pointer, which may itself move with a loop.
    const Expr *Offset = nullptr;
  };

  static std::string signatureOf(const FunctionDecl &F) {
    const auto *Method = dyn_cast<CXXMethodDecl>(&F);
    return Method && Method->isVirtual()
               ? "virtual " + F.getNameAsString()
               : F.getType().getCanonicalType().getAsString();
  }

  /// Empty for an array that is too small to be a grid.
  std::string nameOfArray(const ValueDecl &D) const {
    constexpr uint64_t LargestAtAPoint = 32;
    if (const auto *Array = Context.getAsConstantArrayType(D.getType());
        Array && Context.getBaseElementType(Array)->isArithmeticType() &&
        Context.getConstantArrayElementCount(Array) <= LargestAtAPoint &&
        !isa<FieldDecl>(D))
      return "";
    return D.getParentFunctionOrMethod() && !D.isLocalExternDecl()
               ? ir::cat(D.getNameAsString(), "@", File.Path, ":", D.getID())
               : D.getQualifiedNameAsString();
  }

  Origins originsOf(const Stmt *Code) const {
    if (!Code || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(Code))
      return 0;
    if (const auto *Name = dyn_cast<DeclRefExpr>(Code))
      return Known.lookup(Name->getDecl());
    if (isa<CXXThisExpr>(Code))
      return outline::parameterBit(0);
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Code))
      return originsOf(Choice->getTrueExpr()) |
             originsOf(Choice->getFalseExpr());
    Origins All = 0;
    if (const auto *Binary = dyn_cast<BinaryOperator>(Code)) {
      // `t % 2` and `t & 1` pick a time level, and no place in the grid.
      constexpr int64_t MostLevels = 4;
      if (Binary->isComparisonOp() ||
          ((Binary->getOpcode() == BO_Rem || Binary->getOpcode() == BO_And) &&
           foldedValueOf(Binary->getRHS(), Context).value_or(INT64_MAX) <=
               MostLevels))
        return 0;
      if (Binary->isAdditiveOp() &&
          Counters.contains(variableNamedBy(Binary->getLHS())) &&
          Counters.contains(variableNamedBy(Binary->getRHS())))
        All = outline::SumOfCounters;
    }
    for (const Stmt *Child : Code->children())
      All |= originsOf(Child);
    return All;
  }

  Path subscripted(const Expr &Base, const Expr &Index) const {
    Path P = pathOf(Base);
    P.From |= originsOf(&Index);
    if (variableNamedBy(&Base) && Base.getType()->isPointerType() &&
        Base.getType()->getPointeeType()->isArithmeticType() &&
        foldedValueOf(&Index, Context) != 0)
      P.Offset = &Index;
    P.Subscripts.push_back(&Index);
    return P;
  }

  /// A call stands for a part of its object, or of its first array.
  Path pathOfCall(const CallExpr &Call) const {
    Path P;
    for (const Expr *Each : objectAndArguments(Call))
      if (Each && Each->getType()->isIntegerType()) {
        P.From |= originsOf(Each);
        P.Subscripts.push_back(Each);
      } else if (Each && P.Array.empty() && mayHoldGrid(Each->getType())) {
        const Path Base = pathOf(*Each);
        P.Array = Base.Array;
        P.From |= Base.From;
        llvm::append_range(P.Subscripts, Base.Subscripts);
      }
    if (P.Array.empty() && Call.isLValue() && Call.getDirectCallee())
      P.Array = Call.getDirectCallee()->getNameAsString();
    return P;
  }

  Path pathOf(const Expr &Whole) const {
    const Expr *E = Whole.IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
    if (const auto *Name = dyn_cast<DeclRefExpr>(E))
      return {nameOfArray(*Name->getDecl()), originsOf(E)};
    if (isa<CXXThisExpr>(E))
      return {"this", originsOf(E)};
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
      return subscripted(*Element->getBase(), *Element->getIdx());
    if (const auto *Unary = dyn_cast<UnaryOperator>(E))
      return pathOf(*Unary->getSubExpr());
    if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
      return pathOf(*Choice->getTrueExpr());
    if (const auto *Call = dyn_cast<CallExpr>(E))
      return pathOfCall(*Call);
    if (const auto *Member = dyn_cast<MemberExpr>(E)) {
      Path P = pathOf(*Member->getBase());
      if (mayHoldGrid(Member->getType()))
        P.Array = nameOfArray(*Member->getMemberDecl());
      return P;
    }
    if (const auto *Binary = dyn_cast<BinaryOperator>(E);
        Binary && Binary->isAdditiveOp() && E->getType()->isPointerType())
      return Binary->getLHS()->getType()->isPointerType()
                 ? subscripted(*Binary->getLHS(), *Binary->getRHS())
                 : subscripted(*Binary->getRHS(), *Binary->getLHS());
    return {"", originsOf(E)};
  }

  static bool isElement(const Expr &E) {
    if (!E.getType()->isArithmeticType() && !E.getType()->isRecordType())
      return false;
    if (const auto *Unary = dyn_cast<UnaryOperator>(&E))
      return Unary->getOpcode() == UO_Deref;
    if (const auto *Name = dyn_cast<DeclRefExpr>(&E))
      return Name->getDecl()->getType()->isReferenceType() &&
             E.getType()->isFloatingType();
    if (const auto *Member = dyn_cast<MemberExpr>(&E))
      return E.getType()->isFloatingType() ||
             isa<ArraySubscriptExpr>(Member->getBase()->IgnoreParenImpCasts());
    if (const auto *Call = dyn_cast<CallExpr>(&E))
      return (E.isLValue() || E.getType()->isFloatingType()) &&
             llvm::any_of(Call->arguments(), [](const Expr *Each) {
               return Each->getType()->isIntegerType();
             });
    return isa<ArraySubscriptExpr>(E);
  }

  void addAccess(const Expr &Element, bool IsStore) {
    const Path P = pathOf(Element);
    if (P.Array.empty() || !P.From)
      return;
    const Origins Varying = P.From & outline::AllLoops ? outline::AllLoops : ~0;
    llvm::FoldingSetNodeID Hash;
    for (const Expr *Each : P.Subscripts)
      if (Each == P.Offset || (originsOf(Each) & Varying))
        Each->IgnoreParenImpCasts()->Profile(Hash, Context, true);
    Current->Accesses.push_back(
        {{P.Array, P.From}, IsStore, false, Hash.ComputeHash()});
  }

  void addAlias(const std::string &Name, const Expr &Value) {
    if (const auto *Choice =
            dyn_cast<ConditionalOperator>(Value.IgnoreParenImpCasts()))
      addAlias(Name, *Choice->getFalseExpr());
    if (const std::string Other = pathOf(Value).Array;
        !Name.empty() && !Other.empty())
      Result.Aliases.emplace(Name, Other);
  }

  void bind(const ValueDecl &Var, const Expr &Value) {
    const QualType T = Var.getType();
    if (!T->isFloatingType())
      Known[&Var] = originsOf(&Value);
    if (mayHoldGrid(T) || T->isReferenceType())
      addAlias(nameOfArray(Var), Value);
  }

  void visitAssignment(const Expr &Left, const Expr &Right, bool IsCompound) {
    visit(&Right);
    const Expr &Target = *Left.IgnoreParenImpCasts();
    if (isElement(Target)) {
      addAccess(Target, true);
      if (IsCompound)
        addAccess(Target, false);
    }
    if (const ValueDecl *Var = variableNamedBy(&Target)) {
      const Origins Before = Known.lookup(Var);
      if (!isElement(Target))
        bind(*Var, Right);
      Known[Var] |= IsCompound ? Before : 0;
    } else if (mayHoldGrid(Target.getType())) {
      addAlias(pathOf(Target).Array, Right);
    }
  }

  /// Returns whether it has dealt with the operands too.
  bool visitValue(const Expr &E) {
    if (const auto *Binary = dyn_cast<BinaryOperator>(&E);
        Binary && Binary->isAssignmentOp()) {
      visitAssignment(*Binary->getLHS(), *Binary->getRHS(),
                      Binary->isCompoundAssignmentOp());
      return true;
    }
    if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(&E);
        Call && Call->isAssignmentOp()) {
      visitAssignment(*Call->getArg(0), *Call->getArg(1),
                      Call->getOperator() != OO_Equal);
      return true;
    }
    if (const auto *Name = dyn_cast<DeclRefExpr>(&E))
      if (const auto *F = dyn_cast<FunctionDecl>(Name->getDecl()))
        File.AddressTaken.insert(Mangler.getName(F));
    if (isElement(E))
      addAccess(E, false);
    if (const auto *New = dyn_cast<CXXConstructExpr>(&E))
      for (const Expr *Each : New->arguments())
        visitIfLambda(Each);
    if (const auto *Call = dyn_cast<CallExpr>(&E)) {
      visitCall(*Call);
      return true;
    }
    return false;
  }

  /// A lambda is read where it is called, since it sees the counters there.
  void visitLambda(const FunctionDecl &Operator) {
    if (!Lambdas.insert(&Operator).second)
      return;
    visit(Operator.getBody());
    Lambdas.erase(&Operator);
  }

  /// A library is taken to call the lambdas that it is given.
  void visitIfLambda(const Expr *Argument) {
    if (const auto *Lambda =
            dyn_cast<LambdaExpr>(Argument->IgnoreUnlessSpelledInSource()))
      visitLambda(*callOperatorsOf(*Lambda).back());
  }

  void visitLibraryCall(const FunctionDecl &Callee,
                        const std::vector<const Expr *> &Operands) {
    const std::string Name = Callee.getNameAsString();
    const bool Copies = llvm::any_of(
        std::array{"cpy", "copy", "move", "swap"},
        [&](StringRef Word) { return StringRef(Name).contains(Word); });
    std::string Previous;
    for (const Expr *Each : Operands) {
      if (!Each || !mayHoldGrid(Each->getType()))
        continue;
      visitIfLambda(Each);
      if (Copies)
        addAlias(std::exchange(Previous, pathOf(*Each).Array), *Each);
    }
  }

  void visitCall(const CallExpr &Call) {
    const std::vector<const Expr *> Operands = objectAndArguments(Call);
    for (const Expr *Each : Operands)
      visit(Each);
    const FunctionDecl *Callee = Call.getDirectCallee();
    if (Callee && isLambdaCallOperator(Callee)) {
      for (const auto &[Parameter, Value] :
           llvm::zip(Callee->parameters(), llvm::drop_begin(Operands)))
        bind(*Parameter, *Value);
      return visitLambda(*Callee);
    }
    if (Callee &&
        (Callee->getBuiltinID() ||
         Context.getSourceManager().isInSystemHeader(Callee->getLocation())))
      return visitLibraryCall(*Callee, Operands);
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    outline::Call &New = Current->Calls.emplace_back();
    if (Callee)
      New.Callee = Method && Method->isVirtual() ? signatureOf(*Callee)
                                                 : Mangler.getName(Callee);
    else if (const QualType T = Call.getCallee()->getType(); T->isPointerType())
      New.Callee = T->getPointeeType().getCanonicalType().getAsString();
    for (const Expr *Each : Operands) {
      const Path P = Each ? pathOf(*Each) : Path();
      New.Arguments.push_back({P.Array, P.From});
    }
  }

  void visitLoop(const Stmt &Code) {
    const auto *For = dyn_cast<ForStmt>(&Code);
    const auto *Range = dyn_cast<CXXForRangeStmt>(&Code);
    if (For)
      visit(For->getInit());
    outline::Loop New{locate(Preprocessed, Code.getBeginLoc()),
                      outline::loopBit(Depth), hintOf(Code, Context),
                      constantTripsOf(Code, Context)};
    // An inner loop's counter loses the bit again when it is set.
    std::set<const ValueDecl *> Changed;
    findCounters(&Code, Changed);
    if (Range) {
      bind(*Range->getLoopVariable(), *Range->getRangeInit());
      Changed.insert(Range->getLoopVariable());
    }
    for (const ValueDecl *Each : Changed)
      Known[Each] |= New.Counter;
    {
      const llvm::SaveAndRestore Into(Current, &New.Inside);
      const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
      const llvm::SaveAndRestore Outer(Counters);
      findCounters(For ? For->getInc() : nullptr, Counters);
      for (const Stmt *Child : Code.children())
        if (Range ? Child == Range->getBody() : !For || Child != For->getInit())
          visit(Child);
    }
    for (auto &Each : Known)
      Each.second &= ~New.Counter;
    markShifted(New.Inside.Accesses);
    Current->Loops.push_back(std::move(New));
  }

  ASTContext &Context;
  const Directives &Preprocessed;
  ASTNameGenerator &Mangler;
  outline::File &File;
  outline::Function Result{};
  outline::Body *Current = &Result.Inside;
  size_t Depth = 0;
  llvm::DenseMap<const ValueDecl *, Origins> Known;
  std::set<const ValueDecl *> Counters;   ///< Of the enclosing `for` loops.
  std::set<const FunctionDecl *> Lambdas; ///< Those that are being read.
};

} // namespace

void outlineFunctions(ASTContext &Context, const Directives &Preprocessed,
                      outline::File &Into) {
  ASTNameGenerator Mangler(Context);
  const SourceManager &SM = Context.getSourceManager();
  forEachDefinition(Context, [&](const FunctionDecl &F) {
    if (!F.isDependentContext() &&
        (F.isUsed() || isExported(F) || SM.isInMainFile(F.getLocation())))
      Into.Functions.push_back(
          FunctionOutliner(Context, Preprocessed, Mangler, Into).outlineOf(F));
  });
  // A table of functions takes their addresses.
  forEachUserDecl(*Context.getTranslationUnitDecl(), [&](const Decl &D) {
    if (const auto *Var = dyn_cast<VarDecl>(&D);
        Var && Var->isFileVarDecl() && !Var->isTemplated())
      FunctionOutliner(Context, Preprocessed, Mangler, Into)
          .visit(Var->getInit());
  });
}

} // namespace stencilc::frontend
