#include "driver/Settings.h"
#include "tiling/Strategy.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace stencilc::driver {
namespace {

using llvm::StringRef;

enum Scope { AsOption = 1, AsClause = 2, AsBoth = AsOption | AsClause };

struct Entry {
  StringRef Name;
  StringRef Value; ///< What the value is called; empty if there is none.
  Scope Where;
  UsageError (*Apply)(StringRef Value, Settings &To);
  StringRef Help; ///< Empty if it is not for users.
};

std::string nearest(StringRef Typed, const std::vector<std::string> &Valid) {
  return *std::ranges::min_element(Valid, {}, [&](const std::string &Name) {
    // Whoever abbreviates a name means that one, however much is left off.
    const bool Abbreviates =
        Typed.ltrim('-').size() > 2 && StringRef(Name).starts_with(Typed);
    return Abbreviates ? 1 : Typed.edit_distance_insensitive(Name);
  });
}

std::string unknown(StringRef Kind, StringRef Typed,
                    const std::vector<std::string> &Valid) {
  return ("unknown " + Kind + " '" + Typed + "'; did you mean '" +
          nearest(Typed, Valid) + "'?")
      .str();
}

template <bool Settings::*Field> UsageError enable(StringRef, Settings &To) {
  To.*Field = true;
  return {};
}

template <bool plan::Options::*Field>
UsageError enableInRegion(StringRef, Settings &To) {
  To.Region.*Field = true;
  return {};
}

template <std::string Settings::*Field>
UsageError setPath(StringRef Value, Settings &To) {
  To.*Field = Value.str();
  return {};
}

template <bool Exact> UsageError setAccuracy(StringRef, Settings &To) {
  To.Region.Exact = Exact;
  To.Region.Relaxed = !Exact;
  return {};
}

template <std::vector<std::string> Settings::*Field>
UsageError addTo(StringRef Value, Settings &To) {
  (To.*Field).push_back(Value.str());
  return {};
}

UsageError setStrategy(StringRef Value, Settings &To) {
  To.Region.Forced = tiling::findStrategy(Value);
  if (To.Region.Forced)
    return {};
  std::vector<std::string> Names;
  for (const tiling::Strategy *Each : tiling::strategies())
    Names.emplace_back(Each->Name);
  return unknown("strategy", Value, Names);
}

template <typename Number>
UsageError parseCount(StringRef What, StringRef Text, Number Most, Number &To) {
  if (!Text.trim().getAsInteger(10, To) && To >= 1 && To <= Most)
    return {};
  return (What + " '" + Text + "' is not a whole number from 1 to " +
          llvm::Twine(Most))
      .str();
}

UsageError parseSizes(StringRef What, StringRef Text, char Separator,
                      size_t MostSizes, std::vector<int64_t> &To) {
  To.clear();
  for (StringRef Part : llvm::split(Text, Separator))
    if (auto Wrong =
            parseCount(What, Part, int64_t(1) << 30, To.emplace_back()))
      return Wrong;
  if (To.size() > MostSizes)
    return ("more than " + llvm::Twine(MostSizes) + " " + What + "s").str();
  return {};
}

UsageError setTile(StringRef Value, Settings &To) {
  return parseSizes("tile size", Value, ',', 1 + ir::MaxAxes, To.Region.Tile);
}

UsageError setGrid(StringRef Value, Settings &To) {
  return parseSizes("grid size", Value, 'x', ir::MaxAxes, To.Predicted.Grid);
}

UsageError setSteps(StringRef Value, Settings &To) {
  return parseCount("step count", Value, int64_t(1) << 50, To.Predicted.Steps);
}

UsageError setThreads(StringRef Value, Settings &To) {
  return parseCount("thread count", Value, 4096, To.Predicted.Threads);
}

UsageError setReport(StringRef Value, Settings &To) {
  if (Value != "json")
    return unknown("report format", Value, {"json"});
  To.Report = true;
  return {};
}

UsageError setEmit(StringRef Value, Settings &To) {
  const std::vector<std::string> Names = {"c", "verilog", "dot"};
  const auto Match = std::ranges::find(Names, Value);
  if (Match == Names.end())
    return unknown("language", Value, Names);
  To.Emit = static_cast<Language>(Match - Names.begin());
  return {};
}

UsageError setFpgaNodes(StringRef Value, Settings &To) {
  return parseCount("device count", Value, 1024, To.FpgaNodes);
}

UsageError setFpgaPar(StringRef Value, Settings &To) {
  return parseCount("data path count", Value, 1024, To.FpgaPar);
}

UsageError dumpAfter(StringRef Pass, Settings &To) {
  To.Dumps.Wanted.insert(Pass.str());
  return {};
}

UsageError dumpModel(StringRef, Settings &To) { return dumpAfter("model", To); }

UsageError explainAll(StringRef, Settings &To) {
  To.Explain = To.ExplainAll = true;
  return {};
}

constexpr Entry Table[] = {
    {"exact", "", AsBoth, setAccuracy<true>,
     "Keep results bit-identical, given -ffp-contract=off"},
    {"relaxed", "", AsBoth, setAccuracy<false>,
     "Allow errors that are small beside the largest value"},
    {"no-fast-forward", "", AsBoth,
     enableInRegion<&plan::Options::NoFastForward>, "Compute every step"},
    {"strategy", "NAME", AsBoth, setStrategy,
     "Use this strategy whenever its guards hold"},
    {"tile", "TIME,OUTER,...", AsBoth, setTile,
     "Fix tile sizes; those left off are predicted"},
    {"steady", "", AsClause, enableInRegion<&plan::Options::Steady>,
     "Run to the steady state, as if the steps never ended"},
    {"with", "FILE", AsBoth, addTo<&Settings::FurtherSources>,
     "Inline functions from this source too"},
    {"strict", "", AsBoth, enable<&Settings::Strict>,
     "Make a refused loop an error"},
    {"mpi", "", AsOption, enableInRegion<&plan::Options::Mpi>,
     "Let loops run across the ranks that mpirun starts"},
    {"o", "FILE", AsOption, setPath<&Settings::Output>,
     "Write the generated source here; - is standard output"},
    {"kernels", "FILE", AsOption, setPath<&Settings::Kernels>,
     "Write the kernels to a C file of their own"},
    {"p", "FOLDER", AsOption, setPath<&Settings::Database>,
     "Take flags and further sources from compile_commands.json"},
    {"quiet", "", AsOption, enable<&Settings::Quiet>,
     "Do not say what each loop gets; errors remain"},
    {"explain", "", AsOption, enable<&Settings::Explain>,
     "Say in brief what was found, what applies, and why"},
    {"explain-all", "", AsOption, explainAll,
     "Add every chain, obstacle and prediction"},
    {"grid", "NxN...", AsOption, setGrid, "The grid for --explain to assume"},
    {"steps", "N", AsOption, setSteps, "The step count for it to assume"},
    {"threads", "N", AsOption, setThreads, "The threads for it to assume"},
    {"report", "json", AsOption, setReport,
     "Report for programs, on standard output"},
    {"suggest", "", AsOption, enable<&Settings::Suggest>,
     "Rank the likely time loops of the sources or folders"},
    {"plot", "FILE.svg", AsOption, setPath<&Settings::Plot>,
     "Draw the tiles and their order"},
    {"dump-ir", "", AsOption, dumpModel,
     "Print each region's model on standard error"},
    {"dump-ir-after", "PASS", AsOption, dumpAfter,
     "Print the result of a pass, or of all, on standard error"},
    {"emit", "LANGUAGE", AsOption, setEmit,
     "Write c, an FPGA design in verilog, or its graph in dot"},
    {"fpga", "FILE.json", AsOption, setPath<&Settings::Cluster>,
     "The devices and links to make the design for"},
    {"fpga-nodes", "N", AsOption, setFpgaNodes, "Use only the first N devices"},
    {"fpga-par", "N", AsOption, setFpgaPar,
     "Give each device N data paths, not the most that fit"},
    {"fpga-sim", "", AsOption, enable<&Settings::FpgaSim>,
     "With stencil-cc: run the loops on the simulated devices"},
    {"help", "", AsOption, enable<&Settings::Help>, "Print this list"},
    {"version", "", AsOption, enable<&Settings::Version>, "Print the version"},
    {"handover", "FOLDER", AsOption, setPath<&Settings::Handover>, ""},
    {"link", "", AsOption, enable<&Settings::Link>, ""},
    {"compiler", "WORD", AsOption, addTo<&Settings::Compiler>, ""},
};

std::string spelling(const Entry &E, Scope As) {
  const StringRef Dashes = As == AsClause ? "" : E.Name.size() > 1 ? "--" : "-";
  return (Dashes + E.Name).str();
}

std::string usage(const Entry &E, Scope As) {
  std::string Name = spelling(E, As);
  if (E.Value.empty())
    return Name;
  if (As == AsClause)
    return Name + "(" + E.Value.str() + ")";
  return Name + (E.Name.size() > 1 ? "=" : " ") + E.Value.str();
}

const Entry *find(StringRef Typed, Scope As) {
  for (const Entry &E : Table)
    if ((E.Where & As) && Typed == spelling(E, As))
      return &E;
  return nullptr;
}

UsageError apply(StringRef Typed, std::optional<StringRef> Value, Scope As,
                 Settings &To) {
  const Entry *E = find(Typed, As);
  if (!E) {
    if (As == AsOption && find(Typed.ltrim('-'), AsClause) &&
        Typed.starts_with("--"))
      return ("'" + Typed.ltrim('-') +
              "' changes what one loop means, so it is only a pragma clause")
          .str();
    if (As == AsOption && !Typed.starts_with("--") &&
        !find("-" + Typed.str(), As))
      return "unknown option '" + Typed.str() +
             "'; compiler flags go after '--'";
    std::vector<std::string> Valid;
    for (const Entry &Other : Table)
      if ((Other.Where & As) && !Other.Help.empty())
        Valid.push_back(spelling(Other, As));
    return unknown(As == AsClause ? "clause" : "option", Typed, Valid);
  }
  if (E->Value.empty() && Value)
    return "'" + Typed.str() + "' takes no value";
  if (!E->Value.empty() && Value.value_or("").empty())
    return "'" + Typed.str() + "' needs a value, as in " + usage(*E, As);
  return E->Apply(Value.value_or(""), To);
}

} // namespace

