#include "ir/PassDumps.h"

#include <iostream>

namespace stencilc::ir {

void PassDumps::after(const std::string &Pass,
                      const std::function<std::string()> &Print) const {
  if (Wanted.contains(Pass) || Wanted.contains("all"))
    std::cerr << "// after " << Pass << '\n' << Print();
}

} // namespace stencilc::ir
