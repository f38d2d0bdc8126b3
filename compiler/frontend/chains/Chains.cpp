#include "frontend/chains/Chains.h"

#include "ir/Text.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

/// The operations allowed for all the chains of one marked loop.
constexpr int64_t ChainsBudget = 200'000'000;

bool mayDivide(const Node &Code, const MarkedLoop &Loop) {
  const auto AsksForOriginal = [](const Clause &C) {
    return C.Name == "strategy" && std::ranges::count(C.Arguments, "original");
  };
  // The grids of a loop that offloads its sweeps are on the device.
  // An FPGA design streams whole steps.
  return isLoopStatement(Code) && Loop.Refused->Id != "offload" &&
         !Loop.Refused->Id.starts_with("fpga-") &&
         std::ranges::none_of(Loop.Clauses, AsksForOriginal);
}

ChainSearch::ChainSearch(const Request &Input, ParsedFile &File,
                         std::vector<Span> Marked, CallSitePlacer Placer,
                         Referral Refer)
    : File(File), Marked(std::move(Marked)), Refer(std::move(Refer)),
      Runs(Input, File, std::move(Placer)) {}

void ChainSearch::Findings::add(const Findings &Other) {
  Chains.insert(Other.Chains.begin(), Other.Chains.end());
  CombinesCells |= Other.CombinesCells;
  Referrals += Other.Referrals;
  Callees.insert(Other.Callees.begin(), Other.Callees.end());
}

/// Runs a search on behalf of the file's last loop, and records the results in
/// that loop.
void ChainSearch::findChains(const std::function<void()> &Search) {
  const size_t Count = File.Loops.size();
  const std::map<std::string, Findings> Earlier = Searched;
  Found = {};
  Runs.Budget = ChainsBudget;
  Search();
  if (!Found.CombinesCells && Found.Referrals == 0 &&
      File.Loops[Count - 1].Kind == MarkedLoop::Form::Loop) {
    File.Loops.resize(Count);
    Searched = Earlier;
    Found = {};
  }
  MarkedLoop &Owner = File.Loops[Count - 1];
  Owner.Chains.assign(Found.Chains.begin(), Found.Chains.end());
  Owner.Callees = Found.Callees;
  Owner.Unmodelled = std::exchange(Unmodelled, {});
}

void ChainSearch::divide(const SourceLoop &Lowered) {
  const size_t Owner = File.Loops.size() - 1;
  const Node &Loop = *Lowered.Loop->Children.back();
  SymbolTable Symbols;
  const Place At{&Lowered,
                 &Symbols,
                 File.Loops[Owner].Clauses,
                 Nesting.depthOf(Loop) > 2 ? SingleAxis::MayBeEdge
                                           : SingleAxis::IsGrid,
                 Loop.DataExits > 0 || Loop.InStoppingLoop,
                 Loop.CallsMayExit,
                 !File.Loops[Owner].Regions.empty()};
  Aliases.addCalls(Loop);
  findChains([&] {
    searchCalls(*Loop.Children[0], At);
    if (At.IsFallback)
      searchParts(*Loop.Children[1], At);
    else if (Loop.Children[1]->IsStatement)
      searchStatement(*Loop.Children[1], At);
    else
      descend(*Loop.Children[1], At);
    searchCalls(*Loop.Children[2], At);
  });
  if (MarkedLoop &Divided = File.Loops[Owner];
      !Divided.Chains.empty() || !Divided.Callees.empty())
    Divided.Split = std::exchange(Divided.Refused, std::nullopt);
}

void ChainSearch::searchCallee(Function &Callee, const std::string &LinkName) {
  File.Loops.push_back({.Where = Callee.Where,
                        .Number = File.Loops.size() + 1,
                        .Kind = MarkedLoop::Form::Callee,
                        .LinkName = LinkName});
  Nesting.depthOf(Callee);
  Aliases.addCalls(*Callee.Body);
  findChains([&] { searchBody(Callee, {}); });
}

bool ChainSearch::holdsMarkedLoop(const Node &Statement) const {
  const std::optional<TextSite> &Extent = extentOf(Statement);
  return Extent && std::ranges::any_of(Marked, [&](Span Loop) {
           return Extent->Text.holds(Loop.Begin);
         });
}

void ChainSearch::add(Chain New) {
  if (New.Loop.Regions.empty())
    return;
  Found.Chains.insert(File.Loops.size());
  Found.CombinesCells |= combinesCells(New.Model);
  File.Loops.push_back(std::move(New.Loop));
}

