#include "predict/Candidates.h"

#include "predict/Analytic.h"
#include "predict/Packed.h"

#include <cmath>

namespace stencilc::runtime {

using tiling::Scales;

/// Each choice of threads and groups, without sizes. As in the paper, the
/// thread count halves from the most allowed, until each has ample work.
static std::vector<Configuration>
teamsFor(const Problem &P, const Strategy *Subject, const Request &Asked) {
  constexpr double AmpleSeconds = 10e-6; // In a step.
  const double Shareable = P.Work.CoreSeconds - P.Work.SerialSeconds;
  std::vector<Configuration> Teams;
  for (int Threads = std::max(1, Asked.Threads); Threads >= 1; Threads /= 2) {
    // A group is as many threads as share a cache, or a whole part of them.
    const int Sharing = std::min(Threads, P.Target.CoresPerLastCache);
    if (!Subject->HasThreadGroups)
      Teams.push_back({Subject, Threads});
    else if (Asked.GroupSize)
      Teams.push_back({Subject, Threads, std::min(Asked.GroupSize, Threads)});
    else
      for (int Group = 1; Group <= Sharing; ++Group)
        if (Sharing % Group == 0)
          Teams.push_back({Subject, Threads, Group});
    if (Asked.Forced == Subject ||
        (Threads <= P.Target.Cores && Shareable > AmpleSeconds * Threads))
      break;
  }
  return Teams;
}

static Candidate sized(const Problem &P, const Configuration &Team,
                       const Request &Asked, const Scales &By = {}) {
  const Configuration C = tiling::withSizes({P, Asked.Tile, By}, Team);
  return {C, analyticSeconds(P, C), By};
}

/// The usual sizes, or narrower tiles if those would leave threads idle.
static Candidate firstChoice(const Problem &P, const Configuration &Team,
                             const Request &Asked) {
  constexpr double Ample = 0.95;
  Candidate Best = sized(P, Team, Asked);
  for (const double Width : {0.85, 0.7, 0.5, 0.35, 0.25, 0.125}) {
    if (Team.sweeps() || busyThreads(P, Best.Setting) >=
                             Ample * std::min(Team.Threads, P.Target.Cores))
      break;
    if (const Candidate Next = sized(P, Team, Asked, {Width});
        Next.StepSeconds < Best.StepSeconds)
      Best = Next;
  }
  return Best;
}

std::vector<Candidate> analyticCandidates(const Problem &P,
                                          const Request &Asked) {
  std::vector<Candidate> All;
  for (const Strategy *Subject : tiling::strategies()) {
    if (!canRun(P.Inst, *Subject) ||
        (Subject->Packs && (!Asked.MayPack || isEmpty(P.Space.Hull))) ||
        (Subject->tilesTime() && Subject != Asked.Forced &&
         (P.Steps < 2 || missingHardware(*Subject, P.Target))))
      continue;
    Candidate &Best = All.emplace_back(Candidate{{}, INFINITY});
    for (const Configuration &Team : teamsFor(P, Subject, Asked))
      if (const Candidate Next = firstChoice(P, Team, Asked);
          Next.StepSeconds < 0.97 * Best.StepSeconds)
        Best = Next;
    if (Subject->Packs && Subject != Asked.Forced &&
        !suitsPacking(P, Best.Setting))
      All.pop_back();
  }
  return All;
}

std::vector<Candidate> variantsOf(const Problem &P, const Request &Asked,
                                  const Candidate &Start) {
  // No correction that a regression learns is as large as this.
  constexpr double Hopeless = 2.5;
  std::vector<Candidate> All = {Start};
  auto Add = [&](const Configuration &Team, const Scales &By) {
    const Candidate Next = sized(P, Team, Asked, By);
    if (Next.StepSeconds < Hopeless * Start.StepSeconds &&
        std::ranges::find(All, Next.Setting, &Candidate::Setting) == All.end())
      All.push_back(Next);
  };
  const Configuration &S = Start.Setting;
  for (const Configuration &Team : teamsFor(P, S.Strategy, Asked)) {
    // Threads that share no tile get every size, even if the start has groups.
    const bool IsUsual = Team.Threads == S.Threads &&
                         (Team.GroupSize == S.GroupSize || Team.GroupSize == 1);
    if (!IsUsual) {
      Add(Team, {});
      Add(Team, {.Width = 0.5});
      continue;
    }
    for (const double Width : {1.0, 0.5, 0.25, 1.5, 2.0, 4.0})
      for (const double Depth : {1.0, 0.5, 2.0, 0.25})
        // The usual wavefront is deeper for a wide stencil.
        if (Depth > 0.25 || std::ranges::max(P.Radius) > 2)
          Add(Team, {Start.Scale.Width * Width, Depth});
  }
  if (P.Inst.Kernels.MayDivide && !S.Strategy->Packs) {
    Candidate Dividing = Start;
    Dividing.Setting.Divides = true;
    Dividing.StepSeconds = analyticSeconds(P, Dividing.Setting);
    // They are only worth their accuracy if the memory hides their time.
    constexpr double Hidden = 1.03;
    if (Dividing.StepSeconds <= Hidden * Start.StepSeconds)
      All.push_back(Dividing);
  }
  return All;
}

} // namespace stencilc::runtime
