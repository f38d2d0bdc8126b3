// stencil-cc and stencil-c++: wrappers that run stencilc, then the user's
// compiler, and add the runtime when they link. Neither loads Clang, so a
// source without a pragma costs only one more small process.

#include "driver/Files.h"
#include "driver/Mark.h"
#include "driver/Settings.h"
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
constexpr const char *IgnoreOurPragmas = "-Wno-unknown-pragmas";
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

/// Removes each `--sibling=FILE` from the line, and returns the files. A build
/// system uses it to list the sources that share their flags. Functions are
/// inlined only between those.
Words takeSiblings(Words &Line) {
  constexpr std::string_view Prefix = "--sibling=";
  Words Siblings;
  std::erase_if(Line, [&](const std::string &Word) {
    if (Word.starts_with(Prefix))
      Siblings.push_back(Word.substr(Prefix.size()));
    return Word.starts_with(Prefix);
  });
  return Siblings;
}

bool compilesOneOf(const Command &Line, const Words &Sources) {
  for (const Argument &A : Line.Arguments)
    for (const std::string &Path : Sources)
      if (A.Kind == ArgumentKind::Source && isSameFile(A.Text[0], Path))
        return true;
  return false;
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
       {"-r", "-m32", "-mx32", "-m16", "-nostdlib", "-nodefaultlibs"})
    if (Line.has(Flag))
      return false;
  if (Line.Until != Goal::Link)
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

/// Runs a command that makes one output for each input. Each source is compiled
/// separately, since its object must define only its own mark.
int compileEach(const Words &Compiler, const Command &Line, const Words &Extra,
                const std::map<const Argument *, Words> &Marks,
                Scratch &Files) {
  const auto IsInput = [](const Argument &A) {
    return (A.Kind == ArgumentKind::Source ||
            A.Kind == ArgumentKind::OtherInput) &&
           !A.Text[0].starts_with("-l");
  };
  int Status = 0;
  for (const Argument &Input : Line.Arguments) {
    if (!IsInput(Input) ||
        (Input.Kind == ArgumentKind::Source && !Marks.contains(&Input)))
      continue;
    Words Alone = Compiler;
    for (const Argument &A : Line.Arguments)
      if (&A == &Input || !IsInput(A))
        Alone = Alone + A.Text;
    if (Input.Kind == ArgumentKind::Source)
      Alone = Alone + markFlags(Marks.at(&Input));
    Status = std::max(Status, run(Alone + Extra, Files));
  }
  return Status;
}

/// Compiles each source that has a pragma, then runs what remains of `Line`.
int build(const Words &Compiler, const Command &Line, const Settings &Options,
          Scratch &Files) {
  Words Extra;
  Exports NeededExports;
  std::map<const Argument *, std::string> Objects;
  // The marks of the sources that are still to be compiled.
  std::map<const Argument *, Words> Marks;
  std::set<const Argument *> WithPragma;
  for (const Argument &A : Line.Arguments) {
    if (A.Kind != ArgumentKind::Source)
      continue;
    const ScannedSource Scanned = scan(A.Text[0], flagsOf(Line));
    Marks[&A] = Scanned.Files.empty() || Scanned.MustComeFirst
                    ? Words{}
                    : Words{markOf(Compiler, Line, A, Scanned, Files)};
    if (Options.Suggest || Scanned.MayHavePragma)
      WithPragma.insert(&A);
  }
  for (const bool Exporting : {false, true})
    for (const Argument &A : Line.Arguments) {
      if (A.Kind != ArgumentKind::Source || Objects.contains(&A) ||
          !(Exporting ? NeededExports.contains(A.Text[0])
                      : WithPragma.contains(&A)))
        continue;
      const Job Work{Compiler,
                     askCompiler(Compiler, Line, A.Language, Files),
                     Line,
                     A,
                     objectFor(Line, A, Files),
                     Marks[&A],
                     Options.Strict};
      switch (Exporting
                  ? compileWithExports(Work, NeededExports[A.Text[0]], Files)
                  : transformAndCompile(Work, NeededExports, Files)) {
      case Outcome::Failed:
        return 1;
      case Outcome::AsWritten:
        Extra.emplace_back(IgnoreOurPragmas);
        break;
      case Outcome::Compiled:
        Objects[&A] = Work.Object;
        Marks.erase(&A);
        if (Exporting)
          NeededExports.erase(A.Text[0]);
        if (Work.Info.isClang())
          Extra.emplace_back("-Qunused-arguments");
      }
    }
  for (const auto &[Path, Functions] : NeededExports)
    std::cerr << Path << (Options.Strict ? ": error" : ": warning")
              << ": stencil left as written: a loop in another file uses this "
                 "file's static variables [hidden-variable]\n"
              << Path
              << ": note: remove 'static', or compile both in one command with "
                 "no pragma in this one\n";
  if (Options.Strict && !NeededExports.empty())
    return 1;

  if (Line.Until != Goal::Link && Line.inputCount())
    return compileEach(Compiler, Line, Extra, Marks, Files);

  Words Rest;
  for (const Argument &A : Line.Arguments)
    Rest =
        Rest + (Objects.contains(&A) ? Words{"-Xlinker", Objects[&A]} : A.Text);
  // These sources all go into one program, so each may define all their marks.
  std::set<std::string> Linked;
  for (const auto &[Source, SourceMarks] : Marks)
    Linked.insert(SourceMarks.begin(), SourceMarks.end());
  if (std::ranges::none_of(Marks,
                           [](auto &Each) { return Each.second.empty(); }))
    Extra = Extra + markFlags({Linked.begin(), Linked.end()});
  if (linksRuntime(Line))
    Extra = Extra + runtimeLibraries(openMPLibrary(Compiler, Line, Files),
                                     Options.Region.Mpi, Line.has("-shared"));
  return run(Compiler + Rest + Extra, Files);
}

/// Runs a command that makes no code, such as -E.
int inspect(const Words &Compiler, const Command &Line, Scratch &Files) {
  const auto Source = std::ranges::find_if(Line.Arguments, [&](auto &A) {
    return A.Kind == ArgumentKind::Source &&
           scan(A.Text[0], flagsOf(Line)).MayHavePragma;
  });
  if (Source == Line.Arguments.end())
    return run(Compiler + Line.all(), Files);
  const int Status =
      run(Compiler + Line.all() + Words{IgnoreOurPragmas}, Files);
  const Words OtherForms = {"-M", "-MM", "-P", "-dM", "-###"};
  if (!Status && Line.has("-E") &&
      std::ranges::none_of(OtherForms, [&](auto &F) { return Line.has(F); }))
    appendInlinedFiles({Compiler,
                        askCompiler(Compiler, Line, Source->Language, Files),
                        Line, *Source, Line.Output},
                       Files);
  return Status;
}

int wrap(Words Typed) {
  Words Compiler = takeCompiler(Typed);
  moveOwnFlags(Compiler, Typed);
  const Words Siblings = takeSiblings(Typed);
  if (compilesOneOf(parseCommand(Typed, IsCxxDriver), Siblings))
    for (const std::string &Path : Siblings)
      Typed.push_back("-Xstencilc=--with=" + Path);
  Command Line = parseCommand(Typed, IsCxxDriver);
  const Settings Options = checkedOptions(Line);
  if (Options.Region.Mpi)
    Line = parseCommand(Typed + mpiHeaderFlags(), IsCxxDriver);
  Scratch Files;
  if (Options.Help || Options.Version)
    return run(Words{stencilcProgram()} + Line.StencilcOptions, Files);
  if (Line.Until == Goal::Inspect || isMalformed(Line))
    return inspect(Compiler, Line, Files);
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
