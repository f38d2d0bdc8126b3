#include "frontend/ast/Templates.h"

#include "frontend/ast/ClangVersion.h"
#include "ir/Text.h"

#include "clang/AST/ASTLambda.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/QualTypeNames.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace stencilc::frontend {
namespace {

struct DefinitionWalk {
  const SourceManager &SM;
  llvm::function_ref<void(const FunctionDecl &)> Visit;
  std::set<const Decl *> Seen{};

  void walk(const Decl *D) {
    if (!D || !Seen.insert(D).second || SM.isInSystemHeader(D->getLocation()))
      return;
    if (const auto *Friend = dyn_cast<FriendDecl>(D))
      return walk(Friend->getFriendDecl());
    if (const auto *Template = dyn_cast<TemplateDecl>(D))
      walk(Template->getTemplatedDecl());
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(D))
      for (const FunctionDecl *Each : Template->specializations())
        walk(Each);
    if (const auto *Template = dyn_cast<ClassTemplateDecl>(D))
      for (const CXXRecordDecl *Each : Template->specializations())
        walk(Each->getDefinition());
    if (const auto *F = dyn_cast<FunctionDecl>(D)) {
      if (F->doesThisDeclarationHaveABody() && F->getBody())
        Visit(*F);
    } else if (const auto *Scope = dyn_cast<DeclContext>(D)) {
      for (const Decl *Inner : Scope->decls())
        walk(Inner);
    }
  }
};

/// Adds the instantiated functions whose body starts at `Brace`: `F` itself, or
/// lambdas in it.
void addWithBodyAt(SourceLocation Brace, const FunctionDecl &F,
                   std::set<const FunctionDecl *> &Into) {
  const Stmt *Body = F.getBody();
  if (!Body || F.isDependentContext() ||
      !F.getASTContext().getSourceManager().isPointWithin(
          Brace, Body->getBeginLoc(), Body->getEndLoc()))
    return;
  if (Body->getBeginLoc() == Brace) {
    Into.insert(&F);
    return;
  }
  for (std::vector Pending = {Body}; !Pending.empty();) {
    const Stmt *Next = Pending.back();
    Pending.pop_back();
    if (const auto *Lambda = dyn_cast_or_null<LambdaExpr>(Next))
      for (const FunctionDecl *Each : callOperatorsOf(*Lambda))
        addWithBodyAt(Brace, *Each, Into);
    if (Next)
      llvm::append_range(Pending, Next->children());
  }
}

/// The template arguments of a function and of what encloses it, each by the
/// text that stands for it in the function's body.
using NamedArguments = std::map<std::string, TemplateArgument>;

void addOwnArguments(const FunctionDecl &F, NamedArguments &Into) {
  const FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
  const FunctionTemplateDecl *Template =
      Pattern ? Pattern->getDescribedFunctionTemplate() : nullptr;
  if (Template && F.getTemplateSpecializationArgs())
    for (const auto &[Parameter, Argument] :
         llvm::zip(*Template->getTemplateParameters(),
                   F.getTemplateSpecializationArgs()->asArray()))
      if (Parameter->getIdentifier() && !Parameter->isImplicit())
        Into.emplace(Parameter->getName(), Argument);
}

NamedArguments namedArgumentsOf(const FunctionDecl &F) {
  NamedArguments Named;
  for (const DeclContext *Scope = &F; Scope; Scope = Scope->getParent())
    if (const auto *Outer = dyn_cast<FunctionDecl>(Scope))
      addOwnArguments(*Outer, Named);
    else if (const auto *Class =
                 dyn_cast<ClassTemplateSpecializationDecl>(Scope))
      Named.emplace(Class->getName(), recordType(*Class));
  // The type of an `auto` parameter has no name of its own.
  const FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
  if (Pattern && llvm::none_of(Pattern->parameters(), [](const ParmVarDecl *P) {
        return P->isParameterPack();
      }))
    for (const auto &[Written, Own] :
         llvm::zip(Pattern->parameters(), F.parameters()))
      if (const FunctionTemplateDecl *Template =
              Pattern->getDescribedFunctionTemplate();
          Template && Template->isAbbreviated() && Written->getIdentifier() &&
          Written->getType()->isDependentType())
        Named.emplace(ir::cat("decltype(", Written->getName().str(), ")"),
                      Own->getType().getCanonicalType());
  return Named;
}

/// Where a template argument can be written out, from best to worst.
enum class Nameable { InBody, AtEndOfFile, Nowhere };

struct ArgumentNamer {
  const SourceManager &SM;
  SourceLocation Brace;

