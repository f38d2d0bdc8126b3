// Lowering calls. The library functions that are known by name get nodes of
// their own. Any other call is kept, for the evaluator to inline.
#include "frontend/ast/Lowering.h"

#include "frontend/ast/ClangVersion.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace stencilc::frontend {

static bool isMath(StringRef Name) {
  constexpr const char *OfReals =
      "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf "
      "erfc exp exp2 expm1 fabs fdim floor fma fmax fmin fmod hypot ldexp "
      "llround log log10 log1p log2 lrint lround nearbyint pow remainder rint "
      "round sin sinh sqrt tan tanh tgamma trunc";
  return isOneOf(Name, OfReals) ||
         (Name.ends_with("f") && isOneOf(Name.drop_back(), OfReals)) ||
         isOneOf(Name,
                 "abs labs llabs isnan isinf isinf_sign isfinite signbit");
}

static bool isStandard(QualType T, StringRef Names) {
  const RecordDecl *Record = T->getAsRecordDecl();
  return Record && Record->isInStdNamespace() &&
         isOneOf(Record->getName(), Names);
}

/// Whether it is a kind of stream that the runtime's guard can inspect: one of
/// libstdc++'s, for `char`.
static bool isCxxStream(QualType T) {
  const auto *Class =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(T->getAsRecordDecl());
  return Class && isStandard(T, "basic_ostream basic_ofstream") &&
         !Class->getDeclContext()->isInlineNamespace() &&
         Class->getTemplateArgs()[0].getAsType()->isCharType();
}

static bool isStream(QualType T) {
  const RecordDecl *Record = T->getAsRecordDecl();
  return isCxxStream(T) || (Record && Record->getName() == "_IO_FILE");
}

static bool isInStd(const Decl &D) {
  for (const DeclContext *At = D.getDeclContext(); At; At = At->getParent())
    if (At->isStdNamespace())
      return true;
  return false;
}

/// Whether it is the C library's function of that name, and not the user's.
static bool isInCLibrary(const FunctionDecl &F, const SourceManager &SM) {
  const FunctionDecl *Definition = F.getDefinition();
  if (!F.getIdentifier() ||
      (Definition && !SM.isInSystemHeader(Definition->getLocation())))
    return false;
  // Open MPI's and LLVM's headers need not be the system's.
  return F.getBuiltinID() ||
         (F.isExternC() && llvm::any_of(F.redecls(), [&](const Decl *Each) {
            const SourceLocation At = SM.getExpansionLoc(Each->getLocation());
            return SM.isInSystemHeader(At) ||
                   isOneOf(llvm::sys::path::filename(SM.getFilename(At)),
                           "omp.h mpi.h mpi_proto.h");
          }));
}

/// Whether it is a stream manipulator such as `std::endl`. A function of the
/// user's could do anything.
static bool isStandardManipulator(const Expr &E) {
  const auto *Name = dyn_cast<DeclRefExpr>(&E);
  return Name && isa<FunctionDecl>(Name->getDecl()) &&
         isInStd(*Name->getDecl());
}

bool copiesAsBytes(ASTContext &Context, QualType T) {
  T = Context.getBaseElementType(T);
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  if (!Class || isInStd(*Class))
    return T.isTriviallyCopyableType(Context);
  // A template is never the copy operation, but may be chosen before it.
  DeclarationNameTable &Names = Context.DeclarationNames;
  for (const DeclarationName Name :
       {Names.getCXXOperatorName(OO_Equal),
        Names.getCXXConstructorName(T->getCanonicalTypeUnqualified())})
    for (const NamedDecl *Each : Class->lookup(Name))
      if (isa<FunctionTemplateDecl>(Each->getUnderlyingDecl()))
        return false;
  return T.isTriviallyCopyableType(Context);
}

/// Whether moving an object does no more than move its bytes.
static bool movesAsBytes(ASTContext &Context, QualType T) {
  T = Context.getBaseElementType(T);
  if (copiesAsBytes(Context, T) ||
      isStandard(T, "vector valarray unique_ptr shared_ptr"))
    return true;
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  if (!Class || T.isTriviallyCopyableType(Context) || Class->getNumBases() ||
      Class->isPolymorphic() || !Class->hasMoveConstructor() ||
      !Class->hasMoveAssignment() || Class->hasUserDeclaredMoveOperation())
    return false;
  return llvm::all_of(Class->fields(), [&](const FieldDecl *Field) {
    return movesAsBytes(Context, Field->getType());
  });
}

