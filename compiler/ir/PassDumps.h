// Printing the program between passes, for --dump-ir-after.
#ifndef STENCILC_IR_PASSDUMPS_H
#define STENCILC_IR_PASSDUMPS_H

#include <functional>
#include <set>
#include <string>

namespace stencilc::ir {

struct PassDumps {
  /// The names of the passes whose results are wanted, or "all".
  std::set<std::string> Wanted;

  /// If the pass is wanted, writes a heading and what `Print` returns to
  /// standard error.
  void after(const std::string &Pass,
             const std::function<std::string()> &Print) const;
};

} // namespace stencilc::ir

#endif
