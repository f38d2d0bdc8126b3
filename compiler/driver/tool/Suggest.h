// --suggest. The outlines give a project's likely time loops in order
// (frontend/suggest/TimeLoops.h). Each of those is then analysed as if it alone
// had the pragma and stencil-cc were linking the project.
#ifndef STENCILC_DRIVER_TOOL_SUGGEST_H
#define STENCILC_DRIVER_TOOL_SUGGEST_H

#include "driver/tool/Project.h"
#include "driver/tool/Verdict.h"

#include <list>

namespace stencilc::driver {

/// It cannot be copied, since `Gain` points into `Units`.
struct Suggestion {
  Suggestion() = default;
  Suggestion(const Suggestion &) = delete;

  std::string Function;
  /// The sources that hold the loop and its chains, by their keys.
  std::map<std::string, TranslationUnit> Units;
  const TranslationUnit *Home = nullptr;
  size_t Number = 0; ///< The loop's place in `Home->Loops`.
  Verdict Gain;

  /// Whether it would be refused or divided.
  bool isNearMiss() const { return Gain.Subject->Plans.empty(); }
};

/// Prints the likeliest loops, and returns them in order. For --report=json it
/// returns all.
std::list<Suggestion> suggest(const Project &P, const Settings &Options);

} // namespace stencilc::driver

#endif