/// Whether the library's `swap` of this type may call a `swap` of the user's
/// for one of its parts.
static bool holdsUserClass(ASTContext &Context, QualType T) {
  const CXXRecordDecl *Class =
      Context.getBaseElementType(T)->getAsCXXRecordDecl();
  if (!Class || !isInStd(*Class))
    return Class || Context.getBaseElementType(T)->isEnumeralType();
  return llvm::any_of(Class->bases(),
                      [&](const CXXBaseSpecifier &Base) {
                        return holdsUserClass(Context, Base.getType());
                      }) ||
         llvm::any_of(Class->fields(), [&](const FieldDecl *Field) {
           return holdsUserClass(Context, Field->getType());
         });
}

/// Whether a `std::swap` only exchanges bytes. The general one moves objects
/// whole; those for arrays, pairs and the like swap part by part.
static bool swapsBytes(ASTContext &Context, const FunctionDecl &Swap,
                       QualType T) {
  const FunctionDecl *Pattern = Swap.getTemplateInstantiationPattern(false);
  const bool IsGeneral = Pattern && Pattern->getNumParams() == 2 &&
                         Pattern->getParamDecl(0)
                             ->getType()
                             .getNonReferenceType()
                             ->isTemplateTypeParmType();
  return movesAsBytes(Context, T) &&
         (IsGeneral || isStandard(T, "vector valarray unique_ptr shared_ptr") ||
          !holdsUserClass(Context, T));
}

Function *Lowering::function(const FunctionDecl &F) {
  Function *&Known = Functions[F.getCanonicalDecl()];
  if (!Known) {
    Known = &Shared.Trees.Functions.emplace_back();
    Known->Name = F.getNameAsString();
    Known->IsVariadic = F.isVariadic();
    Known->Define = [this, &F](Function &Into) {
      const FunctionDecl *Definition = nullptr;
      if (F.hasBody(Definition) && !Definition->isWeak() && !F.isVariadic())
        define(*Definition, Into);
      else if (F.getIdentifier() || isa<CXXMethodDecl>(F))
        if (!Context.getSourceManager().isInSystemHeader(F.getLocation()) &&
            !isa<CXXConstructorDecl>(F))
          Shared.Define(linkName(F), Into);
    };
  }
  return Known;
}

Node *Lowering::invoke(const FunctionDecl &F, Nodes Arguments) {
  if (const auto Why = F.isWeak() ? std::nullopt : unmodelledAttribute(F))
    return opaque(Obstacle::Extension, *Why);
  if (F.isMultiVersion() && !F.isTargetClonesMultiVersion())
    return opaque(Obstacle::IndirectCall,
                  "the processor decides which version of '" +
                      F.getNameAsString() + "' runs");
  for (const ParmVarDecl *Parameter : F.parameters())
    if (Node *Why = unlessCopiesMembers(Parameter->getType()))
      return Why;
  const QualType Returned = F.getReturnType();
  Node *Call = make(Form::Call, scalarType(Returned).value_or(Pointer),
                    std::move(Arguments));
  Call->Callee = function(F);
  Call->CallsSystemHeader =
      Context.getSourceManager().isInSystemHeader(F.getLocation());
  return Call;
}

/// Whether a `printf` format is known, and has neither `%n`, which assigns, nor
/// `%m`, which reads `errno`.
static bool onlyPrintsArguments(const Expr &Format, ASTContext &Context) {
  if (const auto *Choice =
          dyn_cast<ConditionalOperator>(Format.IgnoreParenImpCasts()))
    return onlyPrintsArguments(*Choice->getTrueExpr(), Context) &&
           onlyPrintsArguments(*Choice->getFalseExpr(), Context);
  const std::optional<std::string> Text = Format.tryEvaluateString(Context);
  if (!Text)
    return false;
  for (size_t At = Text->find('%'); At != std::string::npos;
       At = Text->find('%', At + 1)) {
    At = Text->find_first_not_of("0123456789$*.#-+ 'IhlLqjzZt", At + 1);
    if (At == std::string::npos || (*Text)[At] == 'n' || (*Text)[At] == 'm')
      return false;
  }
  return true;
}

