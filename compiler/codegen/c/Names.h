// The C identifiers of a function's variables.
#ifndef STENCILC_CODEGEN_C_NAMES_H
#define STENCILC_CODEGEN_C_NAMES_H

#include "kernel/Expr.h"

#include <set>

namespace stencilc::codegen {

/// Keeps the user's names as far as C allows. No variable hides another.
class Names {
public:
  /// Names a variable, until `leave` ends its scope.
  const std::string &declare(kernel::Expr Variable);
  const std::string &of(kernel::Expr Variable) const;

  size_t enter() const { return Declared.size(); }
  void leave(size_t Entered);

private:
  std::unordered_map<kernel::Expr, std::string> ByVariable;
  std::vector<std::string> Declared;
  std::set<std::string> Taken;
  std::unordered_map<std::string, int> LastSuffix;
  int Temporaries = 0;
};

} // namespace stencilc::codegen

#endif
