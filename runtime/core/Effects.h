// What the loop's arithmetic leaves besides its values: floating-point flags,
// traps and errno.
//
// Inside the runtime nothing traps. What the loop's own operations raise is
// collected from all threads, and takes effect on the program's thread when
// control returns to it. Anything else that was raised is forgotten.
#ifndef STENCILC_RUNTIME_CORE_EFFECTS_H
#define STENCILC_RUNTIME_CORE_EFFECTS_H

#include "base/Box.h"

#include <array>
#include <cerrno>
#include <cfenv>

namespace stencilc::runtime {

struct Effects {
  int Flags = 0;
  int Errno = 0;
  /// The step, stage and place of that error. The last in the source's order is
  /// the one that stays.
  std::array<Int, 2 + MaxAxes> When{};

  bool any() const { return Flags || Errno; }
  void merge(const Effects &Other);
};

/// What the loop has raised on this thread, and the program has yet to see.
Effects &raisedHere();

/// Sets errno and raises the exceptions, which traps if the program asked so.
void deliverEffects();

/// This thread's flags, FE_INEXACT and FE_UNDERFLOW aside.
int visibleFlags();
void clearFlags();

/// While it lives nothing traps on this thread. Afterwards the thread has the
/// traps, flags and errno that it had before.
class RuntimeArithmetic {
public:
  RuntimeArithmetic();
  RuntimeArithmetic(const RuntimeArithmetic &) = delete;
  ~RuntimeArithmetic();

  /// The visible exceptions that would trap without it.
  int traps() const;

private:
  int Errno, Traps, Flags;
  std::fenv_t Saved; ///< Only if there are traps or flags.
};

/// The flags that this thread raises while it lives are the loop's own.
class ProgramArithmetic {
public:
  ProgramArithmetic();
  ProgramArithmetic(const ProgramArithmetic &) = delete;
  ~ProgramArithmetic();
};

/// Calls code of the given step whose flags and errno are all the loop's own.
/// It sees `Traps` enabled.
template <typename Function>
void callAsProgram(int Traps, Int Step, Function Body) {
  const ProgramArithmetic Counted;
  errno = 0;
  if (Traps)
    feenableexcept(Traps);
  Body();
  if (Traps)
    fedisableexcept(Traps);
  raisedHere().merge({.Errno = errno, .When = {Step}});
}

} // namespace stencilc::runtime

#endif
