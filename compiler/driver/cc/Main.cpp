// stencil-cc and stencil-c++: the user's compiler, with stencilc in front of it
// and the runtime behind. Neither loads Clang, so a source without a pragma
// costs one more small process.

#include "driver/Files.h"
#include "driver/Settings.h"
#include "driver/cc/Transform.h"

#include <csignal>
#include <iostream>
#include <iterator>
#include <sstream>

namespace stencilc::cc {
namespace {

namespace fs = std::filesystem;

constexpr bool IsCxxDriver = STENCILC_IS_CXX_DRIVER;
constexpr const char *OurName = IsCxxDriver ? "stencil-c++" : "stencil-cc";
constexpr const char *Variable = IsCxxDriver ? "STENCILC_CXX" : "STENCILC_CC";
/// Set for our children, to catch a compiler that leads back to us.
constexpr const char *Nested = "STENCILC_WRAPPING";

/// Takes the compiler from `--launch COMPILER`, which is how a build system
/// calls a launcher, or else from the environment.
Words takeCompiler(Words &Line) {
  if (Line.size() > 1 && Line[0] == "--launch") {
    auto End = Line.begin() + 1;
    while (End + 1 != Line.end() && End->starts_with("-Xstencilc="))
      ++End;
    Words Compiler = {*End};
    Line.erase(End);
    Line.erase(Line.begin());
    return Compiler;
  }
  const char *Setting = std::getenv(Variable);
  if (Setting && fs::is_regular_file(Setting))
    return {Setting};
  std::istringstream Stream(Setting ? Setting : "");
  Words Compiler(std::istream_iterator<std::string>(Stream), {});
  return Compiler.empty() ? Words{IsCxxDriver ? "c++" : "cc"} : Compiler;
}

driver::Settings checkedOptions(const Command &Line) {
  driver::Settings Options;
  if (auto Wrong = driver::applyArguments(Line.StencilcOptions, Options))
    throw driver::FatalError(*Wrong);
  if (!Options.Sources.empty())
    throw driver::FatalError("'" + Options.Sources[0] +
                             "' follows -Xstencilc, but is not an option");
  if (!Options.Output.empty() || !Options.Kernels.empty())
    throw driver::FatalError(
        "run stencilc itself to keep the generated source");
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

/// Whether the compiler is sure to reject the command, in its own words.
bool isMalformed(const Command &Line) {
  if (Line.Output.empty())
    return false;
  for (const Argument &A : Line.Arguments)
    if (A.Is == Role::Source && driver::isSameFile(A.Text[0], Line.Output))
      throw driver::FatalError("the output '" + Line.Output +
                               "' is also an input");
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
    const bool IsHeader = A.Forced.ends_with("-header") ||
                          (A.Forced == "none" && Extension.starts_with(".h"));
    if (A.Is == Role::Source || (A.Is == Role::OtherInput && !IsHeader))
      return true;
  }
  return false;
}

int compileAndLink(Words Typed) {
  const Words Compiler = takeCompiler(Typed);
  const Command Line = parseCommand(Typed, IsCxxDriver);
  const driver::Settings Options = checkedOptions(Line);
  Scratch Files;
  if (Options.Help || Options.Version)
    return run(Words{stencilcProgram()} + Line.StencilcOptions, Files);

  const bool Compiles = Line.Until != Goal::Inspect && !isMalformed(Line);
  Words Rest, Extra;
  size_t Finished = 0;
  for (const Argument &A : Line.Arguments) {
    Words Replacement = A.Text;
    if (A.Is == Role::Source && (Options.Suggest || mayHavePragma(A.Text[0]))) {
      Outcome Result = Outcome::AsWritten;
      if (Compiles) {
        const Job Work{Compiler,
                       askCompiler(Compiler, A.Language, Files),
                       Line,
                       A,
                       objectFor(Line, A, Files),
                       Options.Strict};
        Result = transformAndCompile(Work, Files);
        if (Result == Outcome::Compiled) {
          Finished++;
          Replacement.clear();
          if (Line.Until == Goal::Link)
            Replacement = {"-Xlinker", Work.Object};
          if (Work.Facts.IsClang)
            Extra.emplace_back("-Qunused-arguments");
        }
      }
      if (Result == Outcome::Failed)
        return 1;
      if (Result == Outcome::AsWritten)
        Extra.emplace_back("-Wno-unknown-pragmas");
    }
    Rest.insert(Rest.end(), Replacement.begin(), Replacement.end());
  }
  if (Line.Until == Goal::Object && Finished && Finished == Line.inputCount())
    return 0;
  if (linksRuntime(Line))
    Extra = Extra + runtimeLibraries(openMPLibrary(Compiler, Line, Files));
  return run(Compiler + Rest + Extra, Files);
}

} // namespace
} // namespace stencilc::cc

int main(int Count, char **Arguments) {
  using namespace stencilc::cc;
  try {
    const char *Outer = std::getenv(Nested);
    const std::string Depth = std::string(Outer ? Outer : "") + "+";
    if (Depth.size() > 3)
      throw stencilc::driver::FatalError(std::string(Variable) +
                                         " leads back to " + OurName);
    setenv(Nested, Depth.c_str(), /*overwrite=*/1);
    relayInterruptions();
    return compileAndLink(Words(Arguments + 1, Arguments + Count));
  } catch (const Interruption &Stop) {
    std::signal(Stop.Signal, SIG_DFL);
    std::raise(Stop.Signal);
  } catch (const std::exception &Error) {
    std::cerr << OurName << ": error: " << Error.what() << '\n';
  }
  return 1;
}
