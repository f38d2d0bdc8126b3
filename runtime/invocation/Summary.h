// STENCILC_SUMMARY=1: the tallies of all loops, which are printed when the
// program exits or its library is unloaded.
//
// A region that is entered while its thread is in another loop counts as a part
// of the outermost one. So a chain needs to know nothing of its callers.
#ifndef STENCILC_RUNTIME_INVOCATION_SUMMARY_H
#define STENCILC_RUNTIME_INVOCATION_SUMMARY_H

#include "invocation/Tally.h"

namespace stencilc::runtime {

/// One thread's stay in a loop. A turn lasts from one call of the entry to the
/// next. Each turn is in the tallies from its start, so that `exit` may come at
/// any time. If there is no memory, the stay is not counted.
class Visit {
public:
  enum class Form {
    Loop,
    OneStep, ///< Most likely a chain.
    Divided, ///< A marked loop that has only chains.
  };
  void begin(const char *File, int Line, Form Kind);

  /// The turn has run a batch.
  void noteBatch(const char *Strategy, double Updates);
  /// The turn's steps will run as written.
  void noteAsWritten(const char *Reason, int Line,
                     const std::array<Int, MaxAxes> &Grid);
  void endTurn(double UpdatesAsWritten);

  /// `Strategy` is the main one of the whole stay, or null if no batch ran.
  void end(double UpdatesAsWritten, const char *Strategy);

private:
  bool isCounted() const;
  void enter(double Now);
  bool resume();
  void leaveOutcome(double Now, double UpdatesAsWritten);

  const char *File = nullptr;
  int Line = 0;
  Form Kind = Form::Loop;
  int Epoch = 0; ///< That of the tallies which the pointers lead into.
  Tally *Own = nullptr, *Outer = nullptr;
  bool IsOutermost = false;
  Outcome *Current = nullptr;
  double TurnStart = 0, OptimizedUpdates = 0;
};

} // namespace stencilc::runtime

#endif
