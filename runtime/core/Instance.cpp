#include "core/Instance.h"

#include "core/Effects.h"
#include "stencilc/packed.h"

#include <cerrno>
#include <utility>

namespace stencilc::runtime {

static Box boxOf(const SparsePoint &Point) {
  Box B{};
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    B.lo[Axis] = Point.At[Axis];
    B.hi[Axis] = Point.At[Axis] + 1;
  }
  return B;
}

static Int firstCoordinate(const SparsePoint &Point) { return Point.At[0]; }

bool moves(const stencilc_stage &S) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (S.lo_per_step[Axis] || S.hi_per_step[Axis])
      return true;
  return false;
}

double pointsIn(const Instance &Inst, int Stage, Int Step) {
  return Inst.stages()[Stage].locate
             ? static_cast<double>(Inst.Points[Stage].size())
             : pointsIn(Inst.Space.domainAt(Stage, Step));
}

static tiling::HyperplaneSet hyperplanesOf(const stencilc_region &Region) {
  const stencilc_tiling &Table = Region.tiling;
  const int *Least = Table.least_period;
  return {Region.axes,
          {Table.hyperplanes, static_cast<size_t>(Table.hyperplane_count)},
          {Least[0] > 0, Least[1] > 0, Least[2] > 0}};
}

static bool allowsTiling(const stencilc_region &Region,
                         const tiling::HyperplaneSet &Planes,
                         const Strategy &S) {
  return S.tilesTime() && !Region.tiling.excluded && !S.Check(Planes) &&
         (!S.Packs || Region.packing);
}

bool appliesTo(const stencilc_region &Region, const Strategy &S) {
  if (S.skipsSteps())
    return S.Method == STENCILC_FFT ? Region.fast_forward.by_fft
                                    : Region.fast_forward.by_chebyshev;
  return !S.tilesTime() || allowsChains(Region, S) ||
         allowsTiling(Region, hyperplanesOf(Region), S);
}

bool canRun(const Instance &Inst, const Strategy &S) {
  return &S == &tiling::Sweep ||
         (allowsTiling(*Inst.Region, Inst.Space.Hyperplanes, S) &&
          hyperplanesHold(Inst));
}

bool canRun(const Instance &Inst, const Configuration &C) {
  return C.Chained ? allowsChains(*Inst.Region, *C.Strategy)
                   : canRun(Inst, *C.Strategy);
}

bool hostRunsAfter(const Instance &Inst, Int Step,
                   const stencilc_value *Reduced) {
  const auto SyncPoint = Inst.Region->control.sync_point;
  const auto Stops = Inst.Region->convergence.stops;
  return (SyncPoint && SyncPoint(&Inst.Block, Step) >= 0) ||
         (Stops && Stops(&Inst.Block, Step, Reduced));
}

double packingLimit(const Instance &Inst) {
  double Bytes = 0;
  for (int Buffer = 0; Buffer < Inst.Region->buffer_count; ++Buffer)
    Bytes +=
        pointsIn(Inst.Footprints[Buffer]) * Inst.buffers()[Buffer].element_size;
  return Bytes / 2 + 64e6;
}

bool hasAbsentStage(const Instance &Inst) {
  for (int Stage = 0; Stage < Inst.Region->stage_count; ++Stage)
    if (Inst.stages()[Stage].optional && isEmpty(Inst.Space.Domains[Stage]))
      return true;
  return false;
}

bool growsWithTime(const Instance &Inst) {
  return !Inst.Space.Motion.empty() ||
         std::ranges::any_of(Inst.buffers(), &stencilc_buffer::by_step);
}

void bindRegion(Instance &Inst, const stencilc_region &Region) {
  Inst.Region = &Region;
  Inst.Kernels = selectKernels(Region);
  for (const stencilc_access &A : Inst.accesses())
    for (int Axis = 0; Axis < Region.axes && Region.buffers[A.buffer].written;
         ++Axis)
      Inst.Radius[Axis] =
          std::max<Int>(Inst.Radius[Axis], std::abs(A.at[Axis].offset));
  tiling::IterationSpace &Space = Inst.Space;
  Space.Hyperplanes = hyperplanesOf(Region);
  if (Region.packing)
    Space.InterleavedBytes = Region.packing->interleaved_bytes;
  for (int Stage = 0; Stage < Region.stage_count; ++Stage) {
    if (const stencilc_stage &S = Region.stages[Stage]; moves(S)) {
      Space.Motion.resize(Region.stage_count);
      std::ranges::copy(S.lo_per_step, Space.Motion[Stage].lo);
      std::ranges::copy(S.hi_per_step, Space.Motion[Stage].hi);
    }
    if (!Inst.update(Stage)) {
      Space.Omitted.resize(Region.stage_count);
      Space.Omitted[Stage] = true;
    }
  }
}

