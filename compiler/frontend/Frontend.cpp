#include "frontend/Frontend.h"

#include "frontend/ast/Parse.h"
#include "frontend/chains/Chains.h"
#include "frontend/model/Diagnosis.h"
#include "frontend/model/Search.h"
#include "frontend/rewrite/CallSite.h"
#include "frontend/rewrite/Linkage.h"
#include "frontend/rewrite/LoopTimer.h"
#include "frontend/rewrite/Rewrite.h"
#include "frontend/source/Refusals.h"
#include "frontend/source/TreePrinter.h"
#include "ir/Text.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SaveAndRestore.h"

#include <algorithm>
#include <filesystem>

namespace stencilc::frontend {
namespace {

namespace fs = std::filesystem;

constexpr const char *LowerPass = "lower";

/// The functions that the code calls, directly or not, in the order of their
/// first calls. Only those that evaluation has reached have bodies.
std::vector<const Function *> functionsCalledBy(const Node &Root) {
  std::vector<const Function *> Called;
  const auto AddCallee = [&](const Node &N) {
    if (N.Callee && std::ranges::count(Called, N.Callee) == 0)
      Called.push_back(N.Callee);
  };
  forEachNode(Root, AddCallee);
  for (size_t Scanned = 0; Scanned < Called.size();)
    if (const Node *Body = Called[Scanned++]->Body)
      forEachNode(*Body, AddCallee);
  return Called;
}

/// The text with the folders that -ffile-prefix-map and its like name replaced,
/// so that our symbols do not depend on where a program is built.
std::string withMappedPrefixes(std::string Text,
                               const std::vector<std::string> &Flags) {
  for (const llvm::StringRef Flag : Flags) {
    const auto [Name, Map] = Flag.split('=');
    const auto [Old, New] = Map.rsplit('=');
    if (!Name.ends_with("-prefix-map") || !Old.starts_with("/"))
      continue;
    for (size_t At = 0; (At = Text.find(Old, At)) != std::string::npos;
         At += New.size())
      Text.replace(At, Old.size(), New);
  }
  return Text;
}

/// One call of `parse`: the main file, and the other sources that it needs.
class Session {
public:
  explicit Session(const Request &Input) : Input(Input) {
    Shared.Define = [this](const std::string &Name, Function &Into) {
      define(Name, Into);
    };
    for (const Source &Each : Input.Further)
      Others.push_back({Each, nullptr, false});
  }

  ParsedFile run() {
    Main = parseUnit(Input.Main, true, Input, Shared);
    Main->describe(File);
    if (File.Failed)
      return std::move(File);
    File.Identity = withMappedPrefixes(
        File.Identity + ir::join(Input.Main.Flags), Input.Main.Flags);
    const std::vector<FoundLoop> Loops = Main->loops();
    for (const FoundLoop &Each : Loops)
      if (!Input.Definers)
        addSources(Each.Clauses);
    ChainSearch Chains = chainSearch(Loops);
    std::vector<Span> Taken;
    for (const FoundLoop &Each : Loops) {
      if (Each.By == FoundLoop::Mark::None ||
          (Each.By == FoundLoop::Mark::Scop &&
           std::ranges::any_of(Taken, [&](Span Outer) {
             return Outer != Each.Text && Outer.holds(Each.Text.Begin);
           })))
        continue;
      std::optional<SourceLoop> Divisible;
      const Node *Code = nullptr;
      MarkedLoop Loop = model(Each, Divisible, Code);
      if ((Each.By == FoundLoop::Mark::Scop && isOverSpace(Loop)) ||
          (Input.Supposed && Input.Supposed->IsDoubtful &&
           std::ranges::none_of(Loop.Regions, advancesInTime)))
        continue;
      const size_t Number = File.Loops.size();
      if (File.Loops.emplace_back(std::move(Loop)).Refused && Code)
        ToDiagnose.emplace(Number, Code);
      if (Divisible) {
        Chains.divide(*Divisible);
        timeIfDivided(*Divisible, File.Loops[Number]);
      }
      Taken.push_back(Each.Text);
    }
    findIdleScops(Taken);
    for (const std::string &Name : Input.Callees)
      if (const auto Lower = Main->definitionOf(Name);
          Lower && !Input.Main.Meaning.NotApplicable) {
        Function &Callee = Shared.Trees.Functions.emplace_back();
        Lower(Callee);
        Chains.searchCallee(Callee, Name);
      }
    File.NeedsOtherSources &= !File.Loops.empty();
    finish();
    diagnose();
    return std::move(File);
  }

private:
  struct Further {
    Source From;
    std::unique_ptr<TranslationUnit> Parsed;
    bool Inlined;
  };

