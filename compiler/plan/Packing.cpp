#include "plan/Packing.h"

#include "analysis/Stages.h"
#include "ir/Errno.h"
#include "ir/Printer.h"
#include "ir/Text.h"
#include "passes/InlineStages.h"
#include "passes/RemoveCopyBacks.h"
#include "passes/SharePartialSums.h"
#include "plan/Filter.h"
#include "plan/PackedLayout.h"

#include <algorithm>

namespace stencilc::plan {

using namespace ir;

std::set<int> Packing::packedBuffers() const {
  std::set<int> Numbers;
  for (int Number = 0; Number < std::ssize(Buffers); ++Number)
    if (Buffers[Number].is_packed)
      Numbers.insert(Number);
  return Numbers;
}

/// Packed kernels are a second copy of the step's code.
static std::optional<NotApplicable> whyTooLong(const Plan &P) {
  constexpr size_t MostStages = 16, MostNodes = 2000;
  size_t Nodes = 0;
  for (const Stage &S : P.Region.Stages)
    Nodes += nodesOf(expressionsOf(S)).size();
  if (P.Region.Stages.size() > MostStages)
    return NotApplicable{cat("a step has more than ", MostStages, " stages")};
  if (Nodes > MostNodes)
    return NotApplicable{
        cat("a step has more than ", MostNodes, " operations")};
  return std::nullopt;
}

/// The rows along axis 0 that an interleaved kernel computes at once. Padding
/// keeps them from evicting each other, so only the registers limit them.
/// Partial sums take five for each row.
static UnrollAndJam chooseInterleavedJam(const Region &R, const Stage &S,
                                         bool HasPartialSums) {
  constexpr size_t MostRows = 40, MostNodes = 400;
  std::vector<Access> Rows;
  bool Shares = false;
  for (Access Element : accessesOf(S)) {
    Element.At[R.Axes - 1] = {};
    Shares |= Element.At[0].Offset != 0;
    if (!std::ranges::count(Rows, Element))
      Rows.push_back(Element);
  }
  const auto Most = [&](int Limit) {
    while (Limit > 1 && (!Shares || Limit * Rows.size() > MostRows ||
                         Limit * nodesOf(expressionsOf(S)).size() > MostNodes))
      Limit /= 2;
    return Limit;
  };
  const int Jammed = Most(HasPartialSums ? 2 : 4);
  return {0, Jammed, Jammed};
}

static void shapeKernels(Findings &Analyses, const Options &Asked) {
  const Region &R = Analyses.Divisions.Inverted;
  Analyses.Shapes.clear();
  for (size_t Number = 0; Number < R.Stages.size(); ++Number) {
    const analysis::Parallelism &Freedom = Analyses.Stages[Number];
    KernelShape &Shape = Analyses.Shapes.emplace_back(
        chooseShape(R, R.Stages[Number], Freedom, Asked));
    Shape.ServesShortRows = Shape.MayOverrun = false;
    // The rows of a block are short, so even those that share no loads are
    // jammed, to share the cost of starting.
    constexpr int Few = 12;
    if (Shape.Kind == KernelShape::Form::Vectors && R.Axes == 2 &&
        Freedom.along(0) && R.Stages[Number].Congruences.empty() &&
        isSweep(R, R.Stages[Number]) &&
        Shape.Operations + Shape.Accesses <= Few)
      Shape.Jam = {0, 2, 4};
  }
}

/// The array that a one-dimensional step reads and its store replaces, if the
/// step is all that there is to compose. The values of the steps in between
/// must fit the registers, and a longer step would not wait for its loads and
/// stores.
static std::optional<int>
findComposable(const Region &R, const KernelShape &Shape, int64_t Radius) {
  constexpr int MostOperations = 16, MostRadius = 2;
  const Stage &S = R.Stages[0];
  const int Stored = S.Stores[0].Element.Buffer;
  const int Loaded = R.Buffers[Stored].Successor;
  const auto Obstructs = [&](Expr N) {
    return N->Kind == Op::Select || N->Kind == Op::Call ||
           N->Kind == Op::Iterate || N->Kind == Op::Lookup ||
           N->Variation & (WithStep | WithCarried) ||
           (N->Kind == Op::Load && N->Element.Buffer != Loaded &&
            variation(R, N) & WithStep);
  };
  if (R.Axes > 1 || S.Stores.size() > 1 || rotationOf(R, Stored).Length != 2 ||
      Shape.Operations > MostOperations || Radius > MostRadius ||
      !analysis::loadsFrom(expressionsOf(S), Loaded) ||
      std::ranges::any_of(nodesOf(expressionsOf(S)), Obstructs))
    return std::nullopt;
  return Loaded;
}

/// Lays the step out with interleaved rows, if it allows them.
static bool interleave(Packing &Packed, Findings &Analyses, bool IsWholeStep) {
  const Region &R = Packed.Step.Region;
  // In one dimension, the region's own kernel takes what lies between strips.
  if (!mayInterleave(R, Packed.Buffers) || (R.Axes == 1 && !IsWholeStep) ||
      Analyses.Stages[0].Axes != (1 << R.Axes) - 1)
    return false;
  Region &Own = Analyses.Divisions.Inverted;
  Own = onInterleavedArrays(R, Packed.packedBuffers());
  const std::vector<Expr> AsWritten = expressionsOf(Own.Stages[0]);
  if (Packed.Step.Asked.relaxesArithmetic())
    Own = passes::sharePartialSums(std::move(Own));
  shapeKernels(Analyses, Packed.Step.Asked);
  KernelShape &Shape = Analyses.Shapes[0];
  Shape.NarrowSize = 0;
  Shape.Jam = chooseInterleavedJam(Own, Own.Stages[0],
                                   expressionsOf(Own.Stages[0]) != AsWritten);
  for (const Access &Element : loadsOf(R.Stages[0]))
    if (isWritten(R, Element.Buffer))
      Packed.Ghosts =
          std::max(Packed.Ghosts, std::abs(Element.At[R.Axes - 1].Offset));
  if (Shape.Kind != KernelShape::Form::Vectors)
    return false;
  Packed.Composed = findComposable(R, Shape, Packed.Ghosts);
  const Stage &S = R.Stages[0];
  for (const int Number : Packed.packedBuffers())
    if (rotationOf(R, Number).Length != 2 ||
        analysis::loadsFrom(expressionsOf(S), Number) ||
        !analysis::loadsFrom(expressionsOf(S), R.Buffers[Number].Successor))
      Packed.InterleavedBytes += sizeOf(R.Buffers[Number].Element);
  return true;
}

/// Packs a step whose dependences are those of the findings.
static Result<Packing> packStep(const Plan &P, Region Step,
                                const std::shared_ptr<Findings> &Analyses) {
  Analyses->IsPackedStep = true;
  Analyses->FusedLoops.clear();
  Analyses->Divisions.Rounds = false;
  Packing Packed{{std::move(Step), P.Asked, P.Traits, {}, Analyses}};
  Packed.Step.Asked.Mpi = false;
  const Region &R = Packed.Step.Region;
  Packed.Buffers = placeBuffers(R, Analyses->Dependences);
  const std::set<int> Numbers = Packed.packedBuffers();
  if (std::ranges::none_of(Numbers,
                           [&](int Number) { return isWritten(R, Number); }))
    return NotApplicable{"each grid that the step writes is indexed by time, "
                         "or is accessed far from the point"};
  Packed.Interleaves =
      !tilesReduce(P) &&
      interleave(Packed, *Analyses, P.Region.Stages.size() == 1);
  if (!Packed.Interleaves) {
    Analyses->Divisions.Inverted =
        onPackedArrays(R, Numbers, Analyses->Dependences);
    shapeKernels(*Analyses, P.Asked);
    Analyses->FusedLoops = fuseLoops(Analyses->Divisions.Inverted,
                                     Analyses->Stages, Analyses->Shapes);
  }
  return Packed;
}

/// Packs a step from which stages were removed, if it still has diamonds.
static std::optional<Packing> packFused(const Plan &P,
                                        const passes::Rotated &Fused) {
  const Region &R = Fused.Region;
  const Result<analysis::Dependences> Deps = analysis::findDependences(R);
  if (R.Stages.size() == P.Region.Stages.size() ||
      std::holds_alternative<NotApplicable>(Deps))
    return std::nullopt;
  const auto Analyses = std::make_shared<Findings>(*P.Analyses);
  Analyses->Dependences = std::get<analysis::Dependences>(Deps);
  Analyses->Hyperplanes = schedule::findHyperplanes(R, Analyses->Dependences);
  Analyses->Stages = analysis::findParallelism(R, Analyses->Dependences);
  for (int Axis = 0; Axis < R.Axes; ++Axis)
    for (const int Sign : {1, -1})
      if (!Analyses->Hyperplanes.find(schedule::axisNormal(Axis, Sign)))
        return std::nullopt;
  Result<Packing> Outcome = packStep(P, R, Analyses);
  Packing *Packed = std::get_if<Packing>(&Outcome);
  if (!Packed)
    return std::nullopt;
  Packed->IsFused = true;
  for (const auto &[Buffer, Stage] : Fused.Twins) {
    stencilc_packed_buffer &Twin = Packed->Buffers[Buffer];
    if (!Twin.is_packed ||
        !Packed->Buffers[R.Buffers[Buffer].Successor].is_packed)
      return std::nullopt;
    Twin.is_twin = true;
    Twin.twin_stage = Stage;
  }
  return std::move(*Packed);
}

/// The operations and the accesses of a point in all the sweeps.
static int workOf(const Region &R, const Findings &Analyses) {
  int Work = 0;
  for (size_t Number = 0; Number < R.Stages.size(); ++Number)
    if (const KernelShape &Shape = Analyses.Shapes[Number];
        isSweep(R, R.Stages[Number]))
      Work += Shape.Operations + Shape.Accesses;
  return Work;
}

/// Inlining leaves out the values of a temporary that nothing reads. This tells
/// whether one of those could raise a flag with finite operands of moderate
/// size.
static bool temporariesMayRaise(const Region &R) {
  const auto MayRaise = [&](Expr N) {
    return (N->Kind == Op::Divide &&
            variation(R, N->Operands[1]) & WithAnyAxis) ||
           (N->Kind == Op::Convert && !isReal(N->ValueType) &&
            isReal(N->Operands[0]->ValueType)) ||
           (N->Kind == Op::Call && N->Function != MathFunction::Abs &&
            N->Function != MathFunction::Maximum &&
            N->Function != MathFunction::Minimum);
  };
  for (auto S = R.Stages.begin(); S != R.Stages.end(); ++S)
    for (const Store &Each : S->Stores)
      if (std::ranges::any_of(nodesOf({Each.Value}), MayRaise) &&
          std::any_of(S + 1, R.Stages.end(), [&](const Stage &Later) {
            return analysis::loadsFrom(expressionsOf(Later),
                                       Each.Element.Buffer) &&
                   std::ranges::any_of(expressionsOf(Later), [](Expr E) {
                     return E->Kind != Op::Load;
                   });
          }))
        return true;
  return false;
}

/// The step without its temporaries and copy-backs, if that pays. A temporary
/// is then computed for each of its readers, but interleaved rows share most of
/// those values again. The last steps of a batch run unfused, so a copy that is
/// a small part of the work stays.
static std::optional<Packing> fuse(const Plan &P, const PassDumps &Dumps) {
  constexpr double WithSharing = 2.5, Without = 0.9;
  Region R = P.Analyses->Divisions.Inverted;
  if (R.Stages.size() < 2 || tilesReduce(P) ||
      std::ranges::any_of(R.Stages, [](const Stage &S) {
        return S.Enabled || errorsUnder(expressionsOf(S));
      }))
    return std::nullopt;
  for (Stage &S : R.Stages)
    S.ReductionUpdates.clear();
  std::vector<Region> Forms = {R};
  if (passes::mayInlineStages(R) && !temporariesMayRaise(R))
    Forms.insert(Forms.begin(), passes::inlineWhereDead(R));
  for (Region &Form : Forms) {
    const passes::Rotated Fused = passes::removeCopyBacks(std::move(Form));
    std::optional<Packing> Packed = packFused(P, Fused);
    if (Packed && workOf(Fused.Region, *Packed->Step.Analyses) <=
                      workOf(P.Region, *P.Analyses) *
                          (Packed->Interleaves ? WithSharing : Without)) {
      Dumps.after("remove-copy-backs", [&] { return print(Fused.Region); });
      return Packed;
    }
  }
  return std::nullopt;
}

Result<Packing> planPacking(const Plan &P, const PassDumps &Dumps) {
  if (!P.Region.Exchanges.empty())
    return NotApplicable{"the step exchanges halos"};
  if (std::optional<NotApplicable> Why = whyTooLong(P))
    return *Why;
  std::optional<Packing> Fused = fuse(P, Dumps);
  Result<Packing> Outcome =
      Fused ? std::move(*Fused)
            : packStep(P, P.Analyses->Divisions.Inverted,
                       std::make_shared<Findings>(*P.Analyses));
  if (const Packing *Packed = std::get_if<Packing>(&Outcome))
    Dumps.after("share-partial-sums", [&] {
      return print(Packed->Step.Analyses->Divisions.Inverted);
    });
  return Outcome;
}

} // namespace stencilc::plan
