#include "frontend/eval/Waivers.h"

#include <algorithm>
#include <utility>

namespace stencilc::frontend {

bool waitsForWholeGrid(const ir::RejectReason &Why) {
  return Why.Kind == Obstacle::GlobalReduction ||
         Why.Kind == Obstacle::GlobalValue;
}

bool isSameObstacle(const ir::RejectReason &A, const ir::RejectReason &B) {
  if (waitsForWholeGrid(A) && waitsForWholeGrid(B))
    return A.Cause == B.Cause || A.Where == B.Where;
  if (A.Kind != B.Kind)
    return A.Id == B.Id && A.Where == B.Where && A.Cause == B.Cause;
  switch (A.Kind) {
  case Obstacle::OwnExchange:
    return true;

  case Obstacle::UnsupportedType:
  case Obstacle::SharedStorage:
  case Obstacle::Extension:

  case Obstacle::UndefinedCall:
  case Obstacle::UncertainDefinition:
  case Obstacle::ThreadLocal:
    return A.Cause == B.Cause;
  default:
    return A.Cause == B.Cause && A.Where.File == B.Where.File &&
           A.Where.Line == B.Where.Line;
  }
}

bool Waivers::covers(const ir::RejectReason &Why) const {
  return std::ranges::any_of(Known, [&](const ir::RejectReason &Each) {
    return isSameObstacle(Each, Why);
  });
}

bool Waivers::coversShapeAt(const ir::Location &Where) const {
  return std::ranges::any_of(Known, [&](const ir::RejectReason &Each) {
    return Each.Where == Where &&
           (Each.Id == "subscript" || Each.Id == "table-size" ||
            Each.Id == "loop-form" || Each.Id == "loop-order" ||
            Each.Kind == Obstacle::WideStencil ||
            Each.Kind == Obstacle::ManyDimensions);
  });
}

bool Waivers::hasMet(const std::string &Id) const {
  return std::ranges::any_of(
      Met, [&](const MetObstacle &Each) { return Each.Why.Id == Id; });
}

Expr Waivers::standIn(const Node *Origin, Type T, bool Varies) {
  T = asArithmetic(T);
  Expr &Value = ByOrigin[{Origin, T, Varies}];
  if (!Value) {
    Value = Varies ? Symbols.local(T)
                   : Symbols.scalar(
                         Symbols.address(Symbols.newVariable("a value")), 0, T);
    StandIns.insert(Value);
  }
  return Value;
}

bool Waivers::hasStandIn(Expr E) const {
  return !StandIns.empty() &&
         std::ranges::any_of(ir::nodesOf({E}), [&](Expr Part) {
           return StandIns.contains(Part);
         });
}

void Waivers::loseArray(Expr Base) {
  // A work array has another root in each evaluation.
  if (Base && !Symbols.workArrayOf(Base))
    IsRevised |= LostArrays.insert(Base).second;
}

bool Waivers::takeRevision() { return std::exchange(IsRevised, false); }

} // namespace stencilc::frontend
