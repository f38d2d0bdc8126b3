// Why steps run as written. A reason is one word, such as "overlap". A guard of
// the compiler's adds its condition: "empty: n > 2".
#ifndef STENCILC_RUNTIME_EXECUTOR_REASONS_H
#define STENCILC_RUNTIME_EXECUTOR_REASONS_H

#include <string>
#include <string_view>

namespace stencilc::runtime {

/// The word alone, as the log gives it.
inline std::string_view wordOf(std::string_view Reason) {
  return Reason.substr(0, Reason.find(':'));
}

/// The reason as a sentence, with its word in brackets. `Line` is that of the
/// statement that is to blame, or 0. `Grid` gives the sizes, or is empty.
std::string describeReason(std::string_view Reason, int Line,
                           const std::string &Grid);

} // namespace stencilc::runtime

#endif
