#include "driver/Compiler.h"

#include "driver/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace stencilc::driver {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// The rest of the first line that starts so.
StringRef lineAfter(StringRef Text, StringRef Start) {
  for (StringRef Line : llvm::split(Text, '\n'))
    if (Line.consume_front(Start))
      return Line;
  return "";
}

/// Clang cannot parse GCC's built-in headers, so its own take their place in
/// the order of search.
Words headerFlags(StringRef Answer) {
  const StringRef List = Answer.split("<...> search starts here:\n")
                             .second.split("End of search list")
                             .first;
  Words Search;
  const char *Kind = "-isystem";
  for (StringRef Line : llvm::split(List, '\n')) {
    const fs::path Folder = Line.trim().str();
    if (StringRef(Kind) == "-isystem" && fs::exists(Folder / "stdarg.h"))
      Kind = "-idirafter";
    else if (!Folder.empty() && Folder.filename() != "include-fixed")
      llvm::append_range(Search, Words{Kind, Folder});
  }
  return Search.empty() ? Search : Search + Words{"-nostdlibinc"};
}

long numberOf(const CompilerFacts &Facts, const char *Macro) {
  const auto Found = Facts.Macros.find(Macro);
  return Found == Facts.Macros.end() ? 0 : std::atol(Found->second.c_str());
}

/// The `-std` that gives the compiler's version of the language.
std::string standardOf(const CompilerFacts &Facts) {
  const std::string Prefix =
      Facts.Macros.contains("__STRICT_ANSI__") ? "-std=c" : "-std=gnu";
  if (const long Date = numberOf(Facts, "__cplusplus"))
    return Prefix + (Date < 201103    ? "++98"
                     : Date == 201103 ? "++11"
                     : Date <= 201402 ? "++14"
                     : Date <= 201703 ? "++17"
                     : Date <= 202002 ? "++20"
                     : Date <= 202302 ? "++23"
                                      : "++26");
  const long Date = numberOf(Facts, "__STDC_VERSION__");
  return Prefix + (Date < 199901    ? "89"
                   : Date == 199901 ? "99"
                   : Date <= 201112 ? "11"
                   : Date <= 201710 ? "17"
                                    : "23");
}

Flags withHidden(const Flags &Given, const CompilerFacts &Facts) {
  Flags All = Facts.Hidden;
  llvm::append_range(All, Given);
  return All;
}

/// Only the last `-O` counts. Clang applies it where it stands, and GCC before
/// every other flag.
Flags inOrderOfEffect(const Flags &Given, const CompilerFacts &Facts) {
  Flags All = withHidden(Given, Facts);
  const auto IsLevel = [](const Flag &F) { return matches(F.name(), "-O*"); };
  const auto Last = llvm::find_if(llvm::reverse(All), IsLevel);
  if (Last == All.rend())
    return All;
  Flag Level = *Last;
  auto Place = std::prev(Last.base());
  Place = All.erase(std::remove_if(All.begin(), Place, IsLevel), Place + 1);
  All.insert(Facts.isClang() ? Place : All.begin(), std::move(Level));
  return All;
}

/// Whether -ffast-math is in force with its reassociation and reciprocals.
/// GCC does not reassociate where zeros have signs or operations may trap.
bool hasFastMath(const Flags &All) {
  const auto Holds = [&](const std::string &On, const std::string &Off) {
    const std::string Grants = "-Ofast -ffast-math -ffp-model=fast " + On;
    const std::string Last = lastOf(
        All,
        Grants + " -fno-fast-math -ffp-model=precise -ffp-model=strict " + Off);
    return !Last.empty() && matches(Last, Grants);
  };
  const auto Part = [&](const std::string &On, const std::string &Off) {
    return Holds("-funsafe-math-optimizations " + On,
                 "-fno-unsafe-math-optimizations " + Off);
  };
  return Holds("", "") && Part("-fassociative-math", "-fno-associative-math") &&
         Part("-freciprocal-math", "-fno-reciprocal-math") &&
         Part("-fno-signed-zeros", "-fsigned-zeros") &&
         Part("-fno-trapping-math", "-ftrapping-math") &&
         lastOf(All, "-frounding-math -fno-rounding-math") != "-frounding-math";
}

/// The value of -ffp-contract that says what the compiler really does; empty
/// if Clang 19 makes the same of the flags, at any level of optimisation.
std::string contractionOf(const Flags &All, const CompilerFacts &Facts) {
  if (Facts.isClang()) {
    // It fuses across statements only when it optimises.
    const std::string Last = lastOf(
        All, "-ffp-contract=* -ffast-math -fno-fast-math -Ofast -ffp-model=*");
    if (Last.empty())
      return numberOf(Facts, "__clang_major__") < 14 ? "off" : "";
    return !optimises(All) && matches(Last, "-ffp-contract=fast* -ffast-math "
                                            "-ffp-model=fast")
               ? "off"
               : "";
  }
  if (!Facts.isGcc())
    return "";
  const std::string Asked = lastOf(All, "-ffp-contract=*");
  if (Asked == "-ffp-contract=on")
    return numberOf(Facts, "__GNUC__") >= 14 && optimises(All) ? "on" : "off";
  // The pass that fuses is one of the expensive optimisations of -O2.
  const std::string Expensive =
      lastOf(All, "-fexpensive-optimizations -fno-expensive-optimizations");
  const bool HasPass =
      optimises(All) &&
      (Expensive.empty() ? !matches(lastOf(All, "-O*"), "-O -O1 -Og")
                         : Expensive == "-fexpensive-optimizations");
  // ISO C turns it off by default; ISO C++ does not.
  const bool IsIsoC = Facts.Macros.contains("__STRICT_ANSI__") &&
                      !Facts.Macros.contains("__cplusplus");
  const bool IsUnsafe = matches(
      lastOf(All, "-Ofast -ffast-math -fno-fast-math "
                  "-funsafe-math-optimizations -fno-unsafe-math-optimizations"),
      "-Ofast -ffast-math -funsafe-math-optimizations");
  const bool Fuses =
      Asked.empty() ? !IsIsoC || IsUnsafe : Asked == "-ffp-contract=fast";
  return HasPass && Fuses ? "fast" : "off";
}

} // namespace

