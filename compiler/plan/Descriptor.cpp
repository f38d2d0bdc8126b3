#include "plan/Descriptor.h"

#include "analysis/Exceptions.h"
#include "analysis/Folds.h"
#include "core/Machine.h"
#include "ir/Affine.h"
#include "ir/Errno.h"
#include "plan/Findings.h"

#include <algorithm>
#include <utility>

namespace stencilc::plan {

using namespace ir;

static stencilc_face describe(const schedule::Hyperplane *H) {
  if (!H)
    return {};
  return {H->Slope,
          {H->Normal[0], H->Normal[1], H->Normal[2]},
          {H->Divisor[0], H->Divisor[1], H->Divisor[2]},
          H->Shift.data()};
}

static stencilc_scalar describe(Type T) {
  return T == Type::F64   ? STENCILC_DOUBLE
         : T == Type::F32 ? STENCILC_FLOAT
         : isSigned(T)    ? STENCILC_SIGNED
                          : STENCILC_UNSIGNED;
}

static stencilc_stage describeStage(const Plan &P, size_t Number,
                                    const KernelShape &Shape) {
  const Stage &S = P.Region.Stages[Number];
  stencilc_stage D{};
  if (runsInEveryStep(S))
    D.compute = [](const stencilc_block *, const stencilc_work *) {};
  // The runtime sorts a list along a parallel axis, which would reorder a fold.
  D.parallel_axes = S.Points && !S.ReductionUpdates.empty()
                        ? 0
                        : P.Found->Stages[Number].Axes;
  for (int Axis = 0; Axis < P.Region.Axes && !S.Points; ++Axis) {
    D.lo_per_step[Axis] = S.Domain[Axis].Lo.PerStep;
    D.hi_per_step[Axis] = S.Domain[Axis].Hi.PerStep;
  }
  D.operations = Shape.Operations;
  D.accesses = Shape.Accesses;
  D.bytes = Shape.Bytes;
  D.lane_bytes = Shape.Kind == KernelShape::Form::Vectors ||
                         Shape.Kind == KernelShape::Form::Simd
                     ? Shape.WidestSize
                     : 0;
  D.rows = Shape.Rows.Count;
  return D;
}

static void describeAccess(const Region &R, size_t StageNumber,
                           const Access &Element, Descriptor &D) {
  const Buffer &B = R.Buffers[Element.Buffer];
  for (int Turn = 0; Turn < D.Region.period; ++Turn) {
    stencilc_buffer &Into = D.Buffers[storageAt(R, Element.Buffer, Turn)];
    if (B.ItemStride)
      Into.list_stages |= 1ULL << StageNumber;
    if (!B.StepStride)
      continue;
    if (!std::exchange(Into.by_step, 1))
      Into.step_lo = Into.step_hi = Element.StepOffset;
    Into.step_lo = std::min<long long>(Into.step_lo, Element.StepOffset);
    Into.step_hi = std::max<long long>(Into.step_hi, Element.StepOffset);
  }
  for (int Axis = 0; Axis < R.Axes && isWritten(R, Element.Buffer); ++Axis)
    D.Region.radius[Axis] = std::max<int64_t>(
        D.Region.radius[Axis], std::abs(Element.At[Axis].Offset));
}

static void describeStorage(const Region &R, Descriptor &D) {
  for (int Number = 0; Number < std::ssize(R.Buffers); ++Number) {
    const Buffer &B = R.Buffers[Number];
    stencilc_buffer &Into = D.Buffers.emplace_back();
    Into.element_size = B.LookupBytes ? 1 : sizeOf(B.Element);
    Into.written = isWritten(R, Number);
    Into.successor = storageAt(R, Number, 1);
    Into.table_axes = B.TableAxes;
    Into.row_offset = B.RowOffset;
    D.ElementTypes.push_back(describe(B.Element));
  }
  for (size_t Number = 0; Number < R.Stages.size(); ++Number)
    for (const Access &Element : accessesOf(R.Stages[Number]))
      describeAccess(R, Number, Element, D);
  for (const Access &Element : controlLoadsOf(R))
    describeAccess(R, 0, Element, D);
}

static void describeControl(const Plan &P, Descriptor &D) {
  const Region &R = P.Region;
  const Sums &Summation = P.Found->Summation;
  D.Region.retake = {Summation.FirstStage, Summation.EndStage,
                     Summation.DoubtRunsAsWritten, Summation.LastRunsAsWritten};
  for (int Number = 0; Number < std::ssize(R.Reductions); ++Number)
    D.Reductions.push_back(
        {static_cast<stencilc_fold>(R.Reductions[Number].Kind),
         describe(R.Reductions[Number].ValueType),
         analysis::orderDecides(R, Number, !P.Asked.relaxesArithmetic()),
         Summation.Each[Number].Terms, Summation.Each[Number].Magnitude});
  for (const auto At :
       {SyncPoint::Moment::BeforeStages, SyncPoint::Moment::AfterStages}) {
    const auto Add = [&](const SyncPoint &Each, uint64_t Bit) {
      if (Each.At != At)
        return;
      if (Each.When->Variation & WithReduced) {
        D.Region.stops_line = Each.Where.Line;
        return;
      }
      D.SyncPoints.push_back({At == SyncPoint::Moment::BeforeStages,
                              static_cast<int>(Each.Where.Line)});
      D.SyncPointConditions.push_back(Each.When);
      D.SyncPointBits.push_back(Bit);
    };
    for (const SyncPoint &Each : R.SyncPoints)
      Add(Each, 0);
    for (size_t Number = 0; Number < R.HostReads.size(); ++Number)
      Add(R.HostReads[Number].IfWritten, hostReadBit(Number));
  }
  D.Region.control_waits = analysis::controlWaits(R);
  D.Region.witness = analysis::findWitness(R).value_or(-1);
}

Descriptor::Descriptor(const Plan &P) {
  const ir::Region &R = P.Region;
  const schedule::Hyperplanes &Planes = P.Found->Hyperplanes;
  Region.file = R.Where.File.c_str();
  Region.line = R.Where.Line;
  Region.axes = R.Axes;
  Region.stage_count = R.Stages.size();
  Region.buffer_count = R.Buffers.size();
  Region.period = rotationPeriod(R);
  Region.reduction_count = R.Reductions.size();
  Region.carried_count = R.Carried.size();
  Region.held_count = R.AddressTaken.size() + R.HostReads.size();
  for (size_t Number = 0; Number < R.Stages.size(); ++Number)
    Stages.push_back(describeStage(P, Number, P.Found->Shapes[Number]));
  for (size_t Number = 0; P.Found->Divisions.Rounds && Number < R.Stages.size();
       ++Number) {
    DividingShapes.push_back(chooseShape(
        R, R.Stages[Number], P.Found->Stages[Number], !P.Asked.FastMath));
    DividingStages.push_back(describeStage(P, Number, DividingShapes.back()));
  }
  describeStorage(R, *this);
  describeControl(P, *this);
  Region.stages = Stages.data();
  Region.dividing_stages =
      DividingStages.empty() ? nullptr : DividingStages.data();
  Region.buffers = Buffers.data();
  Region.element_types = ElementTypes.data();
  Region.reductions = Reductions.data();
  Region.pauses = SyncPoints.data();

  for (const Applicability &V : P.Applicable)
    Region.strategies |= !V.Excluded << static_cast<int>(V.Subject);
  Region.forced = static_cast<stencilc_strategy>(
      P.Asked.Forced.value_or(Strategy::Original));
  Region.steady = P.Asked.Steady;
  Region.replays = R.HostReexecutes;
  for (const Stage &S : R.Stages)
    Region.sets_errno |= errorsUnder(expressionsOf(S)) != 0;
  std::copy_n(P.Asked.Tile.begin(),
              std::min<size_t>(P.Asked.Tile.size(), 1 + R.Axes), Region.tile);
  for (int Axis = 0; Axis < R.Axes; ++Axis) {
    Region.rising[Axis] = describe(Planes.find(schedule::axisNormal(Axis, 1)));
    Region.falling[Axis] =
        describe(Planes.find(schedule::axisNormal(Axis, -1)));
    if (const auto &Ring = P.Found->Dependences.Periodic[Axis])
      Region.least_ring[Axis] = Ring->LeastPoints;
  }
  std::ranges::transform(schedule::unitNormals({0, 1}), Region.oblique,
                         [&](const schedule::Coefficients &Normal) {
                           return describe(Planes.find(Normal));
                         });
  Region.vector_bytes = runtime::thisMachine().VectorBytes;
}

runtime::Run imagineRun(const Plan &P, const Descriptor &D,
                        const std::vector<int64_t> &Grid) {
  runtime::Run Run;
  Run.Region = &D.Region;
  Run.Hull = {{0, 0, 0}, {1, 1, 1}};
  std::copy_n(Grid.begin(), P.Region.Axes, Run.Hull.hi);
  Run.Rings = Run.Hull;
  Run.Points.resize(P.Region.Stages.size());
  for (const Stage &S : P.Region.Stages) {
    runtime::Box &Domain = Run.Domains.emplace_back(Run.Hull);
    for (int Axis = 0; Axis < P.Region.Axes; ++Axis) {
      const auto &[Lo, Hi] = S.Domain[Axis];
      if (S.Points || (Lo.PerStep == Hi.PerStep &&
                       constantDifference(Hi.Start, Lo.Start) == 1))
        Domain.hi[Axis] = 1;
    }
  }
  for (const Buffer &B : P.Region.Buffers) {
    runtime::Box &Reach = Run.Reach.emplace_back(Run.Hull);
    for (int Axis = 0; Axis < P.Region.Axes; ++Axis)
      if (!B.Stride[Axis])
        Reach.hi[Axis] = 1;
  }
  return Run;
}

} // namespace stencilc::plan
