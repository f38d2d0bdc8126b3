#include "frontend/ast/Parse.h"

#include "frontend/ast/Lowering.h"
#include "frontend/ast/Macros.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Frontend/Utils.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace stencilc::frontend {
namespace {

class Action : public ASTFrontendAction {
public:
  explicit Action(Directives &Preprocessed) : Preprocessed(Preprocessed) {}

private:
  bool BeginSourceFileAction(CompilerInstance &Compiler) override {
    record(Compiler.getPreprocessor(), Preprocessed);
    // The later callbacks run first, so the record has the build's macros.
    poseAsCompiler(Compiler.getPreprocessor());
    return true;
  }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ASTConsumer>();
  }

  Directives &Preprocessed;
};

std::vector<std::string> commandFor(const Source &From) {
  std::vector<std::string> Words = {"clang", "-fsyntax-only", "-resource-dir",
                                    STENCILC_CLANG_RESOURCES};
  llvm::append_range(Words, From.Flags);
  // GCC accepts the old C that Clang rejects under these warnings.
  Words.insert(Words.end(),
               {"-Wno-everything", "-Wno-implicit-function-declaration",
                "-Wno-implicit-int", "-Wno-int-conversion",
                "-Wno-incompatible-function-pointer-types",
                "-Wno-return-mismatch", "-fbracket-depth=2048", From.Path});
  return Words;
}

void forEachDefinition(const DeclContext &Scope,
                       llvm::function_ref<void(const FunctionDecl &)> Visit) {
  const SourceManager &SM = Scope.getParentASTContext().getSourceManager();
  for (const Decl *D : Scope.decls()) {
    if (SM.isInSystemHeader(D->getLocation()))
      continue;
    if (const auto *Friend = dyn_cast<FriendDecl>(D))
      D = Friend->getFriendDecl();
    if (const auto *Template = dyn_cast_or_null<TemplateDecl>(D))
      D = Template->getTemplatedDecl();
    if (const auto *F = dyn_cast_or_null<FunctionDecl>(D)) {
      if (F->doesThisDeclarationHaveABody() && F->getBody())
        Visit(*F);
    } else if (const auto *Inner = dyn_cast_or_null<DeclContext>(D)) {
      forEachDefinition(*Inner, Visit);
    }
  }
}

/// Whether code that was read without OpenMP could mean something else with it.
/// A plain `parallel for` with private temporaries does not.
bool changesMeaning(const Pragma &P) {
  constexpr StringRef Neutral[] = {
      "parallel", "for",     "simd",      "schedule",    "collapse",
      "shared",   "private", "reduction", "proc_bind",   "num_threads",
      "safelen",  "simdlen", "aligned",   "nontemporal", "if"};
  return (P.Clauses[0].Name != "parallel" && P.Clauses[0].Name != "simd") ||
         (P.Clauses[0].Name == "parallel" &&
          (P.Clauses.size() == 1 || P.Clauses[1].Name != "for")) ||
         llvm::any_of(P.Clauses, [&](const Clause &C) {
           return !llvm::is_contained(Neutral, C.Name) &&
                  !(C.Name == "default" &&
                    (llvm::is_contained(C.Arguments, "none") ||
                     llvm::is_contained(C.Arguments, "shared")));
         });
}

/// The main file's tokens as written, without its comments and its layout.
std::string tokensOf(const SourceManager &SM, const LangOptions &Language) {
  const FileID Main = SM.getMainFileID();
  Lexer Raw(Main, SM.getBufferOrFake(Main), SM, Language);
  std::string Tokens;
  Token Next;
  for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);
       Raw.LexFromRawLexer(Next))
    Tokens.append(Lexer::getSpelling(Next, SM, Language)).append(" ");
  return Tokens;
}