CompilerFacts askCompiler(const Words &Compiler, const Command &Line,
                          const std::string &Language, Scratch &Files) {
  const std::string Answer =
      capture(Words{"env", "LC_ALL=C"} + Compiler +
                  wordsFor(flagsOf(Line), ForQuery) +
                  Words{"-E", "-dM", "-v", "-x", Language, "/dev/null"},
              Files)
          .Output;
  CompilerFacts Facts;
  for (StringRef Definition : llvm::split(Answer, '\n'))
    if (Definition.consume_front("#define "))
      Facts.Macros.insert(Definition.split(' '));
  if (Facts.Macros.contains("__clang__"))
    Facts.Is = CompilerFacts::Family::Clang;
  else if (!lineAfter(Answer, "gcc version ").empty())
    Facts.Is = CompilerFacts::Family::Gcc;
  Facts.Target = lineAfter(Answer, "Target: ");
  Facts.HeaderFlags = headerFlags(Answer);
  Facts.Hidden = flagsOf(parseCommand(
      splitWords(lineAfter(Answer, "COLLECT_GCC_OPTIONS=").str()), false));
  // GCC also lists its default processor, and the flags of the question.
  std::erase_if(Facts.Hidden, [](const Flag &F) {
    return (F.Uses & (Searches | ForQuery)) ||
           (matches(F.name(), "-m*") && !matches(F.name(), "-mfpmath=*"));
  });
  return Facts;
}

bool optimises(const Flags &Given) {
  const std::string Level = lastOf(Given, "-O*");
  return !Level.empty() && Level != "-O0";
}

frontend::Dialect dialectOf(const Flags &Given, const CompilerFacts &Facts) {
  const Flags All = inOrderOfEffect(Given, Facts);
  const auto IsOn = [&](const std::string &Option, const char *Macro) {
    if (Macro && !Facts.Macros.empty())
      return Facts.Macros.contains(Macro);
    return matches(
        lastOf(All, "-f" + Option + " -f" + Option + "=* -fno-" + Option),
        "-f" + Option + "*");
  };
  frontend::Dialect Meaning;
  Meaning.Predefined = Facts.Macros;
  Meaning.OpenMP = IsOn("openmp", "_OPENMP");
  Meaning.OpenMPSimd = Meaning.OpenMP || IsOn("openmp-simd", nullptr);
  Meaning.OpenACC = IsOn("openacc", "_OPENACC");
  Meaning.FastMath = hasFastMath(All);
  Meaning.Arithmetic = wordsFor(All, ForInlining);
  if (lastOf(All, "-O*") == "-Ofast")
    Meaning.Arithmetic.emplace_back("-Ofast");
  Meaning.NotApplicable = obstacleAmong(All);
  return Meaning;
}

Words parseFlags(const Flags &Given, const CompilerFacts &Facts) {
  Flags All = inOrderOfEffect(Given, Facts);
  // This is GCC's default, and asks far less of it than of Clang.
  if (Facts.isGcc())
    std::erase_if(All,
                  [](const Flag &F) { return F.name() == "-ftrapping-math"; });
  const auto Late = std::stable_partition(All.begin(), All.end(), [](auto &F) {
    return !matches(F.name(), "-idirafter*");
  });
  Words Line = wordsFor({All.begin(), Late}, ForParse) + Facts.HeaderFlags +
               wordsFor({Late, All.end()}, ForParse);
  if (!Facts.Target.empty())
    Line.push_back("--target=" + Facts.Target);
  if (!Facts.Macros.empty())
    Line.push_back(standardOf(Facts));
  if (const std::string Mode = contractionOf(All, Facts); !Mode.empty())
    Line.push_back("-ffp-contract=" + Mode);
  // OpenMP is off in the parse, so that a sweep is a plain loop with a pragma
  // before it; only its macro is as the compiler has it.
  for (const char *Macro : {"_OPENMP", "_OPENACC"})
    if (Facts.Macros.contains(Macro))
      Line.push_back(std::string("-D") + Macro + "=" + Facts.Macros.at(Macro));
  if (Facts.Macros.empty() && dialectOf(Given, Facts).OpenMP)
    Line.emplace_back("-D_OPENMP=201511");
  return Line;
}

Words kernelFlags(const Flags &Given, const CompilerFacts &Facts) {
  Flags All = inOrderOfEffect(Given, Facts);
  const std::string Contraction = contractionOf(All, Facts);
  for (Flag &F : All)
    if (matches(F.name(), "-O*") && !matches(F.name(), "-O3 -Ofast"))
      F.Text = {"-O2"};
  Words Line = Words{"-O2"} + wordsFor(All, ForKernels);
  if (!Contraction.empty())
    Line.push_back("-ffp-contract=" + Contraction);
  return Line + Words{"-std=gnu11", "-w"};
}

} // namespace stencilc::driver
