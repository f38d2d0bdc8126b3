#include "chain/Uses.h"

namespace stencilc::runtime::chain {

static Index indexAlong(const Instance &Inst, const stencilc_access &A,
                        int Axis) {
  if (!(Inst.Region->buffers[A.buffer].axes >> Axis & 1))
    return {.Rule = STENCILC_FIXED};
  // An instance that only serves predictions has no bounds to redirect by.
  if (Inst.Arrays.empty())
    return {.Offset = A.at[Axis].offset};
  return Inst.resolve(A.at[Axis]);
}

static void addAccess(const AxisAccess &New, std::vector<AxisAccess> &All) {
  const auto IsSame = [&](const AxisAccess &Old) {
    return Old.Stores == New.Stores && Old.Map.Points == New.Map.Points &&
           Old.Map.Slope == New.Map.Slope && Old.Map.Shift == New.Map.Shift;
  };
  if (!New.Map.Points.empty() && std::ranges::none_of(All, IsSame))
    All.push_back(New);
}

std::vector<std::vector<Use>> listUses(const Instance &Inst) {
  std::vector<std::vector<Use>> ByStage(Inst.Region->stage_count);
  for (const stencilc_access &A : Inst.accesses()) {
    std::vector<Use> &Own = ByStage[A.stage];
    const auto Known = std::ranges::find_if(Own, [&](const Use &U) {
      return U.Buffer == A.buffer && U.StepOffset == A.step_offset;
    });
    Use &U = Known != Own.end()
                 ? *Known
                 : Own.emplace_back(Use{A.buffer, A.step_offset});
    const bool Stores = A.kind == STENCILC_STORE;
    U.Stores |= Stores;
    if (!Inst.Region->buffers[A.buffer].written)
      continue;
    for (int Axis = 0; Axis < Inst.Region->axes; ++Axis)
      for (const AffinePart &Map :
           partsOf(indexAlong(Inst, A, Axis),
                   rangeOf(Inst.Space.Domains[A.stage], Axis)))
        addAccess({Map, Stores}, U.Along[Axis]);
  }
  return ByStage;
}

std::pair<int, Int> identityOf(const Instance &Inst, const Use &U, Int Step) {
  int Buffer = U.Buffer;
  for (Int Turn = Step % Inst.Region->period; Turn > 0; --Turn)
    Buffer = successorOf(*Inst.Region, Buffer);
  return {Buffer,
          Inst.Region->buffers[Buffer].by_step ? Step + U.StepOffset : 0};
}

} // namespace stencilc::runtime::chain
