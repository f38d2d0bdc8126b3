#include "mpi/BoundJob.h"

#include "mpi/Transport.h"

#include <sys/mman.h>

namespace stencilc::runtime::mpi {

constexpr Int Page = 4096, Line = 64;

/// The bytes that the axes from `Axis` on span: one table of pointers if `Axis`
/// indexes a table, and otherwise one row.
static Range spanFrom(Storage S, int Axis) {
  for (int Other = 0; Other < MaxAxes; ++Other)
    if (Other < Axis || (Axis < S.TableAxes && Other > Axis))
      S.Array.stride[Other] = 0;
  if (Axis < S.TableAxes)
    S.ElementSize = sizeof(stencilc_row);
  return S.span();
}

static Int bytesFrom(const Storage &S, int Axis) {
  const Int Own = spanFrom(S, Axis).size() + 2 * Line;
  return Axis < S.TableAxes
             ? Own + extentOf(S.Footprint, Axis) * bytesFrom(S, Axis + 1)
             : Own;
}

/// Lays out a table and its rows, or one row, from `Free` on. Returns its
/// origin.
char *ShadowAllocation::allocate(const Storage &Of, int Axis, char *&Free) {
  const Range Span = spanFrom(Of, Axis);
  char *Origin = Free - floorDiv(Span.Lo, Line) * Line;
  Free = Origin + ceilDiv(Span.Hi, Line) * Line;
  if (Axis == Of.TableAxes)
    return Origin - Of.RowOffset;
  for (Int Row = Of.Footprint.lo[Axis]; Row < Of.Footprint.hi[Axis]; ++Row)
    *reinterpret_cast<stencilc_row *>(Origin + Row * Of.Array.stride[Axis]) =
        allocate(Of, Axis + 1, Free);
  return Origin;
}

ShadowAllocation::ShadowAllocation(const Storage &Original)
    : Bytes(bytesFrom(Original, 0) + 2 * Page) {
  void *Mapped = mmap(nullptr, Bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Mapped == MAP_FAILED)
    fail("cannot reserve " + std::to_string(Bytes) +
         " bytes for another rank's array");
  char *Free = Start = static_cast<char *>(Mapped);
  Base = allocate(Original, 0, Free);
  if (!Original.TableAxes)
    Base += (reinterpret_cast<uintptr_t>(Original.Array.origin) -
             reinterpret_cast<uintptr_t>(Base)) %
            Page;
}

ShadowAllocation::~ShadowAllocation() { munmap(Start, Bytes); }

/// Gives a storage in a field new tables, which point into the field.
static std::shared_ptr<ShadowAllocation> shadowTables(Storage &S) {
  auto Tables = std::make_shared<ShadowAllocation>(S);
  S.Array.origin = Tables->base();
  S.forEachRow([&](char *&Entry, const Int *At) {
    Entry = S.Flat.origin - S.RowOffset;
    for (int Axis = 0; Axis < S.TableAxes; ++Axis)
      Entry += At[Axis] * S.Flat.stride[Axis];
  });
  return Tables;
}

BoundJob::BoundJob(const stencilc_region &Region, Job Own) : J(std::move(Own)) {
  bind(Region);
}

BoundJob::BoundJob(const stencilc_region &Region, Job Foreign,
                   ShadowAllocations Kept)
    : J(std::move(Foreign)), Memory(std::move(Kept)) {
  const std::vector<Storage> Originals = J.Storages;
  Memory.resize(Originals.size());
  for (size_t Number = 0; Number < Originals.size(); ++Number) {
    const int Container = J.containerOf(Number);
    if (isEmpty(Originals[Container].Footprint))
      continue;
    if (!Memory[Container])
      Memory[Container] =
          std::make_shared<ShadowAllocation>(Originals[Container]);
    Storage &S = J.Storages[Number];
    if (S.Within < 0) {
      S.Array.origin = Memory[Number]->base();
      continue;
    }
    S.Flat.origin = Memory[Container]->base() +
                    (S.Flat.origin - Originals[Container].Array.origin);
    if (S.TableAxes)
      Memory[Number] = shadowTables(S);
    else
      S.Array = S.Flat;
  }
  bind(Region);
}

void BoundJob::bind(const stencilc_region &Region) {
  bindRegion(Inst, Region);
  Inst.Scratch.reserve(Inst.Kernels.ScratchBytes, Region.threads.max_threads());
  Inst.Space.Domains = J.Domains;
  Inst.Points = J.Points;
  for (const std::vector<int> &Phase : J.Rotation)
    for (const int Number : Phase)
      Inst.Arrays.push_back(J.Storages[Number].Array);
  Inst.Block = {J.Parameters.data(), Inst.Arrays.data(),
                Inst.Space.Domains.data(), J.Carried.data(), 0};
}

Box BoundJob::domainAt(int Stage, Int Step) const {
  return isEmpty(J.Hulls[Stage]) ? Box{} : Inst.Space.domainAt(Stage, Step);
}

void runStage(const Instance &Inst, int Stage, Int Step, int Axis, Range Rows,
              SweepShape Shape, stencilc_value *Reduced,
              const StageKernels &Kernels) {
  constexpr double PointsForThread = 4096;
  const Box Points = clipped(Inst.Space.domainAt(Stage, Step), Axis, Rows);
  if (isEmpty(Points))
    return;
  Shape.Threads =
      std::clamp<double>(pointsIn(Points) / PointsForThread, 1, Shape.Threads);
  if (Box Deciding; Reduced)
    reduceStage(Inst, Inst.Block, Shape, Step, Stage, Points, Kernels, Reduced,
                Deciding);
  else
    sweepStage(Inst, Inst.Block, Shape, Step, Stage, Points);
}

} // namespace stencilc::runtime::mpi
