// Every pass is called from here:
//
//   frontend::parse           lower, evaluate and model: source text -> regions
//   applyClause               a pragma's clauses -> the loop's options
//   checkSize                 the passes below will end in seconds
//   ir::verify                the front end kept the IR's contracts
//   plan::makePlan            passes/Passes.cpp, and which strategies apply
//   verilog::mapRegion        for FPGAs: data flow, and what fits each device
//   codegen::compileRegion    the kernel IR, and its passes
//   frontend::rewrite         the user's text, with call sites
//   codegen::printKernels     the C that follows it

#include "driver/tool/Pipeline.h"

#include "codegen/c/Layout.h"
#include "driver/Flags.h"
#include "driver/tool/Fpga.h"
#include "ir/Obstacles.h"
#include "ir/Printer.h"
#include "ir/Text.h"
#include "ir/Verifier.h"
#include "passes/Passes.h"
#include "plan/Printer.h"
#include "tiling/Strategy.h"

#include <algorithm>

namespace stencilc::driver {
namespace {

/// A limit on something that a region's stages add up to. Each stage raises it,
/// so that only stages of an absurd size reach it.
struct Allowance {
  size_t Base, PerStage;

  size_t of(const ir::Region &R) const {
    return Base + PerStage * (std::max<size_t>(R.Stages.size(), 1) - 1);
  }
};

// Real stencils take some 30 kB, which compile in a second. A loop's regions
// may together take twice these limits.
constexpr Allowance LongestKernels = {1 << 20, 32 << 10};
constexpr Allowance MostOperations = {16000, 250};

/// Bounds the time that planning and writing the kernels will take.
std::optional<ir::RejectReason>
checkSize(const std::vector<ir::Region> &Regions) {
  // Writing a conditional takes time in proportion to its whole sweep.
  constexpr Allowance MostBranchWork = {6000000, 20000};
  size_t Total = 0, BranchWork = 0;
  for (const ir::Region &R : Regions) {
    size_t Operations = 0;
    for (const ir::Stage &S : R.Stages) {
      const std::vector<ir::Expr> Nodes = ir::nodesOf(ir::expressionsOf(S));
      Operations += Nodes.size();
      BranchWork += Nodes.size() *
                    std::ranges::count(Nodes, ir::Op::Select, &ir::Node::Kind);
    }
    if (BranchWork > MostBranchWork.of(R))
      return refusal(ir::Obstacle::LongSweep, R.Where,
                     "its sweeps have too many conditions for their length");
    Total += Operations;
    if (Operations > MostOperations.of(R) || Total > 2 * MostOperations.of(R))
      return refusal(ir::Obstacle::LongSweep, R.Where,
                     "its sweeps have more than " +
                         std::to_string(MostOperations.of(R)) + " operations");
  }
  return std::nullopt;
}

std::optional<ir::RejectReason>
planRegions(const std::vector<ir::Region> &Regions, const ir::PassDumps &Dumps,
            Loop &Result) {
  if (auto Refused = checkSize(Regions))
    return Refused;
  for (const ir::Region &R : Regions) {
    Dumps.after("model", [&] { return ir::print(R); });
    if (const auto Broken = ir::verify(R))
      return refusal(ir::Obstacle::InternalError, R.Where, Broken->Cause);
    ir::Result<plan::Plan> Planned = plan::makePlan(R, Result.Asked, Dumps);
    if (const auto *Limit = std::get_if<ir::NotApplicable>(&Planned))
      return refusal(Limit->Kind.value_or(ir::Obstacle::CrowdedStep), R.Where,
                     Limit->Cause);
    Dumps.after("plan", [&] { return print(std::get<plan::Plan>(Planned)); });
    Result.Plans.push_back(std::get<plan::Plan>(std::move(Planned)));
  }
  return std::nullopt;
}

std::optional<ir::RejectReason> mapRegions(const verilog::Request &Fpga,
                                           Loop &L) {
  if (L.Asked.Forced || L.Asked.Steady)
    return refusal(ir::Obstacle::FpgaStrategy, L.Where,
                   std::string("'") +
                       (L.Asked.Steady ? "steady" : L.Asked.Forced->Name) +
                       "' runs only on a CPU");
  for (const plan::Plan &P : L.Plans) {
    auto Mapped = verilog::mapRegion(P.Region, Fpga);
    if (const auto *Wrong = std::get_if<ir::RejectReason>(&Mapped))
      return *Wrong;
    L.Mappings.push_back(std::get<verilog::Mapping>(std::move(Mapped)));
  }
  return std::nullopt;
}

std::optional<ir::RejectReason> compileRegions(const ir::PassDumps &Dumps,
                                               Loop &L) {
  size_t Bytes = 0;
  for (size_t Number = 0; Number < L.Plans.size(); ++Number) {
    const plan::Plan &P = L.Plans[Number];
    auto Compiled = codegen::compileRegion(
        P, L.Mappings.empty() ? nullptr : &L.Mappings[Number], Dumps);
    if (const auto *Refused = std::get_if<ir::RejectReason>(&Compiled))
      return *Refused;
    const size_t Own =
        L.Kernels.emplace_back(std::get<0>(std::move(Compiled))).Bytes;
    Bytes += Own;
    if (Own > LongestKernels.of(P.Region) ||
        Bytes > 2 * LongestKernels.of(P.Region))
      return codegen::overlongKernels(P.Region);
  }
  return std::nullopt;
}

/// What the user asked for and the loop's plans cannot give.
UsageError unmetRequest(const Loop &L) {
  if (L.Asked.Forced)
    if (const auto Excluded = L.whyNot(*L.Asked.Forced))
      return std::string("strategy '") + L.Asked.Forced->Name +
             "' does not apply: " + Excluded->Cause;
  const auto NoTransform = L.whyNot(tiling::Fft);
  if (L.Asked.Steady && NoTransform && L.whyNot(tiling::Chebyshev))
    return "'steady' needs a loop whose steps can be skipped: " +
           NoTransform->Cause;
  return {};
}

Loop analyzeLoop(const frontend::MarkedLoop &Marked, Settings Options,
                 const std::optional<verilog::Request> &Fpga,
                 std::vector<Diagnostic> &Diagnostics) {
  const size_t Before = Diagnostics.size();
  for (const frontend::Clause &C : Marked.Clauses)
    if (const UsageError Wrong = applyClause(C.Name, C.Arguments, Options))
      Diagnostics.push_back({C.Where, *Wrong});
  const auto Has = [&](const char *Name) {
    return std::ranges::count(Marked.Clauses, Name, &frontend::Clause::Name);
  };
  if (Has("exact") && Has("relaxed"))
    Diagnostics.push_back(
        {Marked.Where, "'exact' and 'relaxed' contradict each other"});
  if (const UsageError Wrong = checkCombination(Options.Region))
    Diagnostics.push_back({Marked.Where, *Wrong});

  Loop Result{Marked.Where, Options.Region};
  if (Diagnostics.size() > Before || Result.Asked.Forced == &tiling::AsWritten)
    return Result;
  Result.Strict = Options.Strict || Result.Asked.Forced || Result.Asked.Steady;
  Result.Strict |= Options.Emit != Language::C;
  Result.Asked.Exact |= Fpga.has_value();
  Result.Split = Marked.Split;
  Result.Refused = Marked.Refused
                       ? Marked.Refused
                       : planRegions(Marked.Regions, Options.Dumps, Result);
  // Only stencil-cc can add to another source.
  if (Marked.Split && Marked.Chains.empty() && Options.Handover.empty() &&
      !Options.Link)
    Result.Refused = Marked.Split;
  if (!Result.Refused && !Marked.Exports.empty() && !Options.Output.empty() &&
      Options.Emit == Language::C)
    Result.Refused = refusal(ir::Obstacle::ForeignStatic, Marked.Where,
                             "the loop uses static variables of '" +
                                 Marked.Exports.begin()->first + "'");
  if (!Result.Refused && Fpga)
    Result.Refused = mapRegions(*Fpga, Result);
  if (!Result.Refused)
    Result.Refused = compileRegions(Options.Dumps, Result);
  if (Result.Refused) {
    Result.Plans.clear();
    Result.Mappings.clear();
    Result.Kernels.clear();
  }
  return Result;
}

/// Runs the back end on each call site that the front end proposes, and keeps
/// the results for those that it then takes.
class BackEnd {
public:
  BackEnd(Settings Options, std::optional<verilog::Request> Fpga)
      : Options(std::move(Options)), Fpga(std::move(Fpga)) {}

