// Lowering the calls that move numbers between the program and a file or a
// vector. Each becomes an IoCall that says which memory it touches, so that the
// user's loop can make it after the tiles have run (see model/Replay.h).
#include "frontend/ast/Lowering.h"

#include "frontend/ast/ClangVersion.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace stencilc::frontend {

/// The most numbers that one call reads ahead.
constexpr size_t MaxInputsOfCall = 16;

namespace {
/// A part of a format of `fscanf` that assigns one number.
struct ScanPiece {
  std::string Format;
  bool IsReal = false;
  int Bytes = 0;
};
} // namespace

/// Splits the format before each conversion that assigns. Returns nothing if it
/// has one that is not of a number.
static std::vector<ScanPiece> splitScanFormat(StringRef Format) {
  std::vector<ScanPiece> Pieces;
  size_t Start = 0;
  for (size_t At = Format.find('%'); At != StringRef::npos;
       At = Format.find('%', At + 1)) {
    const size_t Percent = At;
    At = Format.find_first_not_of("*0123456789lh", At + 1);
    if (At == StringRef::npos || !StringRef("dufegsc").contains(Format[At]))
      return {};
    const StringRef Options = Format.slice(Percent, At);
    if (Options.contains('*'))
      continue;
    const bool IsReal = StringRef("feg").contains(Format[At]);
    const size_t Longs = Options.count('l'), Shorts = Options.count('h');
    if (StringRef("sc").contains(Format[At]) || (IsReal && Longs > 1))
      return {};
    Pieces.push_back(
        {Format.slice(Start, At + 1).str(), IsReal, Longs ? 8 : 4 >> Shorts});
    Start = At + 1;
  }
  if (!Pieces.empty())
    Pieces.back().Format += Format.substr(Start);
  return Pieces;
}

Node *Lowering::transfer(Node::Transfer Moves, const std::string &Name,
                         ir::Type Type, Nodes Children) {
  Node *Call = make(Form::IoCall, Type, std::move(Children));
  Call->Name = Name;
  Call->Moves = Moves;
  if (Moves != Node::Transfer::ToVector) {
    Call->Stream = Call->Children.size() - 1;
    Call->StreamIsFile = Name != "write";
  }
  return Call;
}

/// `fread` of a few numbers, or `fscanf`. A step whose call would fail runs as
/// written, so the result is a constant.
Node *Lowering::inputCall(const CallExpr &E, const std::string &Name) {
  const bool Scans = Name == "fscanf";
  if (llvm::any_of(E.arguments(), [&](const Expr *Argument) {
        return Argument->HasSideEffects(Context);
      }))
    return nullptr;
  const auto TypeAt = [&](const Expr *Address) -> std::optional<ir::Type> {
    QualType T = Address->IgnoreParenCasts()->getType();
    T = Context.getBaseElementType(T->isPointerType() ? T->getPointeeType()
                                                      : T);
    return T->isArithmeticType() && !T->isBooleanType() ? scalarType(T)
                                                        : std::nullopt;
  };
  const Variable *File = temporary(Context.VoidPtrTy);
  Nodes Parts = {declare(File, {lower(E.getArg(Scans ? 0 : 3))})};
  const auto Read = [&](const Expr *Address, int64_t Offset, ir::Type T) {
    Node *Call = transfer(Node::Transfer::FromFile, Name, T, {valueOf(File)});
    Parts.push_back(
        make(Form::Assign, T,
             {binary(ir::Op::Add, lower(Address), constant(Offset)), Call}));
    return Call;
  };
  int64_t Result = 0;
  if (Scans) {
    const std::vector<ScanPiece> Pieces =
        splitScanFormat(E.getArg(1)->tryEvaluateString(Context).value_or(""));
    if (Pieces.empty() || Pieces.size() + 2 != E.getNumArgs())
      return nullptr;
    for (const auto &[Format, IsReal, Bytes] : Pieces) {
      const Expr *Address = E.getArg(2 + Result++);
      const auto T = TypeAt(Address);
      if (!T || isReal(*T) != IsReal || ir::sizeOf(*T) != Bytes ||
          !Address->IgnoreParenCasts()->getType()->isPointerType())
        return nullptr;
      Read(Address, 0, *T)->Format = Format;
    }
  } else {
    const auto T = TypeAt(E.getArg(0));
    const auto Size = E.getArg(1)->getIntegerConstantExpr(Context),
               Count = E.getArg(2)->getIntegerConstantExpr(Context);
    if (!T || !Size || !Count)
      return nullptr;
    Result = Count->getLimitedValue(INT32_MAX);
    const int64_t Bytes = Result * Size->getLimitedValue(INT32_MAX);
    if (Bytes == 0 || Bytes % ir::sizeOf(*T) != 0 ||
        Bytes / ir::sizeOf(*T) > int64_t{MaxInputsOfCall})
      return nullptr;
    for (int64_t Offset = 0; Offset < Bytes; Offset += ir::sizeOf(*T))
      Read(E.getArg(0), Offset, *T);
  }
  Parts.push_back(constant(Result, *scalarType(E.getType())));
  return sequence(Parts);
}

