#include "driver/tool/Project.h"

#include "driver/tool/Messages.h"
#include "ir/Text.h"

#include <utility> // LLVM's thread.h uses it, but does not include it.

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <atomic>

namespace stencilc::driver {

static void outlineAll(Project &P) {
  // A C++ source may take Clang half a gigabyte, and a long sum a deep stack.
  constexpr size_t MostThreads = 8;
  constexpr std::optional<unsigned> StackBytes = 256U << 20;
  const size_t Count = P.Sources.size();
  P.Outlines.resize(Count);
  std::atomic<size_t> Next = 0;
  std::vector<llvm::thread> Threads(
      std::min<size_t>({llvm::hardware_concurrency().compute_thread_count(),
                        MostThreads, Count}));
  for (llvm::thread &Each : Threads)
    Each = llvm::thread(StackBytes, [&] {
      for (size_t Number = 0; (Number = Next++) < Count;)
        P.Outlines[Number] = frontend::outline::read(P.Sources[Number].Source);
    });
  for (llvm::thread &Each : Threads)
    Each.join();
}

/// The first line with an error, without its severity.
static std::string firstErrorIn(llvm::StringRef Errors) {
  for (const llvm::StringRef Line : llvm::split(Errors, '\n'))
    if (auto [Place, Text] = Line.split("error: "); !Text.empty()) {
      Place.consume_back("fatal ");
      return (Place + Text).str();
    }
  return Errors.trim().str();
}

static void warnOfFailures(const Project &P) {
  constexpr size_t MostNamed = 3;
  size_t Failed = 0;
  for (const auto &[Each, Outline] : llvm::zip(P.Sources, P.Outlines))
    if (Outline.Errors && Each.IsWanted && ++Failed <= MostNamed)
      say(Severity::Warning, {Outline.Path},
          "not searched: " + firstErrorIn(*Outline.Errors));
  if (Failed > MostNamed)
    say(Severity::Warning, {"stencilc"},
        ir::cat("in all, ", Failed, " of ", P.Sources.size(),
                " sources were not searched"));
  if (Failed)
    say(Severity::Note, {"stencilc"},
        "if a source needs flags, give them after '--', or build with "
        "CC=\"stencil-cc -Xstencilc --suggest\"");
}

Project readProject(std::vector<ProjectSource> Sources) {
  Project P{std::move(Sources), {}};
  outlineAll(P);
  warnOfFailures(P);
  return P;
}

size_t Project::parsedCount() const {
  return llvm::count_if(Outlines,
                        [](const auto &Each) { return !Each.Errors; });
}

std::vector<frontend::Request>
Project::markedInputs(const Settings &Options) const {
  std::vector<frontend::Request> Requests;
  for (const auto &[Main, Outline] : llvm::zip(Sources, Outlines)) {
    if (!Main.IsWanted || Outline.Marked.empty())
      continue;
    frontend::Request &Next = Requests.emplace_back();
    Next.Main = Main.Source;
    Next.ColorDiagnostics = messagesHaveColor();
    Next.Dumps = Options.Dumps;
    for (const ProjectSource &Other : Sources)
      if (&Other != &Main)
        Next.Further.push_back(Other.Source);
  }
  return Requests;
}

} // namespace stencilc::driver
