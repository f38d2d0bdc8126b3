#include "driver/tool/Suggest.h"

#include "driver/tool/CalleeHomes.h"
#include "driver/tool/Explanation.h"
#include "driver/tool/Messages.h"
#include "frontend/suggest/TimeLoops.h"
#include "ir/Text.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>

namespace stencilc::driver {
namespace {

namespace outline = frontend::outline;

constexpr size_t MostSuggestionsShown = 5;

/// Analyses one likely loop after another.
class Trials {
public:
  Trials(const Project &P, const outline::Definitions &Linked)
      : P(P), Linked(Linked) {
    for (size_t Number = 0; Number < P.Sources.size(); ++Number)
      NumberOf[P.Sources[Number].Source.key()] = Number;
  }

  /// Returns whether the loop is worth offering.
  bool run(const outline::LikelyLoop &Likely, Suggestion &Into) {
    const std::string &Main = P.Sources[Likely.In.File].Source.key();
    std::map<std::string, std::set<std::string>> Callees;
    const auto Wasted = std::make_shared<int64_t>();
    for (std::deque Pending = {Main}; !Pending.empty(); Pending.pop_front()) {
      const std::string &Key = Pending.front();
      frontend::Request Input = requestFor(NumberOf.at(Key));
      Input.Supposed = {Key == Main ? Likely.Where : ir::Location(),
                        Likely.IsDoubtful};
      Input.Callees = Callees[Key];
      Input.Wasted = Wasted;
      const TranslationUnit &Unit = Into.Units[Key] =
          analyze(Input, optionsFor(NumberOf.at(Key)));
      for (const auto &[Home, Names] : Unit.Parsed.Callees) {
        const size_t Before = Callees[Home].size();
        Callees[Home].insert(Names.begin(), Names.end());
        if (Callees[Home].size() > Before &&
            !llvm::is_contained(llvm::drop_begin(Pending), Home))
          Pending.push_back(Home);
      }
    }
    TranslationUnit &Home = Into.Units.at(Main);
    joinCallees(Home, [&](const std::string &Key) { return &Into.Units[Key]; });
    Into.Function = Likely.In.Code->Name;
    Into.Home = &Home;
    judgeBestInstance(Into);
    return Into.Gain.Subject && !(Likely.IsDoubtful && Into.isNearMiss());
  }

  /// The functions that several sources define, with the file that was taken.
  std::map<std::string, std::string> Guessed;

private:
  frontend::Request requestFor(size_t Number) {
    frontend::Request Input{P.Sources[Number].Source};
    Input.Parsed = Parsed;
    Input.Definers = [this, Number](const std::string &Name,
                                    const std::string &LinkName) {
      std::vector<outline::Definition> All = Linked.named(LinkName, Number);
      std::erase_if(All, [](const auto &D) { return !D.Code->IsExported; });
      if (All.empty())
        return std::vector<frontend::Source>();
      if (All.size() > 1)
        Guessed.emplace(Name, P.Outlines[All[0].File].Path);
      return std::vector{P.Sources[All[0].File].Source};
    };
    return Input;
  }

  /// A strategy that is forced on the marked loops says nothing of the others.
  Settings optionsFor(size_t Number) const {
    Settings Options;
    Options.Link = true;
    Options.Region = P.Sources[Number].Asked;
    Options.Region.Forced = nullptr;
    Options.Region.Tile.clear();
    return Options;
  }

  /// A loop in a template has a verdict for each instantiation.
  static void judgeBestInstance(Suggestion &Into) {
    for (size_t Number = 0; Number < Into.Home->Loops.size(); ++Number) {
      if (Into.Home->Parsed.Loops[Number].Kind !=
          frontend::MarkedLoop::Form::Loop)
        continue;
      if (Verdict V = judge(*Into.Home, Number);
          !Into.Gain.Subject || V.outcome() > Into.Gain.outcome()) {
        Into.Gain = std::move(V);
        Into.Number = Number;
      }
    }
  }

  const Project &P;
  const outline::Definitions &Linked;
  std::map<std::string, size_t> NumberOf;
  std::shared_ptr<frontend::ParseCache> Parsed = frontend::makeParseCache();
};

void announceSuggestion(const Suggestion &S, size_t Rank,
                        const Settings &Options) {
  const Verdict &V = S.Gain;
  say(Severity::Remark, V.Subject->Where,
      ir::cat(Rank, ". with '#pragma stencil', this loop in '", S.Function,
              "' would be ", describe(V)));
  if (const size_t Count = V.Obstacles.size())
    say(Severity::Note, V.Obstacles[0].Where,
        ir::cat(Count > 1 ? ir::cat("the first of ", Count, " obstacles")
                          : "the obstacle",
                ": ", withId(V.Obstacles[0])));
  if (Options.Explain)
    explainInBrief(V, Options.Predicted);
  if (Options.ExplainAll)
    explainInFull(*V.Subject, Options.Predicted);
}

void sayThatThereIsNone(const Project &P) {
  const size_t Parsed = P.parsedCount();
  const bool HasMarked = llvm::any_of(
      P.Outlines, [](const outline::File &F) { return !F.Marked.empty(); });
  say(Severity::Remark, {"stencilc"},
      ir::cat("no ", HasMarked ? "other " : "", "likely time loop in ", Parsed,
              Parsed == 1 ? " source" : " sources",
              HasMarked ? ""
                        : "; if a loop's sweeps are in other files, name those "
                          "too, or their folder"));
}

} // namespace

std::list<Suggestion> suggest(const Project &P, const Settings &Options) {
  const outline::Definitions Linked(P.Outlines);
  Trials Tried(P, Linked);
  std::list<Suggestion> Offered;
  // The inner loops of a loop that is accepted whole are already in its region.
  std::set<const outline::Loop *> Covered;
  size_t NotShown = 0;
  for (const outline::LikelyLoop &Likely :
       outline::findTimeLoops(P.Outlines, Linked)) {
    if (Covered.contains(Likely.Code))
      Covered.insert(Likely.Inner.begin(), Likely.Inner.end());
    if (!P.Sources[Likely.In.File].IsWanted || Covered.contains(Likely.Code))
      continue;
    const bool IsShown = Offered.size() < MostSuggestionsShown;
    if (!IsShown && !Options.Report) {
      NotShown += !Likely.IsDoubtful;
      continue;
    }
    Suggestion &New = Offered.emplace_back();
    if (!Tried.run(Likely, New)) {
      Offered.pop_back();
      continue;
    }
    if (!New.isNearMiss())
      Covered.insert(Likely.Inner.begin(), Likely.Inner.end());
    if (IsShown)
      announceSuggestion(New, Offered.size(), Options);
    NotShown += !IsShown;
  }
  if (Offered.empty() && P.parsedCount())
    sayThatThereIsNone(P);
  if (NotShown)
    say(Severity::Note, {"stencilc"},
        ir::cat("and ", NotShown, " more, which --report=json lists"));
  if (!Tried.Guessed.empty()) {
    const auto &[Name, Path] = *Tried.Guessed.begin();
    say(Severity::Note, {"stencilc"},
        ir::cat("several sources define '", Name, "', and that of '", Path,
                "' was taken; name the sources of one program to choose"));
  }
  return Offered;
}

} // namespace stencilc::driver