/// What Clang makes of a source.
struct ClangAst {
  ClangAst(const Source &From, bool Color)
      : Path(From.Path), Errors(Diagnostics), Parser(Preprocessed) {
    Preprocessed.OpenMP = From.Meaning.OpenMP;
    Preprocessed.OpenMPSimd = From.Meaning.OpenMPSimd;
    Preprocessed.OpenACC = From.Meaning.OpenACC;
    const std::vector<std::string> Words = commandFor(From);
    std::vector<const char *> Arguments;
    Arguments.reserve(Words.size());
    for (const std::string &Word : Words)
      Arguments.push_back(Word.c_str());
    CreateInvocationOptions Options;
    Options.VFS = llvm::vfs::createPhysicalFileSystem().release();
    if (!From.Directory.empty() &&
        Options.VFS->setCurrentWorkingDirectory(From.Directory)) {
      Errors << "error: cannot enter '" << From.Directory << "'\n";
      return;
    }
    // Clang's driver reports an error for flags that only GCC knows, which is
    // ignored.
    Options.RecoverOnError = true;
    Options.Diags = CompilerInstance::createDiagnostics(
        new DiagnosticOptions, new IgnoringDiagConsumer);
    std::shared_ptr Invocation = createInvocation(Arguments, Options);
    if (!Invocation || Invocation->getFrontendOpts().Inputs.size() != 1) {
      Errors << "error: cannot read '" << Path << "' as C or C++\n";
      return;
    }
    Invocation->getFrontendOpts().DisableFree = false;
    if (!From.Meaning.Predefined.empty())
      addIdentityMacros(From.Meaning, Invocation->getPreprocessorOpts());
    Invocation->getDiagnosticOpts().ShowColors = Color;
    Errors.enable_colors(Color);
    Compiler.setInvocation(Invocation);
    Compiler.createDiagnostics(
        new TextDiagnosticPrinter(Errors, &Compiler.getDiagnosticOpts()));
    Compiler.createFileManager(Options.VFS);
    Begun =
        Compiler.createTarget() &&
        Parser.BeginSourceFile(Compiler, Compiler.getFrontendOpts().Inputs[0]);
    if (!Begun)
      return;
    llvm::consumeError(Parser.Execute());
    IsValid = !Compiler.getDiagnostics().hasErrorOccurred();
  }

  ~ClangAst() {
    if (Begun)
      Parser.EndSourceFile();
  }

  std::string Path;
  std::string Diagnostics;
  llvm::raw_string_ostream Errors;
  Directives Preprocessed;
  CompilerInstance Compiler;
  Action Parser;
  bool Begun = false, IsValid = false;
};

std::shared_ptr<ClangAst> parseSource(const Source &From, bool Color) {
  auto Parsed = std::make_shared<ClangAst>(From, Color);
  if (Parsed->IsValid || From.Meaning.Predefined.empty())
    return Parsed;
  // Text that is meant for GCC alone may be beyond Clang. The macro checks then
  // tell whether Clang's own reading is the same for the loops.
  Source AsClang = From;
  AsClang.Meaning.Predefined.clear();
  return std::make_shared<ClangAst>(AsClang, Color);
}

class ClangUnit : public TranslationUnit {
public:
  ClangUnit(std::shared_ptr<ClangAst> Parsed, const Source &From, bool IsMain,
            Linker &Shared)
      : Ast(std::move(Parsed)), Preprocessed(Ast->Preprocessed),
        Compiler(Ast->Compiler) {
    if (!Ast->IsValid)
      return;
    Lower.emplace(Compiler.getASTContext(), Preprocessed, Shared,
                  IsMain ? From.Path : From.key(), IsMain);
    if (IsMain)
      findLoops();
  }

  void describe(ParsedFile &Into) override {
    Into.Path = Ast->Path;
    Into.BadPragma = Preprocessed.BadPragma;
    Into.Failed = !Lower || Preprocessed.BadPragma;
    Into.Diagnostics = Ast->Diagnostics;
    if (Into.Failed)
      return;
    const SourceManager &SM = Compiler.getSourceManager();
    Into.Text = SM.getBufferData(SM.getMainFileID()).str();
    Into.Identity = Ast->Path + " " + tokensOf(SM, Compiler.getLangOpts());
    Into.IsCxx = isCxx();
    Into.Macros = userMacros(Preprocessed);
    Into.Edits = hidePragmas(Preprocessed);
  }

  std::vector<FoundLoop> loops() override { return Loops; }
  std::vector<std::string> files() override { return Preprocessed.Files; }

  bool hasParsed() const override { return Lower.has_value(); }
  bool isCxx() const override { return Compiler.getLangOpts().CPlusPlus; }

  std::function<void(Function &)>
  definitionOf(const std::string &Name, const std::string &LinkName) override {
    std::function<void(Function &)> Define;
    if (!Lower)
      return Define;
    ASTContext &Context = Compiler.getASTContext();
    forEachDefinition(
        *Context.getTranslationUnitDecl(), [&](const FunctionDecl &F) {
          if (!F.isDependentContext() &&
              (Name.empty() || F.getNameAsString() == Name) && !F.isWeak() &&
              !F.isVariadic() &&
              Context.GetGVALinkageForFunction(&F) == GVA_StrongExternal &&
              Lower->linkName(F) == LinkName)
            Define = [this, &F](Function &Into) { Lower->define(F, Into); };
        });
    return Define;
  }

