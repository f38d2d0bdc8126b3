#include "codegen/module/SmallGrids.h"

#include "codegen/module/Builder.h"
#include "ir/Text.h"
#include "kernel/LowerStage.h"
#include "plan/Findings.h"

#include <algorithm>
#include <functional>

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

/// Conditions, edge rules and dependences along a row are left to scalar code.
static bool suitsNarrowVectors(const ir::Stage &S,
                               const plan::KernelShape &Shape,
                               unsigned ParallelAxes) {
  return Shape.Kind == plan::KernelShape::Form::Vectors &&
         (ParallelAxes >> Shape.Order.back().Axis & 1) &&
         Shape.Inside.Lo.empty() && Shape.Inside.Hi.empty() &&
         std::ranges::none_of(S.Stores, std::identity(),
                              &ir::Store::Condition) &&
         std::ranges::none_of(
             ir::nodesOf(ir::expressionsOf(S)),
             [](ir::Expr N) { return N->Kind == ir::Op::Select; });
}

/// A stage as plain loops, which the C compiler is to inline. On a short row,
/// choosing among several vector loops would cost more than they save.
static Expr defineInlineStage(Module &Out, const plan::Plan &P,
                              const plan::Descriptor &D, size_t Number,
                              plan::KernelShape Shape) {
  const ir::Region &R = P.Analyses->Divisions.Inverted;
  const bool IsNarrow = suitsNarrowVectors(R.Stages[Number], Shape,
                                           D.Stages[Number].parallel_axes);
  Shape.Kind = plan::KernelShape::Form::Scalar;
  Function F = lowerStage({R, R.Stages[Number], Shape},
                          ir::cat("stage", Number, "_inline"))
                   .back();
  F.Kind = Function::Linkage::Static;
  F.Description = ir::cat("Stage ", Number, " again, for the function below.");
  forEach<For>(F.Body, [&](For &Loop) {
    if (IsNarrow && Loop.Axis == Shape.Order.back().Axis &&
        Loop.Kind == For::Form::Ascending)
      Loop.Kind = For::Form::Narrow;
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
                     {defineInlineStage(Out, P, D, Number, Shapes[Number]),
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
