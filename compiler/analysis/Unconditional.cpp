#include "analysis/Unconditional.h"

#include <unordered_set>

namespace stencilc::analysis {

std::vector<ir::Access> unconditionalAccessesOf(const ir::Stage &S) {
  std::vector<ir::Access> All;
  if (S.Points || !S.Congruences.empty())
    return All;
  std::vector<ir::Expr> Pending;
  for (const ir::Store &Each : S.Stores) {
    Pending.push_back(Each.Condition ? Each.Condition : Each.Value);
    if (!Each.Condition)
      All.push_back(Each.Element);
  }
  for (const ir::ReductionUpdate &Each : S.ReductionUpdates)
    Pending.push_back(Each.Condition ? Each.Condition : Each.Value);
  std::unordered_set<ir::Expr> Seen;
  while (!Pending.empty()) {
    ir::Expr N = Pending.back();
    Pending.pop_back();
    if (!N || !Seen.insert(N).second)
      continue;
    if (N->Kind == ir::Op::Load)
      All.push_back(N->Element);
    if (N->Kind == ir::Op::Select)
      Pending.push_back(N->Operands[0]);
    else
      Pending.insert(Pending.end(), N->Operands.begin(), N->Operands.end());
  }
  return All;
}

} // namespace stencilc::analysis