  Nameable of(const Decl *D) const {
    if (isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(D))
      return Nameable::InBody;
    const auto *Tag = dyn_cast<TagDecl>(D);
    if (!Tag || !Tag->getIdentifier() || Tag->getAccess() == AS_private ||
        Tag->getAccess() == AS_protected)
      return Nameable::Nowhere;
    Nameable Worst = of(cast<Decl>(Tag->getDeclContext()));
    if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(Tag)) {
      D = Class->getSpecializedTemplate();
      for (const TemplateArgument &Each : Class->getTemplateArgs().asArray())
        Worst = std::max(Worst, of(Each));
    }
    const bool IsEarlier = SM.isBeforeInTranslationUnit(
        SM.getExpansionLoc(D->getCanonicalDecl()->getLocation()), Brace);
    return std::max(Worst,
                    IsEarlier ? Nameable::InBody : Nameable::AtEndOfFile);
  }

  Nameable of(QualType T) const {
    if (T->isPointerType() || T->isReferenceType())
      return of(T->getPointeeType());
    if (T->isConstantArrayType())
      return of(T->getAsArrayTypeUnsafe()->getElementType());
    if (const TagDecl *Tag = T->getAsTagDecl())
      return of(Tag);
    return T->isBuiltinType() && !T->isNullPtrType() ? Nameable::InBody
                                                     : Nameable::Nowhere;
  }

  Nameable of(const TemplateArgument &Argument) const {
    switch (Argument.getKind()) {
    case TemplateArgument::Type:
      return of(Argument.getAsType());
    case TemplateArgument::Integral:
      return of(Argument.getIntegralType());
    case TemplateArgument::Pack: {
      Nameable Worst = Nameable::InBody;
      for (const TemplateArgument &Each : Argument.pack_elements())
        Worst = std::max(Worst, of(Each));
      return Worst;
    }
    default:
      return Nameable::Nowhere;
    }
  }
};

/// Whether compilers instantiate its body at the end of the file, and not at
/// its first use.
bool isInstantiatedLast(const FunctionDecl &F) {
  const DeclContext *Scope = &F;
  for (; isLambdaCallOperator(Scope); Scope = Scope->getParent()->getParent())
    if (isGenericLambdaCallOperatorSpecialization(cast<CXXMethodDecl>(Scope)))
      return false;
  const auto *Outer = dyn_cast<FunctionDecl>(Scope);
  return Outer && !Outer->isConstexpr() &&
         !Outer->getDeclaredReturnType()->getContainedDeducedType() &&
         Outer->getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
}

/// The test that `Name` stands for the argument; empty if there is none.
std::string testOf(const std::string &Name, const TemplateArgument &Argument,
                   const FunctionDecl &F, Instantiation &Into) {
  const ASTContext &Context = F.getASTContext();
  if (Argument.getKind() == TemplateArgument::Integral &&
      Argument.getAsIntegral().getBitWidth() <= 64)
    return ir::cat(
        "(unsigned long long)", Name,
        " == ", Argument.getAsIntegral().extOrTrunc(64).getZExtValue(), "ULL");
  if (Argument.getKind() != TemplateArgument::Type)
    return "";
  const Nameable Where =
      ArgumentNamer{Context.getSourceManager(), F.getBody()->getBeginLoc()}.of(
          Argument);
  if (Where == Nameable::Nowhere || (Where == Nameable::AtEndOfFile &&
                                     !(Into.IsShared && isInstantiatedLast(F))))
    return "";
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  const std::string Type = TypeName::getFullyQualifiedName(
      Argument.getAsType().getCanonicalType(), Context, Policy,
      /*WithGlobalNsPrefix=*/true);
  if (Where == Nameable::InBody)
    return ir::cat("__is_same_as(", Name, ", ", Type, ")");
  const std::string Trait =
      "stencilc_is_" +
      llvm::utohexstr(llvm::xxh3_64bits(Type), /*LowerCase=*/true);
  Into.Declarations.insert(
      ir::cat("extern \"C++\" { template <class> struct ", Trait,
              " { static const bool stencilc_value = false; }; }\n"));
  Into.Definitions.insert(
      ir::cat("template <> struct ", Trait, "< ", Type,
              " > { static const bool stencilc_value = true; };\n"));
  return ir::cat(Trait, "<", Name, ">::stencilc_value");
}

