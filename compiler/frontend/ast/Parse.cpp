#include "frontend/ast/Parse.h"

#include "frontend/ast/ClangVersion.h"
#include "frontend/ast/Headers.h"
#include "frontend/ast/IdlePragmas.h"
#include "frontend/ast/Lowering.h"
#include "frontend/ast/Macros.h"
#include "frontend/ast/Outliner.h"
#include "frontend/ast/Templates.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace stencilc::frontend {
namespace {

class Action : public ASTFrontendAction {
public:
  explicit Action(Directives &Preprocessed) : Preprocessed(Preprocessed) {}

private:
  bool BeginSourceFileAction(CompilerInstance &Compiler) override {
    record(Compiler.getPreprocessor(), Preprocessed);
    watchForMisspeltPragmas(Compiler.getPreprocessor(), Preprocessed);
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
                                    clangResources()};
  llvm::append_range(Words, From.Flags);
  // GCC accepts the old C that Clang rejects under these warnings.
  Words.insert(Words.end(),
               {"-Wno-everything", "-Wno-implicit-function-declaration",
                "-Wno-implicit-int", "-Wno-int-conversion",
                "-Wno-incompatible-function-pointer-types",
                "-Wno-return-mismatch", "-fbracket-depth=2048", From.Path});
  return Words;
}

/// Whether a header defines the function, and this file makes no code for it.
bool isUnusedInHeader(const FunctionDecl &F) {
  const ASTContext &Context = F.getASTContext();
  const SourceManager &SM = Context.getSourceManager();
  if (SM.isWrittenInMainFile(SM.getExpansionLoc(F.getBody()->getBeginLoc())))
    return false;
  if (F.isDependentContext())
    return true;
  if (const auto *Outer =
          dyn_cast_or_null<FunctionDecl>(F.getParentFunctionOrMethod()))
    return Outer->getBody() && isUnusedInHeader(*Outer);
  return !F.isUsed() && !F.hasAttr<ConstructorAttr>() && !isExported(F);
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
    Options.Diags = new DiagnosticsEngine(
        new DiagnosticIDs, asArgument(Compiler.getDiagnosticOpts()),
        new IgnoringDiagConsumer);
    const auto Invocation = createInvocation(Arguments, Options);
    if (!Invocation || Invocation->getFrontendOpts().Inputs.size() != 1) {
      Errors << "error: cannot read '" << Path << "' as C or C++\n";
      return;
    }
    Invocation->getFrontendOpts().DisableFree = false;
    if (!From.Meaning.Predefined.empty())
      addIdentityMacros(From.Meaning, Invocation->getPreprocessorOpts());
    Invocation->getDiagnosticOpts().ShowColors = Color;
    Errors.enable_colors(Color);
    Options.Diags.reset();
    Compiler.getInvocation() = *Invocation;
    connect(Compiler, Options.VFS, Errors);
    Begun =
        Compiler.createTarget() &&
        Parser.BeginSourceFile(Compiler, Compiler.getFrontendOpts().Inputs[0]);
    if (!Begun)
      return;
    llvm::consumeError(Parser.Execute());
    Preprocessed.Flat.build(Compiler.getSourceManager(), From.Meaning);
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
    Into.Text = Preprocessed.Flat.Text;
    Into.Includes = Preprocessed.Flat.Includes;
    Into.Identity = Ast->Path + " " + tokensOf(SM, Compiler.getLangOpts());
    Into.IsCxx = isCxx();
    Into.Macros = userMacros(Preprocessed);
    Into.Edits = hidePragmas(Preprocessed);
    Into.IdlePragmas = misplacedPragmas(Preprocessed, Claimed);
  }

  std::vector<FoundLoop> loops() override { return Loops; }
  std::vector<Scop> scops() override { return scopsOf(Preprocessed); }
  std::vector<std::string> files() override { return Preprocessed.Files; }

  bool hasParsed() const override { return Lower.has_value(); }
  bool isCxx() const override { return Compiler.getLangOpts().CPlusPlus; }

