#include "plan/Explain.h"

#include "analysis/Intensity.h"
#include "base/Processors.h"
#include "ir/Text.h"
#include "plan/Descriptor.h"
#include "plan/Findings.h"
#include "plan/Outcome.h"
#include "predict/Preview.h"
#include "tiling/TileGraph.h"

#include <cmath>
#include <iomanip>
#include <map>

namespace stencilc::plan {

using ir::cat;

namespace {

std::string rounded(double Value) { return cat(std::setprecision(3), Value); }

class Explainer {
public:
  Explainer(const Plan &P, const AssumedRun &Asked)
      : P(P), D(P), M(runtime::thisMachine()), Grid(gridOf(P, Asked)),
        Space(spaceOnGrid(P, D, Grid)), Steps(Asked.Steps ? Asked.Steps : 200),
        Threads(Asked.Threads
                    ? Asked.Threads
                    : std::min(M.Cores, runtime::usableProcessors())) {}

  std::vector<std::string> summarize() const {
    std::vector<std::string> Lines = {"It is a " + properties() + "."};
    summarizeStrategies(Lines);
    if (const auto Why = whyNotSkipped(P))
      Lines.push_back("No steps are skipped: " + Why->Cause + ".");
    for (const ir::SyncPoint &Each : P.Region.SyncPoints)
      if (!ir::constantOf(Each.When) &&
          !(Each.When->Variation & ir::WithReduced)) {
        Lines.push_back(cat("A tile ends at each step in which line ",
                            Each.Where.Line, " applies: ", Each.What, "."));
        break;
      }
    const std::vector<runtime::Candidate> All = ranking();
    const auto Time = [&](const runtime::Candidate &C) {
      return cat(C.Setting.Strategy->Name, " takes ",
                 rounded(C.StepSeconds * Steps), " s");
    };
    const auto Swept = std::ranges::find_if(
        All, [](const runtime::Candidate &C) { return C.Setting.sweeps(); });
    if (!All.empty())
      Lines.push_back(cat("Predicted for ", assumedRun(), ": ", Time(All[0]),
                          Swept == All.begin() || Swept == All.end()
                              ? ""
                              : ", and " + Time(*Swept),
                          "."));
    return Lines;
  }

  std::vector<Remark> run() {
    say(properties());
    explainApplicability();
    explainDepth();
    explainChoice();
    return Remarks;
  }

private:
  /// The grid to predict for. If --grid has too few sizes, its last one is used
  /// for the remaining axes.
  static std::vector<int64_t> gridOf(const Plan &P, const AssumedRun &Asked) {
    static constexpr int64_t Large[] = {1 << 24, 4096, 384};
    std::vector<int64_t> Grid = Asked.Grid;
    Grid.resize(P.Region.Axes,
                Grid.empty() ? Large[P.Region.Axes - 1] : Grid.back());
    return Grid;
  }

  std::string properties() const {
    const analysis::Properties &Traits = P.Traits;
    return cat(Traits.Dimensions, "-D stencil of temporal order ",
               Traits.TemporalOrder, " and accuracy order ",
               Traits.AccuracyOrder,
               Traits.Anisotropic ? ", anisotropic" : ", isotropic");
  }

  std::string assumedRun() const {
    return cat("a grid of ", ir::join(Grid, "x"), ", ", Steps, " steps and ",
               Threads, Threads == 1 ? " thread" : " threads");
  }

  std::vector<runtime::Candidate> ranking() const {
    runtime::Request Asked{.Threads = Threads, .Forced = P.Asked.Forced};
    std::ranges::copy(D.Region.request.tile, Asked.Tile.begin());
    return runtime::previewRanking(D.Region, Space, Steps, Asked);
  }

  /// A line for the strategies that apply, and one for each cause that rules
  /// out tilings.
  void summarizeStrategies(std::vector<std::string> &Lines) const {
    std::map<std::string, std::vector<std::string>> ByCause;
    for (const auto &[Subject, Excluded] : P.Applicable)
      if (!Excluded || !Subject->skipsSteps())
        ByCause[Excluded ? Excluded->Cause : ""].emplace_back(Subject->Name);
    for (const auto &[Cause, Names] : ByCause)
      Lines.push_back(Cause.empty()
                          ? "The program chooses among " + ir::join(Names) + "."
                          : cat(ir::join(Names),
                                Names.size() > 1 ? " do" : " does",
                                " not apply: ", Cause, "."));
  }

  template <typename... Parts> void say(const Parts &...Each) {
    Remarks.push_back({P.Region.Where, cat(Each...)});
  }

  void explainApplicability() {
    for (const auto &[Subject, Excluded] : P.Applicable) {
      const char *Missing = tiling::missingHardware(*Subject, M);
      if (Excluded)
        say(Subject->Name, " does not apply: ", Excluded->Cause);
      else if (Missing)
        say(Subject->Name, " applies, but is only chosen on a machine with ",
            Missing);
      else
        say(Subject->Name, " applies");
    }
    explainSkipping();
    const passes::Inversion &Divisions = P.Analyses->Divisions;
    if (Divisions.Excluded)
      say("multiplicative inversion does not apply: ",
          Divisions.Excluded->Cause);
    else
      say("multiplicative inversion applies, to ", Divisions.Count,
          Divisions.Count == 1 ? " division" : " divisions");
  }

