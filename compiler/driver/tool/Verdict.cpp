#include "driver/tool/Verdict.h"

#include "ir/Text.h"
#include "tiling/Strategy.h"

#include <llvm/ADT/STLExtras.h>

namespace stencilc::driver {
namespace {

using frontend::MarkedLoop;
using plan::Outcome;

auto rankOf(const Part &P) {
  return std::tuple(P.Gain.MaySkip, P.Gain.Computed, P.Gain.Sweeps);
}

Part bestVersion(const Loop &L, const MarkedLoop *Chain) {
  std::vector<Part> Versions;
  Versions.reserve(L.Plans.size());
  for (const plan::Plan &P : L.Plans)
    Versions.push_back({&P, plan::assess(P), Chain});
  return *std::ranges::max_element(Versions, {}, rankOf);
}

void addObstacle(Verdict &V, const ir::RejectReason &New) {
  const auto Key = [](const ir::RejectReason &Why) {
    return std::tie(Why.Id, Why.Where.File, Why.Where.Line, Why.Cause);
  };
  if (llvm::none_of(V.Obstacles, [&](const ir::RejectReason &Known) {
        return Key(Known) == Key(New);
      }))
    V.Obstacles.push_back(New);
}

/// One cause at many places should not crowd the others off the screen.
void moveRepeatsLast(std::vector<ir::RejectReason> &Obstacles) {
  std::set<std::string> Causes;
  std::vector<ir::RejectReason> Firsts, Repeats;
  for (ir::RejectReason &Why : Obstacles)
    (Causes.insert(Why.Cause).second ? Firsts : Repeats)
        .push_back(std::move(Why));
  llvm::append_range(Firsts, Repeats);
  Obstacles = std::move(Firsts);
}

/// Adds the chains of a loop, or of a function that it calls.
void addChains(Verdict &V, const TranslationUnit &Unit,
               const MarkedLoop &Owner) {
  for (const ir::RejectReason &Why : Owner.Unmodelled)
    addObstacle(V, Why);
  V.NestsAsWritten += Owner.Unmodelled.size();
  for (const size_t Number : Owner.Chains) {
    const Loop &L = Unit.Loops[Number];
    const MarkedLoop *Chain = &Unit.Parsed.Loops[Number];
    if (L.Plans.empty() || std::ranges::count(V.Parts, Chain, &Part::Chain))
      continue;
    V.Parts.push_back(bestVersion(L, Chain));
    V.LinksFftw |= llvm::any_of(L.Plans, plan::linksFftw);
  }
}

/// An inner loop that repeats no stencil, as one over sources does. Its work is
/// small beside a sweep of the grid.
bool isMinor(const Part &P) {
  return P.isInnerLoop() && P.Plan->Traits.AccuracyOrder == 0;
}

/// An inner time loop whose iterations are tiled; null if there is none.
const Part *findTiledSolver(const Verdict &V) {
  const auto Solver = llvm::find_if(V.Parts, [](const Part &P) {
    return P.isInnerLoop() && P.Gain.Computed == Outcome::Tiled && !isMinor(P);
  });
  return Solver == V.Parts.end() ? nullptr : &*Solver;
}

/// A divided loop counts as tiled within a step if a solver in it is tiled,
/// since that takes most of a step's time, or else if half of its sweeps are.
void weighChains(Verdict &V) {
  std::ranges::stable_sort(V.Parts, std::greater(), rankOf);
  for (const Part &P : V.Parts) {
    if (isMinor(P))
      continue;
    V.Sweeps += P.Gain.Sweeps;
    V.TiledSweeps += P.Gain.Computed > Outcome::Swept ? P.Gain.Sweeps : 0;
    if (P.isInnerLoop() && P.Gain.Computed < Outcome::Tiled)
      for (const ir::RejectReason &Why : P.Gain.Obstacles)
        addObstacle(V, Why);
  }
  const size_t Nests = V.Sweeps + V.NestsAsWritten, Tiled = V.TiledSweeps;
  if (V.Parts.empty() || (V.Sweeps == 0 && V.NestsAsWritten > 0))
    V.Computed = Outcome::Left;
  else if (findTiledSolver(V) || (Tiled > 0 && 2 * Tiled >= Nests))
    V.Computed = Outcome::TiledWithinStep;
  else
    V.Computed = Outcome::Swept;
}

/// How much of a divided loop is tiled, in brackets, unless all of it is.
std::string describeShares(const Verdict &V) {
  std::vector<std::string> Shares;
  if (const Part *Solver = findTiledSolver(V)) {
    const ir::Location &Inner = Solver->Chain->Where;
    Shares.push_back(ir::cat(
        "across the iterations at ",
        Inner.File == V.Subject->Where.File ? "line " : Inner.File + ":",
        Inner.Line));
  } else if (V.TiledSweeps > 0 && V.TiledSweeps < V.Sweeps) {
    Shares.push_back(
        ir::cat(V.TiledSweeps, " of ", V.Sweeps, " sweeps in tiles"));
  }
  if (V.NestsAsWritten)
    Shares.push_back(ir::cat(V.NestsAsWritten, " loop nest",
                             V.NestsAsWritten == 1 ? "" : "s", " as written"));
  return Shares.empty() ? "" : " (" + ir::join(Shares, "; ") + ")";
}

std::string describeComputed(const Verdict &V) {
  const char *Asked = V.Obstacles.empty() ? ", as asked" : "";
  if (V.Computed == Outcome::Left)
    return ir::cat("left as written", Asked);
  if (V.Computed == Outcome::Tiled)
    return "tiled across steps";
  if (V.Computed == Outcome::TiledWithinStep)
    return "tiled within a step" + describeShares(V);
  return ir::cat(V.TiledSweeps    ? "tiled only in part"
                 : V.fallsShort() ? "only swept"
                                  : "swept",
                 describeShares(V), Asked);
}

} // namespace

bool Part::isInnerLoop() const {
  return Chain && ir::constantOf(Plan->Region.Steps) != 1;
}

bool Verdict::fallsShort() const {
  return outcome() <= Outcome::Swept && !Obstacles.empty() &&
         (Computed == Outcome::Left ||
          Subject->Asked.Forced != &tiling::Sweep) &&
         llvm::none_of(Parts, [](const Part &P) { return P.Gain.MaySkip; });
}

Verdict judge(const Loop &L) {
  Verdict V{&L};
  if (const auto &Main = L.Refused ? L.Refused : L.Split)
    V.Obstacles = {*Main};
  if (L.Plans.empty())
    return V;
  const plan::Assessment &Gain =
      V.Parts.emplace_back(bestVersion(L, nullptr)).Gain;
  V.Computed = Gain.Computed;
  V.Sweeps = Gain.Sweeps;
  V.TiledSweeps = Gain.Computed > Outcome::Swept ? Gain.Sweeps : 0;
  V.MaySkip = Gain.MaySkip;
  V.LinksFftw = llvm::any_of(L.Plans, plan::linksFftw);
  if (L.Mappings.empty())
    V.Obstacles = Gain.Obstacles;
  return V;
}

Verdict judge(const TranslationUnit &Unit, size_t Number) {
  const Loop &L = Unit.Loops[Number];
  const MarkedLoop &Marked = Unit.Parsed.Loops[Number];
  Verdict V = judge(L);
  if (!L.Refused && !L.Split)
    return V;
  for (const ir::RejectReason &Why : Marked.FurtherObstacles)
    addObstacle(V, Why);
  addChains(V, Unit, Marked);
  for (const auto &[Home, Body] : L.Callees)
    addChains(V, *Home, *Body);
  weighChains(V);
  moveRepeatsLast(V.Obstacles);
  return V;
}

const char *nameOf(Outcome Which) {
  constexpr const char *Names[] = {"left", "swept", "tiled-within-step",
                                   "tiled", "skipped"};
  return Names[static_cast<int>(Which)];
}

std::string describe(const Verdict &V) {
  if (!V.Subject->Mappings.empty())
    return "streamed through an FPGA design";
  if (V.Subject->Asked.Steady && V.MaySkip)
    return "taken straight to its steady state";
  return (V.MaySkip ? "fast-forwarded where steps can be skipped accurately, "
                      "and otherwise "
                    : "") +
         describeComputed(V);
}

} // namespace stencilc::driver
