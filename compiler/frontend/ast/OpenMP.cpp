// OpenMP's directives, with their data sharing made explicit: each private copy
// is a variable of its own, and a reduction ends in a critical update.
#include "frontend/ast/Lowering.h"
#include "frontend/source/Refusals.h"

#include "llvm/Support/SaveAndRestore.h"

#include <limits>

using namespace clang;

namespace stencilc::frontend {

/// The largest object of which a `firstprivate` copy is followed.
constexpr int64_t MaxPrivateBytes = 2048;

struct Lowering::Directive {
  explicit Directive(const Pragma &P);

  bool has(StringRef Names) const {
    return llvm::any_of(Words,
                        [&](StringRef Word) { return isOneOf(Word, Names); });
  }
  bool dividesLoop() const { return has("for loop taskloop"); }

  std::vector<StringRef> Words; ///< Such as "parallel" and "for".
  /// For each name in a data-sharing clause, that clause or a reduction's
  /// operator.
  std::map<std::string, std::string> Sharing;
  std::string Default;
  unsigned Collapse = 1;
  /// The first directive or clause that is not modelled.
  std::string Unmodelled;

private:
  bool addNames(ArrayRef<std::string> Tokens, const std::string &As);
  bool addClause(const Clause &C);
};

/// The clauses that only affect speed, or which valid order the work is done
/// in. Their arguments are not evaluated, so they must have no side effects.
static bool isAdvice(const Clause &C) {
  if (!isOneOf(C.Name,
               "acq_rel acquire aligned bind capture compare depend "
               "final full grainsize hint if mergeable nogroup "
               "nontemporal nowait num_tasks num_threads order partial "
               "priority proc_bind read relaxed release safelen schedule "
               "seq_cst simdlen untied update write"))
    return false;
  StringRef Last;
  for (const StringRef Token : C.Arguments) {
    const bool Calls = Token == "(" && !Last.empty() &&
                       (llvm::isAlnum(Last.back()) || Last == ")") &&
                       !Last.starts_with("omp_get_") &&
                       !isOneOf(Last, "sizeof size min max");
    if (Calls || Token == "++" || Token == "--" ||
        (Token.ends_with("=") && !isOneOf(Token, "== != <= >=")))
      return false;
    Last = Token;
  }
  return true;
}

/// Fails unless the tokens are a list of whole variables, each named once.
bool Lowering::Directive::addNames(ArrayRef<std::string> Tokens,
                                   const std::string &As) {
  for (size_t At = 0; At < Tokens.size(); At += 2)
    if ((At + 1 < Tokens.size() && Tokens[At + 1] != ",") ||
        !Sharing.emplace(Tokens[At], As).second)
      return false;
  return true;
}

bool Lowering::Directive::addClause(const Clause &C) {
  const ArrayRef<std::string> Tokens = C.Arguments;
  if (isOneOf(C.Name, "private firstprivate lastprivate"))
    return addNames(Tokens, C.Name);
  if (C.Name == "shared") {
    for (const std::string &Token : Tokens)
      Sharing.emplace(Token, C.Name);
    return true;
  }
  if (C.Name == "reduction")
    return Tokens.size() > 2 && Tokens[1] == ":" &&
           isOneOf(Tokens[0], "+ - max min | || &&") &&
           addNames(Tokens.drop_front(2), Tokens[0]);
  if (C.Name == "default" && Tokens.size() == 1)
    Default = Tokens[0];
  if (C.Name == "collapse" || C.Name == "default")
    return Tokens.size() == 1 &&
           (C.Name == "default" ||
            !StringRef(Tokens[0]).getAsInteger(0, Collapse));
  return isAdvice(C);
}

Lowering::Directive::Directive(const Pragma &P) {
  bool InName = true;
  for (const Clause &C : P.Clauses) {
    InName &=
        isOneOf(C.Name, "atomic barrier critical flush for loop masked "
                        "master parallel section sections simd single task "
                        "taskgroup taskloop taskwait taskyield unroll");
    if (InName)
      Words.emplace_back(C.Name);
    else if ((Words.empty() || !addClause(C)) && Unmodelled.empty())
      Unmodelled = C.Name;
  }
}

/// The variables and members of `this` that a statement uses but does not
/// declare, in order of their first use.
static void findFreeNames(const Stmt *S, std::set<const Decl *> &Known,
                          std::vector<const ValueDecl *> &Into) {
  if (!S)
    return;
  const ValueDecl *Used = nullptr;
  if (const auto *Group = dyn_cast<DeclStmt>(S))
    Known.insert(Group->decl_begin(), Group->decl_end());
  if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    for (const Expr *Captured : Lambda->capture_inits())
      findFreeNames(Captured, Known, Into);
    return;
  }
  if (const auto *Name = dyn_cast<DeclRefExpr>(S))
    Used = Name->getDecl();
  if (const auto *Member = dyn_cast<MemberExpr>(S);
      Member && isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
    Used = Member->getMemberDecl();
  const auto *Binding = dyn_cast_or_null<BindingDecl>(Used);
  if (isa_and_nonnull<VarDecl, FieldDecl, BindingDecl>(Used) &&
      !(Binding && Known.contains(Binding->getDecomposedDecl())) &&
      Known.insert(Used).second)
    Into.push_back(Used);
  for (const Stmt *Child : S->children())
    findFreeNames(Child, Known, Into);
}

/// The counters of the outermost `Count` loops that are declared before them.
static std::set<const Decl *> countersOf(const Stmt *S, unsigned Count) {
  std::set<const Decl *> Counters;
  for (; Count > 0; --Count) {
    const auto *For = dyn_cast<ForStmt>(S->IgnoreContainers());
    if (!For)
      break;
    const auto *Init = dyn_cast_or_null<Expr>(For->getInit());
    if (const auto *Set = dyn_cast_or_null<BinaryOperator>(Init))
      Counters.insert(Set->getLHS()->getReferencedDeclOfCallee());
    S = For->getBody();
  }
  return Counters;
}

Node *Lowering::openMP(Construct Kind, Nodes Parts) {
  Node *Lowered = make(Form::OpenMP, ir::Type::I32,
                       {make(Form::Block, ir::Type::I32, std::move(Parts))});
  Lowered->Directive = Kind;
  Lowered->IsInParallel = Current.InParallel;
  return Lowered;
}

/// Whether making an object and copying it runs no code.
static bool isPlainData(ASTContext &Context, QualType T) {
  T = T.getNonReferenceType();
  return copiesAsBytes(Context, T) && T.isTrivialType(Context);
}

/// Declares a thread's own `D`, to which its name then refers.
Node *Lowering::privatise(const ValueDecl &D, bool Copies) {
  const QualType T = D.getType().getNonReferenceType();
  const auto Type = scalarType(T);
  const bool IsLarge =
      layoutOf(T)->Size > MaxPrivateBytes || !layoutOf(T)->Size;
  const auto *Declared = dyn_cast<VarDecl>(&D);
  if (Copies && Declared && copiesAsBytes(Context, T) &&
      !Usage.usesOf(*Declared).Modified)
    return sequence({});
  const CXXRecordDecl *Class =
      Context.getBaseElementType(T)->getAsCXXRecordDecl();
  Node *Original = Copies ? original(D) : nullptr;
  Variable *Own = temporary(T);
  Own->Name = D.getNameAsString();
  Node *Copy = Copies ? copyWithVectors(addressOf(Own), Original, T) : nullptr;
  if (T.isVolatileQualified() ||
      (Copies ? IsLarge || !Copy
              : !copiesAsBytes(Context, T) ||
                    (Class && !Class->hasTrivialDefaultConstructor())))
    return opaque(Obstacle::OpenMPClause,
                  "a thread's own copy of '" + Own->Name + "' is not modelled");
  Current.Privates[&D] = Own;
  if (!Copies)
    return declare(Own);
  if (Type)
    return declare(Own, {make(Form::Load, *Type, {Original})});
  return sequence({declare(Own), Copy});
}

/// The address of what `D` names outside the construct being lowered.
Node *Lowering::original(const ValueDecl &D) {
  const auto *Field = dyn_cast<FieldDecl>(&D);
  if (!Field || Current.Privates.contains(&D))
    return named(D);
  const auto *Method = dyn_cast<CXXMethodDecl>(Current.Function);
  if (!Method || Method->getParent() != Field->getParent() ||
      Field->getType()->isReferenceType())
    return opaque(Obstacle::OpenMPClause, "a thread's own copy of '" +
                                              D.getNameAsString() +
                                              "' is not modelled");
  return field(sequence({Current.This}), *Field);
}

/// Adds to `Before` the private partial result of a reduction, and returns the
/// update that combines it into the shared variable.
Node *Lowering::gather(const ValueDecl &D, const std::string &Operator,
                       Nodes &Before) {
  const QualType T = D.getType().getNonReferenceType();
  const auto Type = scalarType(T);
  if (!Type || Type == Pointer)
    return opaque(Obstacle::OpenMPClause, "a reduction of '" +
                                              D.getNameAsString() +
                                              "' is not modelled");
  Node *Total = original(D);
  Before.push_back(privatise(D, false));
  if (!Current.Privates.contains(&D))
    return sequence({});
  Node *Part = valueOf(Current.Privates[&D]), *Old = make(Form::Old, *Type);
  Node *Identity = constant(Operator == "&&", *Type), *Combined = nullptr;
  if (Operator == "max" || Operator == "min") {
    const bool Least = Operator == "max", Unsigned = !ir::isSigned(*Type);
    const unsigned Bits = T->isBooleanType() ? 1 : 8 * ir::sizeOf(*Type);
    Identity->Value =
        isReal(*Type)
            ? ir::real((Least ? -1 : 1) *
                           std::numeric_limits<double>::infinity(),
                       *Type)
            : ir::integer((Least ? llvm::APSInt::getMinValue(Bits, Unsigned)
                                 : llvm::APSInt::getMaxValue(Bits, Unsigned))
                              .extOrTrunc(64)
                              .getSExtValue(),
                          *Type);
    Combined = make(
        Form::If, *Type,
        {binary(Least ? ir::Op::Greater : ir::Op::Less, Part, Old), Part, Old});
  } else if (Operator == "||" || Operator == "&&") {
    Node *Known = constant(Operator == "||", ir::Type::I32);
    Combined = make(Form::If, ir::Type::I32,
                    Operator == "||" ? Nodes{Part, Known, truth(Old)}
                                     : Nodes{Part, truth(Old), Known});
  } else {
    Combined = binary(Operator == "|" ? ir::Op::BitOr : ir::Op::Add, Old, Part);
  }
  Before.push_back(
      make(Form::Assign, *Type, {addressOf(Current.Privates[&D]), Identity}));
  return make(Form::Assign, *Type, {Total, convert(Combined, T)});
}

Node *Lowering::constructOf(const Directive &D, const Stmt &S,
                            ArrayRef<const Pragma *> Inner) {
  llvm::SaveAndRestore Privates(Current.Privates);
  llvm::SaveAndRestore Shares(Current.TeamShares);
  llvm::SaveAndRestore InParallel(Current.InParallel,
                                  Current.InParallel || D.has("parallel"));
  const bool IsTask = D.has("task taskloop");
  // Vector lanes belong to one thread, so their results are those of the loop.
  const bool OnlyLanes =
      !Preprocessed.OpenMP || D.Words == std::vector<StringRef>{"simd"};
  const std::set<const Decl *> Counters = countersOf(&S, D.Collapse);
  std::set<const Decl *> Known;
  Names Free, Sharing;
  findFreeNames(&S, Known, Free);
  Nodes Before, Work, Gathers;
  for (const ValueDecl *Name : Free) {
    const auto *Declared = dyn_cast<VarDecl>(Name);
    const bool IsAutomatic = Declared && Declared->hasLocalStorage();
    const auto Listed = D.Sharing.find(Name->getNameAsString());
    std::string As = Listed != D.Sharing.end() ? Listed->second : "";
    if (As.empty() && Counters.contains(Name) && D.dividesLoop() && !OnlyLanes)
      As = D.has("simd loop") ? "lastprivate" : "private";
    else if (As.empty() && !OnlyLanes && Declared &&
             isOneOf(D.Default, "private firstprivate"))
      As = D.Default;
    else if (As.empty() && IsTask && !OnlyLanes && D.Default.empty() &&
             (Current.Privates.contains(Name) || IsAutomatic) &&
             !llvm::is_contained(Current.TeamShares, Name))
      As = "firstprivate";
    if (isOneOf(As, "private firstprivate"))
      (Counters.contains(Name) && D.dividesLoop() ? Work : Before)
          .push_back(privatise(*Name, As == "firstprivate"));
    else if (As == "lastprivate" && !isPlainData(Context, Name->getType()))
      Before.push_back(
          opaque(Obstacle::OpenMPClause, "a thread's own copy of '" +
                                             Name->getNameAsString() +
                                             "' is not modelled"));
    else if (!As.empty() && !isOneOf(As, "shared lastprivate") && !OnlyLanes)
      Gathers.push_back(gather(*Name, As, Before));
    else if (D.has("parallel") || llvm::is_contained(Current.TeamShares, Name))
      Sharing.push_back(Name);
  }
  Current.TeamShares = Sharing;
  Work.push_back(directed(S, Inner));
  Node *Body = make(Form::Block, ir::Type::I32, Work);
  if (OnlyLanes || D.has("unroll taskgroup")) {
    Before.push_back(Body);
    return make(Form::Block, ir::Type::I32, Before);
  }
  if (D.dividesLoop())
    Body = openMP(Construct::Loop, {Body});
  else if (D.has("critical atomic"))
    Body = openMP(Construct::Exclusive, {Body});
  else if (D.has("single master masked section sections task"))
    Body = openMP(Construct::Single, {Body});
  Before.push_back(Body);
  for (const Node *Each : Gathers)
    Before.push_back(openMP(Construct::Exclusive, {Each}));
  if (!IsTask)
    return D.has("parallel") ? openMP(Construct::Parallel, Before)
                             : make(Form::Block, ir::Type::I32, Before);
  Body = openMP(Construct::Task, Before);
  if (D.has("master masked"))
    Body = openMP(Construct::Single, {Body});
  return D.has("parallel") ? openMP(Construct::Parallel, {Body}) : Body;
}

/// A statement under the pragmas that stand before it.
Node *Lowering::directed(const Stmt &S, ArrayRef<const Pragma *> Pragmas) {
  if (Pragmas.empty())
    return bareStatement(S);
  const Pragma &P = *Pragmas.front();
  const auto Fatal = [&](Obstacle Kind, std::string Cause) {
    Node *Why = opaque(Kind, std::move(Cause));
    Why->Kind = Form::Fatal;
    Why->HiddenParts = {bareStatement(S)};
    return Why;
  };
  if (P.Name == "acc" && Preprocessed.OpenACC)
    return Fatal(Obstacle::Offload,
                 "an OpenACC directive sends this to a device");
  if (P.Name != "omp" || (!Preprocessed.OpenMP && !Preprocessed.OpenMPSimd))
    return directed(S, Pragmas.drop_front());
  const Directive D(P);
  if ((!Preprocessed.OpenMP && !D.has("simd loop")) ||
      isOneOf(P.Clauses[0].Name, "declare threadprivate"))
    return directed(S, Pragmas.drop_front());
  if (isOneOf(D.Unmodelled, "target teams"))
    return Fatal(Obstacle::Offload,
                 "an OpenMP directive sends this to a device");
  if (!D.Unmodelled.empty())
    return Fatal(Obstacle::OpenMPClause,
                 "this use of OpenMP's '" + D.Unmodelled + "' is not modelled");
  const bool StandsAlone = D.has("barrier flush taskwait taskyield");
  // The time loop itself may be left to one thread, or be run by every thread.
  if (&S == Current.Loop)
    return StandsAlone || D.Words == std::vector<StringRef>{"parallel"} ||
                   (D.Words.size() == 1 && D.Sharing.empty() &&
                    D.has("single master masked critical"))
               ? directed(S, Pragmas.drop_front())
               : Fatal(Obstacle::OpenMPTeam,
                       "an OpenMP team divides the time loop's steps");
  if (StandsAlone)
    return sequence(
        {openMP(Construct::Barrier, {}), directed(S, Pragmas.drop_front())});
  Node *Lowered = constructOf(D, S, Pragmas.drop_front());
  // Under `default(none)` a call site could not name what its callees use.
  if (WithSites && Pragmas.size() == 1 && D.Default != "none" &&
      D.Words == std::vector<StringRef>{"parallel"})
    Lowered->LowerForTeam = [this, &S, Within = Current.Function] {
      return loop(S, *Within);
    };
  return Lowered;
}

/// In a construct round the marked loop, a name may stand for a thread's own
/// copy, while a function that the loop calls still reaches the original.
std::optional<ir::RejectReason>
Lowering::openMPRound(ArrayRef<const Stmt *> Enclosing) {
  if (!Preprocessed.OpenMP && !Preprocessed.OpenMPSimd)
    return std::nullopt;
  for (const Pragma &P : Preprocessed.Pragmas)
    if (P.Name == "omp" && llvm::any_of(P.Clauses, [](const Clause &C) {
          return C.Name == "variant";
        }))
      return refusal(Obstacle::OpenMPClause, P.Clauses[0].Where,
                     "'omp declare variant' is not modelled");
  for (const Stmt *S : Enclosing)
    for (const Pragma *P : pragmasBefore(Preprocessed, S->getBeginLoc())) {
      if (P->Name != "omp")
        continue;
      // A construct outside the team decides nothing about its threads.
      const bool IsOutsideTeam = Current.Team;
      if (!Current.Team && Directive(*P).has("parallel"))
        Current.Team = S;
      std::set<const Decl *> Known;
      Names Free;
      findFreeNames(S, Known, Free);
      const std::set<const Decl *> Counters =
          countersOf(S, Directive(*P).Collapse);
      for (const ValueDecl *Name : Free) {
        const auto *Declared = dyn_cast<VarDecl>(Name);
        const bool IsAutomatic = Declared && Declared->hasLocalStorage();
        if (!Counters.contains(Name) &&
            llvm::none_of(P->Clauses, [&](const Clause &C) {
              if (C.Name == "default")
                return !llvm::is_contained(C.Arguments, "shared") &&
                       !llvm::is_contained(C.Arguments, "none");
              return C.Name.starts_with("task")
                         ? IsAutomatic
                         : isOneOf(C.Name, "private firstprivate lastprivate "
                                           "reduction linear") &&
                               llvm::is_contained(C.Arguments,
                                                  Name->getNameAsString());
            }))
          continue;
        if (!IsAutomatic)
          return refusal(Obstacle::OpenMPClause, P->Clauses[0].Where,
                         "each thread has its own '" + Name->getNameAsString() +
                             "', which a called function would not see");
        Current.PrivateRound.insert(Name);
        if (!IsOutsideTeam)
          Current.PrivateInTeam.insert(Name);
      }
    }
  return std::nullopt;
}

} // namespace stencilc::frontend
