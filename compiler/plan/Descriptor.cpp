#include "plan/Descriptor.h"

#include "analysis/Demand.h"
#include "analysis/Forcing.h"
#include "analysis/Reductions.h"
#include "analysis/RunAhead.h"
#include "analysis/Unconditional.h"
#include "ir/Affine.h"
#include "ir/Errno.h"
#include "plan/Filter.h"
#include "predict/Preview.h"

#include <algorithm>
#include <utility>

namespace stencilc::plan {

using namespace ir;

stencilc_type describeType(Type T) {
  return T == Type::F64   ? STENCILC_DOUBLE
         : T == Type::F32 ? STENCILC_FLOAT
         : isSigned(T)    ? STENCILC_SIGNED
                          : STENCILC_UNSIGNED;
}

static stencilc_boundary describe(Index::Form Kind) {
  switch (Kind) {
  case Index::Form::Clamped:
    return STENCILC_CLAMPED;
  case Index::Form::Wrapped:
    return STENCILC_PERIODIC;
  case Index::Form::Mirrored:
    return STENCILC_MIRRORED;
  case Index::Form::Symmetric:
    return STENCILC_SYMMETRIC;
  case Index::Form::Fixed:
    return STENCILC_FIXED;
  case Index::Form::Plain:
    break;
  }
  return STENCILC_PLAIN;
}

static stencilc_stage describeStage(const Plan &P, size_t Number) {
  const Stage &S = P.Region.Stages[Number];
  const bool Reduces = !S.ReductionUpdates.empty();
  stencilc_stage D{};
  D.optional = S.Enabled != nullptr;
  // The runtime sorts a list along a parallel axis, which would change the
  // order of a reduction.
  D.parallel_axes = S.Points && Reduces ? 0 : P.Analyses->Stages[Number].Axes;
  if (Reduces && !S.Points && !S.Order[0].Descending)
    D.outermost_axis = 1U << S.Order[0].Axis;
  for (int Axis = 0; Axis < P.Region.Axes && !S.Points; ++Axis) {
    D.lo_per_step[Axis] = S.Domain[Axis].Lo.PerStep;
    D.hi_per_step[Axis] = S.Domain[Axis].Hi.PerStep;
  }
  return D;
}

/// A kernel has the constant strides compiled in, and reads the others from its
/// arguments. So it suits any strides if only those along the rows are
/// constant.
static stencilc_layout layoutOf(const Region &R, const Stage &S) {
  const auto IsConstant = [](Expr Stride) {
    return Stride && constantOf(Stride);
  };
  for (const Access &Element : accessesOf(S)) {
    const Buffer &B = R.Buffers[Element.Buffer];
    Expr AlongRow = B.Stride[R.Axes - 1];
    if (B.TableAxes || B.HasStepTable || IsConstant(B.StepStride) ||
        IsConstant(B.ItemStride) ||
        std::any_of(B.Stride.begin(), B.Stride.begin() + R.Axes - 1,
                    IsConstant) ||
        (AlongRow && constantOf(AlongRow) != sizeOf(B.Element)))
      return STENCILC_SOURCE_STRIDES;
  }
  return STENCILC_ANY_STRIDES;
}

static stencilc_cost costOfShape(const KernelShape &Shape, bool Reduces) {
  const bool HasLanes = Shape.Kind == KernelShape::Form::Vectors ||
                        Shape.Kind == KernelShape::Form::Simd;
  const int LaneBytes =
      Shape.NarrowSize && !Reduces ? Shape.NarrowSize : Shape.WidestSize;
  return {Shape.Operations + (HasLanes ? Shape.Shuffles : 0), Shape.Accesses,
          Shape.Bytes, HasLanes ? LaneBytes : 0, Shape.Jam.Rows};
}

/// The orders in which kernels must be able to update a stage's reductions.
static std::vector<stencilc_reduction_order>
ordersOf(const Plan &P, const Stage &S, const Descriptor &D) {
  const passes::Sums &Summation = P.Analyses->Summation;
  bool OrderRounds = false, OrderDecides = false, Rechecks = false;
  for (const ReductionUpdate &Term : S.ReductionUpdates) {
    const passes::Sum::Order Taken = Summation.Each[Term.Reduction].Taken;
    OrderRounds |= Taken == passes::Sum::Order::Source;
    Rechecks |=
        Taken == passes::Sum::Order::Checked && !Summation.DoubtRunsAsWritten;
    OrderDecides |= D.Reductions[Term.Reduction].order_decides != 0;
  }
  std::vector<stencilc_reduction_order> Orders;
  // Where the order decides a NaN or the sign of a zero, the runtime may have
  // to repeat the stage in the source's order. A stage that updates in place
  // cannot be repeated, so it gets only that order.
  if (!S.ReductionUpdates.empty() && !OrderRounds &&
      !(OrderDecides && updatesInPlace(S)))
    Orders.push_back(STENCILC_ANY_ORDER);
  if (OrderRounds || OrderDecides || Rechecks)
    Orders.push_back(STENCILC_SOURCE_ORDER);
  return Orders;
}

static void describeVariants(const Plan &P, int Number, Descriptor &D) {
  const Region &R = P.Analyses->Divisions.Inverted;
  const Stage &S = R.Stages[Number];
  const auto Add = [&](stencilc_reduction_order Order, const KernelShape &Shape,
                       bool KeepsDivisions) {
    stencilc_variant &Variant = D.Variants.emplace_back();
    Variant.first_stage = Number;
    Variant.stage_count = 1;
    Variant.reductions = Order;
    Variant.keeps_divisions = KeepsDivisions;
    Variant.layout = layoutOf(R, S);
    Variant.cost = costOfShape(Shape, Order != STENCILC_NO_REDUCTIONS);
    D.VariantShapes.push_back(Shape);
  };
  const KernelShape &Shape = P.Analyses->Shapes[Number];
  if (runsInEveryStep(S))
    Add(STENCILC_NO_REDUCTIONS, Shape, false);
  const std::vector<stencilc_reduction_order> Orders = ordersOf(P, S, D);
  for (const stencilc_reduction_order Order : Orders)
    if (!P.Analyses->IsPackedStep ||
        (Order == STENCILC_ANY_ORDER && tilesReduce(P)))
      Add(Order, Shape, false);
  if (Orders == std::vector{STENCILC_SOURCE_ORDER} && tilesReduce(P)) {
    Add(STENCILC_ANY_ORDER, Shape, false);
    D.Variants.back().is_tentative = 1;
  }
  if (!P.Analyses->Divisions.Rounds || !runsInEveryStep(S))
    return;
  const KernelShape Dividing = chooseShape(P.Region, P.Region.Stages[Number],
                                           P.Analyses->Stages[Number], P.Asked);
  if (Dividing.Operations != Shape.Operations)
    Add(STENCILC_NO_REDUCTIONS, Dividing, true);
}

static void describeFusedLoop(const FusedLoop &Loop, Descriptor &D) {
  stencilc_variant &Variant = D.Variants.emplace_back();
  Variant.first_stage = Loop.FirstStage;
  Variant.stage_count = Loop.Stages.size();
  Variant.fused = Loop.Stages.data();
  Variant.cost = costOfShape(Loop.Shape, false);
  D.VariantShapes.push_back(Loop.Shape);
}

/// The number of a run-time value of the access table, which counts from 1.
static int numberOfValue(Expr Value, Descriptor &D) {
  const size_t Place =
      std::ranges::find(D.AccessValues, Value) - D.AccessValues.begin();
  if (Place == D.AccessValues.size())
    D.AccessValues.push_back(Value);
  return Place + 1;
}

static stencilc_bound describeBound(Expr Value, Descriptor &D) {
  if (const auto Constant = Value ? constantOf(Value) : 0)
    return {*Constant, 0};
  return {0, numberOfValue(Value, D)};
}

/// What the runtime needs in order to leave out a stage's points at rest.
static void describeRest(const Region &R, const Stage &S, Descriptor &D) {
  stencilc_stage &Entry = D.Stages.back();
  const auto Forced = analysis::forcedPointsOf(R, S);
  Entry.forced = Forced.has_value();
  for (int Axis = 0; Forced && Axis < R.Axes; ++Axis)
    if (Expr At = (*Forced)[Axis]) {
      Entry.forced_axes |= 1U << Axis;
      Entry.forced_at[Axis] = describeBound(At, D);
    }
  const std::vector<Access> Certain = analysis::unconditionalAccessesOf(S);
  Entry.masked = std::ranges::any_of(S.Stores, [&](const Store &Assignment) {
    return !std::ranges::count(Certain, Assignment.Element);
  });
}

/// Notes the time levels and the lists by which an access indexes its buffer,
/// and those that share its storage.
static void noteIndexing(const Region &R, int List, const Access &Element,
                         Descriptor &D) {
  const Buffer &B = R.Buffers[Element.Buffer];
  for (int Turn = 0; Turn < D.Region.period; ++Turn) {
    stencilc_buffer &Entry = D.Buffers[storageAt(R, Element.Buffer, Turn)];
    if (B.ItemStride)
      Entry.list_stages |= 1ULL << List;
    if (!B.StepStride)
      continue;
    if (!std::exchange(Entry.by_step, 1))
      Entry.step_lo = Entry.step_hi = Element.StepOffset;
    Entry.step_lo = std::min<long long>(Entry.step_lo, Element.StepOffset);
    Entry.step_hi = std::max<long long>(Entry.step_hi, Element.StepOffset);
  }
}

static void describeBuffers(const Region &R, Descriptor &D) {
  for (int Number = 0; Number < std::ssize(R.Buffers); ++Number) {
    const Buffer &B = R.Buffers[Number];
    stencilc_buffer &Entry = D.Buffers.emplace_back();
    Entry.type = describeType(B.Element);
    Entry.element_size = B.LookupBytes ? 1 : sizeOf(B.Element);
    for (int Axis = 0; Axis < R.Axes; ++Axis)
      Entry.axes |= B.Stride[Axis] ? 1U << Axis : 0;
    Entry.written = isWritten(R, Number);
    Entry.rotation = storageAt(R, Number, 1) - Number;
    Entry.table_axes = B.TableAxes;
    Entry.step_table = B.HasStepTable;
    // The front end gives the size of one element to a lookup table that cannot
    // overlap a grid, without finding its true length.
    if (B.LookupBytes)
      Entry.indexing = constantOf(B.LookupBytes) == sizeOf(B.Element)
                           ? STENCILC_BY_VALUE_UNBOUNDED
                           : STENCILC_BY_VALUE;
    Entry.table_bytes = describeBound(B.LookupBytes, D);
  }
  int Lists = 0;
  for (const Stage &S : R.Stages) {
    for (const Access &Element : accessesOf(S))
      noteIndexing(R, S.Points ? Lists : 0, Element, D);
    Lists += S.Points.has_value();
  }
  for (const Access &Element : controlLoadsOf(R))
    noteIndexing(R, 0, Element, D);
}

/// The invariant terms of a conjunction. If the result is false, the condition
/// is false at every point of every step.
static Expr invariantPart(Expr Condition) {
  const bool IsConjunction = Condition && Condition->Kind == Op::Select &&
                             constantOf(Condition->Operands[2]) == 0;
  if (IsConjunction && Condition->Variation)
    return both(invariantPart(Condition->Operands[0]),
                Condition->Operands[0]->Variation
                    ? integer(1, Type::I32)
                    : invariantPart(Condition->Operands[1]));
  return !Condition || Condition->Variation
             ? integer(1, Type::I32)
             : unary(Op::Not, unary(Op::Not, Condition));
}

static void describeAccesses(const Stage &S, int Number, Descriptor &D) {
  const std::vector<Access> Certain = analysis::unconditionalAccessesOf(S);
  const auto Add = [&](const Access &Element, stencilc_access_kind Kind,
                       Expr Happens) {
    stencilc_access Entry{
        Number, Element.Buffer, Kind, 0, Element.StepOffset, {}, 0, 0};
    Entry.unconditional = D.Buffers[Element.Buffer].table_axes &&
                          std::ranges::count(Certain, Element);
    if (D.Mpi && constantOf(Happens).value_or(0) == 0)
      Entry.condition = numberOfValue(Happens, D);
    for (int Axis = 0; Axis < MaxAxes; ++Axis) {
      const Index &At = Element.At[Axis];
      Entry.at[Axis] = {describe(At.Kind), At.Offset, describeBound(At.Lo, D),
                        describeBound(At.Hi, D)};
    }
    D.Accesses.push_back(Entry);
  };
  Expr HasEffect = integer(!S.ReductionUpdates.empty(), Type::I32);
  for (const Store &Assignment : S.Stores) {
    Expr Happens = invariantPart(Assignment.Condition);
    Add(Assignment.Element, STENCILC_STORE, Happens);
    D.Accesses.back().covers_domain = D.Region.convergence.may_speculate &&
                                      !Assignment.Condition && !S.Points &&
                                      S.Congruences.empty();
    HasEffect = either(HasEffect, Happens);
  }
  for (const Access &Element : loadsOf(S))
    Add(Element, STENCILC_LOAD, HasEffect);
}

static void describeReductions(const Plan &P, Descriptor &D) {
  const Region &R = P.Region;
  const passes::Sums &Summation = P.Analyses->Summation;
  for (int Number = 0; Number < std::ssize(R.Reductions); ++Number)
    D.Reductions.push_back(
        {static_cast<stencilc_operator>(R.Reductions[Number].Kind),
         describeType(R.Reductions[Number].ValueType),
         analysis::orderDecides(R, Number, !P.Asked.relaxesArithmetic()),
         Summation.Each[Number].Terms, Summation.Each[Number].Magnitude,
         sizeOf(R.Reductions[Number].ValueType)});
  stencilc_convergence &Test = D.Region.convergence;
  Test.recheck = {Summation.FirstStage, Summation.EndStage,
                  Summation.DoubtRunsAsWritten, Summation.LastRunsAsWritten};
  const std::optional<int> Deciding = lookAheadReduction(R, *P.Analyses);
  Test.has_lookahead = Deciding.has_value();
  Test.lookahead_reduction = Deciding.value_or(0);
  Test.may_speculate =
      !Deciding && !R.Reductions.empty() && !analysis::whyNoSpeculation(R);
}

static void describeControl(const Region &R, Descriptor &D) {
  const analysis::LateValues Late(R);
  for (const auto At :
       {SyncPoint::Moment::BeforeStages, SyncPoint::Moment::AfterStages}) {
    const auto Add = [&](const SyncPoint &Each, uint64_t Bit) {
      if (Each.At != At)
        return;
      if (At == SyncPoint::Moment::AfterStages && !Bit &&
          Late.contains(Each.When)) {
        D.Region.convergence.line = Each.Where.Line;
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
  stencilc_control &Control = D.Region.control;
  Control.carried_count = R.Carried.size();
  Control.sync_points = D.SyncPoints.data();
  Control.waits_for_reductions = analysis::controlWaits(R);
  Control.host_reexecutes = R.HostReexecutes;
  D.Region.guards.scalar_count = R.AddressTaken.size() + R.HostReads.size();
}

std::vector<stencilc_hyperplane>
describeHyperplanes(const std::vector<schedule::Hyperplane> &Planes) {
  std::vector<stencilc_hyperplane> Table;
  for (const schedule::Hyperplane &Legal : Planes) {
    stencilc_hyperplane &H = Table.emplace_back();
    H.per_step = Legal.Slope;
    for (int Axis = 0; Axis < MaxAxes; ++Axis) {
      H.per_axis[Axis] = Legal.Normal[Axis];
      H.divisor[Axis] = Legal.Divisor[Axis] > 1 ? Legal.Divisor[Axis] : 0;
    }
    if (std::ranges::any_of(Legal.Shift, std::identity()))
      H.shifts = Legal.Shift.data();
  }
  return Table;
}

static void describeStrategies(const Plan &P, Descriptor &D) {
  stencilc_tiling &Tiling = D.Region.tiling;
  D.Hyperplanes = describeHyperplanes(P.Analyses->Hyperplanes.Legal);
  for (int Axis = 0; Axis < P.Region.Axes; ++Axis)
    if (const auto &Periodic = P.Analyses->Dependences.Periodic[Axis])
      Tiling.least_period[Axis] = Periodic->LeastPoints;
  Tiling.hyperplane_count = D.Hyperplanes.size();
  Tiling.hyperplanes = D.Hyperplanes.data();
  Tiling.excluded = whyNoTimeTiles(P).has_value();
  Tiling.chains = allowsChains(P);

  D.Region.fast_forward.by_fft = !P.whyNot(tiling::Fft);
  D.Region.fast_forward.by_chebyshev = !P.whyNot(tiling::Chebyshev);
  stencilc_request &Request = D.Region.request;
  if (P.Asked.Forced)
    Request.strategy = P.Asked.Forced->Name;
  std::copy_n(P.Asked.Tile.begin(),
              std::min<size_t>(P.Asked.Tile.size(), 1 + P.Region.Axes),
              Request.tile);
  Request.steady = P.Asked.Steady;
}

/// The MPI library cuts only axes along which every stage is parallel.
static bool isParallelAlong(const Plan &P, int Axis) {
  for (size_t Number = 0; Number < P.Region.Stages.size(); ++Number)
    if (runsInEveryStep(P.Region.Stages[Number]) &&
        !(describeStage(P, Number).parallel_axes >> Axis & 1))
      return false;
  return true;
}

static unsigned long long maskOf(const std::vector<int> &Stages) {
  unsigned long long Mask = 0;
  for (const int Number : Stages)
    Mask |= 1ULL << Number;
  return Mask;
}

static void describeExchangeSchedule(const Plan &P,
                                     const schedule::ExchangeSchedule &Schedule,
                                     Descriptor &D) {
  for (const std::vector<int> &Assumed : Schedule.Buffers)
    for (int Number = 0; Number < std::ssize(P.Region.Buffers); ++Number)
      D.ExchangeBuffers.push_back(std::ranges::count(Assumed, Number));
  for (const auto &[BoundaryStages, Legal] : Schedule.Tilings) {
    auto &Table =
        D.ExchangeHyperplanes.emplace_back(describeHyperplanes(Legal));
    std::erase_if(Table, [&](const stencilc_hyperplane &H) {
      return !isParallelAlong(P, tiling::firstAxisOf(H));
    });
    D.ExchangeTilings.push_back(
        {maskOf(BoundaryStages), static_cast<int>(Table.size()), Table.data()});
  }
  D.Mpi->exchange_buffers = D.ExchangeBuffers.data();
  D.Mpi->idle_stages = maskOf(Schedule.IdleStages);
  D.Mpi->tiling_count = D.ExchangeTilings.size();
  D.Mpi->tilings = D.ExchangeTilings.data();
}

static void describeMpi(const Plan &P, Descriptor &D) {
  const Region &R = P.Region;
  for (const Exchange &Call : R.Exchanges)
    D.ExchangePlaces.push_back(Call.Place);
  stencilc_mpi &Mpi = D.Mpi.emplace();
  Mpi.parameter_count = R.Parameters.size();
  Mpi.host_access = static_cast<stencilc_host_access>(R.HostAccesses);
  Mpi.exchange_count = D.ExchangePlaces.size();
  Mpi.exchange_places = D.ExchangePlaces.data();
  if (P.Analyses->Exchanges)
    describeExchangeSchedule(P, *P.Analyses->Exchanges, D);
}

Descriptor::Descriptor(const Plan &P) {
  const ir::Region &R = P.Region;
  Region.file = R.Where.File.c_str();
  Region.line = R.Where.Line;
  Region.axes = R.Axes;
  Region.period = rotationPeriod(R);
  Region.vector_bytes = runtime::thisMachine().VectorBytes;
  if (P.Asked.Mpi || !R.Exchanges.empty())
    describeMpi(P, *this);
  describeBuffers(R, *this);
  describeReductions(P, *this);
  describeControl(R, *this);
  describeStrategies(P, *this);
  for (int Number = 0; Number < std::ssize(R.Stages); ++Number) {
    Stages.push_back(describeStage(P, Number));
    describeRest(R, R.Stages[Number], *this);
    describeVariants(P, Number, *this);
    describeAccesses(P.Analyses->Divisions.Inverted.Stages[Number], Number,
                     *this);
    Region.sets_errno |= errorsUnder(expressionsOf(R.Stages[Number])) != 0;
  }
  for (const FusedLoop &Loop : P.Analyses->FusedLoops)
    describeFusedLoop(Loop, *this);
  Region.stage_count = Stages.size();
  Region.stages = Stages.data();
  Region.variant_count = Variants.size();
  Region.variants = Variants.data();
  Region.buffer_count = Buffers.size();
  Region.buffers = Buffers.data();
  Region.accesses.count = Accesses.size();
  Region.accesses.table = Accesses.data();
  Region.accesses.value_count = AccessValues.size();
  Region.reduction_count = Reductions.size();
  Region.reductions = Reductions.data();
  if (const std::optional<plan::Packing> &Packed = P.Analyses->Packed) {
    PackedStep = std::make_unique<Descriptor>(Packed->Step);
    Packing = {PackedStep->Region, Packed->Buffers.data(), Packed->IsFused,
               Packed->InterleavedBytes, nullptr};
    Region.packing = &Packing;
  }
}

tiling::IterationSpace spaceOnGrid(const Plan &P, const Descriptor &D,
                                   const std::vector<int64_t> &Extents) {
  stencilc_box Grid = {{0, 0, 0}, {1, 1, 1}};
  std::copy_n(Extents.begin(), P.Region.Axes, Grid.hi);
  std::vector<stencilc_box> Domains;
  for (const Stage &S : P.Region.Stages) {
    stencilc_box &Domain = Domains.emplace_back(Grid);
    for (int Axis = 0; Axis < P.Region.Axes; ++Axis) {
      const auto &[Lo, Hi] = S.Domain[Axis];
      if (S.Points || (Lo.PerStep == Hi.PerStep &&
                       constantDifference(Hi.Start, Lo.Start) == 1))
        Domain.hi[Axis] = 1;
    }
  }
  return runtime::previewSpace(D.Region, Grid, std::move(Domains));
}

} // namespace stencilc::plan
