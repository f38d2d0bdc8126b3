#include "frontend/chains/Runs.h"

#include "frontend/model/Search.h"

#include <algorithm>

namespace stencilc::frontend {
namespace {

/// Each version repeats every kernel of its run, so a run of several statements
/// is cut short before their conditions multiply.
constexpr size_t MaxVersionsOfRun = 4;

constexpr size_t MostFailedVersions = 1;
/// The operations that one try at a run may take: a constant, and a multiple of
/// what evaluating it once takes.
constexpr int64_t BaseAllowance = 1'000'000, AllowancePerOperation = 25;

/// The most that one statement's triage, and one try at a run, may take.
constexpr int64_t MostForTriage = 4'000'000, MostForRun = 30'000'000;
/// Once a program's failures have taken `MostWasted`, a statement that costs
/// more than `MostWhenFrugal` to evaluate is a barrier, and is searched inside.
constexpr int64_t MostWasted = 40'000'000, MostWhenFrugal = 50'000;

/// A part of the budget, so that one hard statement cannot use up the whole.
/// What is left of it goes back.
struct Allowance {
  Allowance(int64_t &Whole, int64_t Most)
      : Whole(Whole), Given(std::min(Whole, Most)), Left(Given) {
    Whole -= Left;
  }
  Allowance(const Allowance &) = delete;
  ~Allowance() { Whole += Left; }

  int64_t used() const { return Given - Left; }