  std::vector<MacroInput> macroInputs() override {
    std::vector<MacroInput> Inputs = inputsOf(Preprocessed, Lower->Ranges);
    llvm::append_range(Inputs,
                       targetInputs(Preprocessed, Lower->UsesPlainChar));
    if (llvm::any_of(Preprocessed.Pragmas, [&](const Pragma &P) {
          return !Preprocessed.OpenMP && P.Name == "omp" && changesMeaning(P);
        }))
      Inputs.push_back({"_OPENMP", false, {}});
    return Inputs;
  }

private:
  void findLoops() {
    forEachDefinition(
        *Compiler.getASTContext().getTranslationUnitDecl(),
        [&](const FunctionDecl &F) { findLoops(*F.getBody(), F, false); });
    DiagnosticsEngine &Engine = Compiler.getDiagnostics();
    for (const Pragma &P : Preprocessed.Pragmas)
      if (P.Name == "stencil" && !Claimed.contains(&P)) {
        Preprocessed.BadPragma = true;
        Engine.Report(
            P.Range.getBegin(),
            Engine.getCustomDiagID(DiagnosticsEngine::Error,
                                   "'#pragma stencil' must stand just "
                                   "before a 'for', 'while' or 'do' "
                                   "loop"));
      }
  }

  bool isInScop(SourceLocation At) const {
    const auto Number = Preprocessed.TokenNumber.find(At);
    bool Inside = false;
    for (const Pragma &P : Preprocessed.Pragmas)
      if (P.Name.ends_with("scop") &&
          Number != Preprocessed.TokenNumber.end() &&
          P.NextToken <= Number->second)
        Inside = P.Name == "scop";
    return Inside;
  }

  void findLoops(const Stmt &S, const FunctionDecl &Within, bool InMarked) {
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S)) {
      FoundLoop Loop;
      Loop.Where = locate(Preprocessed, S.getBeginLoc());
      if (!InMarked && isInScop(S.getBeginLoc()))
        Loop.By = FoundLoop::Mark::Scop;
      for (const Pragma *P : pragmasBefore(Preprocessed, S.getBeginLoc()))
        if (P->Name == "stencil") {
          Claimed.insert(P);
          Loop.By = FoundLoop::Mark::Stencil;
          llvm::append_range(Loop.Clauses, P->Clauses);
        }
      Loop.Text = {offsetOf(Preprocessed, S.getBeginLoc()).value_or(0),
                   offsetOf(Preprocessed, S.getEndLoc()).value_or(0)};
      Loop.Lower = [this, &S, &Within] { return Lower->loop(S, Within); };
      InMarked |= Loop.By != FoundLoop::Mark::None;
      Loops.push_back(std::move(Loop));
    }
    const auto *Lambda = dyn_cast<LambdaExpr>(&S);
    for (const Stmt *Child : S.children())
      if (Child)
        findLoops(*Child, Lambda ? *Lambda->getCallOperator() : Within,
                  InMarked);
  }

  std::shared_ptr<ClangAst> Ast;
  Directives &Preprocessed;
  CompilerInstance &Compiler;
  std::optional<Lowering> Lower; ///< Set if the file parsed.
  std::vector<FoundLoop> Loops;
  std::set<const Pragma *> Claimed;
};

} // namespace

struct ParseCache {
  std::map<std::string, std::shared_ptr<ClangAst>> ByKey;
};

std::shared_ptr<ParseCache> makeParseCache() {
  return std::make_shared<ParseCache>();
}

std::unique_ptr<TranslationUnit> parseUnit(const Source &From, bool IsMain,
                                           const Request &Input,
                                           Linker &Shared) {
  std::shared_ptr<ClangAst> Own;
  std::shared_ptr<ClangAst> &Ast =
      Input.Parsed ? Input.Parsed->ByKey[From.key()] : Own;
  if (!Ast)
    Ast = parseSource(From, Input.ColorDiagnostics);
  return std::make_unique<ClangUnit>(Ast, From, IsMain, Shared);
}

} // namespace stencilc::frontend
