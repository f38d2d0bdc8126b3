// Undoes blocking by hand. A loop over blocks and a loop within a block become
// one loop, if the blocks' ranges follow each other without gaps, and the
// effect depends only on the position in the whole:
//
//   for b in [0, m)                             for y in [0, 32 (m - 1) + r)
//     for y in [0, b < m - 1 ? 32 : r)    =>      v[y] = u[y - 1]
//       v[32 b + y] = u[32 b + y - 1]
#ifndef STENCILC_FRONTEND_MODEL_BLOCKS_H
#define STENCILC_FRONTEND_MODEL_BLOCKS_H

#include "frontend/model/RegionContext.h"

namespace stencilc::frontend {

/// Returns whether there were blocks. Also makes a loop start at a fixed place,
/// where its range has one length and moves with an outer counter, as in
/// `for (k = i * n; k < i * n + n; k++)`.
bool mergeBlocks(std::vector<Nest> &Nests, RegionContext &Context);

} // namespace stencilc::frontend

#endif