/// Why a second copy of the statement would not mean the same.
std::optional<std::string> whyNotCopied(const Stmt &S) {
  if (isa<LabelStmt>(S))
    return "a label";
  if (const auto *Group = dyn_cast<DeclStmt>(&S))
    for (const Decl *D : Group->decls())
      if (const auto *Var = dyn_cast<VarDecl>(D);
          Var && Var->isStaticLocal() && !Var->isConstexpr())
        return "a static variable";
  for (const Stmt *Child : S.children())
    if (auto Why = Child ? whyNotCopied(*Child) : std::nullopt)
      return Why;
  return std::nullopt;
}

bool changesMacros(StringRef Text) {
  return llvm::any_of(llvm::split(Text, '\n'), [](StringRef Line) {
    Line = Line.ltrim();
    return Line.consume_front("#") &&
           isOneOf(Line.ltrim().take_while(llvm::isAlpha),
                   "define undef include line");
  });
}

} // namespace

void forEachDefinition(const ASTContext &Context,
                       llvm::function_ref<void(const FunctionDecl &)> Visit) {
  DefinitionWalk Walk{Context.getSourceManager(), Visit};
  for (const Decl *D : Context.getTranslationUnitDecl()->decls())
    Walk.walk(D);
}

std::vector<const FunctionDecl *> callOperatorsOf(const LambdaExpr &Lambda) {
  std::vector<const FunctionDecl *> Operators = {Lambda.getCallOperator()};
  if (const FunctionTemplateDecl *Generic = Lambda.getDependentCallOperator())
    for (const FunctionDecl *Each : Generic->specializations())
      if (Each->getBody())
        Operators.push_back(Each);
  return Operators;
}

bool isExported(const FunctionDecl &F) {
  const GVALinkage Linkage = F.getASTContext().GetGVALinkageForFunction(&F);
  return Linkage == GVA_StrongExternal ||
         (Linkage == GVA_StrongODR && F.isTemplateInstantiation());
}

bool isInstantiated(const FunctionDecl &F) {
  for (const DeclContext *Scope = &F; Scope; Scope = Scope->getParent())
    if (const auto *Outer = dyn_cast<FunctionDecl>(Scope);
        Outer && Outer->isTemplateInstantiation())
      return true;
  return false;
}

std::variant<Instantiation, std::string>
instantiationOf(const FunctionDecl &F, const Directives &Preprocessed) {
  const Stmt &Body = *F.getBody();
  const std::optional<TextSite> Site =
      siteOf(Preprocessed, Body.getSourceRange(), false);
  if (!Site || !isa<CompoundStmt>(Body) || Body.getBeginLoc().isMacroID() ||
      Body.getEndLoc().isMacroID())
    return "the template's body is not a block in the file's own text";
  std::set<const FunctionDecl *> Others;
  forEachDefinition(F.getASTContext(), [&](const FunctionDecl &Each) {
    addWithBodyAt(Body.getBeginLoc(), Each, Others);
  });
  if (!Others.erase(&F))
    return "not all the template's instantiations can be found";
  Instantiation Result{
      .Begin = Site->FirstToken,
      .End = Site->Text.End,
      .Line = F.getASTContext().getSourceManager().getPresumedLineNumber(
          Body.getBeginLoc()),
      .EndLine = Site->EndLine,
      .IsShared = !Others.empty()};
  std::vector<std::string> Tests;
  for (const auto &[Name, Argument] : namedArgumentsOf(F)) {
    const std::string Test = testOf(Name, Argument, F, Result);
    if (Test.empty())
      continue;
    Tests.push_back(Test);
    for (auto Other = Others.begin(); Other != Others.end();) {
      const NamedArguments Its = namedArgumentsOf(**Other);
      Other = Its.contains(Name) && !Its.at(Name).structurallyEquals(Argument)
                  ? Others.erase(Other)
                  : std::next(Other);
    }
  }
  if (!Others.empty())
    return "two instantiations differ only in an argument that cannot be "
           "written out, such as a lambda's type";
  Result.Test = Tests.empty() ? "true" : ir::join(Tests, " && ");
  if (!Result.IsShared)
    return Result;
  // A discarded branch of an `if constexpr` is only in the template.
  const FunctionDecl *Pattern = F.getTemplateInstantiationPattern();
  std::optional<std::string> Obstacle =
      whyNotCopied(Pattern && Pattern->getBody() ? *Pattern->getBody() : Body);
  if (changesMacros(
          StringRef(Preprocessed.Flat.Text).slice(Result.Begin, Result.End)))
    Obstacle = "a directive that defines or includes something";
  if (Obstacle)
    return "the template has several instantiations, and its body has " +
           *Obstacle;
  return Result;
}

} // namespace stencilc::frontend
