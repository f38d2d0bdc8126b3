#include "driver/tool/Explanation.h"

#include "driver/tool/Fpga.h"
#include "driver/tool/Messages.h"
#include "ir/Text.h"

#include <llvm/ADT/STLExtras.h>

namespace stencilc::driver {
namespace {

/// One line on a chain: where it is, and what it gets.
std::string describeChain(const Part &P) {
  using plan::Outcome;
  const plan::Assessment &Gain = P.Gain;
  return ir::cat(P.Chain->Where.File, ":", P.Chain->Where.Line, ": ",
                 P.isInnerLoop() ? "an inner time loop of " : "", Gain.Sweeps,
                 Gain.Sweeps == 1 ? " sweep, " : " sweeps, ",
                 Gain.MaySkip ? "skipped or " : "",
                 Gain.Computed == Outcome::Tiled ? "tiled across iterations"
                 : Gain.Computed == Outcome::TiledWithinStep ? "tiled together"
                                                             : "swept");
}

void listLargestChains(const Verdict &V) {
  constexpr size_t Most = 4;
  const size_t Count = V.Parts.size();
  sayMore(ir::cat("The step is divided into ", Count,
                  Count == 1 ? " chain" : " chains", " of sweeps",
                  Count > Most ? ", of which these gain most:" : ":"));
  for (const Part &P : llvm::ArrayRef(V.Parts).take_front(Most))
    sayMore("  " + describeChain(P));
}

} // namespace

void explainInBrief(const Verdict &V, const plan::AssumedRun &Run) {
  if (V.Parts.empty())
    return;
  for (const verilog::Mapping &M : V.Subject->Mappings)
    explainDesign(M, Run);
  if (!V.Subject->Mappings.empty())
    return;
  if (V.Parts[0].Chain)
    listLargestChains(V);
  else
    for (const std::string &Sentence : plan::summarize(*V.Parts[0].Plan, Run))
      sayMore(Sentence);
  sayMore(V.LinksFftw
              ? "FFTW is linked to skip steps, so its GPL reaches the program; "
                "--no-fast-forward avoids that."
              : "This loop does not link FFTW.");
}

void explainInFull(const Loop &L, const plan::AssumedRun &Run) {
  // The brief form has all that there is to say of a design.
  if (!L.Mappings.empty())
    return;
  for (const plan::Plan &P : L.Plans)
    for (const plan::Remark &R : plan::explain(P, Run))
      say(Severity::Remark, R.Where, R.Text);
}

void explainDivision(const Loop &L, const frontend::MarkedLoop &Marked) {
  const auto Say = [](Severity Level, const char *What,
                      const ir::RejectReason &Why) {
    say(Level, Why.Where, What + withId(Why));
  };
  if (L.Split)
    Say(Severity::Remark, "the loop is divided into chains: ", *L.Split);
  for (const ir::RejectReason &Why : Marked.Unmodelled)
    Say(Severity::Remark, "a loop nest is in no chain: ", Why);
  if (Marked.Kind != frontend::MarkedLoop::Form::Chain)
    return;
  const ir::Region &R = Marked.Regions[0];
  say(Severity::Remark, Marked.Where,
      ir::cat(ir::constantOf(R.Steps) == 1 ? "a chain" : "an inner time loop",
              " of ", R.Stages.size(),
              R.Stages.size() == 1 ? " stage" : " stages", ", to line ",
              Marked.LastLine));
  if (Marked.Barrier)
    Say(Severity::Note, "the barrier that ends it: ", *Marked.Barrier);
}

} // namespace stencilc::driver
