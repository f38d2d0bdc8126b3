#include "predict/Predictor.h"

#include "core/Threads.h"
#include "predict/Analytic.h"
#include "predict/Chains.h"
#include "predict/Preview.h"

#include <bit>
#include <cmath>

namespace stencilc::runtime {
namespace {

/// The steps that the convergence look-ahead covers at a time. Their domain of
/// dependence stays small beside the grid.
Int lookaheadOf(const Instance &Inst) {
  constexpr Int Longest = 64;
  if (!Inst.Region->convergence.has_lookahead)
    return 0;
  return std::clamp<Int>(
      extentOf(Inst.Space.Hull, 0) /
          (16LL * std::max(2LL, Inst.Space.Hyperplanes.diamondRate(0))),
      2, Longest);
}

/// The steps that one run of tiles is likely to cover.
Int stepsOfBand(const Instance &Inst, Int Steps) {
  constexpr Int BetweenCheckpoints = 128;
  const stencilc_convergence &Test = Inst.Region->convergence;
  if (!Test.stops)
    return Steps;
  return std::min(Steps,
                  Test.has_lookahead ? lookaheadOf(Inst) : BetweenCheckpoints);
}

/// The weight of the corrections that tell one configuration from another. They
/// say little about a team many times the size of those that were measured.
double trustIn(const Model &Fitted, int Threads) {
  return std::min(1.0, std::pow(8.0 * Fitted.TrainedOn.Cores / Threads, 2));
}

class Prediction {
public:
  Prediction(const Instance &Inst, Int Steps, const Request &Asked,
             const Machine &M, const Model &Fitted)
      : Work(measureWorkload(Inst, Steps)),
        P{Inst, Work, M, stepsOfBand(Inst, Steps), Fitted.TrainedOn},
        Asked(Asked), Fits(Fitted.ByAxes[Inst.Region->axes - 1]),
        OfRun(runFeatures(P, Asked)), Starts(analyticCandidates(P, Asked)),
        Least(
            std::ranges::min(Starts, {}, &Candidate::StepSeconds).StepSeconds),
        Level(Fits.Level(OfRun)),
        Trust(trustIn(Fitted, std::min(Asked.Threads, M.Cores))) {
    for (const Candidate &Start : Starts)
      Seconds.push_back(correctedBest(Start));
  }

  size_t strategies() const { return Starts.size(); }

  /// Step 1, as a place among the strategies. The sweep's is 0.
  size_t chooseStrategy() const {
    for (size_t Place = 0; Place < Starts.size(); ++Place)
      if (Starts[Place].Setting.Strategy == Asked.Forced)
        return Place;
    return std::ranges::min_element(Seconds) - Seconds.begin();
  }

  /// Step 2: a strategy's configurations, fastest first.
  std::vector<Candidate> configure(size_t Place) const {
    const Candidate &Start = Starts[Place];
    const Regression &Fit = Fits.of(modelNameOf(Start.Setting)).Configuration;
    std::vector<Candidate> All = variantsOf(P, Asked, Start);
    dropUnshared(All);
    dropOversized(All);
    // The least of many predictions is likely to be too low.
    constexpr double Margin = 1.03;
    for (Candidate &C : All)
      C.StepSeconds *=
          (C.Setting == Start.Setting ? 1 : Margin) *
          std::exp2(Trust * Fit(configurationInputs(
                                OfRun, configurationFeatures(P, C, Start))));
    std::ranges::stable_sort(All, {}, &Candidate::StepSeconds);
    const double Scale = Seconds[Place] / All[0].StepSeconds;
    for (Candidate &C : All)
      C.StepSeconds *= Scale;
    return All;
  }

