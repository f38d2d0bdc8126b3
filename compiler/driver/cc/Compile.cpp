#include "driver/cc/Compile.h"

#include "driver/Record.h"
#include "driver/cc/DependencyFile.h"
#include "driver/cc/ObjectFile.h"
#include "driver/cc/SideFiles.h"
#include "driver/cc/Transform.h"

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;

/// The command for one of its inputs alone.
Words withOnly(const Argument &Input, const Command &Line) {
  Words Alone;
  for (const Argument &A : Line.Arguments)
    if (&A == &Input || !A.isInputFile())
      Alone = Alone + A.Text;
  return Alone;
}

/// The record of a source, made before the compiler reads it.
CompileRecord recordFor(const Invocation &Call, const Argument &Source,
                        Scratch &Files) {
  const Command &Line = Call.Line;
  CompileRecord Compiled =
      recordOf(Call.Compiler, Line, Source, Call.scanOf(Source), Files);
  if ((!gathersProfile(Line) && !usesProfile(Line)) ||
      !askCompiler(Call.Compiler, Line, Source.Language, Files).isGcc())
    return Compiled;
  // GCC keeps a profile for each object, and rejects one that other text has
  // made. So the text that gathers it must be that of the next build's `-c`.
  if (gathersProfile(Line) && Compiled.Obstacle.empty())
    Compiled.Obstacle = "it is compiled to gather a profile, and only the "
                        "build with -fprofile-use looks into other files";
  Compiled.Flags = Compiled.Flags + Words{"-Wno-coverage-mismatch"} +
                   sideFileNames(Call.Compiler, Line, Source, Files).Compiling;
  return Compiled;
}

void attachRecord(CompileRecord Compiled, const std::string &Path) {
  std::error_code Ignored;
  if (Compiled.Files.empty() || !fs::is_regular_file(Path, Ignored))
    return;
  std::string Object = readFile(Path).value_or("");
  Compiled.Symbols = symbolsOf(Object);
  if (const auto Whole =
          withPayload(std::move(Object),
                      encode(withoutMappedPrefixes(std::move(Compiled)))))
    writeFile(fs::canonical(Path), *Whole);
}

/// Runs a command that has no pragma to act on, just as it is.
int compileUnchanged(const Invocation &Call, Scratch &Files) {
  std::map<std::string, CompileRecord> ByObject;
  for (const Argument &A : Call.Line.Arguments)
    if (A.Kind == ArgumentKind::Source && Call.Line.Until == Goal::Object)
      ByObject[outputOf(Call.Line, A)] = recordFor(Call, A, Files);
  const int Status = Call.runUnchanged(Files);
  for (auto &[Object, Compiled] : ByObject)
    if (!Status)
      attachRecord(std::move(Compiled), Object);
  return Status;
}

/// Compiles a source into an object that has its record, or into assembly.
/// `Naming` has the flags that name its side files.
int compileSource(const Invocation &Call, const Argument &Source,
                  const std::string &Object, const Words &Naming,
                  Scratch &Files) {
  const Command &Line = Call.Line;
  CompileRecord Compiled = recordFor(Call, Source, Files);
  Outcome Result = Outcome::AsWritten;
  Words Plain = Call.Compiler + withOnly(Source, Line);
  if (Line.Until == Goal::Link)
    Plain = Call.Compiler + Line.with(ArgumentKind::Flag) + Naming +
            Words{"-c", "-x", Source.Language, Source.Text[0], "-o", Object};
  if (Call.isMarked(Source)) {
    const CompilerInfo Info =
        askCompiler(Call.Compiler, Line, Source.Language, Files);
    const Words Stable = stableProfileFlags(Line, Info);
    Result = transformAndCompile({Call.Compiler, Info, Line, Source, Object,
                                  Call.reporting(), Naming + Stable},
                                 Compiled.AwaitsLink, Files);
    if (Result == Outcome::Compiled && Info.isGcc())
      Compiled.Flags = Compiled.Flags + Stable;
    Plain.emplace_back(IgnoreOurPragmas);
  }
  if (Result == Outcome::Failed)
    return 1;
  if (Result == Outcome::AsWritten) {
    int Status = run(Plain, Files);
    if (!Status && Line.Until == Goal::Link)
      Status = writeDependencyFile(Call.Compiler, Line, Source, {}, Files);
    if (Status)
      return Status;
  }
  if (Line.Until != Goal::Assembly)
    attachRecord(std::move(Compiled), Object);
  return 0;
}

/// Runs a command that makes one output for each input.
int compileEach(const Invocation &Call, Scratch &Files) {
  int Status = 0;
  for (const Argument &A : Call.Line.Arguments)
    if (A.Kind == ArgumentKind::Source)
      Status = std::max(
          Status, compileSource(Call, A, outputOf(Call.Line, A), {}, Files));
    else if (A.isInputFile())
      Status =
          std::max(Status, run(Call.Compiler + withOnly(A, Call.Line), Files));
  return Status;
}

/// Runs a command with -r, whose one object holds the records of all.
int compileAndJoin(const Invocation &Call, Scratch &Files) {
  int Status = 0;
  Words Joined = Call.Compiler;
  for (const Argument &A : Call.Line.Arguments) {
    if (A.Kind != ArgumentKind::Source) {
      Joined = Joined + A.Text;
      continue;
    }
    SideFileNames Names = sideFileNames(Call.Compiler, Call.Line, A, Files);
    if (Names.SavedObject.empty())
      Names.SavedObject =
          Files.makeFolder() / fs::path(A.Text[0]).stem().concat(".o");
    Status = std::max(Status, compileSource(Call, A, Names.SavedObject,
                                            Names.Compiling, Files));
    Joined = Joined + Words{"-Xlinker", Names.SavedObject};
  }
  return Status ? Status : run(Joined, Files);
}

} // namespace

int compileSources(const Invocation &Call, Scratch &Files) {
  if (Call.Line.Until == Goal::Link &&
      !Call.Line.with(ArgumentKind::Source).empty())
    return compileAndJoin(Call, Files);
  return Call.hasMarkedSource() ? compileEach(Call, Files)
                                : compileUnchanged(Call, Files);
}

} // namespace stencilc::driver::cc
