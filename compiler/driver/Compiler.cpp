#include "driver/Compiler.h"

#include "driver/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace stencilc::driver {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// The rest of the first line that begins with `Start`.
StringRef lineAfter(StringRef Text, StringRef Start) {
  for (StringRef Line : llvm::split(Text, '\n'))
    if (Line.consume_front(Start))
      return Line;
  return "";
}

/// The flags with which Clang reads the omp.h of a compiler's built-in folder,
/// and nothing else there. Clang may have no omp.h of its own.
Words openMPHeaderFlags(const fs::path &BuiltIn) {
  const fs::path Header = BuiltIn / "omp.h";
  if (!fs::exists(Header))
    return {};
  const fs::path Prefix =
      fs::canonical("/proc/self/exe").parent_path().parent_path();
  return {"-isystem", Prefix / "share/stencilc/include",
          "-D__stencilc_omp_h=\"" + Header.string() + "\""};
}

/// Turns the search path that `-v` prints into flags for Clang. Clang cannot
/// parse GCC's built-in headers, so its own take their place in the search
/// order.
Words headerFlags(StringRef Output) {
  const StringRef List = Output.split("<...> search starts here:\n")
                             .second.split("End of search list")
                             .first;
  Words Search;
  const char *Kind = "-isystem";
  for (StringRef Line : llvm::split(List, '\n')) {
    const fs::path Folder = Line.trim().str();
    if (StringRef(Kind) == "-isystem" && fs::exists(Folder / "stdarg.h")) {
      llvm::append_range(Search, openMPHeaderFlags(Folder));
      Kind = "-idirafter";
    } else if (!Folder.empty() && Folder.filename() != "include-fixed") {
      llvm::append_range(Search, Words{Kind, Folder});
    }
  }
  return Search.empty() ? Search : Search + Words{"-nostdlibinc"};
}

long numberOf(const CompilerInfo &Info, const char *Macro) {
  const auto Entry = Info.Macros.find(Macro);
  return Entry == Info.Macros.end() ? 0 : std::atol(Entry->second.c_str());
}

/// The `-std` that gives the compiler's version of the language.
std::string standardOf(const CompilerInfo &Info) {
  const std::string Prefix =
      Info.Macros.contains("__STRICT_ANSI__") ? "-std=c" : "-std=gnu";
  if (const long Date = numberOf(Info, "__cplusplus"))
    return Prefix + (Date < 201103    ? "++98"
                     : Date == 201103 ? "++11"
                     : Date <= 201402 ? "++14"
                     : Date <= 201703 ? "++17"
                     : Date <= 202002 ? "++20"
                     : Date <= 202302 ? "++23"
                                      : "++26");
  const long Date = numberOf(Info, "__STDC_VERSION__");
  return Prefix + (Date < 199901    ? "89"
                   : Date == 199901 ? "99"
                   : Date <= 201112 ? "11"
                   : Date <= 201710 ? "17"
                                    : "23");
}

Flags withWrapperFlags(const Flags &Given, const CompilerInfo &Info) {
  Flags All = Info.WrapperFlags;
  llvm::append_range(All, Given);
  return All;
}

/// Only the last `-O` counts. Clang applies it where it stands, and GCC before
/// every other flag.
Flags inOrderOfEffect(const Flags &Given, const CompilerInfo &Info) {
  Flags All = withWrapperFlags(Given, Info);
  const auto IsLevel = [](const Flag &F) { return matches(F.name(), "-O*"); };
  const auto Last = llvm::find_if(llvm::reverse(All), IsLevel);
  if (Last == All.rend())
    return All;
  Flag Level = *Last;
  auto Position = std::prev(Last.base());
  Position =
      All.erase(std::remove_if(All.begin(), Position, IsLevel), Position + 1);
  All.insert(Info.isClang() ? Position : All.begin(), std::move(Level));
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

/// The value of -ffp-contract that describes what the compiler really does with
/// these flags. Empty if Clang 19 would do the same with them at any level of
/// optimisation.
std::string contractionOf(const Flags &All, const CompilerInfo &Info) {
  if (Info.isClang()) {
    // Clang fuses across statements only when it optimises.
    const std::string Last = lastOf(
        All, "-ffp-contract=* -ffast-math -fno-fast-math -Ofast -ffp-model=*");
    if (Last.empty())
      return numberOf(Info, "__clang_major__") < 14 ? "off" : "";
    return !optimises(All) && matches(Last, "-ffp-contract=fast* -ffast-math "
                                            "-ffp-model=fast")
               ? "off"
               : "";
  }
  if (!Info.isGcc())
    return "";
  const std::string Requested = lastOf(All, "-ffp-contract=*");
  if (Requested == "-ffp-contract=on")
    return numberOf(Info, "__GNUC__") >= 14 && optimises(All) ? "on" : "off";
  // The pass that fuses is one of the expensive optimisations of -O2.
  const std::string Expensive =
      lastOf(All, "-fexpensive-optimizations -fno-expensive-optimizations");
  const bool HasPass =
      optimises(All) &&
      (Expensive.empty() ? !matches(lastOf(All, "-O*"), "-O -O1 -Og")
                         : Expensive == "-fexpensive-optimizations");
  // ISO C turns it off by default; ISO C++ does not.
  const bool IsIsoC = Info.Macros.contains("__STRICT_ANSI__") &&
                      !Info.Macros.contains("__cplusplus");
  const bool IsUnsafe = matches(
      lastOf(All, "-Ofast -ffast-math -fno-fast-math "
                  "-funsafe-math-optimizations -fno-unsafe-math-optimizations"),
      "-Ofast -ffast-math -funsafe-math-optimizations");
  const bool Fuses = Requested.empty() ? !IsIsoC || IsUnsafe
                                       : Requested == "-ffp-contract=fast";
  return HasPass && Fuses ? "fast" : "off";
}

} // namespace

