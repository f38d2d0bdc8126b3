// How deeply loops are nested in some code and in all that it calls. The search
// for chains enters only code that has any.
#ifndef STENCILC_FRONTEND_CHAINS_SURVEY_H
#define STENCILC_FRONTEND_CHAINS_SURVEY_H

#include "frontend/source/Tree.h"

#include <map>

namespace stencilc::frontend {

class Survey {
public:
  /// A copy of bytes counts as a loop. Functions are lowered as they are met.
  int depthOf(const Node &Code);
  int depthOf(Function &Callee);

private:
  std::map<const Node *, int> Depths;
};

/// Whether it is a `for`, `while` or `do` statement with its initialisation.
bool isLoopStatement(const Node &Code);

} // namespace stencilc::frontend

#endif
