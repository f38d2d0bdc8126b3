#include "frontend/suggest/TimeLoops.h"

#include "frontend/suggest/Activity.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace stencilc::frontend::outline {
namespace {

enum class Role {
  Other,
  Space,
  /// It indexes its arrays as a loop over space does, but they may be the time
  /// levels of a full history.
  SpaceOrHistory,
  Time,
  /// It repeats a stencil, but the outline shows no feedback.
  MaybeTime,
  Marked,
};

/// What is known of a loop from its inside.
struct LoopFacts {
  Role Is = Role::Other;
  int Axes = 0;
  double Work = 0;
  bool HoldsMarked = false;
  std::vector<const Loop *> Inner{};
};

/// What is known of some code, with all that it calls.
struct CodeFacts {
  Activity Does;
  std::set<const Loop *> TimeLoops; ///< The outermost ones.
  bool HoldsMarked = false;

  void addLoops(const CodeFacts &Other) {
    TimeLoops.insert(Other.TimeLoops.begin(), Other.TimeLoops.end());
    HoldsMarked |= Other.HoldsMarked;
  }
};

/// What lies round some code, along one path of calls.
struct Setting {
  int SpaceLoops = 0;
  bool IsInTimeLoop = false, IsInMarked = false, IsReachedFromMain = false;

  auto operator<=>(const Setting &) const = default;
};

class TimeLoopFinder {
public:
  TimeLoopFinder(const std::vector<File> &Files, const Definitions &Linked)
      : Files(Files), Linked(Linked) {}

  std::vector<LikelyLoop> run() {
    std::vector<Definition> All;
    for (size_t Number = 0; Number < Files.size(); ++Number)
      for (const Function &F : Files[Number].Functions)
        factsOf(All.emplace_back(Definition{Number, &F}));
    for (const Definition &Each : All)
      if (!Called.contains(Each.Code))
        descend(Each, {.IsReachedFromMain = Each.Code->LinkName == "main"});
    std::ranges::stable_sort(Offered, std::greater(), [](const LikelyLoop &L) {
      return std::pair(!L.IsDoubtful, L.Score);
    });
    // A loop may be reached in several ways, and from several sources.
    std::set<std::tuple<std::string, unsigned, unsigned>> Places;
    std::vector<LikelyLoop> Distinct;
    for (const LikelyLoop &L : Offered)
      if (Places.emplace(fullPathOf(L), L.Where.Line, L.Where.Column).second)
        Distinct.push_back(L);
    return Distinct;
  }

private:
  std::string fullPathOf(const LikelyLoop &L) const {
    return (std::filesystem::path(Files[L.In.File].Directory) / L.Where.File)
        .lexically_normal();
  }

  const CodeFacts &factsOf(const Definition &D) {
    // A recursive call finds the blank facts that are entered here.
    const auto [Entry, IsNew] = Functions.try_emplace(D.Code);
    if (IsNew) {
      Active.insert(D.Code);
      CodeFacts Facts = factsOf(D.Code->Inside, D);
      Facts.Does.addAliases(*D.Code, Arrays);
      Entry->second = std::move(Facts);
      Active.erase(D.Code);
    }
    return Entry->second;
  }

  CodeFacts factsOf(const Body &Code, const Definition &In) {
    CodeFacts Facts;
    for (const Access &Each : Code.Accesses)
      Facts.Does.add(Each, Arrays);
    for (const Call &Site : Code.Calls)
      for (const Definition &Target : Linked.calledBy(Site, In.File)) {
        if (!Active.contains(Target.Code))
          Called.insert(Target.Code);
        const CodeFacts &Callee = factsOf(Target);
        Facts.Does.addCall(Callee.Does, *Target.Code, Site, Arrays);
        Facts.addLoops(Callee);
      }
    for (const Loop &Each : Code.Loops) {
      const CodeFacts Inner = factsOf(Each, In);
      Facts.Does.add(Inner.Does);
      Facts.addLoops(Inner);
    }
    return Facts;
  }

  /// For a loop that is not over space.
  Role roleOf(const Loop &L, const CodeFacts &Inside, int Axes) const {
    constexpr int64_t MostStages = 4;
    if (L.Trips.value_or(INT64_MAX) <= MostStages && L.Counts != Hint::Time)
      return Role::Other;
    if (Axes == 0)
      return Inside.TimeLoops.empty() && Inside.Does.hasStencil()
                 ? Role::MaybeTime
                 : Role::Other;
    // Otherwise it only prepares runs of an inner loop, or looks at them.
    const bool Outranks =
        std::ranges::all_of(Inside.TimeLoops, [&](const Loop *Inner) {
          return std::pair(Axes, L.Counts) >=
                 std::pair(Loops.at(Inner).Axes, Inner->Counts);
        });
    return Outranks ? Role::Time : Role::Other;
  }

