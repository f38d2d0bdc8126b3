// What STENCILC_SUMMARY adds up for each loop, and the table that it prints.
#ifndef STENCILC_RUNTIME_INVOCATION_TALLY_H
#define STENCILC_RUNTIME_INVOCATION_TALLY_H

#include "base/Box.h"

#include <array>
#include <list>
#include <map>
#include <string>

namespace stencilc::runtime {

/// The time during which at least one thread has been inside something.
class Stopwatch {
public:
  void enter(double Now) {
    if (Inside++ == 0)
      Since = std::max(Since, Now);
  }
  void leave(double Now) {
    Finished = seconds(Now);
    Since = std::max(Since, Now);
    --Inside;
  }
  double seconds(double Now) const {
    return Finished + (Inside ? std::max(0.0, Now - Since) : 0);
  }
  bool isRunning() const { return Inside > 0; }
  /// Up to the last time that a thread left.
  double finishedSeconds() const { return Finished; }

private:
  int Inside = 0;
  double Since = 0, Finished = 0;
};

/// The steps that were optimised, or those that ran as written for one reason.
struct Outcome {
  std::string Reason{}; ///< See executor/Reasons.h.
  Stopwatch Time{};
  double Updates = 0; ///< 0 if the grid's size is not known.
  int Line = 0;
  std::array<Int, MaxAxes> Grid{}; ///< The last sizes; 0 beyond its axes.
};

/// Orders pairs of a line and a file, whatever kind of string holds the file.
struct ByPlace : std::less<> {
  using View = std::pair<int, std::string_view>;
  bool operator()(const View &A, const View &B) const { return A < B; }
};

struct Tally;
/// The files' names are copies, since a library may be unloaded.
using Tallies = std::map<std::pair<int, std::string>, Tally, ByPlace>;

/// One place in the source: a marked loop, a chain or an inner time loop.
struct Tally {
  Int Entries = 0;
  Stopwatch Time;
  Outcome Optimized;
  std::list<Outcome> AsWritten;
  /// The updates of the finished invocations, by their main strategies.
  std::map<std::string, double, std::less<>> Strategies;
  std::string LatestStrategy; ///< For an invocation that never finishes.
  bool IsDivided = false;     ///< It is a marked loop that has only chains.
  Tallies Parts;              ///< What ran while the program was in this loop.
  Stopwatch InParts;
};

/// A row for each loop, the most costly first, with its parts below it. Shares
/// are of `RunSeconds`.
std::string formatTallies(const Tallies &Loops, double Now, double RunSeconds);

} // namespace stencilc::runtime

#endif