/// Lowers a call that prints or reads the time. Its arguments may be numbers,
/// strings, streams, and the addresses of a time structure or of the array that
/// `sprintf` fills.
Node *Lowering::ioCall(const CallExpr &E, const std::string &Name) {
  const FunctionDecl &F = *E.getDirectCallee();
  if (StringRef(Name).contains("printf") &&
      !onlyPrintsArguments(*E.getArg(F.getNumParams() - 1), Context))
    return opaque(Obstacle::CallInEveryStep,
                  "the format of '" + Name +
                      "' may assign a variable, or read 'errno'");
  Nodes Arguments, Filled;
  bool ReadsText = false;
  const auto Fill = [&](const Expr *Address, QualType T) {
    Node *Object = clear(lower(Address), *layoutOf(T));
    Object->FillsWithUnknown = true;
    Filled.push_back(Object);
  };
  std::optional<size_t> Stream;
  bool IsFile = false;
  const auto AddStream = [&](const Expr *Object) {
    const QualType T = Object->getType();
    const auto *Named = dyn_cast<DeclRefExpr>(Object->IgnoreParenImpCasts());
    IsFile = T->isPointerType() && !isCxxStream(T->getPointeeType());
    if (IsFile
            ? !Named || !isOneOf(Named->getDecl()->getName(), "stdout stderr")
            : isCxxStream(T->isPointerType() ? T->getPointeeType() : T))
      Stream = Arguments.size();
    Arguments.push_back(lower(Object));
  };
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&E))
    AddStream(Member->getImplicitObjectArgument());
  for (const Expr *Argument : E.arguments()) {
    const Expr *Bare = Argument->IgnoreParenImpCasts();
    const QualType T = Argument->getType();
    const QualType Pointee = T->getPointeeType();
    if (isa<StringLiteral, PredefinedExpr>(Bare) ||
        isStandardManipulator(*Bare) ||
        (!Pointee.isNull() && Argument->isNullPointerConstant(
                                  Context, Expr::NPC_NeverValueDependent)))
      continue;
    if (isStream(Pointee.isNull() ? T : Pointee)) {
      AddStream(Argument);
    } else if (T->isArithmeticType()) {
      Arguments.push_back(Argument->isGLValue() ? load(*Argument)
                                                : lower(Argument));
    } else if (isStandard(T, "_Setw _Setprecision")) {
      Arguments.push_back(make(Form::Load, ir::Type::I32, {lower(Argument)}));
    } else if (!Pointee.isNull() && !Pointee->isVoidType() &&
               StringRef(Name).contains("time")) {
      Fill(Argument, Pointee);
    } else if (isOneOf(Name, "sprintf snprintf") && Argument == E.getArg(0)) {
      if (!Bare->getType()->isConstantArrayType())
        return opaque(Obstacle::CallInEveryStep,
                      "'" + Name +
                          "' may write through a pointer that it is given");
      Fill(Argument, Bare->getType());
    } else if (Pointee.isNull()
                   ? isStandard(T, "basic_string") && Argument->isLValue()
                   : Pointee->isCharType()) {
      Arguments.push_back(lower(Argument));
      ReadsText = true;
    } else {
      return opaque(Obstacle::CallInEveryStep,
                    "'" + Name +
                        "' may write through a pointer that it is given");
    }
  }
  Node *Call =
      make(Form::IoCall, scalarType(E.getType()).value_or(Pointer), Arguments);
  Call->Name = Name;
  Call->ReadsText = ReadsText;
  Call->Stream = Stream;
  Call->StreamIsFile = IsFile;
  Call->Respelling = respell(E, Name);
  Filled.push_back(Call);
  return sequence(Filled);
}

