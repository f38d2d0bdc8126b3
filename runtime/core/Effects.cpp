#include "core/Effects.h"

#include <limits>
#include <utility>

namespace stencilc::runtime {

constexpr int VisibleExceptions = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

void Effects::merge(const Effects &Other) {
  Flags |= Other.Flags;
  if (Other.Errno && (!Errno || Other.When >= When)) {
    Errno = Other.Errno;
    When = Other.When;
  }
}

Effects &raisedHere() {
  static thread_local Effects Raised;
  return Raised;
}

void deliverEffects() {
  if (!raisedHere().any())
    return;
  const Effects Raised = std::exchange(raisedHere(), {});
  if (Raised.Errno)
    errno = Raised.Errno;
  // Real operations, since feraiseexcept may use a unit with other traps.
  const volatile double Zero = 0, Huge = std::numeric_limits<double>::max();
  [[maybe_unused]] volatile double Result = 0;
  if (Raised.Flags & FE_DIVBYZERO)
    Result = Huge / Zero;
  if (Raised.Flags & FE_OVERFLOW)
    Result = Huge * Huge;
  if (Raised.Flags & FE_INVALID)
    Result = Zero / Zero; // NOLINT(misc-redundant-expression)
}

int visibleFlags() { return std::fetestexcept(VisibleExceptions); }

void clearFlags() {
  if (visibleFlags())
    std::feclearexcept(VisibleExceptions);
}

static int enabledTraps() {
#ifdef __x86_64__
  // fegetexcept reads the x87 unit alone, and misses _MM_SET_EXCEPTION_MASK.
  return fegetexcept() | (~__builtin_ia32_stmxcsr() >> 7 & 0x3F);
#else
  return fegetexcept();
#endif
}

RuntimeArithmetic::RuntimeArithmetic()
    : Errno(errno), Traps(enabledTraps()), Flags(visibleFlags()) {
  if (Traps || Flags)
    std::feholdexcept(&Saved);
}

RuntimeArithmetic::~RuntimeArithmetic() {
  if (Traps || Flags)
    std::fesetenv(&Saved);
  else
    clearFlags();
  errno = Errno;
}

int RuntimeArithmetic::traps() const { return Traps & VisibleExceptions; }

static thread_local int ProgramDepth = 0;

ProgramArithmetic::ProgramArithmetic() {
  if (ProgramDepth++ == 0)
    clearFlags();
}

ProgramArithmetic::~ProgramArithmetic() {
  --ProgramDepth;
  raisedHere().Flags |= visibleFlags();
}

} // namespace stencilc::runtime