  /// Tiles across the stages, if they beat every strategy.
  std::optional<Candidate> chained() const {
    // No correction makes up for more than this.
    constexpr double Hopeless = 1.5;
    const size_t Rival = std::ranges::min_element(Seconds) - Seconds.begin();
    std::optional<Candidate> Best = chainedCandidate(
        P, Asked,
        (Starts.size() > 1 ? Hopeless : 1) * Starts[Rival].StepSeconds);
    if (!Best)
      return Best;
    // Their regression is fitted beside other tilings. Without it they share
    // the rival's error. Their sizes have none, so they need a margin over a
    // tiling.
    constexpr double Margin = 1.1;
    if (Starts.size() > 1 && !Fits.of(ChainedName).Best.Weights.empty())
      Best->StepSeconds = correctedBest(*Best);
    else
      Best->StepSeconds *= Seconds[Rival] / Starts[Rival].StepSeconds;
    Best->StepSeconds *= Rival ? Margin : 1;
    // Their model has no tile graph, and so misses much of a large team's
    // waits.
    constexpr double Waits = 0.25;
    if (Starts.size() > 1)
      Best->StepSeconds *= 1 + Waits * (1 - Trust);
    return Best->StepSeconds <= Seconds[Rival] || asksForChain(P, Asked)
               ? Best
               : std::nullopt;
  }

private:
  /// A tile that is widened to most of its axis leaves the other threads too
  /// little, which the regression does not always learn.
  void dropUnshared(std::vector<Candidate> &All) const {
    constexpr double MostOfAxis = 0.6;
    const Configuration First = All[0].Setting;
    if (First.sweeps() || First.Strategy->Packs)
      return;
    const int Lead = leadingAxis(P.Space, First);
    const double Widest = std::max<double>(First.Tile[1 + Lead],
                                           MostOfAxis * P.Space.extent(Lead));
    std::erase_if(All, [&](const Candidate &C) {
      return C.Setting.Threads > C.Setting.GroupSize &&
             C.Setting.Tile[1 + Lead] > Widest;
    });
  }

  /// A three-dimensional tile that outgrows its threads' part of the last cache
  /// gains little on a quiet machine, and loses much on a busy one.
  void dropOversized(std::vector<Candidate> &All) const {
    const Configuration &First = All[0].Setting;
    if (P.Space.axes() < 3 || First.sweeps() || First.Strategy->Packs)
      return;
    const auto IsOversized = [&](const Candidate &C) {
      return workingSetOf(P, C.Setting) > cacheFor(P.Target, C.Setting);
    };
    if (!std::ranges::all_of(All, IsOversized))
      std::erase_if(All, IsOversized);
  }

  /// The time of a step at the best of the strategy that `Start` has.
  double correctedBest(const Candidate &Start) const {
    const Regression &Fit = Fits.of(modelNameOf(Start.Setting)).Best;
    return Start.StepSeconds *
           std::exp2(Level + Trust * Fit(strategyInputs(
                                         OfRun, Start.StepSeconds / Least)));
  }