  /// Whether a step reads a neighbouring element of an array that the loop
  /// writes, as a stencil's time loop does.
  static bool advancesInTime(const ir::Region &R) {
    for (const ir::Stage &Each : R.Stages)
      for (const ir::Access &Load : ir::loadsOf(Each))
        if (ir::isWritten(R, Load.Buffer) && Load.At != decltype(Load.At){})
          return true;
    return false;
  }

  /// Whether the loop runs over space and not over time. `#pragma scop` may
  /// also enclose the loops that initialise a grid, and those are not reported.
  static bool isOverSpace(const MarkedLoop &Loop) {
    return Loop.Refused
               ? Loop.Refused->Id == "no-sweep"
               : std::ranges::all_of(Loop.Regions, [](const ir::Region &R) {
                   return !advancesInTime(R) &&
                          std::ranges::any_of(R.Buffers,
                                              &ir::Buffer::StepStride);
                 });
  }

  void findIdleScops(const std::vector<Span> &Loops) {
    for (const Scop &Each : Main->scops())
      if (std::ranges::none_of(Loops, std::bind_front(&Span::meets, Each.Text)))
        File.IdlePragmas.push_back(refusal(
            Obstacle::IdleScop, Each.Where,
            "'#pragma scop' marks nothing: it holds no loop over time"));
  }

  void addSources(const std::vector<Clause> &Clauses) {
    for (const Clause &Each : Clauses)
      for (const std::string &Name :
           Each.Name == "with" ? Each.Arguments : std::vector<std::string>())
        Others.push_back(
            {{fs::path(Input.Main.Path).parent_path() / Name, Input.Main.Flags,
              Input.Main.Directory, Input.Main.Meaning},
             nullptr,
             false});
  }

  static std::string fullPath(const Source &S) {
    return fs::path(S.Directory) / S.Path;
  }

  static bool isSameCompilation(const Source &A, const Source &B) {
    std::error_code Missing;
    return A.Flags == B.Flags && A.Meaning == B.Meaning &&
           fs::equivalent(fullPath(A), fullPath(B), Missing);
  }

  /// Why a function that only `Home` defines cannot be inlined from there.
  std::optional<std::string> obstacleIn(const Source &Home) const {
    if (Home.Meaning.NotApplicable)
      return Home.Meaning.NotApplicable;
    if (Home.Meaning.Arithmetic != Input.Main.Meaning.Arithmetic)
      return "its flags for types and arithmetic are not this file's";
    return std::nullopt;
  }

  /// The other sources that may define a function. A project may have many
  /// files, and only these are parsed.
  std::vector<Further *> candidatesFor(const std::string &Name,
                                       const std::string &LinkName) {
    std::vector<Further *> Candidates;
    if (!Input.Definers) {
      for (Further &Each : Others)
        if (const auto Text = llvm::MemoryBuffer::getFile(fullPath(Each.From));
            Text && (*Text)->getBuffer().contains(
                        Name.substr(0, Name.find_first_of("([ "))))
          Candidates.push_back(&Each);
      return Candidates;
    }
    for (const Source &From : Input.Definers(Name, LinkName)) {
      const auto Known = std::ranges::find(
          Others, From.Key, [](const Further &Each) { return Each.From.Key; });
      if (From.Key != Input.Main.Key)
        Candidates.push_back(
            Known != Others.end()
                ? &*Known
                : &Others.emplace_back(Further{From, nullptr, false}));
    }
    return Candidates;
  }

  /// Lowers the function's body from the one source that defines it, if there
  /// is exactly one.
  void define(const std::string &LinkName, Function &Into) {
    if (const auto Lower = Main->definitionOf(LinkName))
      return Lower(Into);
    // The runtime's own functions are modelled by name.
    File.NeedsOtherSources |= !LinkName.starts_with("stencilc_");
    Further *Home = nullptr;
    const Source *Unread = nullptr;
    std::optional<std::string> NotApplicable;
    for (Further *Candidate : candidatesFor(Into.Name, LinkName)) {
      Further &Each = *Candidate;
      if (Home && isSameCompilation(Home->From, Each.From))
        continue;
      if (!Each.Parsed && Each.From.Unreadable.empty()) {
        Each.Parsed = parseUnit(Each.From, false, Input, Shared);
        if (Input.Definers && !Each.Parsed->hasParsed())
          Each.From.Unreadable = "Clang cannot parse that file";
      }
      if (!Each.From.Unreadable.empty()) {
        Unread = &Each.From;
        continue;
      }
      if (!Each.Parsed->definitionOf(LinkName))
        continue;
      if (Home) {
        NotApplicable = Home->From.Path == Each.From.Path
                            ? "that file is compiled in more than one way"
                            : "'" + Each.From.Path + "' defines it too";
        break;
      }
      Home = &Each;
      NotApplicable = obstacleIn(Each.From);
    }
    if (!Home && Unread)
      Into.WhyUndefined = ir::cat("'", Into.Name, "' is not inlined from '",
                                  Unread->Path, "': ", Unread->Unreadable);
    if (!Home)
      return;
    if (Input.Replaced.contains(LinkName))
      NotApplicable = "the linker is told to replace it";
    if (NotApplicable) {
      Into.WhyUndefined = ir::cat("'", Into.Name, "' is not inlined from '",
                                  Home->From.Path, "': ", *NotApplicable);
      return;
    }
    Home->Parsed->definitionOf(LinkName)(Into);
    Home->Inlined = true;
    Homes[&Into] = &Home->From;
  }