  void explainSkipping() {
    const Options &Asked = P.Asked;
    if (!P.Analyses->Linear)
      return;
    if (Asked.Relaxed || Asked.Steady ||
        (Asked.Forced && Asked.Forced->skipsSteps()))
      say("skipped steps are accurate relative to the largest value, so small "
          "values may become noise");
    else if (const auto Why =
                 analysis::whyStopCouldMove(P.Region, *P.Analyses->Linear))
      say("by default no steps are skipped: ", Why->Cause,
          "; 'relaxed' would skip them");
    else
      say("by default the data decides whether steps are skipped: every cell "
          "must be right",
          P.Region.HostMayStop
              ? ", and the changes must stay far above rounding up to the "
                "loop's last step, since its own code may stop it"
              : "",
          "; 'relaxed' would also skip them where the grid has zeros or tails");
  }

  void explainDepth() {
    for (const ir::SyncPoint &Each : P.Region.SyncPoints)
      Remarks.push_back(
          {Each.Where,
           cat("this limits a tile's depth (", Each.What, "): ",
               Each.When->Variation & ir::WithReduced
                   ? D.Region.convergence.has_lookahead
                         ? "tiles reach only as far as part of the grid shows "
                           "that the loop goes on"
                     : D.Region.convergence.may_speculate &&
                             !D.Region.tiling.excluded
                         ? "tiles run ahead of it, from a checkpoint"
                         : "it needs every point of a step"
               : Each.At == ir::SyncPoint::Moment::BeforeStages
                   ? "a step in which it runs is computed as written"
                   : "tiles end at each step in which it applies")});
  }

  void explainChoice() {
    say("predicted for ", assumedRun(), ", if every step is computed:");
    const tiling::Configuration *Tiled = nullptr;
    const std::vector<runtime::Candidate> All = ranking();
    for (const auto &[C, Seconds, Scale] : All) {
      say("  ", C.Strategy->Name,
          " tile=", tiling::formatTile(C, P.Region.Axes),
          C.Strategy->HasThreadGroups ? cat(" group=", C.GroupSize) : "",
          " threads=", C.Threads, C.Divides ? " divides=1" : "", ": ",
          rounded(Seconds * Steps), " s");
      if (!C.sweeps() && !C.Chained && (!Tiled || C.Strategy == P.Asked.Forced))
        Tiled = &C;
    }
    if (Tiled)
      explainIntensity(*Tiled);
  }

  /// The largest tile of the real schedule, with a level for each full sweep.
  std::vector<analysis::TileBox> largestTile(const tiling::Configuration &C) {
    constexpr size_t MostTiles = 1 << 20, Samples = 512;
    const tiling::Tiling T = tiling::makeTiling(Space, C);
    const runtime::Int Band = std::min(Steps, 3 * C.Tile[0]);
    const auto Graph = tiling::buildTileGraph(Space, T, Band, MostTiles);
    const std::vector<int> Sweeps = analysis::findSweeps(P.Region);
    std::vector<analysis::TileBox> Largest;
    std::vector<tiling::TileBox> Boxes;
    double MostPoints = 0;
    for (size_t Number = 0; Graph && Number < Graph->Tiles.size();
         Number += (Graph->Tiles.size() / Samples) | 1) {
      tiling::listBoxes(Space, T, Graph->Tiles[Number], {0, Band}, Boxes);
      std::vector<analysis::TileBox> Tile;
      double Points = 0;
      for (const tiling::TileBox &Each : Boxes)
        if (const auto Sweep = std::ranges::find(Sweeps, Each.Stage);
            Sweep != Sweeps.end()) {
          Tile.push_back(
              {Each.Step * std::ssize(Sweeps) + (Sweep - Sweeps.begin()),
               Each.Points});
          Points += runtime::pointsIn(Each.Points);
        }
      if (Points > MostPoints) {
        MostPoints = Points;
        Largest = std::move(Tile);
      }
    }
    return Largest;
  }

  void explainIntensity(const tiling::Configuration &C) {
    const std::vector<analysis::StencilPoint> Stencil =
        analysis::findStencil(P.Region);
    const auto [Points, Loads] = analysis::countTile(largestTile(C), Stencil);
    if (Loads == 0)
      return;
    const int First = analysis::findSweeps(P.Region)[0];
    const ir::Stage &Sweep = P.Region.Stages[First];
    const double Operations = P.Analyses->Shapes[First].Operations;
    const double Bytes = ir::sizeOf(Sweep.Stores[0].Value->ValueType);
    const double Rate = runtime::memoryRate(M, Threads);
    auto Allows = [&](double Ratio) {
      return cat(rounded(Ratio * Operations / Bytes),
                 " operations a byte, which allows ",
                 rounded(Ratio * Rate / Bytes / 1e9),
                 " billion updates a second");
    };
    const int N = P.Region.Axes;
    const double K = analysis::boundConstant(Stencil, N);
    say("intensity of the ", C.Strategy->Name,
        " tile: |T|/(|T+S|-|T|) = ", rounded(Points / Loads),
        ", so I = ", Allows(Points / Loads), " at an assumed ",
        rounded(Rate / 1e9), " GB/s");
    say("conjectured bound for any schedule: I <= C*D^(1/", N,
        ") with C = ", rounded(K * Operations / std::pow(Bytes, 1 + 1.0 / N)),
        " and D = ", static_cast<int64_t>(M.LastCache),
        " bytes of cache, so I <= ",
        Allows(K * std::pow(M.LastCache / Bytes, 1.0 / N)));
  }

  const Plan &P;
  const Descriptor D;
  const runtime::Machine &M;
  const std::vector<int64_t> Grid;
  const tiling::IterationSpace Space;
  const runtime::Int Steps;
  const int Threads;
  std::vector<Remark> Remarks;
};

} // namespace

std::vector<std::string> summarize(const Plan &P, const AssumedRun &Assumed) {
  return Explainer(P, Assumed).summarize();
}

std::vector<Remark> explain(const Plan &P, const AssumedRun &Assumed) {
  return Explainer(P, Assumed).run();
}

} // namespace stencilc::plan