/// `push_back` of a number. What it does to the vector is not modelled.
Node *Lowering::appendCall(const CXXMemberCallExpr &E) {
  const auto *Class =
      dyn_cast<ClassTemplateSpecializationDecl>(E.getMethodDecl()->getParent());
  if (!Class || Class->getName() != "vector" || E.getNumArgs() != 1)
    return nullptr;
  const QualType Element = Class->getTemplateArgs()[0].getAsType();
  const CXXRecordDecl *Allocator =
      Class->getTemplateArgs()[1].getAsType()->getAsCXXRecordDecl();
  const Layout &Vector = *layoutOf(recordType(*Class));
  const Expr *Value = E.getArg(0);
  const int64_t Word = ir::sizeOf(Pointer);
  if (!Element->isArithmeticType() || Element->isBooleanType() ||
      !Value->getType()->isArithmeticType() || !Allocator ||
      !Allocator->isInStdNamespace() || Allocator->getName() != "allocator" ||
      Vector.Size != 3 * Word)
    return nullptr;
  const Variable *Object = temporary(Context.VoidPtrTy);
  const auto Member = [&](int64_t Offset) {
    return make(Form::Load, Pointer,
                {binary(ir::Op::Add, valueOf(Object), constant(Offset))});
  };
  Node *Changed = clear(valueOf(Object), Vector);
  Changed->FillsWithUnknown = true;
  // Both C++ libraries keep the start of the storage first, and its end last.
  const Variable *Result = temporary(Context.VoidPtrTy);
  Node *Call = transfer(Node::Transfer::ToVector,
                        E.getMethodDecl()->getNameAsString(), Pointer,
                        {Member(0), Member(2 * Word),
                         Value->isGLValue() ? load(*Value) : lower(Value)});
  return sequence({declare(Object, {lower(E.getImplicitObjectArgument())}),
                   declare(Result, {Call}), Changed, valueOf(Result)});
}

Node *Lowering::transferCall(const CallExpr &E, const std::string &Name) {
  const auto *Method = dyn_cast<CXXMemberCallExpr>(&E);
  const auto Count = [&](unsigned Argument) {
    return convert(lower(E.getArg(Argument)), Context.LongLongTy);
  };
  if (Method && isOneOf(Name, "push_back emplace_back"))
    return appendCall(*Method);
  if (Method && Name == "write" && E.getNumArgs() == 2 &&
      Method->getMethodDecl()->getParent()->getName() == "basic_ostream" &&
      E.getArg(0)->getType()->getPointeeType()->isCharType())
    return transfer(Node::Transfer::FromMemory, Name, Pointer,
                    {lower(E.getArg(0)), constant(1), Count(1),
                     lower(Method->getImplicitObjectArgument())});
  if (Method)
    return nullptr;
  if (Name == "fwrite" && E.getNumArgs() == 4)
    return transfer(
        Node::Transfer::FromMemory, Name, *scalarType(E.getType()),
        {lower(E.getArg(0)), Count(1), Count(2), lower(E.getArg(3))});
  if (Name == "fread" ? E.getNumArgs() == 4
                      : Name == "fscanf" && E.getNumArgs() > 2)
    return inputCall(E, Name);
  return nullptr;
}

/// A string literal with the same bytes, in which only words and simple
/// punctuation stand for themselves.
static std::string requoted(StringRef Bytes) {
  std::string Text = "\"";
  for (const unsigned char Byte : Bytes)
    if (llvm::isAlnum(Byte) || StringRef("%.=-+ ").contains(Byte))
      Text += Byte;
    else
      Text += {'\\', llvm::hexdigit(Byte >> 6), llvm::hexdigit(Byte >> 3 & 7),
               llvm::hexdigit(Byte & 7)};
  return Text + '"';
}

/// Whether the class is defined before all of the main file's own code.
static bool precedesMainFile(const Decl &Class, ASTContext &Context) {
  const SourceManager &SM = Context.getSourceManager();
  for (const Decl *D : Context.getTranslationUnitDecl()->decls())
    if (D->getLocation().isValid() && SM.isInMainFile(D->getLocation()))
      return SM.isBeforeInTranslationUnit(Class.getLocation(),
                                          D->getLocation());
  return false;
}

std::vector<std::string> Lowering::respell(const CallExpr &E,
                                           const std::string &Name) {
  std::vector<const Expr *> Arguments(E.arg_begin(), E.arg_end());
  if (const auto *Method = dyn_cast<CXXMemberCallExpr>(&E))
    Arguments.insert(Arguments.begin(), Method->getImplicitObjectArgument());
  const bool Inserts = Name == "operator<<";
  if (Inserts ? !IsMain ||
                    !precedesMainFile(*E.getType()->getAsRecordDecl(), Context)
              : !isOneOf(Name, "printf puts putchar fprintf fflush"))
    return {};
  std::vector<std::string> Text = {Inserts ? "(void)("
                                   : Name.starts_with('f')
                                       ? "(void)stencilc_" + Name + "("
                                       : "(void)__builtin_" + Name + "("};
  for (size_t Place = 0; Place < Arguments.size(); ++Place) {
    const Expr *Bare = Arguments[Place]->IgnoreParenImpCasts();
    const QualType T =
        Arguments[Place]->getType().getCanonicalType().getUnqualifiedType();
    const auto *Literal = dyn_cast<StringLiteral>(Bare);
    const auto *Named = dyn_cast<DeclRefExpr>(Bare);
    Text.back() += Place == 0 ? "" : Inserts ? " << " : ", ";
    if (Literal && Literal->isOrdinary()) {
      Text.back() += requoted(Literal->getString());
    } else if (Inserts && Named && isa<FunctionDecl>(Named->getDecl()) &&
               isOneOf(Named->getDecl()->getName(), "endl flush")) {
      Text.back() += "::std::" + Named->getDecl()->getNameAsString();
    } else if (Place == 0 && (Inserts || Name.starts_with('f'))) {
      Text.back() += Inserts ? "*(::std::ostream *)(" : "(void *)(";
      Text.emplace_back(")");
    } else if (T->isBuiltinType() && T->isArithmeticType()) {
      Text.back() += "(" + T.getAsString(Context.getPrintingPolicy()) + ")(";
      Text.emplace_back(")");
    } else {
      return {};
    }
  }
  Text.back() += ")";
  return Text;
}

} // namespace stencilc::frontend
