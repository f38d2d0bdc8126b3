#include "driver/cc/SideFiles.h"

#include "driver/cc/Toolchain.h"

#include <llvm/ADT/STLExtras.h>

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> wordAfter(const Words &Job, const char *Option) {
  const auto At = llvm::find(Job, Option);
  return Job.end() - At > 1 ? std::optional(At[1]) : std::nullopt;
}

/// GCC's driver passes on the very options that it accepts for the names.
void addNamesOfGcc(const Words &Job, SideFileNames &Names) {
  Names.Linking = {"-dumpdir", wordAfter(Job, "-dumpdir").value_or("")};
  Names.Compiling = Names.Linking;
  for (const char *Option : {"-dumpbase", "-dumpbase-ext"})
    if (const auto Value = wordAfter(Job, Option))
      llvm::append_range(Names.Compiling, Words{Option, *Value});
}

/// Clang's driver gives its front end the name of each file.
void addNamesOfClang(const Words &Job, SideFileNames &Names) {
  if (const auto Prefix = wordAfter(Job, "-dumpdir"))
    Names.Compiling = {"-dumpdir", *Prefix};
  for (const char *Option : {"-split-dwarf-file", "-split-dwarf-output",
                             "-stack-usage-file", "-opt-record-file"})
    if (const auto Value = wordAfter(Job, Option))
      llvm::append_range(Names.Compiling,
                         Words{"-Xclang", Option, "-Xclang", *Value});
  for (const std::string &Word : Job)
    if (matches(Word, "-stats-file=* -coverage-data-file=*"))
      llvm::append_range(Names.Compiling, Words{"-Xclang", Word});
}

} // namespace

bool gathersProfile(const Command &Line) {
  return !lastOf(flagsOf(Line), "-fprofile-generate* -fprofile-arcs "
                                "-fcs-profile-generate*")
              .empty();
}

bool usesProfile(const Command &Line) {
  return !lastOf(flagsOf(Line),
                 "-fprofile-use* -fprofile-instr-use* -fbranch-probabilities")
              .empty();
}

SideFileNames sideFileNames(const Words &Compiler, const Command &Line,
                            const Argument &Source, Scratch &Files) {
  const Flags All = flagsOf(Line);
  if (wordsFor(All, WritesSideFile).empty() && !gathersProfile(Line) &&
      !usesProfile(Line))
    return {};
  const std::vector<Words> Jobs = plannedJobs(Compiler, Line.all(), Files);
  SideFileNames Names;
  // The jobs for a source follow one another, and the last makes its object.
  for (auto Job = llvm::find_if(Jobs,
                                [&](const Words &Each) {
                                  return llvm::is_contained(Each,
                                                            Source.Text[0]);
                                });
       Job != Jobs.end(); ++Job) {
    if (llvm::is_contained(*Job, "-cc1"))
      addNamesOfClang(*Job, Names);
    else if (wordAfter(*Job, "-dumpbase"))
      addNamesOfGcc(*Job, Names);
    const std::string Output = wordAfter(*Job, "-o").value_or("");
    if (!Output.ends_with(".o"))
      continue;
    if (!lastOf(All, "-save-temps*").empty())
      Names.SavedObject = Output;
    break;
  }
  return Names;
}

Words stableProfileFlags(const Command &Line, const CompilerInfo &Info) {
  if (!gathersProfile(Line) && !usesProfile(Line))
    return {};
  if (Info.isClang())
    return {"-mllvm", "-static-func-full-module-prefix=false"};
  return Info.isGcc() ? Words{"--param", "profile-func-internal-id=1"}
                      : Words{};
}

std::string outputOf(const Command &Line, const Argument &Source) {
  if (!Line.Output.empty())
    return Line.Output;
  if (Line.Until == Goal::Link)
    return "a.out";
  return fs::path(Source.Text[0])
      .filename()
      .replace_extension(Line.Until == Goal::Assembly ? ".s" : ".o");
}

void writeDatabaseEntry(const Words &Compiler, Command &Line, Scratch &Files) {
  if (Line.with(ArgumentKind::DatabaseEntry).empty())
    return;
  capture(Compiler + Line.Typed, Files);
  // If a later step fails, these must not pass for its results.
  for (const Argument &A : Line.Arguments)
    if (std::error_code Ignored;
        A.Kind == ArgumentKind::Source &&
        fs::is_regular_file(outputOf(Line, A), Ignored))
      fs::remove(outputOf(Line, A), Ignored);
  Line.remove(ArgumentKind::DatabaseEntry);
}

} // namespace stencilc::driver::cc