  /// Makes the call sites check at run time that each function which `Root`
  /// inlines is the one that the program was linked with.
  void confirmDefinitions(const Node &Root, MarkedLoop &Loop) {
    const std::vector<const Function *> Called = functionsCalledBy(Root);
    for (const auto &[Callee, Defined] : Shared.Symbols) {
      if (std::ranges::count(Called, Callee) == 0)
        continue;
      requireUnwrapped(Defined.Name, Loop);
      if (Input.IsShared || Defined.IsInMain)
        requireInSameModule(Defined.Name, Loop);
    }
  }

  std::optional<ir::RejectReason>
  place(const Node &Code, const CallSiteModel &CallSite, const SourceLoop &Text,
        const SymbolTable &Symbols, MarkedLoop &Into) {
    confirmDefinitions(Code, Into);
    if (Shared.Instantiations.contains(Text.Loop))
      Into.Instance = Shared.Instantiations.at(Text.Loop);
    return addCallSite(CallSite, Text.Locals, Symbols, File, Into);
  }

  void timeIfDivided(const SourceLoop &Text, MarkedLoop &Loop) {
    if (!Loop.Split || Text.Refused || !Text.Loop->Site || Text.HasComputedJump)
      return;
    if (Shared.Instantiations.contains(Text.Loop))
      Loop.Instance = Shared.Instantiations.at(Text.Loop);
    addLoopTimer(*Text.Loop->Site, File, Loop);
  }

  ChainSearch chainSearch(const std::vector<FoundLoop> &Loops) {
    std::vector<Span> Marked;
    File.CalleeClauses = Input.CalleeClauses;
    for (const FoundLoop &Each : Loops) {
      if (Each.By != FoundLoop::Mark::None)
        Marked.push_back(Each.Text);
      for (const Clause &C : Each.Clauses)
        if (C.Name == "exact" || C.Name == "no-fast-forward")
          File.CalleeClauses.insert(C.Name);
    }
    const auto Refer =
        [this](const Function &Callee) -> std::optional<ForeignFunction> {
      if (!Homes.contains(&Callee))
        return std::nullopt;
      ForeignFunction Foreign{Homes.at(&Callee)->key(),
                              Shared.Symbols.at(&Callee).Name};
      File.Callees[Foreign.Home].insert(Foreign.LinkName);
      return Foreign;
    };
    return {Input, File, Marked, std::bind_front(&Session::place, this), Refer};
  }

  /// Models the loop as one region. If it is refused but may have chains, its
  /// tree is left in `Divisible`. `Tree` is set if it has one at all.
  MarkedLoop model(const FoundLoop &Candidate,
                   std::optional<SourceLoop> &Divisible, const Node *&Tree) {
    MarkedLoop Loop{Candidate.Where, Candidate.Clauses, File.Loops.size() + 1};
    if (const auto &NotApplicable = Input.Main.Meaning.NotApplicable) {
      Loop.Refused =
          refusal(Obstacle::CompilerFlag, Candidate.Where, *NotApplicable);
      return Loop;
    }
    const SourceLoop Lowered = Candidate.Lower();
    Tree = Lowered.Loop;
    Loop.Refused = Lowered.Refused;
    if (Loop.Refused) {
      if (Lowered.Loop && Lowered.Loop->HasLabel &&
          mayDivide(*Lowered.Loop, Loop))
        Divisible = Lowered;
      return Loop;
    }
    const Node &Code = *Lowered.Loop;
    Input.Dumps.after(LowerPass, [&] { return printTree(Code); });
    SymbolTable Symbols;
    const auto CheckCallSite = [&](const CallSiteModel &CallSite) {
      MarkedLoop Trial;
      return addCallSite(CallSite, Lowered.Locals, Symbols, File, Trial);
    };
    int64_t Budget = WholeLoopBudget;
    const ModelOrRejection Modelled =
        modelTimeLoop(Code, {Symbols, CheckCallSite, Input.Dumps, Budget});
    // A function is lowered when evaluation first reaches a call of it.
    for (const Function *Callee : functionsCalledBy(Code))
      if (Callee->Body)
        Input.Dumps.after(LowerPass, [&] { return printTree(*Callee); });
    if (const auto *CallSite = std::get_if<CallSiteModel>(&Modelled)) {
      MarkedLoop Whole = Loop;
      Loop.Refused = place(Code, *CallSite, Lowered, Symbols, Whole);
      if (!Loop.Refused && Input.Reviewer &&
          Candidate.By == FoundLoop::Mark::Stencil)
        Loop.Refused = Input.Reviewer(Whole);
      if (!Loop.Refused && CallSite->LacksVersion)
        Divisible = Lowered;
      if (!Loop.Refused)
        return Whole;
    } else {
      Loop.Refused = std::get<Rejection>(Modelled).Why;
    }
    if (mayDivide(Code, Loop))
      Divisible = Lowered;
    return Loop;
  }

