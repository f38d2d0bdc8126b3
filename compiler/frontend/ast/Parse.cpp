#include "frontend/ast/Parse.h"

#include "frontend/ast/Lowering.h"
#include "frontend/ast/Macros.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Frontend/Utils.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace stencilc::frontend {
namespace {

class Action : public ASTFrontendAction {
public:
  explicit Action(Directives &Seen) : Seen(Seen) {}

private:
  bool BeginSourceFileAction(CompilerInstance &Compiler) override {
    record(Compiler.getPreprocessor(), Seen);
    return true;
  }
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<ASTConsumer>();
  }

  Directives &Seen;
};

/// OpenMP is off in the parse, so that a sweep is a plain loop with a pragma
/// before it; only its macro is as the user's compiler has it.
std::vector<std::string> commandFor(const Source &From, Directives &Seen) {
  std::vector<std::string> Words = {"clang", "-fsyntax-only", "-resource-dir",
                                    STENCILC_CLANG_RESOURCES};
  for (const std::string &Flag : From.Flags) {
    if (Flag == "-fopenmp" || Flag.starts_with("-fopenmp=") ||
        Flag == "-fno-openmp")
      Seen.OpenMP = Flag != "-fno-openmp";
    else if (Flag == "-fopenacc")
      Seen.OpenACC = true;
    else if (!Flag.starts_with("-fopenmp") && !Flag.starts_with("-Werror") &&
             Flag != "-pedantic-errors")
      Words.push_back(Flag);
  }
  if (Seen.OpenMP)
    Words.emplace_back("-D_OPENMP=201511");
  // GCC accepts the old C that these stand for.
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
    if (const auto *Template = dyn_cast<TemplateDecl>(D))
      D = Template->getTemplatedDecl();
    if (const auto *F = dyn_cast_or_null<FunctionDecl>(D)) {
      if (F->doesThisDeclarationHaveABody() && F->getBody())
        Visit(*F);
    } else if (const auto *Inner = dyn_cast_or_null<DeclContext>(D)) {
      forEachDefinition(*Inner, Visit);
    }
  }
}

class ClangUnit : public TranslationUnit {
public:
  ClangUnit(const Source &From, bool IsMain, bool Color, Linker &Shared)
      : Path(From.Path), Errors(Diagnostics), Parser(Seen) {
    const std::vector<std::string> Words = commandFor(From, Seen);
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
    // Flags that only GCC knows are errors here, and are dropped.
    Options.RecoverOnError = true;
    Options.Diags = CompilerInstance::createDiagnostics(
        new DiagnosticOptions, new IgnoringDiagConsumer);
    std::shared_ptr Invocation = createInvocation(Arguments, Options);
    if (!Invocation || Invocation->getFrontendOpts().Inputs.size() != 1) {
      Errors << "error: cannot read '" << Path << "' as C or C++\n";
      return;
    }
    Invocation->getFrontendOpts().DisableFree = false;
    Invocation->getDependencyOutputOpts() = {};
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
    if (Compiler.getDiagnostics().hasErrorOccurred())
      return;
    Lower.emplace(Compiler.getASTContext(), Seen, Shared, Path, IsMain);
    if (IsMain)
      findLoops();
  }

  ~ClangUnit() override {
    Lower.reset();
    if (Begun)
      Parser.EndSourceFile();
  }

  void describe(ParsedFile &Into) override {
    Into.Path = Path;
    Into.BadPragma = Seen.BadPragma;
    Into.Failed = !Lower || Seen.BadPragma;
    Into.Diagnostics = Diagnostics;
    if (Into.Failed)
      return;
    const SourceManager &SM = Compiler.getSourceManager();
    Into.Text = SM.getBufferData(SM.getMainFileID()).str();
    Into.IsCxx = Compiler.getLangOpts().CPlusPlus;
    Into.Macros = userMacros(Seen);
    Into.Edits = hidePragmas(Seen);
  }

  std::vector<FoundLoop> loops() override { return Loops; }
  std::vector<std::string> files() override { return Seen.Files; }

  bool define(const std::string &LinkName, Function &Into) override {
    if (Lower)
      forEachDefinition(*Compiler.getASTContext().getTranslationUnitDecl(),
                        [&](const FunctionDecl &F) {
                          if (!F.isDependentContext() && !F.isWeak() &&
                              F.isExternallyVisible() && !F.isVariadic() &&
                              F.getNameAsString() == Into.Name &&
                              Lower->linkName(F) == LinkName)
                            Lower->define(F, Into);
                        });
    return Into.Body;
  }

  std::vector<MacroInput> macroInputs() override {
    std::vector<MacroInput> Inputs = inputsOf(Seen, Lower->Ranges);
    // Without OpenMP, a team's loop is an ordinary one.
    if (!Seen.OpenMP && llvm::any_of(Seen.Pragmas, [](const Pragma &P) {
          return P.Name == "omp" && !P.Clauses.empty() &&
                 P.Clauses[0].Name != "parallel" && P.Clauses[0].Name != "simd";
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
    for (const Pragma &P : Seen.Pragmas)
      if (P.Name == "stencil" && !Claimed.contains(&P)) {
        Seen.BadPragma = true;
        Engine.Report(
            P.Range.getBegin(),
            Engine.getCustomDiagID(DiagnosticsEngine::Error,
                                   "'#pragma stencil' must stand just "
                                   "before a 'for', 'while' or 'do' "
                                   "loop"));
      }
  }

  bool isInScop(SourceLocation At) const {
    const auto Number = Seen.TokenNumber.find(At);
    bool Inside = false;
    for (const Pragma &P : Seen.Pragmas)
      if (P.Name.ends_with("scop") && Number != Seen.TokenNumber.end() &&
          P.NextToken <= Number->second)
        Inside = P.Name == "scop";
    return Inside;
  }

  void findLoops(const Stmt &S, const FunctionDecl &Within, bool InMarked) {
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S)) {
      FoundLoop Found;
      Found.Where = locate(Seen, S.getBeginLoc());
      if (!InMarked && isInScop(S.getBeginLoc()))
        Found.By = FoundLoop::Mark::Scop;
      for (const Pragma *P : pragmasBefore(Seen, S.getBeginLoc()))
        if (P->Name == "stencil") {
          Claimed.insert(P);
          Found.By = FoundLoop::Mark::Stencil;
          llvm::append_range(Found.Clauses, P->Clauses);
        }
      Found.Text = {offsetOf(Seen, S.getBeginLoc()).value_or(0),
                    offsetOf(Seen, S.getEndLoc()).value_or(0)};
      Found.Lower = [this, &S, &Within] { return Lower->loop(S, Within); };
      InMarked |= Found.By != FoundLoop::Mark::None;
      Loops.push_back(std::move(Found));
    }
    const auto *Lambda = dyn_cast<LambdaExpr>(&S);
    for (const Stmt *Child : S.children())
      if (Child)
        findLoops(*Child, Lambda ? *Lambda->getCallOperator() : Within,
                  InMarked);
  }

  std::string Path;
  std::string Diagnostics;
  llvm::raw_string_ostream Errors;
  Directives Seen;
  CompilerInstance Compiler;
  Action Parser;
  bool Begun = false;
  std::optional<Lowering> Lower; ///< Set if the file parsed.
  std::vector<FoundLoop> Loops;
  std::set<const Pragma *> Claimed;
};

} // namespace

std::unique_ptr<TranslationUnit> parseUnit(const Source &From, bool IsMain,
                                           bool Color, Linker &Shared) {
  return std::make_unique<ClangUnit>(From, IsMain, Color, Shared);
}

} // namespace stencilc::frontend
