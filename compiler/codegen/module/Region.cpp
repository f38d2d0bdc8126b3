#include "codegen/module/Region.h"

#include "codegen/module/Builder.h"
#include "codegen/module/Control.h"
#include "codegen/module/FastForward.h"
#include "codegen/module/HostEffects.h"
#include "codegen/module/Mpi.h"
#include "codegen/module/SmallGrids.h"
#include "codegen/module/Storage.h"
#include "ir/Text.h"
#include "kernel/LowerStage.h"
#include "plan/Findings.h"

namespace stencilc::codegen {

using namespace kernel;

/// Defines a variant's kernel, after its fallback if it has one.
static Expr defineKernel(Module &Out, const plan::Plan &P,
                         const stencilc_variant &V,
                         const plan::KernelShape &Shape,
                         const plan::Packing *Packed) {
  struct Kind {
    Reducing Reductions;
    const char *Suffix, *Description;
  };
  constexpr Kind Kinds[] = {
      {Reducing::None, "", ""},
      {Reducing::AnyOrder, "_reduce", ", with its reductions in any order"},
      {Reducing::SourceOrder, "_reduce_in_order",
       ", with its reductions in the source's order"}};
  const Kind Own = V.keeps_divisions ? Kind{Reducing::None, "_dividing",
                                            ", with the source's divisions"}
                                     : Kinds[V.reductions];
  const ir::Region &R =
      V.keeps_divisions ? P.Region : P.Analyses->Divisions.Inverted;
  const ir::Stage &S = R.Stages[V.first_stage];
  StageRequest Request{R, S, Shape, Own.Reductions,
                       !P.Asked.relaxesArithmetic()};
  if (Packed) {
    Request.Packed = Packed->packedBuffers();
    Request.Interleaves = Packed->Interleaves;
    Request.Ghosts = Packed->Ghosts;
  }
  std::vector<Function> Kernels =
      lowerStage(Request, ir::cat("stage", V.first_stage, Own.Suffix));
  for (Function &F : Kernels) {
    F.Description = ir::cat(
        "Stage ", V.first_stage, ", from line ", S.Where.Line, Own.Description,
        Packed ? ", packed" : "",
        &F == &Kernels.back() ? ": one step on a box."
        : F.Loops
            ? ": for short rows."
            : ": a point at a time, for edges and what no vector covers.");
    Out.emplace_back(F);
  }
  return Kernels.back().Name;
}

static Expr defineOverrunning(Module &Out, const plan::Plan &P,
                              const stencilc_variant &V,
                              const plan::KernelShape &Shape) {
  if (!Shape.MayOverrun || V.reductions != STENCILC_NO_REDUCTIONS ||
      V.keeps_divisions)
    return nullptr;
  const ir::Region &R = P.Analyses->Divisions.Inverted;
  Function F =
      lowerOverrunning({R, R.Stages[V.first_stage], Shape},
                       ir::cat("stage", V.first_stage, "_overrunning"));
  F.Description =
      ir::cat("Stage ", V.first_stage, ", in vectors that overrun the rows.");
  Out.insert(Out.end(),
             {Directive{"#ifdef STENCILC_OVERRUNS"}, F, Directive{"#endif"}});
  return intrinsic("STENCILC_IF_OVERRUNS", {F.Name}, Opaque);
}

/// Defines the kernel of a variant with several stages, and their lags.
static std::pair<Expr, Expr> defineFusedLoop(Module &Out, const plan::Plan &P,
                                             const stencilc_variant &V,
                                             const plan::Packing *Packed) {
  const plan::Findings &Analyses = *P.Analyses;
  const plan::FusedLoop &Loop = *std::ranges::find(
      Analyses.FusedLoops, V.first_stage, &plan::FusedLoop::FirstStage);
  const int Last = V.first_stage + V.stage_count - 1;
  const std::string Name = ir::cat("stages", V.first_stage, "to", Last);
  Function F =
      lowerFusedLoop(Analyses.Divisions.Inverted, Analyses.Shapes, Loop,
                     Packed ? Packed->packedBuffers() : std::set<int>(), Name);
  F.Description = ir::cat("The sweeps among stages ", V.first_stage, " to ",
                          Last, " in one loop, on rows of whole vectors.");
  Out.emplace_back(F);
  const auto Describe = [](const stencilc_fused_stage &Each) {
    return record({{"is_in_loop", integer(Each.is_in_loop)},
                   {"lag", numbers<const long long>(Each.lag)}});
  };
  return {F.Name, defineTable(Out, "struct stencilc_fused_stage",
                              Name + "_lags", eachOf(Loop.Stages, Describe))};
}

static Expr defineVariants(Module &Out, const plan::Plan &P,
                           const plan::Descriptor &D,
                           const plan::Packing *Packed = nullptr) {
  const auto Describe = [&](const stencilc_variant &V) {
    const plan::KernelShape &Shape = D.VariantShapes[&V - D.Variants.data()];
    const auto [Kernel, Fused] =
        V.fused ? defineFusedLoop(Out, P, V, Packed)
                : std::pair{defineKernel(Out, P, V, Shape, Packed), Expr{}};
    return record(
        {{"kernel", Kernel},
         {"first_stage", integer(V.first_stage)},
         {"stage_count", integer(V.stage_count)},
         {"fused", Fused},
         {"reductions", enumerator(V.reductions, {"NO_REDUCTIONS", "ANY_ORDER",
                                                  "SOURCE_ORDER"})},
         {"keeps_divisions", number(V.keeps_divisions)},
         {"layout", enumerator(V.layout, {"SOURCE_STRIDES", "ANY_STRIDES"})},
         {"cost", record({{"operations", number(V.cost.operations)},
                          {"accesses", number(V.cost.accesses)},
                          {"bytes", number(V.cost.bytes)},
                          {"lane_bytes", number(V.cost.lane_bytes)},
                          {"rows", number(V.cost.rows)}})},
         {"scratch_bytes", number(V.scratch_bytes)},
         {"is_tentative", number(V.is_tentative)},
         {"overrunning", defineOverrunning(Out, P, V, Shape)}});
  };
  return defineTable(Out, "struct stencilc_variant", "variants",
                     eachOf(D.Variants, Describe));
}

static Expr defineReductions(Module &Out, const plan::Descriptor &D) {
  const auto Describe = [](const stencilc_reduction &Each) {
    return record({{"operation",
                    enumerator(Each.operation, {"SUM", "MAXIMUM", "MINIMUM"})},
                   {"type", typeConstant(Each.type)},
                   {"order_decides", number(Each.order_decides)},
                   {"checked_terms", number(Each.checked_terms)},
                   {"magnitude", number(Each.magnitude)},
                   {"bytes", number(Each.bytes)}});
  };
  return defineTable(Out, "struct stencilc_reduction", "reductions",
                     eachOf(D.Reductions, Describe));
}

static Expr defineTiling(Module &Out, const plan::Descriptor &D) {
  const stencilc_tiling &Tiling = D.Region.tiling;
  return record(
      {{"hyperplane_count", number(Tiling.hyperplane_count)},
       {"hyperplanes",
        defineHyperplanes(Out, "hyperplanes",
                          {Tiling.hyperplanes, size_t(Tiling.hyperplane_count)},
                          D.Stages.size())},
       {"least_period", numbers<const int>(Tiling.least_period)},
       {"excluded", number(Tiling.excluded)},
       {"chains", number(Tiling.chains)}});
}

static Expr defineFastForward(Module &Out, const plan::Plan &P,
                              const plan::Descriptor &D) {
  const stencilc_fast_forward &Methods = D.Region.fast_forward;
  return record(
      {{"skip", P.Analyses->Linear
                    ? defineFastForwarder(Out, P.Region, *P.Analyses->Linear,
                                          P.Asked.Relaxed)
                    : nullptr},
       {"by_fft", number(Methods.by_fft)},
       {"by_chebyshev", number(Methods.by_chebyshev)}});
}

static Expr describeRequest(const stencilc_request &Request) {
  return record(
      {{"strategy", Request.strategy ? string(Request.strategy) : nullptr},
       {"tile", numbers<const long long>(Request.tile)},
       {"steady", number(Request.steady)}});
}

/// The members from `axes` to `accesses`, which a packed step has too.
static Members defineStep(Module &Out, const plan::Plan &P,
                          const plan::Descriptor &D,
                          const plan::Packing *Packed = nullptr) {
  const stencilc_region &G = D.Region;
  const ir::Region &R = P.Analyses->Divisions.Inverted;
  Expr Variants = defineVariants(Out, P, D, Packed);
  return {{"axes", number(G.axes)},
          {"stage_count", number(G.stage_count)},
          {"stages", defineStages(Out, P.Region, D)},
          {"bounds", defineBounds(Out, P)},
          {"variant_count", number(G.variant_count)},
          {"variants", Variants},
          {"vector_bytes", symbol("STENCILC_VECTOR_BYTES")},
          {"sets_errno", number(G.sets_errno)},
          {"buffer_count", number(G.buffer_count)},
          {"buffers", defineBuffers(Out, P.Region, D)},
          {"period", number(G.period)},
          {"layout", Packed ? nullptr : defineLayout(Out, R)},
          {"accesses", defineAccesses(Out, R, D)}};
}

static Expr defineComposed(Module &Out, const plan::Packing &Packed) {
  if (!Packed.Composed)
    return nullptr;
  const plan::Findings &Analyses = *Packed.Step.Analyses;
  const ir::Region &R = Analyses.Divisions.Inverted;
  Function F = lowerStage({.Region = R,
                           .Stage = R.Stages[0],
                           .Shape = Analyses.Shapes[0],
                           .Packed = Packed.packedBuffers(),
                           .Interleaves = true},
                          "composed")[0];
  F.Loops->Steps = STENCILC_COMPOSED;
  F.Loops->EvolvingBuffer = *Packed.Composed;
  F.Description = ir::cat(STENCILC_COMPOSED, " steps at once, packed.");
  Out.emplace_back(F);
  return F.Name;
}

static Expr definePacking(Module &Out, const plan::Packing &Packed,
                          const plan::Descriptor &D) {
  const auto Describe = [](const stencilc_packed_buffer &B) {
    return record({{"is_packed", integer(B.is_packed)},
                   {"is_masked", number(B.is_masked)},
                   {"is_partly_stored", number(B.is_partly_stored)},
                   {"is_twin", number(B.is_twin)},
                   {"twin_stage", number(B.twin_stage)}});
  };
  Module Own;
  Members Step = defineStep(Own, Packed.Step, D, &Packed);
  Step.emplace_back("tiling", defineTiling(Own, D));
  Expr Buffers = defineTable(Own, "struct stencilc_packed_buffer", "layouts",
                             eachOf(Packed.Buffers, Describe));
  Expr Composed = defineComposed(Own, Packed);
  Expr Packing = defineConstant(
      Own, "struct stencilc_packing", "step",
      record({{"step", record(Step)},
              {"buffers", Buffers},
              {"is_fused", number(Packed.IsFused)},
              {"interleaved_bytes", number(Packed.InterleavedBytes)},
              {"composed", Composed}}),
      "The step as packed tiles run it.");
  return addressOf(appendRenamed(Out, std::move(Own), "packed_")(Packing));
}

Module lowerRegion(const plan::Plan &P, bool IsOnFpga) {
  const plan::Descriptor D(P);
  const stencilc_region &G = D.Region;
  const ir::Region &R = P.Analyses->Divisions.Inverted;
  const bool IsUnfused = !R.MayFuse && !P.Asked.relaxesArithmetic();
  Module Out;
  if (IsUnfused)
    Out.emplace_back(Directive{"STENCILC_BEGIN_UNFUSED"});
  Members Fields = defineStep(Out, P, D);
  Fields.insert(Fields.begin(), {{"id", integer(0)},
                                 {"file", string(G.file)},
                                 {"line", integer(G.line)}});
  Expr Packing = D.PackedStep
                     ? definePacking(Out, *P.Analyses->Packed, *D.PackedStep)
                     : nullptr;
  Fields.insert(
      Fields.end(),
      {{"reduction_count", number(G.reduction_count)},
       {"reductions", defineReductions(Out, D)},
       {"guards", defineGuards(Out, R, D)},
       {"control", defineControl(Out, R, P.Analyses->Summation.InOrder, D)},
       {"convergence", defineConvergence(Out, R, D)},
       {"host", defineHostEffects(Out, R)},
       {"small_grids", defineSmallGrids(Out, P, D)}});
  if (IsUnfused)
    Out.emplace_back(Directive{"STENCILC_END_UNFUSED"});
  Fields.insert(
      Fields.end(),
      {{"tiling", defineTiling(Out, D)},
       {"fast_forward", defineFastForward(Out, P, D)},
       {"request", describeRequest(G.request)},
       {"threads", record({{"team", symbol("stencilc_run_team")},
                           {"max_threads", symbol("stencilc_max_threads")},
                           {"openmp", symbol("STENCILC_OPENMP")}})},
       {"packing", Packing},
       {"mpi", defineMpi(Out, R, D)},
       {"fpga",
        IsOnFpga ? addressOf(symbol("fpga", Opaque, InModule)) : nullptr}});
  Expr Descriptor = defineConstant(
      Out, "struct stencilc_region", "region", record(Fields),
      "The descriptor. <stencilc/region.h> explains its members, "
      "and those that are left out are zero.");
  defineRegistration(Out, D, Descriptor);
  Out.emplace_back(Entry{R.Symbol, Descriptor});
  return Out;
}

} // namespace stencilc::codegen
