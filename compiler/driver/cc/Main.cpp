// stencil-cc and stencil-c++: wrappers that run stencilc, then the user's
// compiler, and add the runtime when they link. Neither loads Clang, so a
// source without a pragma costs only one more small process.

#include "driver/Files.h"
#include "driver/Scan.h"
#include "driver/Settings.h"
#include "driver/cc/DependencyFile.h"
#include "driver/cc/Link.h"
#include "driver/cc/ObjectFile.h"
#include "driver/cc/Transform.h"

#include <algorithm>
#include <csignal>
#include <iostream>
#include <utility>

namespace stencilc::driver::cc {
namespace {

namespace fs = std::filesystem;

constexpr bool IsCxxDriver = STENCILC_IS_CXX_DRIVER;
constexpr const char *OurName = IsCxxDriver ? "stencil-c++" : "stencil-cc";
constexpr const char *Variable = IsCxxDriver ? "STENCILC_CXX" : "STENCILC_CC";
/// An environment variable that counts nested wrappers, to detect a compiler
/// setting that leads back to this program.
constexpr const char *Nested = "STENCILC_WRAPPING";

/// Takes the compiler from the N words after `--launch=N`, which is for build
/// systems that call a launcher, or else from the environment.
Words takeCompiler(Words &Line) {
  const auto Launch = std::ranges::find_if(
      Line, [](auto &Word) { return Word.starts_with("--launch="); });
  if (Launch != Line.end()) {
    const long Count = std::atol(&(*Launch)[Launch->find('=') + 1]);
    if (Count < 1 || Count >= Line.end() - Launch)
      throw FatalError(
          "'" + *Launch +
          "' must count the words of the compiler that follows it");
    Words Compiler(Launch + 1, Launch + 1 + Count);
    Line.erase(Launch, Launch + 1 + Count);
    return Compiler;
  }
  const char *Setting = std::getenv(Variable);
  if (Setting && fs::is_regular_file(Setting))
    return {Setting};
  const Words Compiler = splitWords(Setting ? Setting : "");
  return Compiler.empty() ? Words{IsCxxDriver ? "c++" : "cc"} : Compiler;
}

/// Moves the flags that end the compiler's own words, as in `ccache gcc -m32`,
/// to the front of the line. Those before its last program are a launcher's.
void moveOwnFlags(Words &Compiler, Words &Line) {
  Words Programs, Pending;
  for (const Argument &A : parseCommand(Compiler, IsCxxDriver).Arguments) {
    Pending = Pending + A.Text;
    if (!A.Text[0].starts_with('-'))
      Programs = Programs + std::exchange(Pending, {});
  }
  if (Programs.empty())
    throw FatalError(std::string(Variable) + " names no program");
  Compiler = Programs;
  Line = Pending + Line;
}

void refuseToOverwrite(const std::string &Input, const Command &Line) {
  if (isSameFile(Input, Line.Output))
    throw FatalError("the output '" + Line.Output + "' is also an input");
}

Settings checkedOptions(const Command &Line) {
  Settings Options;
  if (auto Error = applyArguments(Line.StencilcOptions, Options))
    throw FatalError(*Error);
  if (!Options.Sources.empty())
    throw FatalError("'" + Options.Sources[0] +
                     "' follows -Xstencilc, but is not an option");
  if (!Options.Output.empty() || !Options.Kernels.empty() ||
      Options.Emit != Language::C)
    throw FatalError("run stencilc itself to keep the generated source");
  if (Options.targetsFpga() && !Options.FpgaSim)
    throw FatalError("the options for FPGAs need --fpga-sim here");
  for (const std::string &Path : Options.FurtherSources)
    refuseToOverwrite(Path, Line);
  for (const Argument &A : Line.Arguments) {
    Settings Ours;
    if (A.Kind == ArgumentKind::Flag && A.Text[0].starts_with("--") &&
        !applyArguments({A.Text[0]}, Ours) && !Ours.Help && !Ours.Version)
      throw FatalError("write -Xstencilc before '" + A.Text[0] + "'");
  }
  return Options;
}

std::string objectFor(const Command &Line, const Argument &Source,
                      Scratch &Files) {
  const fs::path Name =
      fs::path(Source.Text[0]).filename().replace_extension(".o");
  if (Line.Until == Goal::Link)
    return Files.makeFolder() / Name;
  return Line.Output.empty() ? Name.string() : Line.Output;
}

/// Whether the compiler is sure to reject the command. It is then run
/// unchanged, so that the user sees the compiler's own message.
bool isMalformed(const Command &Line) {
  if (Line.Output.empty())
    return false;
  for (const Argument &A : Line.Arguments)
    if (A.Kind == ArgumentKind::Source)
      refuseToOverwrite(A.Text[0], Line);
  return Line.Until != Goal::Link && Line.inputCount() > 1;
}

bool linksRuntime(const Command &Line) {
  for (const char *Flag :
       {"-m32", "-mx32", "-m16", "-nostdlib", "-nodefaultlibs"})
    if (Line.has(Flag))
      return false;
  // A command that only precompiles headers links nothing.
  for (const Argument &A : Line.Arguments) {
    const std::string Extension = fs::path(A.Text[0]).extension();
    const bool IsHeader =
        A.ForcedLanguage.ends_with("-header") ||
        (A.ForcedLanguage == "none" && Extension.starts_with(".h"));
    if (A.Kind == ArgumentKind::Source ||
        (A.Kind == ArgumentKind::OtherInput && !IsHeader))
      return true;
  }
  return false;
}

bool isInput(const Argument &A) {
  return (A.Kind == ArgumentKind::Source ||
          A.Kind == ArgumentKind::OtherInput) &&
         !A.Text[0].starts_with("-l");
}

/// The command for one of its inputs alone.
Words withOnly(const Argument &Input, const Command &Line) {
  Words Alone;
  for (const Argument &A : Line.Arguments)
    if (&A == &Input || !isInput(A))
      Alone = Alone + A.Text;
  return Alone;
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

/// Compiles a source into an object that has its record, or into assembly.
int compileSource(const Words &Compiler, const Command &Line,
                  const Argument &Source, const std::string &Object,
                  const Settings &Options, Scratch &Files) {
  const ScannedSource Scanned = scan(Source.Text[0], flagsOf(Line));
  CompileRecord Compiled = recordOf(Compiler, Line, Source, Scanned, Files);
  Outcome Result = Outcome::AsWritten;
  Words Plain = Compiler + withOnly(Source, Line);
  if (Line.Until == Goal::Link)
    Plain = Compiler + Line.with(ArgumentKind::Flag) +
            Words{"-c", "-x", Source.Language, Source.Text[0], "-o", Object};
  Plain = Plain + ownHeaderFlags();
  if (Options.Suggest || Scanned.MayHavePragma) {
    Result = transformAndCompile(
        {Compiler, askCompiler(Compiler, Line, Source.Language, Files), Line,
         Source, Object, Options.Strict},
        Compiled.AwaitsLink, Files);
    Plain.emplace_back(IgnoreOurPragmas);
  }
  if (Result == Outcome::Failed)
    return 1;
  if (Result == Outcome::AsWritten) {
    int Status = run(Plain, Files);
    if (!Status && Line.Until == Goal::Link)
      Status = writeDependencyFile(Compiler, Line, Source, {}, Files);
    if (Status)
      return Status;
  }
  if (Line.Until != Goal::Assembly)
    attachRecord(std::move(Compiled), Object);
  return 0;
}

/// Runs a command that makes one output for each input, or with -r joins them.
int compileEach(const Words &Compiler, const Command &Line,
                const Settings &Options, Scratch &Files) {
  int Status = 0;
  Words Joined = Compiler;
  for (const Argument &A : Line.Arguments)
    if (A.Kind == ArgumentKind::Source) {
      const std::string Object = objectFor(Line, A, Files);
      Status = std::max(
          Status, compileSource(Compiler, Line, A, Object, Options, Files));
      Joined = Joined + Words{"-Xlinker", Object};
    } else if (isInput(A) && Line.Until != Goal::Link) {
      Status = std::max(Status, run(Compiler + withOnly(A, Line), Files));
    } else {
      Joined = Joined + A.Text;
    }
  return Status || Line.Until != Goal::Link ? Status : run(Joined, Files);
}

int build(const Words &Compiler, const Command &Line, const Settings &Options,
          Scratch &Files) {
  if (Line.Until == Goal::Link && !Line.has("-r"))
    return linkProgram(
        Compiler, Line, Options,
        linksRuntime(Line)
            ? runtimeLibraries(openMPLibrary(Compiler, Line, Files),
                               Options.Region.Mpi, Line.has("-shared"))
            : Words{},
        Files);
  return Line.inputCount() ? compileEach(Compiler, Line, Options, Files)
                           : run(Compiler + Line.all(), Files);
}

/// Runs a command that makes no code, such as -E.
int inspect(const Words &Compiler, const Command &Line, const Settings &Options,
            Scratch &Files) {
  const auto Source = std::ranges::find_if(Line.Arguments, [&](auto &A) {
    return A.Kind == ArgumentKind::Source &&
           scan(A.Text[0], flagsOf(Line)).MayHavePragma;
  });
  if (Source == Line.Arguments.end())
    return run(Compiler + Line.all(), Files);
  const int Status =
      run(Compiler + Line.all() + Words{IgnoreOurPragmas}, Files);
  const Words OtherForms = {"-M", "-MM", "-P", "-dM", "-###"};
  if (!Status && Options.FpgaSim && Line.has("-E") &&
      std::ranges::none_of(OtherForms, [&](auto &F) { return Line.has(F); }))
    appendFurtherInputs({Compiler,
                         askCompiler(Compiler, Line, Source->Language, Files),
                         Line, *Source, Line.Output},
                        Files);
  return Status;
}

int wrap(Words Typed) {
  Words Compiler = takeCompiler(Typed);
  moveOwnFlags(Compiler, Typed);
  Command Line = parseCommand(Typed, IsCxxDriver);
  const Settings Options = checkedOptions(Line);
  if (Options.Region.Mpi)
    Line = parseCommand(Typed + mpiHeaderFlags(), IsCxxDriver);
  Scratch Files;
  if (Options.Help || Options.Version)
    return run(Words{stencilcProgram()} + Line.StencilcOptions, Files);
  if (Line.Until == Goal::Inspect || isMalformed(Line))
    return inspect(Compiler, Line, Options, Files);
  return build(Compiler, Line, Options, Files);
}

} // namespace
} // namespace stencilc::driver::cc

int main(int Count, char **Arguments) {
  using namespace stencilc::driver;
  using namespace cc;
  try {
    const char *Outer = std::getenv(Nested);
    const std::string Depth = std::string(Outer ? Outer : "") + "+";
    if (Depth.size() > 3)
      throw FatalError(std::string(Variable) + " leads back to " + OurName);
    setenv(Nested, Depth.c_str(), /*overwrite=*/1);
    relayInterruptions();
    return wrap(Words(Arguments + 1, Arguments + Count));
  } catch (const Interruption &Stop) {
    std::signal(Stop.Signal, SIG_DFL);
    std::raise(Stop.Signal);
  } catch (const std::exception &Error) {
    std::cerr << OurName << ": error: " << Error.what() << '\n';
  }
  return 1;
}