Instance instanceOn(const stencilc_region &Region,
                    const tiling::IterationSpace &Space) {
  Instance Inst;
  bindRegion(Inst, Region);
  Inst.Space = Space;
  Inst.Points.resize(Region.stage_count);
  for (const stencilc_buffer &Buffer : Inst.buffers()) {
    Box &Footprint = Inst.Footprints.emplace_back(Space.Hull);
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      if (!(Buffer.axes >> Axis & 1))
        setRange(Footprint, Axis, {0, 1});
  }
  return Inst;
}

/// Finds each buffer's array in every phase of the rotation.
static void bindArrays(Instance &Inst) {
  const stencilc_region &Region = *Inst.Region;
  const int Count = Region.buffer_count;
  Inst.Arrays.assign(static_cast<size_t>(Region.period) * Count, {});
  Region.layout(&Inst.Block, Inst.Arrays.data());
  for (int Phase = 1; Phase < Region.period; ++Phase)
    for (int Buffer = 0; Buffer < Count; ++Buffer)
      Inst.Arrays[Phase * Count + Buffer] =
          Inst.Arrays[(Phase - 1) * Count + successorOf(Region, Buffer)];
  Inst.Block.arrays = Inst.Arrays.data();
}

/// Whether rows ascend in memory, and lie further apart than kernels overrun
/// them. That is two vectors, whose lanes have at least four bytes.
static bool hasRoomToOverrun(const Instance &Inst) {
  const Int Overrun = 2LL * Inst.Region->vector_bytes / 4;
  const int Inner = Inst.Region->axes - 1;
  for (int Buffer = 0; Buffer < Inst.Region->buffer_count; ++Buffer)
    for (int Axis = 0; Axis < Inner; ++Axis)
      if (const stencilc_buffer &B = Inst.buffers()[Buffer];
          B.axes == (2U << Inner) - 1 && !B.table_axes &&
          Inst.Arrays[Buffer].stride[Axis] < Overrun * B.element_size)
        return false;
  return true;
}

void bindDomains(Instance &Inst, std::span<const Box> Bounds) {
  bindArrays(Inst);
  bindStages(Inst, Bounds);
  Inst.Work.place(Inst);
  Inst.MayOverrun = hasRoomToOverrun(Inst);
}

void bindStages(Instance &Inst, std::span<const Box> Bounds) {
  const stencilc_accesses &Accesses = Inst.Region->accesses;
  Inst.Space.Domains.assign(Bounds.begin(), Bounds.end());
  Inst.Points.resize(Bounds.size());
  Inst.Block.domains = Inst.Space.Domains.data();
  Inst.AccessValues.resize(Accesses.value_count);
  if (Accesses.evaluate)
    Accesses.evaluate(&Inst.Block, Inst.AccessValues.data());
  for (size_t Stage = 0; Stage < Bounds.size(); ++Stage) {
    const stencilc_stage &S = Inst.stages()[Stage];
    if (!S.locate)
      continue;
    std::vector<SparsePoint> &Points = Inst.Points[Stage];
    Points.resize(std::max(0LL, Bounds[Stage].hi[0]));
    Inst.Space.Domains[Stage] = {};
    for (Int Item = 0; Item < std::ssize(Points); ++Item) {
      Points[Item] = {.Item = Item};
      S.locate(&Inst.Block, Item, Points[Item].At.data());
      Inst.Space.Domains[Stage] =
          hullOf(Inst.Space.Domains[Stage], boxOf(Points[Item]));
    }
    if (S.parallel_axes & 1)
      std::ranges::sort(Points, {}, [](const SparsePoint &Point) {
        return std::pair(Point.At[0], Point.Item);
      });
  }
}

Box sweptHull(const Instance &Inst, int Stage, Int Steps) {
  const stencilc_stage &S = Inst.stages()[Stage];
  if (!moves(S))
    return Inst.Space.Domains[Stage];
  // Each extent is linear in the step, so the stage has points in one interval.
  Int First = 0, Last = Steps - 1;
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    const Int Growth = S.hi_per_step[Axis] - S.lo_per_step[Axis];
    const Int Spare = extentOf(Inst.Space.Domains[Stage], Axis) - 1;
    if (Growth > 0)
      First = std::max(First, ceilDiv(-Spare, Growth));
    else if (Growth < 0)
      Last = std::min(Last, floorDiv(Spare, -Growth));
  }
  if (First > Last)
    return {};
  return hullOf(Inst.Space.domainAt(Stage, First),
                Inst.Space.domainAt(Stage, Last));
}

