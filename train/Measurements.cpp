#include "Measurements.h"

#include "ir/Text.h"
#include "predict/Files.h"

#include <cmath>
#include <iomanip>
#include <random>

namespace stencilc::train {

using namespace runtime;

static constexpr Format MeasurementFormat = {"stencilc-measurements", 1};

double shortened(double Value) {
  return std::strtod(ir::cat(std::setprecision(5), Value).c_str(), nullptr);
}

static Features shortened(Features Values) {
  for (double &Value : Values)
    Value = shortened(Value);
  return Values;
}

std::string describe(const Configuration &C, int Axes) {
  const Int Depth = std::ranges::max(C.Wavefront);
  return ir::cat("tile=", formatTile(C, Axes),
                 Depth ? ir::cat(" front=", Depth) : "",
                 C.GroupSize > 1 ? ir::cat(" group=", C.GroupSize) : "",
                 " threads=", C.Threads, C.Divides ? " divides" : "");
}

Profile profile(Bench &On, const Case &C, unsigned Seed) {
  Profile Result{C.name(), C.Of.Dimensions, {}, {}};
  std::mt19937 Random(Seed);
  On.enter(C, [&](Instance &Inst) {
    const Workload Work = measureWorkload(Inst, C.Steps);
    const Problem P{Inst, Work, thisMachine(), C.Steps, thisMachine()};
    const Request Asked{.Threads = C.Threads};
    Result.OfRun = shortened(runFeatures(P, Asked));
    const std::vector<Candidate> Starts = analyticCandidates(P, Asked);
    auto Time = [&](const Candidate &Each, const Candidate &Start) {
      const double Seconds = timeStep(Inst, Each.Setting, C.Steps);
      Result.Timings[Each.Setting.Strategy->Name].push_back(
          {describe(Each.Setting, Result.Axes), shortened(Seconds),
           shortened(Each.StepSeconds),
           shortened(configurationFeatures(P, Each, Start))});
      return Seconds;
    };
    double Least = INFINITY;
    for (const Candidate &Start : Starts)
      Least = std::min(Least, Time(Start, Start));
    for (const Candidate &Start : Starts) {
      std::vector<Candidate> Others = variantsOf(P, Asked, Start);
      Others.erase(Others.begin());
      std::shuffle(Others.begin(), Others.end(), Random);
      // Time more variants of the strategies that are close to the fastest.
      const double Behind =
          Result.Timings[Start.Setting.Strategy->Name][0].Seconds / Least;
      const size_t Sample = Behind < 1.25 ? 6 : Behind < 1.8 ? 2 : 0;
      Others.resize(std::min(Others.size(), Sample));
      for (const Candidate &Each : Others)
        Time(Each, Start);
    }
  });
  return Result;
}

static Profile readProfile(const Json &From) {
  Profile P{From.at("case"), From.at("dimensions"), From.at("features"), {}};
  for (const auto &[Name, Rows] : From.at("timings").items())
    for (const Json &Row : Rows) {
      const Timing T{Row.at(0), Row.at(1), Row.at(2), Row.at(3)};
      if (!(T.Seconds > 0 && T.AnalyticSeconds > 0) ||
          T.Own.size() != ConfigurationFeatureCount)
        throw FileError("it is damaged: a timing is not whole");
      P.Timings[readStrategy(Name).Name].push_back(T);
    }
  if (P.Axes < 1 || P.Axes > MaxAxes || P.Timings.empty() ||
      P.OfRun.size() != RunFeatureCount)
    throw FileError("it is damaged: a case is not whole");
  return P;
}

Measurements parseMeasurements(std::string_view Text) {
  Measurements All;
  readDocument(Text, MeasurementFormat, [&](const Json &File) {
    All.TakenOn = readMachine(File.at("machine"));
    for (const Json &Entry : File.at("cases"))
      All.Profiles.push_back(readProfile(Entry));
  });
  return All;
}

std::string printMeasurements(const Measurements &All) {
  Json File = newDocument(MeasurementFormat);
  File["machine"] = toJson(All.TakenOn);
  File["cases"] = Json::array();
  for (const Profile &P : All.Profiles) {
    Json Timings;
    for (const auto &[Name, Rows] : P.Timings)
      for (const Timing &T : Rows)
        Timings[Name].push_back(
            Json::array({T.Setting, T.Seconds, T.AnalyticSeconds, T.Own}));
    File["cases"].push_back({{"case", P.Case},
                             {"dimensions", P.Axes},
                             {"features", P.OfRun},
                             {"timings", Timings}});
  }
  return printDocument(File);
}

} // namespace stencilc::train
