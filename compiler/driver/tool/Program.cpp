#include "driver/tool/Program.h"

#include "driver/Files.h"
#include "driver/Handover.h"
#include "driver/tool/CalleeHomes.h"
#include "driver/tool/Inputs.h"
#include "driver/tool/JsonReport.h"
#include "driver/tool/LinkedSources.h"
#include "driver/tool/Messages.h"
#include "driver/tool/Outputs.h"
#include "driver/tool/Report.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <deque>

namespace stencilc::driver {
namespace {

class WholeProgram {
public:
  explicit WholeProgram(const Settings &Link)
      : Link(Link), Sources(Link.Handover), Units(Sources.size()) {
    const Command Line = parseCommand(Link.CompilerFlags, false);
    Common.ColorDiagnostics = messagesHaveColor();
    Common.Replaced = replacedSymbols(Line);
    Common.Definers = std::bind_front(&LinkedSources::definers, &Sources);
    Common.IsShared = Line.has("-shared");
    Common.Parsed = frontend::makeParseCache();
    for (size_t Number = 0; Number < Units.size(); ++Number) {
      Units[Number].Options = optionsOf(Sources.record(Number));
      if (Sources.record(Number).AwaitsLink)
        Pending.push_back(Number);
    }
  }

  bool run() {
    for (; !Pending.empty(); Pending.pop_front())
      if (Sources.source(Pending.front()).Unreadable.empty())
        analyzeWithCallees(Pending.front());
    bool Passed = true;
    for (size_t Number = 0; Number < Units.size(); ++Number) {
      collectExports(Number);
      if (auto &Analyzed = Units[Number].Analyzed)
        joinCallees(*Analyzed,
                    std::bind_front(&WholeProgram::analysisOf, this));
      llvm::errs() << handover::MessageSeparator;
      Passed &= diagnoseUnit(Number);
    }
    llvm::errs() << handover::MessageSeparator;
    if (Passed)
      handOverChanged();
    report(Passed);
    return Passed;
  }

private:
  struct Unit {
    Settings Options;
    std::set<std::string> Callees, CalleeClauses;
    std::set<frontend::Edit> Exports;
    std::optional<TranslationUnit> Analyzed;
  };

  /// A source keeps the options that it was compiled with. The link command
  /// can add only those that ask for reports.
  Settings optionsOf(const CompileRecord &Compiled) const {
    Settings Options;
    if (const UsageError Wrong = applyArguments(Compiled.Options, Options))
      throw FatalError(*Wrong);
    Options.Handover = Link.Handover;
    Options.Strict |= Link.Strict;
    Options.Quiet |= Link.Quiet;
    Options.Explain |= Link.Explain;
    Options.ExplainAll |= Link.ExplainAll;
    Options.Report |= Link.Report;
    Options.Dumps.Wanted.insert(Link.Dumps.Wanted.begin(),
                                Link.Dumps.Wanted.end());
    if (Link.Explain)
      Options.Predicted = Link.Predicted;
    return Options;
  }

  void analyzeUnit(size_t Number) {
    Unit &U = Units[Number];
    frontend::Request Input = Common;
    Input.Main = Sources.source(Number);
    Input.Dumps = U.Options.Dumps;
    Input.Callees = U.Callees;
    Input.CalleeClauses = U.CalleeClauses;
    const auto IsConfirmed = [&](const auto &Entry) {
      return Sources.confirm(LinkedSources::numberOf(Entry.first),
                             Entry.second);
    };
    do {
      const Surroundings Inside(Sources.record(Number));
      U.Analyzed = analyze(Input, U.Options);
    } while (!llvm::all_of(U.Analyzed->Parsed.FurtherChecks, IsConfirmed));
  }

  /// Analyses the source, and queues those in which it finds new callees.
  void analyzeWithCallees(size_t Number) {
    analyzeUnit(Number);
    const Unit &Caller = Units[Number];
    std::set<std::string> Clauses = Caller.Analyzed->Parsed.CalleeClauses;
    if (Caller.Options.Region.Exact)
      Clauses.insert("exact");
    if (Caller.Options.Region.NoFastForward)
      Clauses.insert("no-fast-forward");
    for (const auto &[Key, Names] : Caller.Analyzed->Parsed.Callees) {
      const size_t Home = LinkedSources::numberOf(Key);
      Unit &U = Units[Home];
      const size_t Before = U.Callees.size() + U.CalleeClauses.size();
      U.Callees.insert(Names.begin(), Names.end());
      U.CalleeClauses.insert(Clauses.begin(), Clauses.end());
      U.Options.ExplainAll |= Caller.Options.ExplainAll;
      if (U.Callees.size() + U.CalleeClauses.size() > Before &&
          !llvm::is_contained(llvm::drop_begin(Pending), Home))
        Pending.push_back(Home);
    }
  }

