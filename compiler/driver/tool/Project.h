// The sources in which --suggest looks for time loops, and their outlines.
#ifndef STENCILC_DRIVER_TOOL_PROJECT_H
#define STENCILC_DRIVER_TOOL_PROJECT_H

#include "driver/Settings.h"
#include "frontend/Frontend.h"
#include "frontend/suggest/Outline.h"

namespace stencilc::driver {

struct ProjectSource {
  frontend::Source Source;
  plan::Options Asked{}; ///< The options that it is compiled with.
  /// Its loops may be offered. Otherwise only its functions are of use.
  bool IsWanted = true;
};

struct Project {
  std::vector<ProjectSource> Sources;
  std::vector<frontend::outline::File> Outlines; ///< One for each source.

  size_t parsedCount() const;
  /// The requests for the wanted sources that already have a marked loop.
  std::vector<frontend::Request> markedInputs(const Settings &Options) const;
};

/// Parses the sources on several threads, and warns of those that fail.
Project readProject(std::vector<ProjectSource> Sources);

} // namespace stencilc::driver

#endif
