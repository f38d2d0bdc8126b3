#include "frontend/source/Refusals.h"

namespace stencilc::frontend {

void refuse(const ir::RejectReason &Why, Rejection::Form Kind) {
  throw Rejection{Why, Kind};
}

void refuse(Obstacle Kind, const ir::Location &Where,
            const std::string &Cause) {
  refuse(refusal(Kind, Where, Cause));
}

} // namespace stencilc::frontend