  int64_t &Whole;
  int64_t Given, Left;
};

using Run = std::span<const TriagedStatement>;

/// The statements of a run as one node, which is no scope of its own.
Node sequenceOf(Run Statements) {
  Node Sequence;
  Sequence.Structural = true;
  Sequence.Where = Statements.front().Code->Where;
  for (const TriagedStatement &Each : Statements)
    Sequence.Children.push_back(Each.Code);
  return Sequence;
}

TextSite textOf(Run Statements) {
  TextSite Text = *extentOf(*Statements.front().Code);
  const TextSite &Last = *extentOf(*Statements.back().Code);
  Text.Text.End = Last.Text.End;
  Text.EndLine = Last.EndLine;
  return Text;
}

/// The lengths at which a run may end: after a statement that may gain.
std::vector<size_t> possibleLengths(Run Statements) {
  std::vector<size_t> Lengths;
  for (size_t Number = 0; Number < Statements.size(); ++Number)
    if (Statements[Number].MayGain && extentOf(*Statements[Number].Code))
      Lengths.push_back(Number + 1);
  return Lengths;
}

/// The length up to the first sweep. Boundary updates and sources before it may
/// make no region alone, so their failure says nothing of longer runs.
size_t lengthToFirstSweep(Run Statements, std::span<const size_t> Lengths) {
  const auto Rank = [&](size_t Length) {
    return std::min<size_t>(Statements[Length - 1].Rank, 2);
  };
  return *std::ranges::max_element(Lengths, {}, Rank);
}

/// The chain of the longest of `Lengths` that `Try` accepts, supposing that it
/// accepts every shorter one; or else why it refuses the shortest.
ChainOrReason longestOf(std::span<const size_t> Lengths, bool TriesAll,
                        const std::function<ChainOrReason(size_t)> &Try) {
  std::optional<Chain> Best;
  ir::RejectReason Why;
  // The first `Good` lengths are accepted, and the `Bad`th is not.
  size_t Good = 0, Bad = Lengths.size() + 1;
  for (size_t Count = TriesAll ? Lengths.size() : 1; Good + 1 < Bad;
       Count = std::min(2 * Good + 1, (Good + Bad) / 2)) {
    ChainOrReason Result = Try(Lengths[Count - 1]);
    if (auto *Accepted = std::get_if<Chain>(&Result)) {
      Best = std::move(*Accepted);
      Good = Count;
    } else {
      Why = std::get<ir::RejectReason>(std::move(Result));
      Bad = Count;
    }
  }
  if (!Best)
    return Why;
  if (Good < Lengths.size() && !Best->Loop.Barrier)
    Best->Loop.Barrier = Why;
  return std::move(*Best);
}

} // namespace

const std::optional<TextSite> &extentOf(const Node &Statement) {
  return Statement.DeclarationSite ? Statement.DeclarationSite : Statement.Site;
}

TriagedStatement RunFinder::triage(const Node &Statement, const Place &At) {
  Allowance Part(Budget,
                 *Input.Wasted < MostWasted ? MostForTriage : MostWhenFrugal);
  TriagedStatement Result = frontend::triage(Statement, *At.Symbols, Part.Left);
  if (Result.Barrier)
    *Input.Wasted += Part.used();
  return Result;
}

ChainOrReason RunFinder::model(Run Statements, const Place &At) {
  const Node Code = sequenceOf(Statements);
  const auto Check = [&](const CallSiteModel &CallSite) {
    MarkedLoop Trial;
    return Placer(Code, CallSite, *At.Text, *At.Symbols, Trial);
  };
  int64_t Cost = 0;
  for (const TriagedStatement &Each : Statements)
    Cost += Each.Cost;
  Allowance Part(
      Budget,
      std::min(MostForRun, BaseAllowance + AllowancePerOperation * Cost *
                                               (1 + std::ssize(At.Aliases))));
  ModelOrRejection Result =
      modelStatements(Code, textOf(Statements),
                      {*At.Symbols, Check, Input.Dumps, Part.Left,
                       MostFailedVersions, At.Aliases});
  if (const auto *Rejected = std::get_if<Rejection>(&Result)) {
    *Input.Wasted += Part.used();
    return Rejected->Why;
  }
  CallSiteModel &Model = std::get<CallSiteModel>(Result);
  // A cut costs the other modes little, and gives that one its chains.
  if (Model.BarrierInSomeMode && Statements.size() > 1)
    return *Model.BarrierInSomeMode;
  const bool IsOneNest = Statements.size() == 1 && Statements[0].Nests == 1;
  // The arms of an `if` or a `switch` can have the same chains by themselves.
  const bool IsOneChoice =
      Statements.size() == 1 && (Statements[0].Code->Structural ||
                                 !Statements[0].Code->InnerBlocks.empty());
  if ((Statements.size() > 1 &&
       Model.Versions.size() - Model.AliasedVersions > MaxVersionsOfRun) ||
      ((IsOneChoice || (At.IsFallback && !IsOneNest)) && mayNeverRun(Model)))
    return refusal(Obstacle::LongStep, Statements.back().Code->Where,
                   "a longer chain would depend on too many run-time choices");
  Model.SharesScope = std::ranges::any_of(
      Code.Children, [](const Node *Each) { return Each->IsDeclaration; });
  return Chain{std::move(Model), {}, Statements.size()};
}

/// Writes the call site, and has the back end look at the regions.
ChainOrReason RunFinder::review(const Node &Code, Chain Modelled,
                                const Place &At) {
  if (!coversGrid(Modelled.Model, At.Guess))
    return Modelled;
  for (Version &Each : Modelled.Model.Versions) {
    Each.Region.HostMayStop |= At.HostMayStop;
    Each.Region.CalleeMayStop |= At.CalleeMayStop;
  }
  MarkedLoop &Loop = Modelled.Loop;
  Loop.Where = Code.Where;
  Loop.Clauses = At.Clauses;
  Loop.Number = File.Loops.size() + 1;
  Loop.Kind = MarkedLoop::Form::Chain;
  if (auto Why = Placer(Code, Modelled.Model, *At.Text, *At.Symbols, Loop))
    return *Why;
  if (auto Why = Input.Reviewer ? Input.Reviewer(Loop) : std::nullopt)
    return *Why;
  return Modelled;
}

ChainOrReason RunFinder::longestRun(Run Statements, const Place &At,
                                    bool TriesAll) {
  const std::vector<size_t> All = possibleLengths(Statements);
  const size_t Least = lengthToFirstSweep(Statements, All);
  const auto Between = [&](size_t Shortest, size_t End) {
    return std::span(std::ranges::lower_bound(All, Shortest),
                     std::ranges::lower_bound(All, End));
  };
  const auto Model = [&](size_t Length) {
    return model(Statements.first(Length), At);
  };
  const auto Reviewed = [&](ChainOrReason Result) {
    auto *Modelled = std::get_if<Chain>(&Result);
    if (!Modelled)
      return Result;
    const Run Held = Statements.first(Modelled->Statements);
    Modelled->Loop.LastLine = textOf(Held).EndLine;
    return review(sequenceOf(Held), std::move(*Modelled), At);
  };
  ChainOrReason Longest = longestOf(Between(Least, SIZE_MAX), TriesAll, Model);
  if (!std::holds_alternative<Chain>(Longest) && Least > All[0])
    Longest = longestOf(Between(0, Least), true, Model);
  if (!std::holds_alternative<Chain>(Longest))
    return Longest;
  // The back end costs far more, so it is first asked only about that run.
  const size_t Length = std::get<Chain>(Longest).Statements;
  ChainOrReason Result = Reviewed(std::move(Longest));
  if (std::holds_alternative<Chain>(Result) || Length == All[0])
    return Result;
  ChainOrReason Shorter = longestOf(Between(0, Length), false, [&](size_t Cut) {
    return Reviewed(Model(Cut));
  });
  if (auto *Found = std::get_if<Chain>(&Shorter); Found && !Found->Loop.Barrier)
    Found->Loop.Barrier = std::get<ir::RejectReason>(Result);
  return Shorter;
}

ChainOrReason RunFinder::timeLoop(const Node &Statement, const Place &At) {
  const auto Check = [&](const CallSiteModel &CallSite) {
    MarkedLoop Trial;
    return Placer(Statement, CallSite, *At.Text, *At.Symbols, Trial);
  };
  Allowance Part(Budget, WholeLoopBudget / 4);
  ModelOrRejection Result =
      modelTimeLoop(Statement, {*At.Symbols, Check, Input.Dumps, Part.Left,
                                MostFailedVersions});
  if (const auto *Rejected = std::get_if<Rejection>(&Result))
    return Rejected->Why;
  Chain Modelled{std::get<CallSiteModel>(std::move(Result))};
  if (!overwritesAnArray(Modelled.Model))
    return refusal(Obstacle::InnerIteration, Statement.Where,
                   "no sweep of this loop overwrites an array");
  Modelled.Loop.LastLine = Statement.Site->EndLine;
  return review(Statement, std::move(Modelled), At);
}

} // namespace stencilc::frontend
