// Lowering statements and declarations, and the helpers that make nodes.
#include "frontend/ast/Exits.h"
#include "frontend/ast/Lowering.h"

#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

#include <utility>

#include <numeric>

using namespace clang;

namespace stencilc::frontend {

Lowering::Lowering(ASTContext &Context, const Directives &Preprocessed,
                   Linker &Shared, std::string Path, bool IsMain)
    : Context(Context), Preprocessed(Preprocessed), Shared(Shared),
      Path(std::move(Path)), IsMain(IsMain), Mangler(Context),
      Usage(Context, Preprocessed) {
  // In C++ a static name is mangled, so it cannot hide another file's symbol.
  if (IsMain && !Context.getLangOpts().CPlusPlus)
    for (const Decl *D : Context.getTranslationUnitDecl()->decls())
      if (isa<VarDecl, FunctionDecl>(D) &&
          !llvm::cast<NamedDecl>(D)->isExternallyVisible())
        Shared.StaticInMain.insert(linkName(*llvm::cast<NamedDecl>(D)));
}

Node *Lowering::make(Form Kind, ir::Type Type, Nodes Children) {
  Node &New = Shared.Trees.Nodes.emplace_back();
  New.Kind = Kind;
  New.Type = Type;
  New.Children = std::move(Children);
  New.Where = Where;
  New.SetUp = &SetUpOf;
  return &New;
}

Node *Lowering::opaque(Obstacle Kind, std::string Cause) {
  Node *New = make(Form::Opaque, ir::Type::I32);
  New->Obstacle = Kind;
  New->Cause = std::move(Cause);
  return New;
}

/// A value whose use is refused.
Node *Lowering::unknown(ir::Type Type, Obstacle Kind, std::string Cause) {
  Node *New = opaque(Kind, std::move(Cause));
  New->Kind = Form::Unknown;
  New->Type = Type;
  return New;
}

Node *Lowering::constant(int64_t Value, ir::Type Type) {
  Node *New = make(Form::Constant, Type);
  New->Value = ir::convert(ir::integer(Value),
                           Type == ir::Type::Pointer ? ir::Type::I64 : Type);
  return New;
}

Node *Lowering::binary(ir::Op Operator, const Node *Left, const Node *Right) {
  Node *New = make(Form::Binary,
                   ir::isComparison(Operator) ? ir::Type::I32 : Left->Type,
                   {Left, Right});
  New->Operator = Operator;
  return New;
}

Node *Lowering::addressOf(const Variable *Var) {
  Node *New = make(Form::Address, ir::Type::Pointer);
  New->Var = Var;
  return New;
}

Node *Lowering::declare(const Variable *Var, Nodes Value) {
  Node *New = make(Form::Declare, Var->TypeLayout->Scalar, std::move(Value));
  New->Var = Var;
  return New;
}

Node *Lowering::valueOf(const Variable *Var) {
  return make(Form::Load, Var->TypeLayout->Scalar, {addressOf(Var)});
}

Node *Lowering::sequence(Nodes Children) {
  const ir::Type Type =
      Children.empty() ? ir::Type::I32 : Children.back()->Type;
  return make(Form::Sequence, Type, std::move(Children));
}

/// Whether a semicolon follows the statement's range.
static bool needsSemicolon(const Stmt *S, const SourceManager &SM) {
  if (const auto *If = dyn_cast<IfStmt>(S))
    return needsSemicolon(If->getElse() ? If->getElse() : If->getThen(), SM);
  if (isa<ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt, LabelStmt,
          SwitchCase, AttributedStmt>(S)) {
    const Stmt *Last = nullptr;
    for (const Stmt *Child : S->children())
      Last = Child;
    return needsSemicolon(Last, SM);
  }
  // An empty block stands for the branch that an `if constexpr` discards.
  if (const auto *Block = dyn_cast<CompoundStmt>(S);
      Block && Block->body_empty())
    return !StringRef("};").contains(*SM.getCharacterData(Block->getEndLoc()));
  return !isa<CompoundStmt, DeclStmt, NullStmt, CXXTryStmt>(S);
}

/// Where the statement's own tokens start: Clang counts `#pragma unroll` in.
static SourceLocation beginOf(const Stmt &S) {
  const auto *Hinted = dyn_cast<AttributedStmt>(&S);
  return Hinted ? beginOf(*Hinted->getSubStmt()) : S.getBeginLoc();
}

/// A loop's directive counts even if it is off, since the generated source may
/// be compiled with it on.
static bool hasDirective(const Stmt &S, const Directives &Preprocessed) {
  return llvm::any_of(
      pragmasBefore(Preprocessed, beginOf(S)), [&](const Pragma *P) {
        return P->Name == "omp"
                   ? Preprocessed.OpenMP || Preprocessed.OpenMPSimd ||
                         !isa<CompoundStmt>(S)
                   : P->Name == "acc" && Preprocessed.OpenACC;
      });
}

/// Marks a statement that stands in the head of another, as in `for (i = 0;`.
static Node *inHead(Node *Statement) {
  Statement->IsStatement = false;
  return Statement;
}

/// Code that is not modelled has no tree, so its calls are looked up instead.
/// So are those that the library makes, as for a `std::function`.
void Lowering::noteCallees(const Stmt &S, Node &Lowered) {
  bool IsOpaque = false;
  forEachNode(Lowered, [&](const Node &Part) {
    IsOpaque |= Part.Kind == Form::Opaque || Part.CallsSystemHeader;
  });
  if (IsOpaque)
    for (const FunctionDecl *Each : Callees.possibleCallees(S))
      Lowered.MayCall.push_back(function(*Each));
}

Node *Lowering::statement(const Stmt *S) {
  if (!S)
    return sequence({});
  llvm::SaveAndRestore Location(Where, locate(Preprocessed, beginOf(*S)));
  Node *Lowered = directed(*S, pragmasBefore(Preprocessed, beginOf(*S)));
  if (isa<Expr, DeclStmt, ReturnStmt>(S) ||
      (Lowered->Kind == Form::Opaque && Lowered->InnerBlocks.empty()))
    noteCallees(*S, *Lowered);
  if (!WithSites)
    return Lowered;
  (isa<DeclStmt>(S) ? Lowered->DeclarationSite : Lowered->Site) =
      siteOf(Preprocessed, {beginOf(*S), S->getEndLoc()},
             needsSemicolon(S, Context.getSourceManager()));
  // Each thread needs a call site of its own, inside the `omp parallel`.
  if (S == Current.Team && Lowered->Site) {
    Lowered->Site->Text.Begin = Lowered->Site->FirstToken;
    Lowered->Site->Line =
        Context.getSourceManager().getPresumedLineNumber(beginOf(*S));
    Lowered->Site->IsInBlock = false;
  }
  Lowered->IsStatement = true;
  Lowered->IsCompound = isa<CompoundStmt>(S);
  Lowered->IsDeclaration = isa<DeclStmt>(S);
  Lowered->HasLabel = entryInto(*S, false);
  Lowered->HasDirective = hasDirective(*S, Preprocessed);
  if (const auto *Block = dyn_cast<CompoundStmt>(S);
      Lowered->Site && Block && !Block->body_empty() &&
      !isa<DeclStmt>(Block->body_front()) && beginOf(*S).isFileID() &&
      beginOf(*Block->body_front()).isFileID())
    Lowered->Site->FirstInnerStatement =
        offsetOf(Preprocessed, beginOf(*Block->body_front()));
  return Lowered;
}

/// Gives a full expression its text site, so that a call site can replace it.
Node *Lowering::sited(Node *Lowered, const Expr &E) {
  const QualType T = E.getType().getCanonicalType().getUnqualifiedType();
  noteCallees(E, *Lowered);
  if (!WithSites || !T->isBuiltinType() || isa<InitListExpr>(E))
    return Lowered;
  Node *Whole = sequence({Lowered});
  Whole->Site = siteOf(Preprocessed, E.getSourceRange(), false);
  if (Whole->Site)
    Whole->Site->TypeName = T.getAsString(Context.getPrintingPolicy());
  return Whole;
}

Node *Lowering::bareStatement(const Stmt &S) {
  const auto Structure = [&](Form Kind, Nodes Children) {
    Node *New = make(Kind, ir::Type::I32, std::move(Children));
    New->Structural = true;
    return New;
  };
  Nodes Parts;
  if (const auto *E = dyn_cast<Expr>(&S))
    return sequence({effects(E)});
  if (const auto *Block = dyn_cast<CompoundStmt>(&S)) {
    for (const Stmt *Child : Block->body())
      Parts.push_back(statement(Child));
    // A barrier may be the last thing in a block.
    if (const auto Last = pragmasBefore(Preprocessed, S.getEndLoc());
        !Last.empty())
      Parts.push_back(
          Structure(Form::Sequence, {directed(NullStmt(S.getEndLoc()), Last)}));
    return Structure(Form::Block, Parts);
  }
  if (const auto *Group = dyn_cast<DeclStmt>(&S)) {
    for (const Decl *D : Group->decls())
      Parts.push_back(declaration(*D));
    return Structure(Form::Sequence, Parts);
  }
  if (const auto *If = dyn_cast<IfStmt>(&S)) {
    if (If->isConsteval() &&
        !Context.getSourceManager().isInSystemHeader(S.getBeginLoc()))
      return opaque(Obstacle::UnsupportedCode,
                    "'if consteval' is not modelled");
    if (If->isConsteval())
      return statement(If->isNegatedConsteval() ? If->getThen()
                                                : If->getElse());
    Parts = {inHead(statement(If->getInit())),
             inHead(statement(If->getConditionVariableDeclStmt()))};
    Node *Test = sited(lower(If->getCond()), *If->getCond());
    Node *Then = statement(If->getThen());
    Parts.push_back(
        Structure(Form::If, {Test, Then, statement(If->getElse())}));
    Node *Whole = Structure(Form::Block, Parts);
    Whole->AsMaster = asMaster(*If, Then);
    return Whole;
  }
  if (const auto *For = dyn_cast<ForStmt>(&S);
      For && !For->getConditionVariable())
    return loopStatement(S, For->getInit(), For->getCond(), For->getBody(),
                         For->getInc());
  if (const auto *While = dyn_cast<WhileStmt>(&S);
      While && !While->getConditionVariable())
    return loopStatement(S, nullptr, While->getCond(), While->getBody(),
                         nullptr);
  if (const auto *Do = dyn_cast<DoStmt>(&S))
    return loopStatement(S, nullptr, Do->getCond(), Do->getBody(), nullptr);
  if (const auto *Each = dyn_cast<CXXForRangeStmt>(&S))
    return rangeLoop(*Each);
  if (const auto *Switch = dyn_cast<SwitchStmt>(&S))
    return switchStatement(*Switch);
  if (const auto *Return = dyn_cast<ReturnStmt>(&S))
    return returnStatement(*Return);
  if (const auto *Hinted = dyn_cast<AttributedStmt>(&S);
      Hinted && llvm::all_of(Hinted->getAttrs(), [](const Attr *Each) {
        return isa<LoopHintAttr>(Each) || isModelled(*Each);
      }))
    return bareStatement(*Hinted->getSubStmt());
  if (const auto *Labelled = dyn_cast<LabelStmt>(&S))
    return sequence({statement(Labelled->getSubStmt())});
  if (isa<NullStmt>(S))
    return sequence({});
  if (isa<BreakStmt, ContinueStmt>(S))
    return make(isa<BreakStmt>(S) ? Form::Break : Form::Continue,
                ir::Type::I32);
  if (const auto *Try = dyn_cast<CXXTryStmt>(&S); Try && WithSites) {
    Node *Whole = opaque(Obstacle::UnsupportedCode, "'try' is not modelled");
    Whole->InnerBlocks = {statement(Try->getTryBlock())};
    return Whole;
  }
  if (isa<GotoStmt, IndirectGotoStmt>(S))
    return opaque(Obstacle::Jump, "'goto' is not modelled");
  return opaque(Obstacle::UnsupportedCode,
                isa<AsmStmt>(S)      ? "inline assembly is not modelled"
                : isa<CXXTryStmt>(S) ? "'try' is not modelled"
                : isa<ForStmt, WhileStmt>(S)
                    ? "a declaration in a loop's test is not modelled"
                    : "this kind of statement is not modelled");
}

/// Notes the values of the counter in a loop such as `for (s = 0; s < 3; s++)`.
void Lowering::noteCountedValues(const ForStmt &For) {
  constexpr int64_t MostValues = 4;
  const auto *Test = dyn_cast_or_null<BinaryOperator>(For.getCond());
  if (!Test || (Test->getOpcode() != BO_LT && Test->getOpcode() != BO_LE))
    return;
  const auto *Counter =
      dyn_cast_or_null<VarDecl>(Test->getLHS()->getReferencedDeclOfCallee());
  const auto *Set = dyn_cast_or_null<BinaryOperator>(For.getInit());
  if (!Counter || !Counter->hasLocalStorage())
    return;
  const auto ValueOf = [&](const Expr *E) {
    Expr::EvalResult Folded;
    return E && E->EvaluateAsInt(Folded, Context)
               ? Folded.Val.getInt().tryExtValue()
               : std::nullopt;
  };
  const auto First = ValueOf(Set ? Set->getRHS() : Counter->getInit());
  const auto Bound = ValueOf(Test->getRHS());
  if (First < 0 || Bound <= First || *Bound - *First > MostValues)
    return;
  std::vector<int64_t> &Values = variable(*Counter)->CountedValues;
  Values.resize(*Bound - *First + (Test->getOpcode() == BO_LE));
  std::iota(Values.begin(), Values.end(), *First);
}

Node *Lowering::loopStatement(const Stmt &Whole, const Stmt *Init,
                              const Expr *Test, const Stmt *Body,
                              const Expr *Increment) {
  Node *First = inHead(statement(Init));
  if (const auto *For = dyn_cast<ForStmt>(&Whole); For && WithSites)
    noteCountedValues(*For);
  Node *Condition =
      Test ? sited(lower(Test), *Test) : constant(1, ir::Type::I32);
  Node *Next = sequence({});
  if (Increment) {
    Next = sequence({effects(Increment)});
    if (WithSites)
      Next->Site = siteOf(Preprocessed, Increment->getSourceRange(), false);
    if (Next->Site)
      Next->Site->TypeName = "void";
  }
  Node *Loop = loopOf(Whole, Condition, [&] { return statement(Body); }, Next);
  return make(Form::Block, ir::Type::I32, {First, Loop});
}

/// The Loop node of a statement. `Body` lowers its body.
Node *Lowering::loopOf(const Stmt &Whole, Node *Test,
                       llvm::function_ref<Node *()> Body, Node *Increment) {
  const bool InStoppingLoop = Current.InStoppingLoop;
  const int DataExits = WithSites ? dataExitsOf(Whole, Context) : 0;
  llvm::SaveAndRestore Stopping(Current.InStoppingLoop,
                                InStoppingLoop || DataExits);
  Node *Loop = make(Form::Loop, ir::Type::I32, {Test, Body(), Increment});
  Loop->TestsAfterBody = isa<DoStmt>(Whole);
  Loop->DataExits = DataExits;
  Loop->CallsMayExit = &Whole == Current.Loop && callsMayExit(Whole, Context);
  Loop->InStoppingLoop = InStoppingLoop;
  return Loop;
}

/// A `switch` becomes a chain of tests, each of which runs the statements from
/// its label on.
Node *Lowering::switchStatement(const SwitchStmt &S) {
  constexpr size_t MaxCases = 256;
  const auto *Body = dyn_cast<CompoundStmt>(S.getBody());
  if (!Body || S.getInit() || S.getConditionVariable())
    return opaque(Obstacle::UnsupportedCode,
                  "this form of 'switch' is not modelled");
  const Variable *Chosen = temporary(S.getCond()->getType());
  Nodes Statements;
  std::vector<std::pair<const SwitchCase *, size_t>> Labels;
  for (const Stmt *Child : Body->body()) {
    while (const auto *Label = dyn_cast<SwitchCase>(Child)) {
      Labels.emplace_back(Label, Statements.size());
      Child = Label->getSubStmt();
    }
    Statements.push_back(statement(Child));
  }
  size_t Count = 0;
  for (const SwitchCase *Each = S.getSwitchCaseList(); Each;
       Each = Each->getNextSwitchCase())
    ++Count;
  if (Count != Labels.size())
    return opaque(Obstacle::Jump, "a label of this 'switch' is inside another "
                                  "statement");
  if (Count > MaxCases)
    return opaque(Obstacle::LongSwitch, "this 'switch' has more than " +
                                            std::to_string(MaxCases) +
                                            " cases");
  const auto From = [&](size_t First) {
    return sequence({Statements.begin() + First, Statements.end()});
  };
  Node *Chain = sequence({});
  for (const auto &[Label, First] : Labels)
    if (isa<DefaultStmt>(Label))
      Chain = From(First);
  for (const auto &[Label, First] : llvm::reverse(Labels)) {
    const auto *Case = dyn_cast<CaseStmt>(Label);
    if (!Case)
      continue;
    Node *Test =
        Case->getRHS()
            ? opaque(Obstacle::UnsupportedCode, "case ranges are not modelled")
            : binary(ir::Op::Equal, valueOf(Chosen),
                     convert(lower(Case->getLHS()), S.getCond()->getType()));
    Chain = make(Form::If, ir::Type::I32, {Test, From(First), Chain});
  }
  Node *Whole = make(Form::Breakable, ir::Type::I32,
                     {declare(Chosen, {lower(S.getCond())}), Chain});
  for (size_t At = 0; WithSites && At < Labels.size(); ++At)
    Whole->InnerBlocks.push_back(sequence(
        {Statements.begin() + Labels[At].second,
         At + 1 < Labels.size() ? Statements.begin() + Labels[At + 1].second
                                : Statements.end()}));
  return Whole;
}

Node *Lowering::returnStatement(const ReturnStmt &S) {
  const Expr *Value = S.getRetValue();
  if (!Value)
    return make(Form::Return, ir::Type::I32);
  const QualType T = Current.Function->getReturnType();
  if (Node *Why = S.getNRVOCandidate() ? unlessCopiesMembers(T) : nullptr)
    return Why;
  Node *Returned = Current.Result
                       ? initialise(valueOf(Current.Result), T, Value)
                       : lower(Value);
  return make(Form::Return, Returned->Type, {Returned});
}

Node *Lowering::declaration(const Decl &D) {
  Nodes Parts;
  if (const auto *Alias = dyn_cast<TypedefNameDecl>(&D))
    bindExtents(Alias->getUnderlyingType(), Parts);
  const auto *Declared = dyn_cast<VarDecl>(&D);
  if (!Declared || !Declared->hasLocalStorage())
    return Declared && Declared->hasInit() && Context.getLangOpts().CPlusPlus &&
                   !Declared->hasConstantInitialization()
               ? initialiseStatic(*Declared)
               : sequence(Parts);
  const QualType T = Declared->getType();
  if (!IsSetUp &&
      (!onlyFreesVectors(Context, T) || Declared->hasAttr<CleanupAttr>()))
    return opaque(Obstacle::ObjectInStep,
                  "'" + Declared->getNameAsString() +
                      "' is built and destroyed in each step");
  if (const auto Why = unmodelledAttribute(D))
    return opaque(Obstacle::Extension, *Why);
  bindExtents(T, Parts);
  Variable *Var = variable(*Declared);
  if (T->isVariableArrayType())
    Var->Bytes = sizeOf(T);
  const Expr *Value = Declared->getInit();
  if (Value && (scalarType(T) || T->isReferenceType())) {
    const bool IsFolded =
        Var->Constant && Var->Constant->Kind == Form::Constant;
    Node *Lowered = IsFolded ? sequence({Var->Constant}) : lower(Value);
    Node *Scalar =
        declare(Var, {T->isReferenceType() ? Lowered : sited(Lowered, *Value)});
    Scalar->Structural = true;
    Parts.push_back(Scalar);
  } else {
    Parts.push_back(declare(Var));
    if (Value)
      Parts.push_back(initialise(addressOf(Var), T, Value));
  }
  if (const auto *Unpacked = dyn_cast<DecompositionDecl>(Declared))
    for (const BindingDecl *Name : Unpacked->bindings())
      if (const VarDecl *Holder = Name->getHoldingVar())
        Parts.push_back(declaration(*Holder));
  Node *Whole = sequence(Parts);
  Whole->Structural = true;
  return Whole;
}

} // namespace stencilc::frontend