CompilerInfo askCompiler(const Words &Compiler, const Command &Line,
                         const std::string &Language, Scratch &Files) {
  const std::string Output =
      capture(Words{"env", "LC_ALL=C"} + Compiler +
                  wordsFor(flagsOf(Line), ForQuery) +
                  Words{"-E", "-dM", "-v", "-x", Language, "/dev/null"},
              Files)
          .Output;
  CompilerInfo Info;
  for (StringRef Definition : llvm::split(Output, '\n'))
    if (Definition.consume_front("#define "))
      Info.Macros.insert(Definition.split(' '));
  if (Info.Macros.contains("__clang__"))
    Info.Vendor = CompilerInfo::Family::Clang;
  else if (!lineAfter(Output, "gcc version ").empty())
    Info.Vendor = CompilerInfo::Family::Gcc;
  Info.Target = lineAfter(Output, "Target: ");
  Info.HeaderFlags = headerFlags(Output);
  Info.WrapperFlags = flagsOf(parseCommand(
      splitWords(lineAfter(Output, "COLLECT_GCC_OPTIONS=").str()), false));
  // GCC also lists its default processor, and the flags of this query.
  std::erase_if(Info.WrapperFlags, [](const Flag &F) {
    return (F.Uses & (NamesHeaderFolder | ForQuery)) ||
           (matches(F.name(), "-m*") && !matches(F.name(), "-mfpmath=*"));
  });
  return Info;
}

bool optimises(const Flags &Given) {
  const std::string Level = lastOf(Given, "-O*");
  return !Level.empty() && Level != "-O0";
}

frontend::Dialect dialectOf(const Flags &Given, const CompilerInfo &Info) {
  const Flags All = inOrderOfEffect(Given, Info);
  const auto IsOn = [&](const std::string &Option, const char *Macro) {
    if (Macro && !Info.Macros.empty())
      return Info.Macros.contains(Macro);
    return matches(
        lastOf(All, "-f" + Option + " -f" + Option + "=* -fno-" + Option),
        "-f" + Option + "*");
  };
  frontend::Dialect Result;
  Result.Predefined = Info.Macros;
  Result.OpenMP = IsOn("openmp", "_OPENMP");
  Result.OpenMPSimd = Result.OpenMP || IsOn("openmp-simd", nullptr);
  Result.OpenACC = IsOn("openacc", "_OPENACC");
  Result.FastMath = hasFastMath(All);
  Result.Arithmetic = wordsFor(All, ForInlining);
  if (lastOf(All, "-O*") == "-Ofast")
    Result.Arithmetic.emplace_back("-Ofast");
  Result.NotApplicable = firstUnsupportedFlag(All);
  return Result;
}

Words parseFlags(const Flags &Given, const CompilerInfo &Info) {
  Flags All = inOrderOfEffect(Given, Info);
  // -ftrapping-math is GCC's default, and restricts GCC far less than it would
  // Clang.
  if (Info.isGcc())
    std::erase_if(All,
                  [](const Flag &F) { return F.name() == "-ftrapping-math"; });
  const auto Late = std::stable_partition(All.begin(), All.end(), [](auto &F) {
    return !matches(F.name(), "-idirafter*");
  });
  Words Line = wordsFor({All.begin(), Late}, ForParse) + Info.HeaderFlags +
               wordsFor({Late, All.end()}, ForParse);
  if (!Info.Target.empty())
    Line.push_back("--target=" + Info.Target);
  if (!Info.Macros.empty())
    Line.push_back(standardOf(Info));
  if (const std::string Mode = contractionOf(All, Info); !Mode.empty())
    Line.push_back("-ffp-contract=" + Mode);
  // OpenMP is off in the parse, so that a sweep is a plain loop with a pragma
  // before it; only its macro is as the compiler has it.
  for (const char *Macro : {"_OPENMP", "_OPENACC"})
    if (Info.Macros.contains(Macro))
      Line.push_back(std::string("-D") + Macro + "=" + Info.Macros.at(Macro));
  if (Info.Macros.empty() && dialectOf(Given, Info).OpenMP)
    Line.emplace_back("-D_OPENMP=201511");
  return Line;
}

Words kernelFlags(const Flags &Given, const CompilerInfo &Info) {
  Flags All = inOrderOfEffect(Given, Info);
  const std::string Contraction = contractionOf(All, Info);
  for (Flag &F : All)
    if (matches(F.name(), "-O*") && !matches(F.name(), "-O3 -Ofast"))
      F.Text = {"-O2"};
  Words Line = Words{"-O2"} + wordsFor(All, ForKernels);
  if (!Contraction.empty())
    Line.push_back("-ffp-contract=" + Contraction);
  return Line + Words{"-std=gnu11", "-w"};
}

} // namespace stencilc::driver