/// `MayDeclare` says that a call site may add declarations to the statements'
/// own scope. It may not if a jump could pass over them.
void ChainSearch::searchList(std::span<const Node *const> Statements,
                             const Place &At, bool MayDeclare) {
  std::vector<TriagedStatement> List;
  for (const Node *Each : Statements) {
    TriagedStatement &New = List.emplace_back(Runs.triage(*Each, At));
    if (holdsMarkedLoop(*Each))
      New.Barrier = refusal(Obstacle::NestedPragma, Each->Where,
                            "this loop has a pragma of its own");
    else if (Each->Structural && !New.Barrier && Nesting.depthOf(*Each) > 0)
      // Its arms' sweeps would be lost behind a side exit.
      New.Barrier = New.SideExit;
    if (Each->IsDeclaration && !MayDeclare)
      New.Barrier = refusal(Obstacle::Jump, Each->Where,
                            "a jump may pass over this declaration");
  }
  const auto IsBarrier = [](const TriagedStatement &Each) {
    return Each.Barrier.has_value();
  };
  // Trying all up to the next barrier from every start would be quadratic.
  auto TriedUpTo = List.begin();
  for (auto Next = List.begin(); Next != List.end();) {
    if (Next->Barrier || !Next->MayGain || !extentOf(*Next->Code)) {
      searchInside(*Next++, At);
      continue;
    }
    const auto End = std::find_if(Next, List.end(), IsBarrier);
    ChainOrReason Result =
        Runs.longestRun({Next, End}, At, std::exchange(TriedUpTo, End) != End);
    auto *Longest = std::get_if<Chain>(&Result);
    if (!Longest) {
      Next->Barrier = std::get<ir::RejectReason>(Result);
      continue;
    }
    if (!Longest->Loop.Barrier && End != List.end())
      Longest->Loop.Barrier = End->Barrier;
    const bool NeedsFallback =
        mayNeverRun(Longest->Model) && !Longest->Loop.Regions.empty();
    const std::span Held(Next, Longest->Statements);
    Next += Longest->Statements;
    add(std::move(*Longest));
    if (!NeedsFallback)
      continue;
    Place Beneath = At;
    Beneath.IsFallback = true;
    for (const TriagedStatement &Each : Held)
      if (Held.size() > 1)
        searchParts(*Each.Code, Beneath);
      else
        descend(*Each.Code, Beneath);
  }
}

void ChainSearch::searchStatement(const Node &Statement, const Place &At) {
  if (Statement.IsCompound && !Statement.HasDirective)
    descend(Statement, At);
  else if (Nesting.depthOf(Statement) > 0)
    searchList(std::array{&Statement}, At, false);
}

/// Searches a statement that a call site already encloses. A chain may then not
/// span several of the parts which that call site replaces one at a time.
void ChainSearch::searchParts(const Node &Statement, const Place &At) {
  if (Statement.Structural && !Statement.HasDirective) {
    for (const Node *Part : Statement.Children)
      if (Part->IsStatement || Part->Structural)
        searchParts(*Part, At);
      else
        searchCalls(*Part, At);
  } else if (Statement.IsStatement) {
    searchStatement(Statement, At);
  } else {
    searchCalls(Statement, At);
  }
}

/// Whether it is a loop nest for output: one that was refused for a call, and
/// that assigns to no array.
static bool onlyPrints(const TriagedStatement &Statement) {
  bool Stores = false;
  forEachNode(*Statement.Code, [&](const Node &Part) {
    Stores |= Part.Kind == Node::Form::Assign &&
              Part.Children[0]->Kind != Node::Form::Address;
  });
  return !Stores && Statement.Barrier->Kind == Obstacle::OutputInSweep;
}

/// Searches a statement that is in no chain.
void ChainSearch::searchInside(const TriagedStatement &Statement,
                               const Place &At) {
  const Node &Code = *Statement.Code;
  if (Nesting.depthOf(Code) == 0 ||
      (Statement.WasEvaluated && !Statement.SideExit && !Statement.MayGain))
    return;
  const bool IsLoop = isLoopStatement(Code) && !Code.HasDirective;
  if (IsLoop && Code.Site && std::ranges::any_of(Marked, [&](Span Loop) {
        return Code.Site->FirstToken == Loop.Begin;
      }))
    return;
  if (IsLoop && Nesting.depthOf(Code) > 1 && !Code.HasLabel &&
      !Statement.IsOverPatches && !holdsMarkedLoop(Code) &&
      addInnerLoop(Code, At))
    return;
  const size_t Chains = Found.Chains.size(), Known = Unmodelled.size();
  const int Referrals = Found.Referrals;
  descend(Code, At);
  // Of a nest that has no chain inside, the outermost cause is the true one.
  if (Statement.Barrier && Chains == Found.Chains.size() &&
      Referrals == Found.Referrals && !At.IsFallback &&
      !onlyPrints(Statement) && (IsLoop || Code.HasDirective) &&
      Nesting.depthOf(Code) > 1) {
    Unmodelled.resize(Known);
    Unmodelled.push_back(*Statement.Barrier);
  }
}

