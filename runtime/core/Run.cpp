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

void bindDomains(Run &R, std::span<const Box> Bounds) {
  R.Domains.assign(Bounds.begin(), Bounds.end());
  R.Points.resize(Bounds.size());
  R.Block.domains = R.Domains.data();
  // Lists of points, and the control, need the arrays' places but no reach.
  bindArrays(R, 0);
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

void bindArrays(Run &R, Int Steps) {
  const stencilc_region &Region = *R.Region;
  std::array<Box, STENCILC_MAX_STAGES> Hulls;
  R.Hull = {};
  for (int Stage = 0; Stage < Region.stage_count; ++Stage) {
    Hulls[Stage] = Steps ? sweptHull(R, Stage, Steps) : Box{};
    if (isEmpty(Hulls[Stage]))
      Hulls[Stage] = {};
    R.Hull = hullOf(R.Hull, Hulls[Stage]);
  }
  const int Count = Region.buffer_count;
  R.Arrays.assign(static_cast<size_t>(Region.period) * Count, {});
  R.Reach.assign(Count, {});
  Region.layout(&R.Block, Hulls.data(), R.Arrays.data(), R.Reach.data());
  for (int Phase = 1; Phase < Region.period; ++Phase)
    for (int Buffer = 0; Buffer < Count; ++Buffer) {
      const int Next = Region.buffers[Buffer].successor;
      R.Arrays[Phase * Count + Buffer] = R.Arrays[(Phase - 1) * Count + Next];
      R.Reach[Buffer] = hullOf(R.Reach[Buffer], R.Reach[Next]);
    }
  R.Block.arrays = R.Arrays.data();
}

bool facesHold(const Run &R) {
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (const int Least = R.Region->least_ring[Axis];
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

void runKernel(const Run &R, const stencilc_block &Block, int Stage,
               stencilc_kernel *Kernel, const stencilc_work &Work) {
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
    stencilc_work One = {Work.step, boxOf(*Next), Next->Item, Work.reduced};
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      clip(One.box, Axis, Work.box.lo[Axis], Work.box.hi[Axis]);
    if (!isEmpty(One.box))
      call(R, Block, Stage, Kernel, One);
  }
}

} // namespace stencilc::runtime
