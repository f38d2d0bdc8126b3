#include "driver/tool/Report.h"

#include "driver/Handover.h"
#include "driver/tool/Explanation.h"
#include "driver/tool/Messages.h"
#include "ir/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace stencilc::driver {
namespace {

/// With their remedies and the lines of --explain, so many fill a screen.
constexpr size_t MostObstaclesShown = 8;

/// stencil-cc leaves it to the user's compiler to judge the source.
bool diagnoseParseFailure(const frontend::ParsedFile &File,
                          const Settings &Options) {
  const bool IsError =
      Options.Handover.empty() || Options.Strict || File.BadPragma;
  if (IsError) {
    llvm::errs() << File.Diagnostics;
    return false;
  }
  if (Options.Quiet)
    return true;
  say(Severity::Warning, {File.Path},
      "stencils left as written: Clang cannot parse this file");
  llvm::errs() << firstErrorAsNote(File.Diagnostics);
  return true;
}

std::string verdictLine(const Verdict &V) {
  return "stencil " + describe(V) +
         (V.Obstacles.empty() ? "" : ": " + withId(V.Obstacles[0]));
}

/// A verdict stands at its main cause, where an editor should go.
const ir::Location &placeOf(const Verdict &V) {
  return V.Obstacles.empty() ? V.Subject->Where : V.Obstacles[0].Where;
}

/// The notes after a verdict: the other obstacles, each remedy once, and the
/// loop itself if the main cause lies outside it.
void noteObstacles(const Verdict &V, size_t Most) {
  std::set<std::string> Remedies = {""};
  for (const ir::RejectReason &Why :
       llvm::ArrayRef(V.Obstacles).take_front(Most)) {
    if (&Why != V.Obstacles.data())
      say(Severity::Note, Why.Where, "also: " + withId(Why));
    if (Remedies.insert(Why.Remedy).second)
      say(Severity::Note, Why.Where, Why.Remedy);
  }
  if (V.Obstacles.size() > Most)
    say(Severity::Note, V.Subject->Where,
        ir::cat("and ", V.Obstacles.size() - Most,
                " more, which --explain-all lists"));
  if (const ir::Location &Loop = V.Subject->Where;
      placeOf(V).File != Loop.File || placeOf(V).Line < Loop.Line)
    say(Severity::Note, Loop, "the marked loop is here");
}

Severity severityOf(const Verdict &V) {
  if (V.Subject->Refused && V.Subject->Strict)
    return Severity::Error;
  return V.fallsShort() ? Severity::Warning : Severity::Remark;
}

bool isWanted(const Verdict &V, const Settings &Options) {
  if (Options.Explain || severityOf(V) == Severity::Error)
    return true;
  // A strict build checks its loops by itself, so it hears only of obstacles.
  return !Options.Quiet && !(Options.Strict && V.Obstacles.empty());
}

void announce(const TranslationUnit &Unit, const Settings &Options) {
  // The instantiations of a template mostly share one verdict.
  std::set<std::tuple<std::string, unsigned, unsigned, std::string>> Said;
  bool HasDetails = false;
  for (size_t Number = 0; Number < Unit.Loops.size(); ++Number) {
    const Loop &L = Unit.Loops[Number];
    const frontend::MarkedLoop &Marked = Unit.Parsed.Loops[Number];
    if (Marked.Kind == frontend::MarkedLoop::Form::Loop) {
      const Verdict V = judge(Unit, Number);
      const std::string Line = verdictLine(V);
      if (isWanted(V, Options) &&
          (Unit.Diagnostics.empty() || L.Refused || Options.Explain) &&
          Said.emplace(L.Where.File, L.Where.Line, L.Where.Column, Line)
              .second) {
        say(severityOf(V), placeOf(V), Line);
        noteObstacles(V, Options.ExplainAll ? SIZE_MAX : MostObstaclesShown);
        if (Options.Explain)
          explainInBrief(V, Options.Predicted);
        HasDetails |= !V.Parts.empty() && L.Mappings.empty();
      }
    }
    if (Options.ExplainAll && !L.Refused) {
      explainDivision(L, Marked);
      explainInFull(L, Options.Predicted);
    }
  }
  if (HasDetails && Options.Explain && !Options.ExplainAll)
    sayMore("--explain-all gives every detail.");
}

} // namespace

bool diagnose(const TranslationUnit &Analyzed, const Settings &Options) {
  if (Analyzed.Parsed.Failed)
    return diagnoseParseFailure(Analyzed.Parsed, Options);
  announce(Analyzed, Options);
  const std::vector<ir::RejectReason> &Idle = Analyzed.Parsed.IdlePragmas;
  // Pluto's markers may be there for Pluto, round code that is no stencil.
  const auto IsError = [&](const ir::RejectReason &Why) {
    return Options.Strict && Why.Kind != ir::Obstacle::IdleScop;
  };
  for (const ir::RejectReason &Why : Idle)
    if (IsError(Why) || !Options.Quiet) {
      say(IsError(Why) ? Severity::Error : Severity::Warning, Why.Where,
          withId(Why));
      say(Severity::Note, Why.Where, Why.Remedy);
    }
  for (const Diagnostic &M : Analyzed.Diagnostics)
    say(Severity::Error, M.Where, M.Text);
  return Analyzed.Diagnostics.empty() && llvm::none_of(Idle, IsError) &&
         llvm::none_of(Analyzed.Loops,
                       [](const Loop &L) { return L.Refused && L.Strict; });
}

} // namespace stencilc::driver
