// Isolates the solver's floating-point environment from the program's.
#ifndef STENCILC_SPECTRAL_ENVIRONMENT_H
#define STENCILC_SPECTRAL_ENVIRONMENT_H

#include <cerrno>
#include <cfenv>

namespace stencilc::spectral {

/// While it lives, this thread rounds to nearest, keeps subnormal numbers and
/// traps on nothing, as the error bounds assume. Afterwards the thread has the
/// modes, flags and `errno` that it had before.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() { enter(); }
  ~DefaultFloatEnvironment() { leave(); }
  DefaultFloatEnvironment(const DefaultFloatEnvironment &) = delete;
  DefaultFloatEnvironment &operator=(const DefaultFloatEnvironment &) = delete;

  /// Runs `Body` in the program's environment, so that the flags it raises
  /// stay.
  template <typename Function> void asProgram(Function Body) {
    leave();
    Body();
    enter();
  }

  bool programRoundsToNearest() const { return Direction == FE_TONEAREST; }
  /// The exceptions on which the program traps.
  int programTraps() const { return Traps; }

private:
  void enter() {
    Errno = errno;
    Direction = std::fegetround();
    Traps = fegetexcept();
    std::fegetenv(&Saved);
    std::fesetenv(FE_DFL_ENV);
  }
  void leave() const {
    std::fesetenv(&Saved);
    errno = Errno;
  }

  std::fenv_t Saved;
  int Errno, Direction, Traps;
};

} // namespace stencilc::spectral

#endif
