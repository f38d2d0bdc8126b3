#include "core/Run.h"

#include "core/Effects.h"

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

double pointsIn(const Run &R, int Stage, Int Step) {
  return R.stages()[Stage].locate ? static_cast<double>(R.Points[Stage].size())
                                  : pointsIn(domainAt(R, Stage, Step));
}

void bindRegion(Run &R, const stencilc_region &Region) {
  R.Region = &Region;
  R.Kernels = selectKernels(Region);
  for (const stencilc_access &A : R.accesses())
    for (int Axis = 0; Axis < Region.axes && Region.buffers[A.buffer].written;
         ++Axis)
      R.Radius[Axis] =
          std::max<Int>(R.Radius[Axis], std::abs(A.at[Axis].offset));
  static const int NoShifts[STENCILC_MAX_STAGES] = {};
  for (stencilc_hyperplane H :
       std::span(Region.tiling.hyperplanes, Region.tiling.hyperplane_count)) {
    H.shifts = H.shifts ? H.shifts : NoShifts;
    for (int &Divisor : H.divisor)
      Divisor = std::max(Divisor, 1);
    const int *N = H.per_axis, Axis = N[0] ? 0 : N[1] ? 1 : 2;
    if (N[0] && N[1])
      R.Oblique[2 * (N[0] != N[1]) + (N[0] < 0)] = H;
    else
      (N[Axis] > 0 ? R.Rising : R.Falling)[Axis] = H;
  }
}

/// Finds each buffer's array in every phase of the rotation.
static void bindArrays(Run &R) {
  const stencilc_region &Region = *R.Region;
  const int Count = Region.buffer_count;
  R.Arrays.assign(static_cast<size_t>(Region.period) * Count, {});
  Region.layout(&R.Block, R.Arrays.data());
  for (int Phase = 1; Phase < Region.period; ++Phase)
    for (int Buffer = 0; Buffer < Count; ++Buffer)
      R.Arrays[Phase * Count + Buffer] =
          R.Arrays[(Phase - 1) * Count + successorOf(Region, Buffer)];
  R.Block.arrays = R.Arrays.data();
  R.AccessValues.resize(Region.accesses.value_count);
  if (Region.accesses.evaluate)
    Region.accesses.evaluate(&R.Block, R.AccessValues.data());
}

void bindDomains(Run &R, std::span<const Box> Bounds) {
  R.Domains.assign(Bounds.begin(), Bounds.end());
  R.Points.resize(Bounds.size());
  R.Block.domains = R.Domains.data();
  bindArrays(R);
  for (size_t Stage = 0; Stage < Bounds.size(); ++Stage) {
    const stencilc_stage &S = R.stages()[Stage];
    if (!S.locate)
      continue;
    std::vector<SparsePoint> &Points = R.Points[Stage];
    Points.resize(std::max(0LL, Bounds[Stage].hi[0]));
    R.Domains[Stage] = {};
    for (Int Item = 0; Item < std::ssize(Points); ++Item) {
      Points[Item] = {.Item = Item};
      S.locate(&R.Block, Item, Points[Item].At.data());
      R.Domains[Stage] = hullOf(R.Domains[Stage], boxOf(Points[Item]));
    }
    if (S.parallel_axes & 1)
      std::ranges::sort(Points, {}, [](const SparsePoint &Point) {
        return std::pair(Point.At[0], Point.Item);
      });
  }
}

Box sweptHull(const Run &R, int Stage, Int Steps) {
  const stencilc_stage &S = R.stages()[Stage];
  if (!moves(S))
    return R.Domains[Stage];
  // Each extent is linear in the step, so the stage has points in one interval.
  Int First = 0, Last = Steps - 1;
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    const Int Growth = S.hi_per_step[Axis] - S.lo_per_step[Axis];
    const Int Spare = extentOf(R.Domains[Stage], Axis) - 1;
    if (Growth > 0)
      First = std::max(First, ceilDiv(-Spare, Growth));
    else if (Growth < 0)
      Last = std::min(Last, floorDiv(Spare, -Growth));
  }
  if (First > Last)
    return {};
  return hullOf(domainAt(R, Stage, First), domainAt(R, Stage, Last));
}

/// The footprint of a buffer that no stage accesses: empty along its axes.
static Box initialFootprint(const Run &R, const stencilc_buffer &Buffer) {
  Box Footprint{};
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Footprint.hi[Axis] = !(Buffer.axes >> Axis & 1);
  if (Buffer.indexing != STENCILC_BY_POINT)
    Footprint.hi[0] = R.valueOf(Buffer.table_bytes);
  return Footprint;
}

void bindFootprints(Run &R, Int Steps) {
  const stencilc_region &Region = *R.Region;
  std::array<Box, STENCILC_MAX_STAGES> Hulls;
  R.Hull = {};
  for (int Stage = 0; Stage < Region.stage_count; ++Stage) {
    Hulls[Stage] = sweptHull(R, Stage, Steps);
    if (isEmpty(Hulls[Stage]))
      Hulls[Stage] = {};
    R.Hull = hullOf(R.Hull, Hulls[Stage]);
  }
  R.Reach.resize(Region.buffer_count);
  for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer)
    R.Reach[Buffer] = initialFootprint(R, Region.buffers[Buffer]);
  for (const stencilc_access &A : R.accesses())
    for (int Axis = 0; Axis < Region.axes; ++Axis) {
      const Range Points = rangeOf(Hulls[A.stage], Axis);
      if (!(Region.buffers[A.buffer].axes >> Axis & 1) || Points.empty())
        continue;
      const stencilc_index &At = A.at[Axis];
      const Range Elements = At.rule == STENCILC_PLAIN
                                 ? Points + At.offset
                                 : imageOf(R.resolve(At), Points);
      Box &Footprint = R.Reach[A.buffer];
      setRange(Footprint, Axis, hullOf(rangeOf(Footprint, Axis), Elements));
    }
  // Buffers that are swapped share their storage, and so their footprint.
  for (int Phase = 1; Phase < Region.period; ++Phase)
    for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer)
      R.Reach[Buffer] =
          hullOf(R.Reach[Buffer], R.Reach[successorOf(Region, Buffer)]);
}

bool facesHold(const Run &R) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (const int Least = R.Region->tiling.least_period[Axis];
        Least && (extentOf(R.Rings, Axis) < Least ||
                  R.Hull.lo[Axis] < R.Rings.lo[Axis] ||
                  R.Hull.hi[Axis] > R.Rings.hi[Axis]))
      return false;
  return true;
}

static thread_local Effects LastInKernel;

// NOLINTNEXTLINE(readability-identifier-naming): the name is the C header's.
extern "C" void stencilc_note_errno(Int outer, Int middle, Int inner) {
  LastInKernel.merge(
      {.Errno = std::exchange(errno, 0), .When = {0, 0, outer, middle, inner}});
}

static void call(const Run &R, const stencilc_block &Block, int Stage,
                 stencilc_kernel *Kernel, const stencilc_work &Work) {
  if (!R.Region->sets_errno)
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

void runKernel(const Run &R, const stencilc_block &Block,
               const stencilc_variant &Variant, const stencilc_work &Work) {
  const int Stage = Variant.first_stage;
  stencilc_kernel *const Kernel = Variant.kernel;
  const stencilc_stage &S = R.Region->stages[Stage];
  if (!S.locate)
    return call(R, Block, Stage, Kernel, Work);
  const std::vector<SparsePoint> &Points = R.Points[Stage];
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
      call(R, Block, Stage, Kernel, One);
  }
}

} // namespace stencilc::runtime