  std::optional<ir::RejectReason> review(const frontend::MarkedLoop &Marked) {
    Reviewed.erase(Marked.Regions[0].Symbol);
    Analyzed &New = Reviewed[Marked.Regions[0].Symbol];
    New.Result = analyzeLoop(Marked, Options, Fpga, New.Diagnostics);
    return New.Result.Refused;
  }

  void take(const frontend::MarkedLoop &Marked, TranslationUnit &Into) {
    Analyzed Taken;
    if (!Marked.Regions.empty() && Reviewed.contains(Marked.Regions[0].Symbol))
      Taken = std::move(Reviewed.extract(Marked.Regions[0].Symbol).mapped());
    else
      Taken.Result = analyzeLoop(Marked, Options, Fpga, Taken.Diagnostics);
    Into.Loops.push_back(std::move(Taken.Result));
    // A chain has its loop's clauses.
    if (Marked.Kind == frontend::MarkedLoop::Form::Loop)
      std::ranges::move(Taken.Diagnostics,
                        std::back_inserter(Into.Diagnostics));
  }

private:
  struct Analyzed {
    Loop Result;
    std::vector<Diagnostic> Diagnostics;
  };
  Settings Options;
  std::optional<verilog::Request> Fpga;
  std::map<std::string, Analyzed> Reviewed; ///< By the first entry's symbol.
};

/// A divided loop meets a request if one of its chains does.
void checkRequests(TranslationUnit &Unit) {
  for (size_t Number = 0; Number < Unit.Loops.size(); ++Number) {
    const frontend::MarkedLoop &Marked = Unit.Parsed.Loops[Number];
    if (Marked.Kind != frontend::MarkedLoop::Form::Loop)
      continue;
    UsageError Wrong;
    for (const size_t Part :
         Marked.Split ? Marked.Chains : std::vector{Number}) {
      if (Unit.Loops[Part].Plans.empty())
        continue;
      Wrong = unmetRequest(Unit.Loops[Part]);
      if (!Wrong)
        break;
    }
    if (Wrong)
      Unit.Diagnostics.push_back({Marked.Where, *Wrong});
  }
}

/// Makes the kernels name their source as `__FILE__` would.
void applyPrefixMaps(const Words &Flags, TranslationUnit &Unit) {
  for (Loop &L : Unit.Loops)
    for (size_t Number = 0; Number < L.Kernels.size(); ++Number) {
      const std::string &File = L.Plans[Number].Region.Where.File;
      if (const std::string Name = mappedPath(Flags, "macro", File);
          Name != File)
        codegen::setFileName(L.Kernels[Number], Name);
    }
}

} // namespace

std::optional<ir::NotApplicable> Loop::whyNot(const tiling::Strategy &S) const {
  for (const plan::Plan &P : Plans)
    if (P.whyNot(S))
      return P.whyNot(S);
  return std::nullopt;
}

std::vector<plan::Plan> TranslationUnit::plans() const {
  std::vector<plan::Plan> All;
  for (const Loop &L : Loops)
    All.insert(All.end(), L.Plans.begin(), L.Plans.end());
  return All;
}

Loop TranslationUnit::withChains(size_t Number) const {
  Loop Whole = Loops[Number];
  if (!Whole.Split)
    return Whole;
  for (const size_t Chain : Parsed.Loops[Number].Chains) {
    std::ranges::copy(Loops[Chain].Plans, std::back_inserter(Whole.Plans));
    std::ranges::copy(Loops[Chain].Mappings,
                      std::back_inserter(Whole.Mappings));
  }
  std::ranges::stable_sort(
      Whole.Plans, std::greater(),
      [](const plan::Plan &P) { return P.Region.Stages.size(); });
  return Whole;
}

std::vector<verilog::Mapping> TranslationUnit::mappings() const {
  std::vector<verilog::Mapping> All;
  for (const Loop &L : Loops)
    All.insert(All.end(), L.Mappings.begin(), L.Mappings.end());
  return All;
}

std::vector<std::string> passNames() {
  std::vector<std::string> Names = frontend::passNames();
  Names.emplace_back("model");
  std::ranges::copy(passes::passNames(), std::back_inserter(Names));
  Names.emplace_back("plan");
  std::ranges::copy(codegen::passNames(), std::back_inserter(Names));
  return Names;
}

TranslationUnit analyze(const frontend::Request &Input,
                        const Settings &Options) {
  std::optional<verilog::Request> Fpga;
  if (Options.targetsFpga())
    Fpga = fpgaRequest(Options);
  Settings Flagged = Options;
  Flagged.Region.FastMath = Input.Main.Meaning.FastMath;
  BackEnd Back(Flagged, Fpga);
  frontend::Request Reviewed = Input;
  Reviewed.Reviewer = std::bind_front(&BackEnd::review, &Back);
  TranslationUnit Result{frontend::parse(Reviewed)};
  for (const frontend::MarkedLoop &Marked : Result.Parsed.Loops)
    Back.take(Marked, Result);
  checkRequests(Result);
  applyPrefixMaps(Input.Main.Flags, Result);
  int Designs = 0;
  for (Loop &L : Result.Loops)
    for (verilog::Mapping &M : L.Mappings)
      M.Name = "stencil" + std::to_string(Designs++);
  return Result;
}

std::string heading(const TranslationUnit &Analyzed, const Settings &Options) {
  std::string Text;
  codegen::layOutComment(
      ir::cat(
          "Generated from ", Analyzed.Parsed.Path,
          " by stencilc " STENCILC_VERSION
          ". Do not edit this file: change the source and generate it again. "
          "Apart from its outputs, the command was\n",
          "stencilc ", ir::join(Options.Command, " ")),
      0, Text);
  return Text;
}

Generated generate(const TranslationUnit &Analyzed, bool IsKept) {
  std::vector<bool> Accepted;
  Accepted.reserve(Analyzed.Loops.size());
  for (const Loop &L : Analyzed.Loops)
    Accepted.push_back(!L.Plans.empty() || L.isDivided());
  Generated Result;
  Result.Whole = Result.Text = frontend::rewrite(Analyzed.Parsed, Accepted);

  std::vector<const codegen::CompiledRegion *> Regions;
  for (const Loop &L : Analyzed.Loops)
    for (const codegen::CompiledRegion &Each : L.Kernels)
      Regions.push_back(&Each);
  if (Regions.empty())
    return Result;
  if (IsKept)
    Result.Whole = Result.Text += Analyzed.Parsed.DefinitionChecks;
  Result.Kernels = codegen::printKernels(Regions);
  Result.Whole += "\n#line 1 \"stencilc-kernels\"\n";
  for (const std::string &Macro : Analyzed.Parsed.Macros)
    Result.Whole += "#undef " + Macro + "\n";
  Result.Whole += Result.Kernels;
  return Result;
}

} // namespace stencilc::driver