  CodeFacts factsOf(const Loop &L, const Definition &In) {
    CodeFacts Facts = factsOf(L.Inside, In);
    LoopFacts &Own = Loops[&L];
    Own.Work = Facts.Does.work();
    Own.HoldsMarked = Facts.HoldsMarked;
    const bool IsOverSpace = Facts.Does.isOverSpace(L);
    if (!IsOverSpace || L.Counts != Hint::None) {
      Facts.Does.addAliases(*In.Code, Arrays);
      Own.Axes = Facts.Does.feedbackAxes(/*OnlyOwn=*/true);
    }
    if (IsOverSpace) {
      Own.Is = Own.Axes ? Role::SpaceOrHistory : Role::Space;
      Facts.Does.repeatOverSpace(L);
      Facts.TimeLoops.clear();
    } else {
      Own.Is = roleOf(L, Facts, Own.Axes);
      Facts.Does.repeatInPlace(L, Own.Is == Role::Time);
    }
    if (Own.Is == Role::Time) {
      Own.Inner.assign(Facts.TimeLoops.begin(), Facts.TimeLoops.end());
      Facts.TimeLoops = {&L};
    }
    if (std::ranges::any_of(Files[In.File].Marked, [&](const ir::Location &At) {
          return std::tie(At.Line, At.Column, At.File) ==
                 std::tie(L.Where.Line, L.Where.Column, L.Where.File);
        })) {
      Own.Is = Role::Marked;
      Facts.HoldsMarked = true;
    }
    return Facts;
  }

  void offer(const Loop &L, const Definition &In, const Setting &Round) {
    const LoopFacts &Own = Loops.at(&L);
    if (Round.IsInMarked || Own.HoldsMarked || Own.Is == Role::Other ||
        Own.Is == Role::Space || Own.Is == Role::Marked)
      return;
    const bool IsEnclosed = Round.SpaceLoops > 0 || Round.IsInTimeLoop;
    if (Own.Is != Role::Time && IsEnclosed)
      return;
    // One loop round it may run over the members of an ensemble. Any more, or a
    // time loop round that one, make it a loop inside one point.
    if (Round.SpaceLoops > 0 &&
        (Round.SpaceLoops > 1 || Round.IsInTimeLoop ||
         L.Counts < (Own.Axes > 1 ? Hint::Iterations : Hint::Time)))
      return;
    constexpr std::array ByHint = {1.0, 4.0, 8.0};
    constexpr double IfUnused = 0.01;
    Offered.push_back({In, L.Where,
                       Own.Work * ByHint[static_cast<int>(L.Counts)] *
                           (Round.IsReachedFromMain ? 1 : IfUnused),
                       Own.Is != Role::Time || Round.IsInTimeLoop ||
                           (Round.SpaceLoops > 0 && Own.Axes == 1),
                       Own.Inner, &L});
  }

  void descend(const Definition &D, const Setting &Round) {
    if (Visited.emplace(D.Code, Round).second)
      descend(D.Code->Inside, D, Round);
  }

  void descend(const Body &Code, const Definition &In, const Setting &Round) {
    for (const Call &Site : Code.Calls)
      for (const Definition &Target : Linked.calledBy(Site, In.File))
        descend(Target, Round);
    for (const Loop &Each : Code.Loops) {
      offer(Each, In, Round);
      const Role Is = Loops.at(&Each).Is;
      Setting Inside = Round;
      if (Is == Role::Space || Is == Role::SpaceOrHistory)
        Inside.SpaceLoops = std::min(Inside.SpaceLoops + 1, 2);
      Inside.IsInTimeLoop |= Is == Role::Time;
      Inside.IsInMarked |= Is == Role::Marked;
      descend(Each.Inside, In, Inside);
    }
  }

  const std::vector<File> &Files;
  const Definitions &Linked;
  ArrayNumbers Arrays;
  std::map<const Function *, CodeFacts> Functions;
  std::map<const Loop *, LoopFacts> Loops;
  std::set<const Function *> Active, Called;
  std::set<std::pair<const Function *, Setting>> Visited;
  std::vector<LikelyLoop> Offered;
};

} // namespace

std::vector<LikelyLoop> findTimeLoops(const std::vector<File> &Files,
                                      const Definitions &Linked) {
  return TimeLoopFinder(Files, Linked).run();
}

} // namespace stencilc::frontend::outline
