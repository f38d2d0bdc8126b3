#include "codegen/module/SmallGrids.h"

#include "codegen/module/Builder.h"
#include "ir/Text.h"
#include "kernel/LowerStage.h"
#include "plan/Findings.h"

#include <algorithm>

namespace stencilc::codegen {

using namespace kernel;

/// The shape of each stage's usual kernel. It is empty unless the stages are
/// plain boxes, and so short that calling them would show.
static std::vector<plan::KernelShape>
shapesForTimeLoop(const ir::Region &R, const plan::Descriptor &D) {
  constexpr int MostStages = 12, MostWork = 120;
  if (R.Stages.size() > MostStages || D.Region.sets_errno ||
      (R.Steps && ir::constantOf(R.Steps) == 1) ||
      std::ranges::any_of(R.Stages, [](const ir::Stage &S) {
        return S.Points || S.Enabled || !S.Congruences.empty();
      }))
    return {};
  std::vector<plan::KernelShape> Shapes;
  int Work = 0;
  for (size_t Number = 0; Number < D.Variants.size(); ++Number)
    if (const stencilc_variant &V = D.Variants[Number];
        V.first_stage == std::ssize(Shapes) && V.stage_count == 1 &&
        V.reductions == STENCILC_NO_REDUCTIONS && !V.keeps_divisions) {
      Shapes.push_back(D.VariantShapes[Number]);
      Work += V.cost.operations + V.cost.accesses;
    }
  if (Shapes.size() != R.Stages.size() || Work > MostWork)
    return {};
  return Shapes;
}

/// A stage as plain loops, which the C compiler is to inline and to leave
/// scalar: on a short row, choosing among vector loops costs more than they
/// save.
static Expr defineInlineStage(Module &Out, const plan::Plan &P, size_t Number,
                              plan::KernelShape Shape) {
  const ir::Region &R = P.Analyses->Divisions.Inverted;
  Shape.Kind = plan::KernelShape::Form::Scalar;
  Function F = lowerStage({R, R.Stages[Number], Shape},
                          ir::cat("stage", Number, "_inline"))
                   .back();
  F.Kind = Function::Linkage::Static;
  F.Description = ir::cat("Stage ", Number, " again, for the function below.");
  forEach<For>(F.Body, [&](For &Loop) {
    if (Loop.Axis == Shape.Order.back().Axis)
      Loop.Body.emplace_back(Evaluate{intrinsic("STENCILC_STAY_SCALAR", {})});
  });
  Out.emplace_back(F);
  return F.Name;
}

static Expr defineTimeLoop(Module &Out, const plan::Plan &P,
                           const plan::Descriptor &D) {
  const ir::Region &R = P.Analyses->Divisions.Inverted;
  const std::vector<plan::KernelShape> Shapes = shapesForTimeLoop(R, D);
  if (Shapes.empty())
    return nullptr;
  const std::vector<Expr> Tables = {
      blockParameter(),
      parameterOf("const stencilc_value *__restrict", "parameters"),
      parameterOf("const struct stencilc_array *__restrict", "arrays"),
      parameterOf("const struct stencilc_box *__restrict", "domains")};
  Expr First = variable("first", Long), End = variable("end", Long);
  Function Loop{.Name = symbol("time_loop", Opaque, InModule),
                .Parameters = Tables,
                .Description = "Some whole steps, on a grid of a few points."};
  Loop.Parameters.insert(Loop.Parameters.end(), {First, End});
  For Steps{variable("step", Long), First, End, integer(1)};
  for (size_t Number = 0; Number < Shapes.size(); ++Number) {
    std::vector<Expr> Arguments = Tables;
    Arguments.insert(Arguments.begin(),
                     {defineInlineStage(Out, P, Number, Shapes[Number]),
                      integer(Number), Steps.Counter});
    Steps.Body.emplace_back(
        Evaluate{intrinsic("stencilc_run_stage", Arguments)});
  }
  Loop.Body = {Steps};
  Out.emplace_back(Loop);
  return Loop.Name;
}

/// All that the numbers of points and of steps are computed from.
static std::vector<ir::Expr> sizesOf(const ir::Region &R) {
  std::vector<ir::Expr> Roots = {R.Steps};
  for (const ir::Stage &S : R.Stages) {
    Roots.insert(Roots.end(),
                 {S.Enabled, S.Points ? S.Points->Count : nullptr});
    for (const ir::Range &Along : S.Domain)
      Roots.insert(Roots.end(), {Along.Lo.Start, Along.Hi.Start});
  }
  return ir::nodesOf(Roots);
}

Expr defineSmallGrids(Module &Out, const plan::Plan &P,
                      const plan::Descriptor &D) {
  std::vector<Expr> Parameters;
  bool ReadsMemory = false;
  for (ir::Expr N : sizesOf(P.Region)) {
    ReadsMemory |= N->Kind == ir::Op::Indirect || N->Variation & ir::WithMemory;
    if (N->Kind == ir::Op::Parameter)
      Parameters.push_back(integer(N->Number));
  }
  return record(
      {{"time_loop", defineTimeLoop(Out, P, D)},
       {"size_count", number(Parameters.size())},
       {"size_parameters", defineTable(Out, "int", "sizes", Parameters)},
       {"has_sizes_in_memory", number(ReadsMemory)}});
}

} // namespace stencilc::codegen