  /// Finds all the obstacles of the loops that are not one region. It comes
  /// last, so that it cannot change any other result.
  void diagnose() {
    const llvm::SaveAndRestore Unchanged(File.NeedsOtherSources);
    for (const auto &[Number, Code] : ToDiagnose) {
      MarkedLoop &Loop = File.Loops[Number];
      ir::RejectReason &First = Loop.Split ? *Loop.Split : *Loop.Refused;
      Loop.FurtherObstacles =
          findObstacles(*Code, First, Loop.Split.has_value(), Input.Dumps);
      for (ir::RejectReason &Why : Loop.FurtherObstacles)
        if (Why.Kind == Obstacle::InnerIteration &&
            std::ranges::any_of(File.Loops, [&](const MarkedLoop &Inner) {
              return Inner.Kind == MarkedLoop::Form::Loop &&
                     Inner.Where == Why.Where;
            }))
          Why = refusal(Obstacle::NestedPragma, Why.Where,
                        "this loop has a pragma of its own");
      First = Loop.FurtherObstacles.front();
      Loop.FurtherObstacles.erase(Loop.FurtherObstacles.begin());
    }
  }

  /// Lists the files and the macros that the results depend on.
  void finish() {
    std::vector<MacroInput> Inputs, Definitions;
    for (const MacroInput &Macro : Main->macroInputs())
      (Macro.IsInText ? Definitions : Inputs).push_back(Macro);
    // Under -std=c99 the C library replaces _Static_assert by a macro that
    // drops the message.
    if (!Definitions.empty())
      File.DefinitionChecks = "\n/* stencilc: the loops depend on these macros "
                              "of the file's own. */\n"
                              "#undef _Static_assert\n" +
                              macroChecks(Definitions, File.IsCxx);
    for (const std::string &Path : Main->files())
      File.Inputs.push_back(fs::path(Input.Main.Directory) / Path);
    for (Further &Each : Others) {
      File.Inputs.push_back(fs::path(Each.From.Directory) / Each.From.Path);
      if (!Each.Inlined)
        continue;
      for (const std::string &Path : Each.Parsed->files())
        if (const std::string Full = fs::path(Each.From.Directory) / Path;
            std::ranges::count(File.InlinedFiles, Full) == 0)
          File.InlinedFiles.push_back(Full);
      std::vector<MacroInput> Own = Each.Parsed->macroInputs();
      std::erase_if(Own,
                    [](const MacroInput &Macro) { return Macro.IsInText; });
      if (Input.Definers)
        File.FurtherChecks[Each.From.Key] =
            macroChecks(Own, Each.Parsed->isCxx());
      else if (Each.From.Flags == Input.Main.Flags)
        for (const MacroInput &Macro : Own)
          if (std::ranges::count(Inputs, Macro.Name, &MacroInput::Name) == 0)
            Inputs.push_back(Macro);
    }
    File.MacroChecks = macroChecks(Inputs, File.IsCxx);
  }

  const Request &Input;
  Linker Shared;
  std::unique_ptr<TranslationUnit> Main;
  std::deque<Further> Others;
  /// The source of each function that one file calls and another defines.
  std::map<const Function *, const Source *> Homes;
  /// The trees of the refused loops, by their indices in `File.Loops`.
  std::map<size_t, const Node *> ToDiagnose;
  ParsedFile File;
};

} // namespace

std::vector<std::string> passNames() {
  return {LowerPass, EvaluatePass, DiagnosePass};
}

ParsedFile parse(const Request &Input) { return Session(Input).run(); }

} // namespace stencilc::frontend
