// Dependences as isl relations.
#ifndef STENCILC_ANALYSIS_RELATIONS_H
#define STENCILC_ANALYSIS_RELATIONS_H

#include <isl/cpp.h>
#include <memory>
#include <vector>

namespace stencilc::analysis {

struct Relations {
  std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> Context{isl_ctx_alloc(),
                                                        isl_ctx_free};
  /// In the order of Dependences::All: the pairs [t, x...] -> [u, y...] that
  /// depend on each other for some value of the parameters.
  std::vector<isl::map> Pairs;
};

/// Such as "[t, x0, x1] -> [u, y0, y1]".
std::string pairSpace(int Axes);

} // namespace stencilc::analysis

#endif