/// The C library's functions that are modelled by name.
Node *Lowering::libraryCall(const CallExpr &E, const FunctionDecl &F) {
  StringRef Name = F.getName();
  Name.consume_front("__builtin_");
  Expr::EvalResult Folded;
  // The optimiser decides `constant_p`, and `is_constant_evaluated` is true
  // only in constant initialisers. A system header means the same either way,
  // so 0 will do.
  if (isOneOf(Name, "constant_p is_constant_evaluated") &&
      Context.getSourceManager().isInSystemHeader(E.getBeginLoc()))
    return constant(0, *scalarType(E.getType()));
  if (isOneOf(Name, "expect expect_with_probability assume_aligned addressof "
                    "prefetch") &&
      F.getBuiltinID()) {
    Nodes Parts;
    for (const Expr *Hint : E.arguments())
      if ((Name == "prefetch" || Hint != E.getArg(0)) &&
          Hint->HasSideEffects(Context))
        Parts.push_back(effects(Hint));
    if (Name != "prefetch")
      Parts.push_back(lower(E.getArg(0)));
    return sequence(Parts);
  }
  if (isOneOf(Name, "inf inff huge_val huge_valf nan nanf") &&
      E.EvaluateAsRValue(Folded, Context))
    return literal(Folded.Val, *scalarType(E.getType()));
  if (isMath(Name) && scalarType(E.getType())) {
    Node *Call = make(Form::Math, *scalarType(E.getType()));
    Call->Name = Name.str();
    for (const Expr *Argument : E.arguments())
      Call->Children.push_back(lower(Argument));
    return Call;
  }
  if (isOneOf(Name, "omp_get_thread_num omp_get_num_threads"))
    return unknown(ir::Type::I32, Obstacle::ThreadNumber,
                   "the result of '" + Name.str() + "' depends on the team");
  if (Node *Allocation = allocationCall(E, Name))
    return Allocation;
  if (isOneOf(Name, "memcpy memmove memset") && E.getNumArgs() == 3) {
    QualType Element = E.getArg(0)->IgnoreParenCasts()->getType();
    if (Element->isPointerType())
      Element = Element->getPointeeType();
    const auto Type =
        Element.isVolatileQualified()
            ? std::nullopt
            : uniformElementOf(*layoutOf(Context.getBaseElementType(Element)));
    const bool Clears = Name == "memset";
    if (!Type || (Clears && (!E.getArg(1)->EvaluateAsInt(Folded, Context) ||
                             Folded.Val.getInt() != 0)))
      return opaque(Obstacle::ByteCopy, "only a '" + Name.str() +
                                            "' that copies or clears an array "
                                            "of numbers is modelled");
    Node *Bytes = make(Clears ? Form::ClearBytes : Form::MoveBytes, *Type,
                       {lower(E.getArg(0))});
    if (!Clears)
      Bytes->Children.push_back(lower(E.getArg(1)));
    Bytes->Children.push_back(lower(E.getArg(2)));
    return Bytes;
  }
  if (isOneOf(Name,
              "printf fprintf __printf_chk __fprintf_chk puts fputs "
              "putchar putc fputc fflush clock time times gettimeofday "
              "clock_gettime timespec_get difftime omp_get_wtime "
              "MPI_Wtime sprintf snprintf omp_get_wtick omp_set_num_threads "
              "omp_set_dynamic omp_get_max_threads omp_get_num_procs"))
    return ioCall(E, Name.str());
  return transferCall(E, Name.str());
}

