#include "ir/Obstacles.h"

namespace stencilc::ir {

RejectReason refusal(Obstacle Kind, const Location &Where,
                     const std::string &Cause) {
  static constexpr struct {
    const char *Id, *Remedy;
  } Catalogue[] = {
#define OBSTACLE(Name, Id, Remedy) {Id, Remedy},
#include "ir/Obstacles.def"
  };
  const auto &[Id, Remedy] = Catalogue[static_cast<size_t>(Kind)];
  return {Id, Where, Cause, Remedy, Kind};
}

} // namespace stencilc::ir
