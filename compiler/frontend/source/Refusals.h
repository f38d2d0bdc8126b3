// How the front end gives up. `refuse` abandons the work in hand from any
// depth, and `catchRejection` turns that into a result. They hold the front
// end's only `throw` and its only `catch`.
#ifndef STENCILC_FRONTEND_SOURCE_REFUSALS_H
#define STENCILC_FRONTEND_SOURCE_REFUSALS_H

#include "ir/Obstacles.h"

#include <type_traits>
#include <variant>

namespace stencilc::frontend {

using ir::Obstacle;

/// Why some work was abandoned, and how much that rules out.
struct Rejection {
  enum class Form {
    /// The code is not modelled under the current assumptions. If only some
    /// steps reach it, those steps can be left to the user's loop.
    Unmodelled,
    /// The same, for a `break` or a `return` that ends the time loop.
    LeavesTimeLoop,
    /// The attempt has used up the work that it is allowed (see Budget.h).
    OutOfBudget,
    /// No part of the loop may be optimised, under any assumptions.
    Fatal,
  };
  ir::RejectReason Why;
  Form Kind = Form::Unmodelled;

  bool isFatal() const { return Kind == Form::Fatal; }
  bool endsAttempt() const { return isFatal() || Kind == Form::OutOfBudget; }
};

/// Abandons the work that the nearest `catchRejection` has started.
[[noreturn]] void refuse(const ir::RejectReason &Why,
                         Rejection::Form Kind = Rejection::Form::Unmodelled);
[[noreturn]] void refuse(Obstacle Kind, const ir::Location &Where,
                         const std::string &Cause);

/// What `Work` returns, or else why it was abandoned.
template <typename Callable>
std::variant<std::invoke_result_t<Callable>, Rejection>
catchRejection(const Callable &Work) {
  try {
    return Work();
  } catch (const Rejection &Rejected) {
    return Rejected;
  }
}

} // namespace stencilc::frontend

#endif
