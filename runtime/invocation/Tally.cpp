#include "invocation/Tally.h"

#include "executor/Reasons.h"

#include <cstdio>
#include <vector>

namespace stencilc::runtime {
namespace {

/// A part with less of its loop's time is not named, nor is so little of it
/// that ran as written.
constexpr double NotableShare = 0.02;
constexpr size_t MostParts = 5;

/// The sum of some tallies.
struct TableRow {
  std::string Name;
  Int Entries = 0;
  double Seconds = 0;
  double Updates = 0;
  double CountedSeconds = 0; ///< Those in which the updates were made.
  std::map<std::string, double> Strategies{}, Reasons{}; ///< Their seconds.
};

template <typename... Values>
std::string formatted(const char *Format, Values... Each) {
  std::string Text(std::snprintf(nullptr, 0, Format, Each...), '\0');
  std::snprintf(Text.data(), Text.size() + 1, Format, Each...);
  return Text;
}

template <typename Map> auto largestOf(const Map &Amounts) {
  return *std::ranges::max_element(Amounts, {}, &Map::value_type::second);
}

std::string sizesOf(const Outcome &Steps) {
  std::string Text;
  for (const Int Size : Steps.Grid)
    if (Size)
      Text += formatted(Text.empty() ? "%lld" : " x %lld", Size);
  return Text;
}

class TableWriter {
public:
  TableWriter(double Now, double RunSeconds)
      : Now(Now), RunSeconds(RunSeconds) {}

  std::string write(const Tallies &Loops) {
    TableRow Elsewhere{"their parts, called elsewhere"};
    for (const auto *Each : byTime(Loops)) {
      if (std::ranges::any_of(Loops, [&](const auto &Other) {
            return &Other != Each && Other.second.Parts.contains(Each->first);
          }))
        add(Each->second, Elsewhere);
      else
        addLoop(*Each);
    }
    if (Elsewhere.Entries)
      Rows.push_back(Elsewhere);
    size_t Width = 0;
    for (const TableRow &Each : Rows)
      Width = std::max(Width, Each.Name.size());
    std::string Text = formatted("stencilc: %-*s %8s  %-15s %9s %6s %10s\n",
                                 static_cast<int>(Width), "loop", "entries",
                                 "strategy", "seconds", "share", "updates/s");
    for (const TableRow &Each : Rows)
      Text += format(Each, static_cast<int>(Width));
    return Text;
  }

private:
  using Entry = Tallies::value_type;

  std::vector<const Entry *> byTime(const Tallies &All) const {
    std::vector<const Entry *> Sorted;
    for (const Entry &Each : All)
      Sorted.push_back(&Each);
    std::ranges::stable_sort(Sorted, std::greater(), [&](const Entry *Each) {
      return Each->second.Time.seconds(Now);
    });
    return Sorted;
  }

  void addSteps(const Tally &From, TableRow &Into) const {
    if (const Outcome &Steps = From.Optimized; Steps.Updates > 0) {
      const double Seconds = Steps.Time.seconds(Now);
      Into.Strategies[From.Strategies.empty()
                          ? From.LatestStrategy
                          : largestOf(From.Strategies).first] += Seconds;
      Into.Updates += Steps.Updates;
      Into.CountedSeconds += Seconds;
    }
    for (const Outcome &Steps : From.AsWritten) {
      Into.Reasons[describeReason(Steps.Reason, Steps.Line, sizesOf(Steps))] +=
          Steps.Time.seconds(Now);
      Into.Updates += Steps.Updates;
      // Steps as written are counted only when their turn ends.
      if (Steps.Updates > 0)
        Into.CountedSeconds += Steps.Time.finishedSeconds();
    }
  }

  void add(const Tally &From, TableRow &Into) const {
    Into.Entries += From.Entries;
    Into.Seconds += From.Time.seconds(Now);
    addSteps(From, Into);
  }

  TableRow rowOf(const Entry &Place, const char *Margin) const {
    const auto &[Line, File] = Place.first;
    TableRow New{formatted("%s%s:%d", Margin, File.c_str(), Line)};
    add(Place.second, New);
    return New;
  }

  void addLoop(const Entry &Place) {
    const Tally &Loop = Place.second;
    TableRow Whole = rowOf(Place, "");
    std::vector<TableRow> Below;
    TableRow Rest;
    for (const Entry *Part : byTime(Loop.Parts)) {
      addSteps(Part->second, Whole);
      if (Below.size() < MostParts &&
          Part->second.Time.seconds(Now) >= NotableShare * Whole.Seconds)
        Below.push_back(rowOf(*Part, "  "));
      else
        add(Part->second, Rest);
    }
    if (const size_t Count = Loop.Parts.size() - Below.size()) {
      Rest.Name = formatted("  %zu more part%s", Count, Count > 1 ? "s" : "");
      Below.push_back(Rest);
    }
    if (Loop.IsDivided)
      Whole.Reasons["that code is in no chain"] =
          Whole.Seconds - Loop.InParts.seconds(Now);
    Rows.push_back(Whole);
    Rows.insert(Rows.end(), Below.begin(), Below.end());
  }

  /// How much of the time went on steps as written, and the main reason.
  static std::string remarkOn(const TableRow &R) {
    if (R.Reasons.empty())
      return "";
    double Seconds = 0;
    for (const auto &Each : R.Reasons)
      Seconds += Each.second;
    const auto [Main, Most] = largestOf(R.Reasons);
    const std::string Why =
        (Most < Seconds / 2 ? "partly because " : "because ") + Main;
    if (R.Strategies.empty())
      return "  " + Why;
    if (Seconds < NotableShare * R.Seconds)
      return "";
    return formatted("  %.0f%% as written, %s",
                     100 * std::min(Seconds / R.Seconds, 1.0), Why.c_str());
  }

  std::string format(const TableRow &R, int Width) const {
    const std::string Strategy =
        R.Strategies.empty() ? "as written" : largestOf(R.Strategies).first;
    const std::string Rate =
        R.Updates > 0 && R.CountedSeconds > 0
            ? formatted("%.2e", R.Updates / R.CountedSeconds)
            : "-";
    return formatted("stencilc: %-*s %8lld  %-15s %9.3f %5.1f%% %10s%s\n",
                     Width, R.Name.c_str(), R.Entries, Strategy.c_str(),
                     R.Seconds, 100 * R.Seconds / RunSeconds, Rate.c_str(),
                     remarkOn(R).c_str());
  }

  double Now, RunSeconds;
  std::vector<TableRow> Rows;
};

} // namespace

std::string formatTallies(const Tallies &Loops, double Now, double RunSeconds) {
  return TableWriter(Now, RunSeconds).write(Loops);
}

} // namespace stencilc::runtime
