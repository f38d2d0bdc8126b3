// stencilc: source to source.

#include "driver/Files.h"
#include "driver/Handover.h"
#include "driver/tool/Fpga.h"
#include "driver/tool/Inputs.h"
#include "driver/tool/JsonReport.h"
#include "driver/tool/Messages.h"
#include "driver/tool/Outputs.h"
#include "driver/tool/Program.h"
#include "driver/tool/Report.h"
#include "ir/Text.h"

#include <utility> // LLVM's thread.h uses it, but does not include it.

#include <isl/version.h>
#include <llvm/Support/thread.h>

#include <algorithm>
#include <iostream>

namespace stencilc::driver {
namespace {

constexpr const char *Usage =
    "usage: stencilc [OPTION...] SOURCE... [-- COMPILER-FLAG...]\n\n"
    "Rewrites the time loops marked with #pragma stencil. To compile and link\n"
    "in one step, use stencil-cc or stencil-c++ in place of the compiler, "
    "with\n"
    "-Xstencilc before each of these options.\n\n"
    "A program whose steps can be skipped links FFTW, which is under the GPL.\n"
    "--explain says whether a loop does, and --no-fast-forward avoids it.\n\n";

bool onlyReports(const Settings &Options) {
  return Options.Output.empty() && Options.Kernels.empty() &&
         Options.Emit == Language::C &&
         (Options.Explain || Options.Report || Options.Suggest ||
          !Options.Dumps.Wanted.empty() || !Options.Plot.empty());
}

/// Throws if writing the outputs would lose one of them, or one of `Inputs`.
void checkOutputs(const Settings &Options,
                  const std::vector<std::string> &Inputs) {
  std::vector<std::string> Outputs = {Options.Output, Options.Kernels,
                                      Options.Plot, graphPath(Options),
                                      Options.Report ? "-" : ""};
  std::erase(Outputs, "");
  for (auto Path = Outputs.begin(); Path != Outputs.end(); ++Path) {
    const auto IsSame = [&](const auto &Other) {
      return isSameFile(*Path, Other);
    };
    if (std::ranges::any_of(Inputs, IsSame))
      throw FatalError("the output '" + *Path + "' is also an input");
    if (*Path != "/dev/null" && std::any_of(Outputs.begin(), Path, IsSame))
      throw FatalError("two outputs would go to '" + *Path + "'");
  }
}

void checkPassNames(const ir::PassDumps &Dumps) {
  std::vector<std::string> Valid = passNames();
  Valid.emplace_back("all");
  for (const std::string &Name : Dumps.Wanted)
    if (!std::ranges::count(Valid, Name))
      throw FatalError(unknownName("pass", Name, Valid) + " The passes are " +
                       ir::join(passNames()));
}

/// For stencil-cc -c. If a loop needs other files, the object gets what can be
/// done without them, and the diagnostics wait until it is linked.
void deferToLink(const TranslationUnit &Analyzed, const Settings &Options) {
  writeFile(Options.Handover + "/" + handover::AwaitsLink, "");
  if (Options.Explain || (!Options.Quiet && !Options.Strict))
    say(Severity::Remark, {Analyzed.Parsed.Path},
        "a loop calls into another file, so it is optimised when stencil-cc "
        "links the program");
  if (Analyzed.Diagnostics.empty() && !Analyzed.plans().empty())
    handOver(Analyzed, Options, Options.Handover);
}

void writeSource(const TranslationUnit &Analyzed, const Settings &Options) {
  const Generated Result = generate(Analyzed, /*IsKept=*/true);
  const auto Headed = [&](std::string Text) {
    // A byte-order mark must stay first.
    const size_t Start = Text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    return Result.Kernels.empty()
               ? Text
               : Text.insert(Start, heading(Analyzed, Options));
  };
  if (Options.Kernels.empty()) {
    writeFile(Options.Output, Headed(Result.Whole));
    return;
  }
  // ISO C forbids an empty unit.
  writeFile(Options.Kernels, Result.Kernels.empty()
                                 ? "#include <stencilc/kernel.h>\n"
                                 : Headed(Result.Kernels));
  writeFile(Options.Output, Headed(Result.Text));
}

bool compile(Settings Options) {
  if (!Options.Handover.empty() &&
      readFile(Options.Handover + "/" + handover::Terminal))
    forceColor();
  checkPassNames(Options.Dumps);
  if (Options.Link)
    return optimizeProgram(Options);
  if (Options.Sources.empty() && Options.Database.empty())
    throw FatalError("no source file; try --help");
  const bool WritesSource = Options.Handover.empty() && !onlyReports(Options);
  std::optional<Project> Searched;
  if (Options.Suggest && Options.Handover.empty())
    Searched = readProject(collectProject(Options));
  const std::vector<frontend::Request> Inputs =
      Searched && !WritesSource ? Searched->markedInputs(Options)
                                : collectInputs(Options);
  if (WritesSource && Inputs.size() != 1)
    throw FatalError("generated source comes from one file at a time; name "
                     "those to inline from with --with");
  if (WritesSource && Options.Emit == Language::C && Options.targetsFpga())
    throw FatalError("add --emit=verilog to write the design, or give "
                     "--fpga-sim to stencil-cc to simulate it");
  if (Options.Emit != Language::C && !Options.Kernels.empty())
    throw FatalError("--kernels is only for --emit=c");
  if (WritesSource && Options.Output.empty())
    Options.Output = "-";

  std::vector<TranslationUnit> Units;
  bool Passed = true;
  for (const frontend::Request &Input : Inputs) {
    const TranslationUnit &U = Units.emplace_back(analyze(Input, Options));
    std::vector<std::string> Read = U.Parsed.InlinedFiles;
    Read.insert(Read.end(), U.Parsed.Inputs.begin(), U.Parsed.Inputs.end());
    Read.push_back(Input.Main.Path);
    for (const frontend::Source &Further : Input.Further)
      Read.push_back(Further.Path);
    if (Options.targetsFpga())
      Read.push_back(clusterPath(Options));
    checkOutputs(Options, Read);
    if (!Options.Handover.empty() && U.Parsed.NeedsOtherSources) {
      deferToLink(U, Options);
      return true;
    }
    Passed &= diagnose(U, Options);
  }
  const std::list<Suggestion> Offered =
      Searched ? suggest(*Searched, Options) : std::list<Suggestion>();
  if (Options.Report)
    writeFile("-", reportAsJson(Units, Offered, Options));
  if (Searched && Searched->parsedCount() == 0)
    throw FatalError("no source could be parsed");
  if (!Passed)
    return false;
  if (!Options.Handover.empty() && !Units[0].plans().empty())
    handOver(Units[0], Options, Options.Handover);
  if (Options.Handover.empty() && !Options.Suggest && !Options.Quiet &&
      std::ranges::all_of(Units, [](const TranslationUnit &U) {
        return U.Loops.empty() && U.Parsed.IdlePragmas.empty();
      }))
    say(Severity::Warning, {"stencilc"},
        "no loop has '#pragma stencil'; --suggest lists those that could");
  if (!Options.Plot.empty())
    writePlot(Units, Options.Plot);
  if (Options.Emit != Language::C)
    writeDesign(Units[0], Options);
  else if (WritesSource)
    writeSource(Units[0], Options);
  return true;
}

bool run(const std::vector<std::string> &Words) {
  Settings Options;
  if (const UsageError Wrong = applyArguments(Words, Options))
    throw FatalError(*Wrong);
  if (Options.Help)
    writeFile("-", Usage + describeOptions());
  else if (Options.Version)
    writeFile("-",
              std::string("stencilc " STENCILC_VERSION "\n") + isl_version());
  else
    return compile(std::move(Options));
  return true;
}

} // namespace
} // namespace stencilc::driver

int main(int Count, char **Arguments) {
  using namespace stencilc::driver;
  // Clang's passes and ours recurse over a sum once for each of its terms.
  constexpr std::optional<unsigned> StackBytes = 256U << 20;
  bool Passed = false;
  llvm::thread(StackBytes, [&] {
    try {
      Passed = run({Arguments + 1, Arguments + Count});
    } catch (const FatalError &Error) {
      say(Severity::Error, {"stencilc"}, Error.what());
    }
  }).join();
  return Passed ? 0 : 1;
}