UsageError applyArguments(const std::vector<std::string> &Words, Settings &To) {
  for (auto Word = Words.begin(); Word != Words.end(); ++Word) {
    const auto First = Word;
    if (*Word == "--") {
      To.Command.insert(To.Command.end(), Word, Words.end());
      To.CompilerFlags.assign(Word + 1, Words.end());
      break;
    }
    if (!Word->starts_with('-')) {
      To.Command.push_back(*Word);
      To.Sources.push_back(*Word);
      continue;
    }
    auto [Name, Joined] = StringRef(*Word).split('=');
    if (Name == "-h")
      Name = "--help";
    const Entry *E = find(Name, AsOption);
    std::optional<StringRef> Value;
    if (Word->find('=') != std::string::npos)
      Value = Joined;
    else if (E && !E->Value.empty() && Word + 1 != Words.end() &&
             !Word[1].starts_with("--"))
      Value = *++Word;
    if (UsageError Wrong = apply(Name, Value, AsOption, To))
      return Wrong;
    if (Name != "-o" && Name != "--kernels")
      To.Command.insert(To.Command.end(), First, Word + 1);
  }
  return checkCombination(To.Region);
}

UsageError applyClause(const std::string &Name,
                       const std::vector<std::string> &Arguments,
                       Settings &To) {
  const std::string Value = llvm::join(Arguments, ",");
  return apply(
      Name, Arguments.empty() ? std::nullopt : std::optional<StringRef>(Value),
      AsClause, To);
}

UsageError checkCombination(const plan::Options &Options) {
  const char *Stepping = Options.Exact           ? "exact"
                         : Options.NoFastForward ? "no-fast-forward"
                                                 : nullptr;
  if (Options.Steady && Stepping)
    return std::string("'steady' skips steps, which '") + Stepping +
           "' forbids";
  return {};
}

std::string unknownName(const std::string &Kind, const std::string &Typed,
                        const std::vector<std::string> &Valid) {
  return unknown(Kind, Typed, Valid);
}

std::string describeOptions() {
  constexpr size_t Column = 24;
  std::string Text;
  for (Scope As : {AsOption, AsClause}) {
    Text += As == AsOption ? "Options:\n" : "\nClauses of #pragma stencil:\n";
    for (const Entry &E : Table) {
      if (!(E.Where & As) || E.Help.empty())
        continue;
      std::string Line = "  " + usage(E, As);
      Line.resize(std::max(Column, Line.size() + 1), ' ');
      Text += Line + E.Help.str() + "\n";
    }
  }
  return Text;
}

} // namespace stencilc::driver