/// The footprint of a buffer that no stage accesses: empty along its axes.
static Box initialFootprint(const Instance &Inst,
                            const stencilc_buffer &Buffer) {
  Box Footprint{};
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Footprint.hi[Axis] = !(Buffer.axes >> Axis & 1);
  if (Buffer.indexing != STENCILC_BY_POINT)
    Footprint.hi[0] = Inst.valueOf(Buffer.table_bytes);
  // A single element need not exist unless a stage that stores to it runs.
  if (Buffer.written && !Buffer.axes)
    Footprint.hi[0] = 0;
  return Footprint;
}

void bindFootprints(Instance &Inst, Int Steps) {
  const stencilc_region &Region = *Inst.Region;
  std::vector<Box> &Hulls = Inst.Hulls;
  Hulls.resize(Region.stage_count);
  Inst.Space.Hull = {};
  for (int Stage = 0; Stage < Region.stage_count; ++Stage) {
    Hulls[Stage] = sweptHull(Inst, Stage, Steps);
    if (isEmpty(Hulls[Stage]))
      Hulls[Stage] = {};
    Inst.Space.Hull = hullOf(Inst.Space.Hull, Hulls[Stage]);
  }
  Inst.Footprints.resize(Region.buffer_count);
  for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer)
    Inst.Footprints[Buffer] = initialFootprint(Inst, Region.buffers[Buffer]);
  for (const stencilc_access &A : Inst.accesses())
    if (const stencilc_buffer &B = Region.buffers[A.buffer];
        B.written && !B.axes && !isEmpty(Hulls[A.stage]))
      Inst.Footprints[A.buffer].hi[0] = 1;
  for (const stencilc_access &A : Inst.accesses())
    for (int Axis = 0; Axis < Region.axes; ++Axis) {
      const Range Points = rangeOf(Hulls[A.stage], Axis);
      if (!(Region.buffers[A.buffer].axes >> Axis & 1) || Points.empty())
        continue;
      const stencilc_index &At = A.at[Axis];
      const Range Elements = At.rule == STENCILC_PLAIN
                                 ? Points + At.offset
                                 : imageOf(Inst.resolve(At), Points);
      Box &Footprint = Inst.Footprints[A.buffer];
      setRange(Footprint, Axis, hullOf(rangeOf(Footprint, Axis), Elements));
    }
  // Buffers that are swapped share their storage, and so their footprint.
  for (int Phase = 1; Phase < Region.period; ++Phase)
    for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer)
      Inst.Footprints[Buffer] =
          hullOf(Inst.Footprints[Buffer],
                 Inst.Footprints[successorOf(Region, Buffer)]);
}

bool hyperplanesHold(const Instance &Inst) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (const int Least = Inst.Region->tiling.least_period[Axis];
        Least && (extentOf(Inst.Space.Periods, Axis) < Least ||
                  Inst.Space.Hull.lo[Axis] < Inst.Space.Periods.lo[Axis] ||
                  Inst.Space.Hull.hi[Axis] > Inst.Space.Periods.hi[Axis]))
      return false;
  return true;
}

static thread_local Effects LastInKernel;

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
extern "C" void stencilc_note_errno(Int outer, Int middle, Int inner) {
  LastInKernel.merge(
      {.Errno = std::exchange(errno, 0), .When = {0, 0, outer, middle, inner}});
}

static void call(const Instance &Inst, const stencilc_block &Block, int Stage,
                 stencilc_kernel *Kernel, const stencilc_work &Work) {
  if (!Inst.Region->sets_errno)
    return Kernel(&Block, &Work);
  errno = 0;
  Kernel(&Block, &Work);
  // A kernel that notes nothing has only one error to report.
  Effects Last = std::exchange(LastInKernel, {});
  Last.Errno = Last.Errno ? Last.Errno : errno;
  Last.When[0] = Work.step;
  Last.When[1] = Stage;
  raisedHere().merge(Last);
}

void runKernel(const Instance &Inst, const stencilc_block &Block,
               const stencilc_variant &Variant, const stencilc_work &Work) {
  const int Stage = Variant.first_stage;
  stencilc_kernel *const Kernel = Variant.kernel;
  const stencilc_stage &S = Inst.Region->stages[Stage];
  if (!S.locate)
    return call(Inst, Block, Stage, Kernel, Work);
  const std::vector<SparsePoint> &Points = Inst.Points[Stage];
  auto Next = Points.begin(), End = Points.end();
  if (S.parallel_axes & 1) {
    Next =
        std::ranges::lower_bound(Points, Work.box.lo[0], {}, firstCoordinate);
    End = std::ranges::lower_bound(Points, Work.box.hi[0], {}, firstCoordinate);
  }
  for (; Next != End; ++Next) {
    stencilc_work One = {Work.step, boxOf(*Next), Next->Item, Work.reduced,
                         Work.scratch};
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      clip(One.box, Axis, Work.box.lo[Axis], Work.box.hi[Axis]);
    if (!isEmpty(One.box))
      call(Inst, Block, Stage, Kernel, One);
  }
}

} // namespace stencilc::runtime
