#include "frontend/ast/Headers.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace stencilc::frontend {
namespace {

constexpr const char *IdentityMacros[] = {"__GNUC__",
                                          "__GNUC_MINOR__",
                                          "__GNUC_PATCHLEVEL__",
                                          "__GNUG__",
                                          "__clang__",
                                          "__clang_major__",
                                          "__clang_minor__",
                                          "__clang_patchlevel__",
                                          "__llvm__",
                                          "__INTEL_COMPILER",
                                          "__NVCOMPILER",
                                          "__INTEL_LLVM_COMPILER"};

/// The macro that holds the build's value of `Name`.
std::string standInFor(const char *Name) {
  return std::string("__stencilc") + Name;
}

bool isStandardPath(StringRef Path) {
  const auto Stems = llvm::split(
      "aio alloca assert byteswap complex ctype dirent dlfcn endian err errno "
      "error execinfo fcntl features fenv float fnmatch getopt glob grp iconv "
      "inttypes langinfo libgen libintl limits locale malloc math memory mpi "
      "netdb omp openacc poll pthread pwd quadmath regex sched search "
      "semaphore setjmp signal spawn stdc-predef stdint stdio stdlib string "
      "strings syslog termios tgmath threads time uchar unistd utime values "
      "wchar wctype",
      ' ');
  const StringRef Folder =
      llvm::sys::path::filename(llvm::sys::path::parent_path(Path));
  return Path.starts_with(clangResources()) || Path.contains("/include/c++/") ||
         Folder == "stencilc" || Folder == "sys" || Folder == "bits" ||
         Folder == "linux" || Folder == "netinet" || Folder == "arpa" ||
         (Folder == "include" &&
          llvm::is_contained(Stems, llvm::sys::path::stem(Path))) ||
         llvm::sys::path::filename(Path) == "mpi.h";
}

class Poser : public PPCallbacks {
public:
  explicit Poser(Preprocessor &PP) : PP(PP) {}

  void FileChanged(SourceLocation At, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind, FileID) override {
    const SourceManager &SM = PP.getSourceManager();
    // The stand-in macros exist once the preprocessor has left its predefined
    // text for a real file.
    if (Other.empty()) {
      if (!PP.isMacroDefined(standInFor("")) || Reason == RenameFile ||
          (SM.getFileID(At) == PP.getPredefinesFileID()))
        return;
      for (const char *Name : IdentityMacros)
        Other.emplace_back(
            PP.getIdentifierInfo(Name),
            PP.getMacroInfo(PP.getIdentifierInfo(standInFor(Name))));
    }
    // LLVM's omp.h declares variants of a function for OpenMP 5, and the parse
    // ignores the pragmas that keep them apart.
    if (const bool Inside =
            llvm::sys::path::filename(SM.getFilename(At)) == "omp.h";
        std::exchange(IsInOmpHeader, Inside) != Inside)
      exchange(OpenMP);
    if (const bool Wanted = !isInStandardHeader(SM, At);
        std::exchange(IsPosing, Wanted) != Wanted)
      for (Hidden &Each : Other)
        exchange(Each);
  }

private:
  /// A macro's definition that is not in force; null for none.
  using Hidden = std::pair<IdentifierInfo *, MacroInfo *>;

  void exchange(Hidden &Macro) {
    const SourceLocation Predefines =
        PP.getSourceManager().getLocForStartOfFile(PP.getPredefinesFileID());
    auto &[Name, Definition] = Macro;
    MacroInfo *Next = std::exchange(Definition, PP.getMacroInfo(Name));
    if (Next)
      PP.appendDefMacroDirective(Name, Next);
    else if (Definition)
      PP.appendMacroDirective(
          Name,
          new (PP.getPreprocessorAllocator().Allocate<UndefMacroDirective>())
              UndefMacroDirective(Predefines));
  }

  Preprocessor &PP;
  bool IsPosing = false, IsInOmpHeader = false;
  std::vector<Hidden> Other;
  Hidden OpenMP{PP.getIdentifierInfo("_OPENMP"), nullptr};
};

} // namespace

const char *clangResources() {
  // A package manager may shorten this path in the binary when it installs it,
  // so the compiler must not take its length to be known.
  static const char *const volatile Folder = STENCILC_CLANG_RESOURCES;
  return Folder;
}

bool isInStandardHeader(const SourceManager &SM, SourceLocation At) {
  for (At = SM.getExpansionLoc(At); At.isValid() && SM.isInSystemHeader(At);
       At = SM.getIncludeLoc(SM.getFileID(At)))
    if (isStandardPath(SM.getFilename(At)))
      return true;
  return false;
}

void addIdentityMacros(const Dialect &Build, PreprocessorOptions &Into) {
  for (const char *Name : IdentityMacros)
    if (Build.Predefined.contains(Name))
      Into.addMacroDef(standInFor(Name) + "=" + Build.Predefined.at(Name));
  Into.addMacroDef(standInFor(""));
}

void poseAsCompiler(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<Poser>(PP));
}

} // namespace stencilc::frontend
