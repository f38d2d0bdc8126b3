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

/// Why a loop stays as written. The user sees it as a refusal.
struct RejectReason {
  std::string Id; ///< Such as "opaque-call"; listed in docs/refusals.md.
  Location Where;
  std::string Cause;
  std::string Remedy; ///< The change that would make it work.
};

/// The refusal of a loop that would take too long to compile.
inline RejectReason tooLarge(const Location &Where, const std::string &Cause) {
  return {"analysis-limit", Where, Cause,
          "move the rare cases of a sweep into sweeps of their own"};
}

/// The refusal when a verifier finds that a pass has broken a contract.
inline RejectReason internalError(const Location &Where,
                                  const std::string &Cause) {
  return {"internal-error", Where, Cause,
          "this is a fault in stencilc; please report it"};
}

/// Why a method does not apply to a region that is otherwise fine.
struct NotApplicable {
  std::string Cause;
};

template <typename T> using Result = std::variant<T, NotApplicable>;

} // namespace stencilc::ir

#endif
