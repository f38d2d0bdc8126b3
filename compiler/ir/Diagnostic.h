// Places in the user's source, and the reasons that passes give.
#ifndef STENCILC_IR_DIAGNOSTIC_H
#define STENCILC_IR_DIAGNOSTIC_H

#include <string>
#include <variant>

namespace stencilc::ir {

struct Location {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
};

/// Why a region stays as written.
struct Refusal {
  std::string Id; ///< Such as "opaque-call"; listed in docs/refusals.md.
  Location Where;
  std::string Cause;
  std::string Remedy; ///< The change that would make it work.
};

/// Why a method does not apply to a region that is otherwise fine.
struct Obstacle {
  std::string Cause;
};

template <typename T> using Result = std::variant<T, Obstacle>;

} // namespace stencilc::ir

#endif