bool ChainSearch::addInnerLoop(const Node &Statement, const Place &At) {
  ChainOrReason Result = Runs.timeLoop(Statement, At);
  auto *Iteration = std::get_if<Chain>(&Result);
  if (!Iteration)
    return false;
  add(std::move(*Iteration));
  return true;
}

/// Searches the statements directly inside `Code`, and the functions that the
/// rest of it calls.
void ChainSearch::descend(const Node &Code, const Place &At) {
  if (Nesting.depthOf(Code) == 0)
    return;
  if (Code.LowerForTeam && searchTeam(Code, At))
    return;
  // Under a directive a name may stand for a thread's own copy, which a called
  // function would not see.
  if (Code.HasDirective)
    return searchCalls(Code, At);
  if (Code.IsCompound)
    return searchList(Code.Children, At, !Code.HasLabel);
  for (const Node *Block : Code.InnerBlocks)
    if (Block->IsStatement)
      searchStatement(*Block, At);
    else
      searchList(Block->Children, At, false);
  if (!Code.InnerBlocks.empty())
    return;
  Place Inner = At;
  if (Code.Kind == Node::Form::Loop) {
    Inner.HostMayStop |= Code.DataExits > 0;
    if (Code.DataExits == 0 && At.Guess != SingleAxis::IsGrid)
      Inner.Guess = SingleAxis::MayBeRow;
  }
  for (const Node *Part : Code.Children)
    if (Part->IsStatement)
      searchStatement(*Part, Inner);
    else
      descend(*Part, Inner);
  if (Code.Callee)
    searchBody(*Code.Callee, At);
  for (Function *Callee : Code.MayCall)
    searchBody(*Callee, At);
}

/// Searches the statement of an `omp parallel`. The team's threads meet at the
/// call sites in it.
bool ChainSearch::searchTeam(const Node &Parallel, const Place &At) {
  const SourceLoop Text = Parallel.LowerForTeam();
  if (!Text.Loop || Text.Refused)
    return false;
  SymbolTable Symbols;
  Place Inside = At;
  Inside.Text = &Text;
  Inside.Symbols = &Symbols;
  Inside.Aliases.clear();
  Node Statement = *Text.Loop;
  Statement.HasDirective = false;
  searchInside({&Statement}, Inside);
  return true;
}

/// Searches the functions that `Code` calls, and not its own text.
void ChainSearch::searchCalls(const Node &Code, const Place &At) {
  if (Nesting.depthOf(Code) == 0)
    return;
  Place Inner = At;
  if (Code.Kind == Node::Form::Loop && At.Guess != SingleAxis::IsGrid)
    Inner.Guess = SingleAxis::MayBeRow;
  for (const Node *Part :
       Code.InnerBlocks.empty() ? Code.Children : Code.InnerBlocks)
    searchCalls(*Part, Inner);
  if (Code.Callee)
    searchBody(*Code.Callee, At);
  for (Function *Callee : Code.MayCall)
    searchBody(*Callee, At);
}

void ChainSearch::searchBody(Function &Callee, const Place &At) {
  if (Nesting.depthOf(Callee) <= (At.Guess == SingleAxis::MayBeRow ? 1 : 0))
    return;
  if (const auto Foreign = Refer(Callee)) {
    Found.Callees.insert(*Foreign);
    ++Found.Referrals;
    return;
  }
  const ir::Location &Where = Callee.Where;
  // A function has a second tree if another source calls it too.
  const std::string Key =
      Callee.LowerWithSites
          ? ir::cat(Where.File, ":", Where.Line, ":", Where.Column)
          : ir::cat(static_cast<const void *>(&Callee));
  if (const auto [Entry, IsNew] = Searched.emplace(Key, Findings()); !IsNew)
    return Found.add(Entry->second);
  const Findings Outer = std::exchange(Found, {});
  const SourceLoop Body =
      Callee.LowerWithSites ? Callee.LowerWithSites() : SourceLoop();
  SymbolTable Symbols;
  // Any caller's loop may stop on a sum that is taken here.
  Place Inside{&Body, &Symbols, {}, At.Guess, true, true, At.IsFallback};
  for (const std::string &Name : File.CalleeClauses)
    Inside.Clauses.push_back({Name, {}, Where});
  if (Body.Loop && !Body.Refused) {
    Inside.Aliases = Aliases.equalitiesIn(Callee, *Body.Loop, Symbols);
    descend(*Body.Loop, Inside);
  } else {
    searchCalls(*Callee.Body, Inside);
  }
  Searched[Key] = Found;
  Found.add(Outer);
}

} // namespace stencilc::frontend
