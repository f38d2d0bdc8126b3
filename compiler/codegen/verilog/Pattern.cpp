#include "codegen/verilog/Pattern.h"

#include "ir/Affine.h"
#include "ir/Obstacles.h"
#include "ir/Printer.h"
#include "ir/Text.h"
#include "kernel/Effects.h"
#include "kernel/Lowering.h"
#include "kernel/passes/MarkSafeLoads.h"

#include <algorithm>

namespace stencilc::verilog {

using namespace ir;

bool isInvariant(const Region &R, Expr E) {
  return !(variation(R, E) & ~WithMemory);
}

namespace {

using Applicability = std::optional<RejectReason>;

struct StageChecker {
  const Region &R;
  const Stage &S;

  RejectReason reject(const std::string &Cause, Obstacle Kind) const {
    return refusal(Kind, S.Where, Cause);
  }

  std::string quote(const Access &A) const {
    return cat("'", print(R, load(A, R.Buffers[A.Buffer].Element)), "'");
  }

  Applicability checkDomain() const {
    if (S.Points)
      return reject("a design cannot stream a list of points",
                    Obstacle::FpgaPoints);
    if (!S.Congruences.empty())
      return reject("the sweep has a stride or a red-black colour",
                    Obstacle::FpgaStride);
    if (!S.ReductionUpdates.empty())
      return reject(cat("a design cannot hold the reduction '",
                        R.Reductions[S.ReductionUpdates[0].Reduction].Name,
                        "'"),
                    Obstacle::FpgaHostValue);
    for (const Range &Along : S.Domain)
      if (Along.Lo.PerStep || Along.Hi.PerStep)
        return reject("the sweep's bounds change from step to step",
                      Obstacle::FpgaMovingBox);
    if (S.Stores.empty())
      return reject("the sweep stores nothing", Obstacle::FpgaNothingToStream);
    return {};
  }

  Applicability checkAccess(const Access &A) const {
    const Buffer &B = R.Buffers[A.Buffer];
    if (!isReal(B.Element))
      return reject(
          cat("'", B.Name, "' holds integers, of type ", spelling(B.Element)),
          Obstacle::FpgaIntegers);
    if (B.StepStride)
      return reject(cat("'", B.Name, "' is indexed by time"),
                    Obstacle::FpgaHistory);
    for (int Axis = 0; Axis < R.Axes; ++Axis) {
      const Index::Form Kind = A.At[Axis].Kind;
      if (Kind != Index::Form::Plain)
        return reject(cat(quote(A), " has a ",
                          Kind == Index::Form::Wrapped ? "wrapped, periodic"
                                                       : nameOf(Kind),
                          " subscript"),
                      Obstacle::FpgaBoundary);
      if (!B.Stride[Axis] && isWritten(R, A.Buffer))
        return reject(cat("'", B.Name, "' is written, and lacks an axis"),
                      Obstacle::FpgaSmallArray);
    }
    return {};
  }

  /// Whether the source's order makes a point load what another has stored.
  bool seesNewValue(const Access &Loaded, const Access &Stored) const {
    int64_t Leading = 0;
    for (const Loop &L : S.Order) {
      const int64_t Distance =
          Loaded.At[L.Axis].Offset - Stored.At[L.Axis].Offset;
      const auto Extent = constantDifference(S.Domain[L.Axis].Hi.Start,
                                             S.Domain[L.Axis].Lo.Start);
      if (Extent && std::abs(Distance) >= *Extent)
        return false;
      if (!Leading)
        Leading = L.Descending ? -Distance : Distance;
    }
    return Leading < 0;
  }

  Applicability checkStore(const Store &Each) const {
    if (Applicability Rejection = checkAccess(Each.Element))
      return Rejection;
    if (Each.Condition)
      return reject(
          cat("the store to ", quote(Each.Element), " is under a condition"),
          Obstacle::FpgaConditionalStore);
    if (Each.Element.At != S.Stores[0].Element.At)
      return reject(cat("the sweep stores at two offsets, ",
                        quote(S.Stores[0].Element), " and ",
                        quote(Each.Element)),
                    Obstacle::FpgaTwoOffsets);
    for (const Access &Loaded : loadsOf(S))
      if (Loaded.Buffer == Each.Element.Buffer &&
          seesNewValue(Loaded, Each.Element))
        return reject(cat(quote(Loaded), " is updated in place, so each point "
                                         "depends on one just before it"),
                      Obstacle::FpgaInPlace);
    return {};
  }

  /// A design loads every operand at every point, and the host computes every
  /// weight. So whatever the source evaluates only under a condition must be
  /// safe to evaluate always. Floating-point flags do not matter, since a
  /// design has none.
  Applicability checkConditions() const {
    std::set<Expr, ById> Unconditional;
    for (std::vector<Expr> Worklist = expressionsOf(S); !Worklist.empty();) {
      Expr E = Worklist.back();
      Worklist.pop_back();
      if (Unconditional.insert(E).second)
        Worklist.insert(Worklist.end(), E->Operands.begin(),
                        E->Kind == Op::Select && !isInvariant(R, E)
                            ? E->Operands.begin() + 1
                            : E->Operands.end());
    }
    kernel::Function F;
    kernel::Bindings Leaves{kernel::blockParameter()};
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Leaves.Counters.push_back(kernel::variable("x", kernel::Long));
    kernel::Lowering Lower(R, F, Leaves);
    kernel::Point Work;
    for (const auto &[Element, Value, Condition] : S.Stores)
      Work.Assignments.push_back(
          {Lower.element(Element),
           Lower(Condition ? select(Condition, Value,
                                    convert(integer(0), Value->ValueType))
                           : Value),
           Lower(Condition)});
    const auto InBounds = safeElementsOf(F, Leaves.Counters, Work);
    for (Expr E : nodesOf(expressionsOf(S)))
      if (!Unconditional.contains(E) && E->Kind != Op::Call &&
          E->Kind != Op::After && mayTrap(Lower(E)) &&
          !mayRaiseFlag(Lower(E)) && !InBounds.contains(Lower(E)))
        return reject(cat("'", print(R, E),
                          "' is evaluated only under a condition, and may not "
                          "be safe elsewhere"),
                      Obstacle::FpgaConditionalLoad);
    return {};
  }

  Applicability check() const {
    if (Applicability Rejection = checkDomain())
      return Rejection;
    for (Expr E : nodesOf(expressionsOf(S)))
      if (E->Kind == Op::Load && !isInvariant(R, E))
        if (Applicability Rejection = checkAccess(E->Element))
          return Rejection;
    for (const Store &Each : S.Stores)
      if (Applicability Rejection = checkStore(Each))
        return Rejection;
    return checkConditions();
  }
};

} // namespace

std::optional<RejectReason> checkPattern(const Region &R) {
  for (const Stage &S : R.Stages)
    if (Applicability Rejection = StageChecker{R, S}.check())
      return Rejection;
  // The arrays stay on the devices while the steps run.
  for (const Access &A : controlLoadsOf(R))
    if (isWritten(R, A.Buffer))
      return refusal(Obstacle::FpgaHostValue, R.Where,
                     cat("the loop's control reads '", R.Buffers[A.Buffer].Name,
                         "', which the sweeps write"));
  return std::nullopt;
}

} // namespace stencilc::verilog