  std::function<void(Function &)>
  definitionOf(const std::string &LinkName) override {
    std::function<void(Function &)> Define;
    if (!Lower)
      return Define;
    ASTContext &Context = Compiler.getASTContext();
    if (Exported.empty())
      forEachDefinition(Context, [&](const FunctionDecl &F) {
        if (!F.isDependentContext() && !F.isWeak() && !F.isVariadic() &&
            isExported(F))
          Exported[Lower->linkName(F)] = &F;
      });
    if (const auto Entry = Exported.find(LinkName); Entry != Exported.end())
      Define = [this, F = Entry->second](Function &Into) {
        Lower->define(*F, Into);
      };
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

  void markOnly(const ir::Location &Where) {
    for (FoundLoop &Each : Loops) {
      const bool IsIt =
          std::tie(Where.Line, Where.Column, Where.File) ==
          std::tie(Each.Where.Line, Each.Where.Column, Each.Where.File);
      Each.By = IsIt ? FoundLoop::Mark::Stencil : FoundLoop::Mark::None;
      Each.Clauses.clear();
    }
  }

  void addOutline(outline::File &Into) {
    for (const FoundLoop &Each : Loops)
      if (Each.By != FoundLoop::Mark::None)
        Into.Marked.push_back(Each.Where);
    outlineFunctions(Compiler.getASTContext(), Preprocessed, Into);
  }

private:
  void findLoops() {
    forEachDefinition(Compiler.getASTContext(), [&](const FunctionDecl &F) {
      findLoops(*F.getBody(), F, false);
    });
    // A template's own text counts only to say that it has no instantiation.
    std::erase_if(Loops, [&](const FoundLoop &Loop) {
      return Loop.IsInPattern && Instantiated.contains(Loop.Text.Begin);
    });
    std::ranges::stable_sort(
        Loops, {}, [](const FoundLoop &Loop) { return Loop.Text.Begin; });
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
      Loop.IsInPattern = Within.isDependentContext();
      if (!Loop.IsInPattern)
        Instantiated.insert(Loop.Text.Begin);
      if (!isUnusedInHeader(Within))
        Loops.push_back(std::move(Loop));
    }
    const auto *Lambda = dyn_cast<LambdaExpr>(&S);
    if (Lambda)
      for (const FunctionDecl *Each : callOperatorsOf(*Lambda))
        if (Each->getBody())
          findLoops(*Each->getBody(), *Each, InMarked);
    for (const Stmt *Child : S.children())
      if (Child && !(Lambda && Child == Lambda->getBody()))
        findLoops(*Child, Within, InMarked);
  }

  std::shared_ptr<ClangAst> Ast;
  Directives &Preprocessed;
  CompilerInstance &Compiler;
  std::optional<Lowering> Lower; ///< Set if the file parsed.
  std::vector<FoundLoop> Loops;
  std::set<const Pragma *> Claimed;
  std::set<size_t> Instantiated; ///< The offsets of loops that are compiled.
  /// What `definitionOf` can give, by linkage name.
  std::map<std::string, const FunctionDecl *> Exported;
};

} // namespace

struct ParseCache {
  /// Each is a ClangAst, which only this file can name.
  std::map<std::string, std::shared_ptr<void>> ByKey;
};

std::shared_ptr<ParseCache> makeParseCache() {
  return std::make_shared<ParseCache>();
}

std::unique_ptr<TranslationUnit> parseUnit(const Source &From, bool IsMain,
                                           const Request &Input,
                                           Linker &Shared) {
  std::shared_ptr<void> Own;
  std::shared_ptr<void> &Ast =
      Input.Parsed ? Input.Parsed->ByKey[From.key()] : Own;
  if (!Ast)
    Ast = parseSource(From, Input.ColorDiagnostics);
  auto Unit = std::make_unique<ClangUnit>(
      std::static_pointer_cast<ClangAst>(Ast), From, IsMain, Shared);
  if (Input.Supposed)
    Unit->markOnly(Input.Supposed->Where);
  return Unit;
}

outline::File outline::read(const Source &From) {
  File Result{From.Directory, From.Path};
  if (!From.Unreadable.empty()) {
    Result.Errors = From.Unreadable;
    return Result;
  }
  const std::shared_ptr<ClangAst> Ast = parseSource(From, /*Color=*/false);
  Linker Unused;
  if (Ast->IsValid)
    ClangUnit(Ast, From, /*IsMain=*/true, Unused).addOutline(Result);
  else
    Result.Errors = Ast->Diagnostics;
  return Result;
}

} // namespace stencilc::frontend
