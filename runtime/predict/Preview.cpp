#include "predict/Preview.h"

#include "predict/Predictor.h"

namespace stencilc::runtime {

tiling::IterationSpace previewSpace(const stencilc_region &Region,
                                    const Box &Grid, std::vector<Box> Domains) {
  Instance Inst;
  bindRegion(Inst, Region);
  Inst.Space.Domains = std::move(Domains);
  Inst.Space.Hull = Inst.Space.Periods = Grid;
  return std::move(Inst.Space);
}

bool previewApplies(const stencilc_region &Region,
                    const tiling::IterationSpace &Space, const Strategy &S) {
  return canRun(instanceOn(Region, Space), S);
}

std::vector<Candidate> previewRanking(const stencilc_region &Region,
                                      const tiling::IterationSpace &Space,
                                      Int Steps, const Request &Asked) {
  return rank(instanceOn(Region, Space), Steps, Asked, thisMachine(),
              activeModel());
}

} // namespace stencilc::runtime