/// The functions of the C++ library that are modelled by their meaning, because
/// their code does much more than that.
Node *Lowering::standardCall(const CallExpr &E, const FunctionDecl &F,
                             Node *Result) {
  const std::string Name = F.getNameAsString();
  std::vector<const Expr *> Arguments(E.arg_begin(), E.arg_end());
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&E))
    Arguments.insert(Arguments.begin(), Member->getImplicitObjectArgument());
  if (Name == "is_constant_evaluated" &&
      !Context.getSourceManager().isInSystemHeader(E.getBeginLoc()))
    return opaque(Obstacle::UnsupportedCode,
                  "'is_constant_evaluated' is not modelled");
  if (Arguments.size() == 1 && E.isGLValue() &&
      isOneOf(Name, "move forward as_const move_if_noexcept"))
    return lower(Arguments[0]);
  if (Arguments.size() == 1 && isOneOf(Name, "addressof __addressof"))
    return lower(Arguments[0]);
  if (Name == "swap" && Arguments.size() == 2 &&
      swapsBytes(Context, F, Arguments[1]->getType()))
    return objects(Form::Swap, lower(Arguments[0]), lower(Arguments[1]),
                   Arguments[1]->getType());
  if (Name == "now" && Arguments.empty() && Result && isa<CXXMethodDecl>(F)) {
    Node *Time = clear(Result, *layoutOf(E.getType()));
    Time->FillsWithUnknown = true;
    return sequence({Time, ioCall(E, Name)});
  }
  if (isOneOf(Name, "operator<< flush") && isStream(E.getType()))
    return ioCall(E, Name);
  if (Node *Transfer =
          isa<CXXMemberCallExpr>(E) ? transferCall(E, Name) : nullptr)
    return Transfer;
  if (Node *Move = Arguments.size() == 2
                       ? moveAssignVector(E, *Arguments[0], *Arguments[1])
                       : nullptr)
    return Move;
  const bool Assigns = Name == "operator=" && Arguments.size() == 2 &&
                       Arguments[1]->isLValue() &&
                       isStandard(Arguments[1]->getType(), "vector");
  if (!isa<CXXMethodDecl>(F) || Arguments.empty() ||
      !(Assigns || isOneOf(Name, "end cend back")))
    return nullptr;
  // Both C++ libraries start a vector with its first and its past-the-end
  // pointer.
  const QualType Class = recordType(*llvm::cast<CXXMethodDecl>(F).getParent());
  if (!isStandard(Class, "vector") ||
      layoutOf(Class)->Size != int64_t{3} * ir::sizeOf(Pointer))
    return nullptr;
  const QualType ElementType =
      llvm::cast<ClassTemplateSpecializationDecl>(Class->getAsRecordDecl())
          ->getTemplateArgs()[0]
          .getAsType();
  const auto Element = uniformElementOf(*layoutOf(ElementType));
  if (!Element || ElementType->isBooleanType() ||
      !copiesAsBytes(Context, ElementType))
    return nullptr;
  const Variable *To = temporary(Context.VoidPtrTy);
  const Variable *From = temporary(Context.VoidPtrTy);
  const auto First = [&](const Variable *Vector) {
    return make(Form::Load, Pointer, {valueOf(Vector)});
  };
  const auto Bytes = [&](const Variable *Vector) {
    Node *End =
        binary(ir::Op::Add, valueOf(Vector), constant(ir::sizeOf(Pointer)));
    return binary(ir::Op::Subtract, make(Form::Load, Pointer, {End}),
                  First(Vector));
  };
  if (!Assigns) {
    // The end is computed from the first element, so that both have the same
    // root.
    Node *Size = sizeOf(ElementType);
    Node *Count =
        binary(ir::Op::Divide, convert(Bytes(To), Context.LongLongTy), Size);
    Node *End =
        binary(ir::Op::Add, First(To), binary(ir::Op::Multiply, Count, Size));
    return sequence({declare(To, {lower(Arguments[0])}),
                     Result ? make(Form::Assign, Pointer, {Result, End})
                            : binary(ir::Op::Subtract, End, Size)});
  }
  // Between vectors of one size, assignment copies the elements.
  return sequence(
      {declare(From, {lower(Arguments[1])}), declare(To, {lower(Arguments[0])}),
       make(Form::If, ir::Type::I32,
            {binary(ir::Op::NotEqual, Bytes(To), Bytes(From)),
             make(Form::Exit, ir::Type::I32), sequence({})}),
       make(Form::MoveBytes, *Element, {First(To), First(From), Bytes(From)}),
       valueOf(To)});
}

Node *Lowering::call(const CallExpr &E, Node *Result) {
  const FunctionDecl *F = E.getDirectCallee();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(F);
  // A qualified name, as in `Base::step()`, makes a virtual call direct.
  const auto *Named = dyn_cast<MemberExpr>(E.getCallee()->IgnoreParens());
  if (!F ||
      (Method && Method->isVirtual() && !(Named && Named->hasQualifier())))
    return indirectCall(E, Result);
  if (F->isNoReturn())
    return make(Form::Exit, ir::Type::I32);
  // A static member function may be named through an object.
  const auto *Through =
      dyn_cast<MemberExpr>(E.getCallee()->IgnoreParenImpCasts());
  if (!isa<CXXMemberCallExpr>(E) &&
      (Through ? Through->getBase() : E.getCallee())->HasSideEffects(Context))
    return opaque(Obstacle::UnsupportedCode,
                  "naming this function has side effects");
  const SourceManager &SM = Context.getSourceManager();
  Node *Modelled = isInCLibrary(*F, SM) ? libraryCall(E, *F) : nullptr;
  if (!Modelled && isInCLibrary(*F, SM))
    Modelled = complexCall(E, *F, Result);
  if (!Modelled && isInStd(*F) && SM.isInSystemHeader(F->getLocation()))
    Modelled = standardCall(E, *F, Result);
  if (Modelled)
    return Modelled;
  Nodes Arguments;
  if (Result)
    Arguments.push_back(Result);
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&E))
    Arguments.push_back(lower(Member->getImplicitObjectArgument()));
  for (const Expr *Argument : E.arguments())
    Arguments.push_back(argument(Argument));
  if (Method && Method->isTrivial() && Arguments.size() == 2 &&
      Method->getOverloadedOperator() == OO_Equal) {
    Node *Copy = make(Form::Copy, Pointer, Arguments);
    Copy->TypeLayout = layoutOf(E.getType());
    return Copy;
  }
  return invoke(*F, Arguments);
}

} // namespace stencilc::frontend