  void collectExports(size_t Number) {
    const std::optional<TranslationUnit> &Analyzed = Units[Number].Analyzed;
    if (!Analyzed)
      return;
    for (const auto &[L, Marked] :
         llvm::zip(Analyzed->Loops, Analyzed->Parsed.Loops))
      for (const auto &[Key, Edits] : Marked.Exports)
        if (!L.Plans.empty())
          Units[LinkedSources::numberOf(Key)].Exports.insert(Edits.begin(),
                                                             Edits.end());
  }

  const TranslationUnit *analysisOf(const std::string &Key) const {
    const auto &Home = Units[LinkedSources::numberOf(Key)].Analyzed;
    return Home ? &*Home : nullptr;
  }

  bool diagnoseUnit(size_t Number) {
    Unit &U = Units[Number];
    const CompileRecord &Compiled = Sources.record(Number);
    // What else there is to say of it was said when it was compiled.
    if (!Compiled.AwaitsLink && !U.Options.Explain && !U.Options.ExplainAll)
      return true;
    if (U.Analyzed)
      return diagnose(*U.Analyzed, U.Options);
    if (Compiled.AwaitsLink && (U.Options.Strict || !U.Options.Quiet))
      say(U.Options.Strict ? Severity::Error : Severity::Warning,
          {Compiled.Source},
          "stencils left as written: " + Sources.source(Number).Unreadable);
    return !Compiled.AwaitsLink || !U.Options.Strict;
  }

  /// Whether the source's object lacks something that has been found now.
  bool changes(size_t Number) const {
    const Unit &U = Units[Number];
    return !U.Exports.empty() ||
           (U.Analyzed &&
            (!U.Analyzed->plans().empty() ||
             llvm::any_of(U.Analyzed->Loops, std::mem_fn(&Loop::isDivided))) &&
            (Sources.record(Number).IsSource || !U.Callees.empty() ||
             !U.Analyzed->Parsed.InlinedFiles.empty()));
  }

  void handOverChanged() {
    std::set<uint64_t> Objects;
    for (size_t Number = 0; Number < Units.size(); ++Number)
      if (changes(Number))
        Objects.insert(Sources.record(Number).Object);
    for (size_t Number = 0; Number < Units.size(); ++Number)
      if (Objects.contains(Sources.record(Number).Object))
        handOverUnit(Number);
  }

  void handOverUnit(size_t Number) {
    if (const std::string &Why = Sources.source(Number).Unreadable;
        !Why.empty()) {
      say(Severity::Warning, {Sources.record(Number).Source},
          "stencils left as written in the object that holds it: " + Why);
      return;
    }
    Unit &U = Units[Number];
    if (!U.Analyzed)
      analyzeUnit(Number);
    const std::string Folder = Link.Handover + "/" + std::to_string(Number);
    std::filesystem::create_directory(Folder);
    writeFile(Folder + "/" + handover::Restored,
              encode(Sources.record(Number)));
    if (U.Analyzed->Parsed.Failed)
      return;
    llvm::append_range(U.Analyzed->Parsed.Edits, U.Exports);
    const Surroundings Inside(Sources.record(Number));
    handOver(*U.Analyzed, U.Options, Folder);
  }

  std::list<Suggestion> suggestLoops(const Settings &Options) {
    std::vector<ProjectSource> All;
    All.reserve(Units.size());
    for (size_t Number = 0; Number < Units.size(); ++Number)
      All.push_back({Sources.source(Number), Units[Number].Options.Region,
                     Link.Suggest || Units[Number].Options.Suggest});
    return suggest(readProject(std::move(All)), Options);
  }

  void report(bool Passed) {
    std::vector<TranslationUnit> Reported;
    Settings Options = Link;
    for (size_t Number = 0; Number < Units.size(); ++Number) {
      Unit &U = Units[Number];
      Options.Suggest |= U.Options.Suggest;
      Options.Report |= U.Options.Suggest && U.Options.Report;
      if (!U.Analyzed ||
          (!Sources.record(Number).AwaitsLink && U.Callees.empty()))
        continue;
      Reported.push_back(*U.Analyzed);
      Options.Report |= U.Options.Report;
      if (Options.Plot.empty())
        Options.Plot = U.Options.Plot;
    }
    const std::list<Suggestion> Offered =
        Options.Suggest ? suggestLoops(Options) : std::list<Suggestion>();
    if (Options.Report)
      writeFile("-", reportAsJson(Reported, Offered, Options));
    if (Passed && !Options.Plot.empty())
      writePlot(Reported, Options.Plot);
  }

  const Settings &Link;
  LinkedSources Sources;
  frontend::Request Common; ///< What the requests for all sources share.
  std::vector<Unit> Units;  ///< One for each of `Sources`.
  std::deque<size_t> Pending;
};

} // namespace

bool optimizeProgram(const Settings &Options) {
  return WholeProgram(Options).run();
}

} // namespace stencilc::driver
