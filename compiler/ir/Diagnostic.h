// Places in the user's source, and the reasons that passes give.
#ifndef STENCILC_IR_DIAGNOSTIC_H
#define STENCILC_IR_DIAGNOSTIC_H

#include <compare>
#include <optional>
#include <string>
#include <variant>

namespace stencilc::ir {

struct Location {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;

  auto operator<=>(const Location &) const = default;
};

enum class Obstacle : unsigned char; // See Obstacles.h.

/// Why a loop gains less than it might. `refusal` in Obstacles.h makes one.
struct RejectReason {
  std::string Id; ///< Such as "opaque-call"; listed in docs/refusals.md.
  Location Where;
  std::string Cause;
  std::string Remedy; ///< The change that would make it work.
  Obstacle Kind{};
};

/// Why a method does not apply to a region that is otherwise fine.
struct NotApplicable {
  std::string Cause;
  /// What to report, if no method applies for this reason.
  std::optional<Obstacle> Kind{};
};

template <typename T> using Result = std::variant<T, NotApplicable>;

} // namespace stencilc::ir

#endif
