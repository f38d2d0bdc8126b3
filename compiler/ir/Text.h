// Joining values into text.
#ifndef STENCILC_IR_TEXT_H
#define STENCILC_IR_TEXT_H

#include <sstream>
#include <string>

namespace stencilc::ir {

/// The parts, one after another, as a stream prints them.
template <typename... Parts> std::string cat(const Parts &...Each) {
  std::ostringstream Out;
  (Out << ... << Each);
  return Out.str();
}

template <typename Items>
std::string join(const Items &All, const char *Separator = ", ") {
  std::ostringstream Out;
  const char *Before = "";
  for (const auto &Item : All) {
    Out << Before << Item;
    Before = Separator;
  }
  return Out.str();
}

} // namespace stencilc::ir

#endif
