// stencil-cc and stencil-c++: wrappers that run stencilc, then the user's
// compiler, and add the runtime when they link. Neither loads Clang, so a
// source without a pragma costs only one more small process.

#include "driver/Installation.h"
#include "driver/cc/Compile.h"
#include "driver/cc/Help.h"
#include "driver/cc/Link.h"
#include "driver/cc/SideFiles.h"
#include "driver/cc/Transform.h"

#include <algorithm>
#include <csignal>
#include <iostream>
#include <sstream>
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

/// Whether the command has no input but headers, which it precompiles.
bool linksNothing(const Command &Line) {
  return std::ranges::none_of(Line.Arguments, [](const Argument &A) {
    const std::string Extension = fs::path(A.Text[0]).extension();
    const bool IsHeader =
        A.ForcedLanguage.ends_with("-header") ||
        (A.ForcedLanguage == "none" && matches(Extension, ".h* .H"));
    return A.Kind == ArgumentKind::Source ||
           (A.Kind == ArgumentKind::OtherInput && !IsHeader) ||
           matches(A.Text[0], "-Wl,* -Xlinker");
  });
}

/// Whether the input is text that may call the runtime, but is never rewritten.
bool isOtherText(const Argument &A) {
  return A.Kind == ArgumentKind::OtherInput && A.isInputFile() &&
         (A.ForcedLanguage != "none" ||
          matches(fs::path(A.Text[0]).extension().string(),
                  ".i .ii .s .S .m .mm .cu .hip .cppm .f* .F*"));
}

/// Puts standard input in a file, which both we and the compiler can read.
std::string keepStandardInput(Scratch &Files) {
  std::string Path = Files.makeFolder() / "input";
  std::ostringstream Text;
  Text << std::cin.rdbuf();
  writeFile(Path, Text.str());
  if (!std::freopen(Path.c_str(), "r", stdin))
    throw FatalError("cannot read standard input");
  return Path;
}

void scanInputs(Invocation &Call, Scratch &Files) {
  const Flags Given = flagsOf(Call.Line);
  for (const Argument &A : Call.Line.Arguments) {
    const std::string &Path = A.Text[0];
    if (Path != "-" && (A.Kind == ArgumentKind::Source || isOtherText(A)))
      Call.Scans[Path] = scan(Path, Given);
    else if (Path == "-" && isOtherText(A) &&
             Call.Line.Until != Goal::Inspect && !Call.Scans.contains(Path))
      Call.Scans[Path] = scan(keepStandardInput(Files), Given);
  }
}

/// Reports the pragmas in text that goes straight to the compiler. Returns
/// whether the command may go on.
bool reportOtherText(const Invocation &Call) {
  bool May = true;
  for (const Argument &A : Call.Line.Arguments)
    if (isOtherText(A) && !A.ForcedLanguage.ends_with("-header") &&
        Call.scanOf(A).MayHavePragma)
      May &= leaveAsWritten(A.Text[0] == "-" ? "<stdin>" : A.Text[0],
                            Call.reporting(),
                            {"only a file of C or C++ source is optimised",
                             "compile the loop from such a file, without "
                             "preprocessing it first"}) != Outcome::Failed;
  return May;
}

void addMpiHeaders(Command &Line) {
  const Words Folders = mpiIncludeFolders();
  if (Folders.empty())
    throw FatalError("--mpi needs a stencilc that was built with MPI; "
                     "install libopenmpi-dev and build it again");
  for (const std::string &Folder : Folders)
    Line.append({"-isystem", Folder});
}

/// Runs a command that makes no code, such as -E.
int inspect(const Invocation &Call, Scratch &Files) {
  const Command &Line = Call.Line;
  const auto Source = std::ranges::find_if(
      Line.Arguments, [&](const Argument &A) { return Call.isMarked(A); });
  if (Source == Line.Arguments.end()) {
    const int Status = Call.runUnchanged(Files);
    if (Line.has("--help"))
      std::cout << Help;
    return Status;
  }
  const int Status =
      run(Call.Compiler + Line.all() + Words{IgnoreOurPragmas}, Files);
  const Words OtherForms = {"-M", "-MM", "-P", "-dM", "-###"};
  if (!Status && Call.Options.FpgaSim && Line.has("-E") &&
      std::ranges::none_of(OtherForms, [&](auto &F) { return Line.has(F); }))
    appendFurtherInputs(
        {Call.Compiler,
         askCompiler(Call.Compiler, Line, Source->Language, Files), Line,
         *Source, Line.Output},
        Files);
  return Status;
}

int build(Invocation Call, Scratch &Files) {
  Command &Line = Call.Line;
  if (Call.Options.Region.Mpi)
    addMpiHeaders(Line);
  scanInputs(Call, Files);
  // A generated file includes our headers, and so does a user of the C
  // interface.
  if (Call.namesRuntime()) {
    Line.append({"-idirafter", includeFolder()});
    scanInputs(Call, Files);
  }
  if (Line.Until == Goal::Inspect || isMalformed(Line))
    return inspect(Call, Files);
  if (linksNothing(Line))
    return Call.runUnchanged(Files);
  if (!reportOtherText(Call))
    return 1;
  const bool LinksProgram = Line.Until == Goal::Link && !Line.has("-r");
  if (Call.hasMarkedSource() || (Line.Until == Goal::Link && !LinksProgram))
    writeDatabaseEntry(Call.Compiler, Line, Files);
  return LinksProgram ? linkProgram(Call, Files) : compileSources(Call, Files);
}

int wrap(Words Typed) {
  Invocation Call{takeCompiler(Typed), {}};
  moveOwnFlags(Call.Compiler, Typed);
  Scratch Files;
  try {
    Call.Line = parseCommand(Typed, IsCxxDriver);
  } catch (const MissingValue &) {
    // The compiler is the judge: for some, -V has no value.
    if (std::ranges::any_of(
            Typed, [](auto &Word) { return Word.starts_with("-Xstencilc"); }))
      throw;
    return run(Call.Compiler + Typed, Files);
  }
  Call.Options = checkedOptions(Call.Line);
  if (Call.Options.Help || Call.Options.Version)
    return run(Words{stencilcProgram()} + Call.Line.StencilcOptions, Files);
  return build(std::move(Call), Files);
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