  const Workload Work;
  const Problem P;
  const Request &Asked;
  const AxesModel &Fits;
  const Features OfRun;
  const std::vector<Candidate> Starts;
  const double Least; ///< Of their analytic times.
  const double Level, Trust;
  std::vector<double> Seconds; ///< Of a step, at each strategy's best.
};

/// A run that ends before a team could start needs no model. Nor does one whose
/// steps are over before a cache line could pass between two cores.
std::optional<Choice> chooseIfBrief(const Instance &Inst, Int Steps,
                                    const Request &Asked) {
  constexpr double BriefRun = 20e-6, BriefStep = 0.3e-6;
  const Workload Work = measureWorkload(Inst, Steps);
  const double Seconds = Work.CoreSeconds;
  if ((Seconds * Steps > BriefRun && Seconds > BriefStep) || Asked.Forced ||
      Asked.Tile != TileSizes{})
    return std::nullopt;
  Choice Plain{.StepSeconds = Seconds + Work.Rows * RowSeconds};
  Plain.Best.Tile[0] = 1;
  return Plain;
}

/// A hash of all that a choice depends on. Any choice is correct, so two runs
/// that collided would only lose time.
uint64_t fingerprintOf(const Instance &Inst, Int Steps, const Request &Asked) {
  uint64_t Hash = Inst.Region->id;
  auto Mix = [&](uint64_t Word) {
    Hash = (std::rotl(Hash, 23) ^ Word) * 0x9E3779B97F4A7C15ULL;
  };
  // Runs whose lengths differ by less than a quarter share a choice.
  const int Ignored = std::bit_width(static_cast<uint64_t>(Steps) / 8);
  for (const Int Word :
       {Steps >> Ignored << Ignored, Int(Asked.Threads),
        Int(reinterpret_cast<intptr_t>(Asked.Forced)), Int(Asked.GroupSize),
        Int(Asked.Rough), Int(Asked.MayPack), Int(hyperplanesHold(Inst))})
    Mix(Word);
  std::ranges::for_each(Asked.Tile, Mix);
  for (const Box &Domain : Inst.Space.Domains)
    for (int Axis = 0; Axis < Inst.Region->axes; ++Axis)
      Mix(extentOf(Domain, Axis));
  return Hash;
}

} // namespace

void Choice::adopt(const Configuration &C) {
  Best = C;
  if (C.sweeps())
    Sweep = C;
}

std::vector<Candidate> rank(const Instance &Inst, Int Steps,
                            const Request &Asked, const Machine &M,
                            const Model &Fitted, size_t Each) {
  if (const std::optional<Choice> Plain = chooseIfBrief(Inst, Steps, Asked))
    return {{Plain->Best, Plain->StepSeconds}};
  const Prediction Predicted(Inst, Steps, Asked, M, Fitted);
  std::vector<Candidate> All;
  for (size_t Place = 0; Place < Predicted.strategies(); ++Place) {
    const std::vector<Candidate> Own = Predicted.configure(Place);
    All.insert(All.end(), Own.begin(),
               Own.begin() + std::min(Each, Own.size()));
  }
  if (const std::optional<Candidate> Chained = Predicted.chained()) {
    if (Each == 1)
      std::erase_if(All, [&](const Candidate &C) {
        return C.Setting.Strategy == Chained->Setting.Strategy;
      });
    All.insert(All.begin(), *Chained);
  }
  std::ranges::stable_sort(All, {}, &Candidate::StepSeconds);
  return All;
}

Choice predict(const Instance &Inst, Int Steps, const Request &Asked,
               const Machine &M, const Model &Fitted) {
  const Prediction Predicted(Inst, Steps, Asked, M, Fitted);
  Choice Chosen;
  auto Take = [&](size_t Place) {
    const Candidate First = Predicted.configure(Place)[0];
    Chosen.adopt(First.Setting);
    Chosen.StepSeconds = First.StepSeconds;
  };
  Take(0);
  Chosen.SweptSeconds = Chosen.StepSeconds;
  if (const std::optional<Candidate> Chained = Predicted.chained()) {
    Chosen.adopt(Chained->Setting);
    Chosen.StepSeconds = Chained->StepSeconds;
  } else if (const size_t Place = Predicted.chooseStrategy()) {
    Take(Place);
    Chosen.Lookahead = lookaheadOf(Inst);
  }
  return Chosen;
}

Request withinLimits(const stencilc_region &Region, Request Asked) {
  if (!Asked.Forced)
    Asked.Threads = threadsThatCanRun(Region.threads.openmp, Asked.Threads);
  return Asked;
}

Choice predict(const Instance &Inst, Int Steps, const Request &Wanted) {
  if (const std::optional<Choice> Plain = chooseIfBrief(Inst, Steps, Wanted))
    return *Plain;
  const Request Asked = withinLimits(*Inst.Region, Wanted);
  // A run that would show the milliseconds that hwloc takes has the model's
  // caches. One of a few steps is likely to be repeated.
  constexpr double WorthAsking = 0.15;
  const Model &Fitted = activeModel();
  Machine Typical = Fitted.TrainedOn;
  Typical.Cores = Typical.CoresPerLastCache = Asked.Threads;
  const Workload Work = measureWorkload(Inst, Steps);
  double Seconds = Work.CoreSeconds / Asked.Threads;
  if (Work.Points * Work.Bytes > Typical.LastCache / 4)
    Seconds += Work.SweptBytes / memoryRate(Typical, Asked.Threads);
  const bool Asks =
      !Asked.Rough && Seconds * std::max<Int>(Steps, 30) > WorthAsking;
  return predict(Inst, Steps, Asked, Asks ? thisMachine() : Typical, Fitted);
}

Choice *ChoiceCache::find(uint64_t Key) {
  const size_t Slot = std::ranges::find(Keys, Key) - Keys.begin();
  return Slot < Choices.size() ? &Choices[Slot] : nullptr;
}

Choice ChoiceCache::choose(const Instance &Inst, Int Steps,
                           const Request &Asked) {
  const uint64_t Key = fingerprintOf(Inst, Steps, Asked);
  Choice *Known = find(Key);
  if (Known && canRun(Inst, Known->Best))
    return *Known;
  const Choice Chosen = predict(Inst, Steps, Asked);
  if (!Known) {
    if (Choices.size() < Keys.size())
      Choices.emplace_back();
    const size_t Slot = Added++ % Keys.size();
    Keys[Slot] = Key;
    Known = &Choices[Slot];
  }
  return *Known = Chosen;
}

void ChoiceCache::noteBeatsSkipping(const Instance &Inst, Int Steps,
                                    const Request &Asked) {
  if (Choice *Known = find(fingerprintOf(Inst, Steps, Asked)))
    Known->BeatsSkipping = true;
}

} // namespace stencilc::runtime
