#include "mpi/Job.h"

#include "core/Storage.h"

#include <cstdint>
#include <unistd.h>

namespace stencilc::runtime::mpi {

char *Storage::addressOf(Int Level, Int Item, const Int *At) const {
  char *Place =
      Array.origin + Level * Array.step_stride + Item * Array.item_stride;
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    Place += At[Axis] * Array.stride[Axis];
    if (Axis < TableAxes)
      Place = *reinterpret_cast<stencilc_row *>(Place) +
              (Axis + 1 == TableAxes ? RowOffset : 0);
  }
  return Place;
}

void Storage::forEachRow(
    const std::function<void(char *&, const Int *)> &Callback) const {
  std::array<Int, MaxAxes> At;
  std::ranges::copy(Footprint.lo, At.begin());
  const std::function<void(char *, int)> Descend = [&](char *Table, int Axis) {
    for (At[Axis] = Footprint.lo[Axis]; At[Axis] < Footprint.hi[Axis];
         ++At[Axis]) {
      stencilc_row &Entry = *reinterpret_cast<stencilc_row *>(
          Table + At[Axis] * Array.stride[Axis]);
      Axis + 1 < TableAxes ? Descend(Entry, Axis + 1)
                           : Callback(Entry, At.data());
    }
  };
  Descend(Array.origin, 0);
}

Range Storage::span() const {
  Range Bytes = {0, ElementSize};
  auto Extend = [&](Int Stride, Range Over) {
    Bytes.Lo += std::min(Stride * Over.Lo, Stride * (Over.Hi - 1));
    Bytes.Hi += std::max(Stride * Over.Lo, Stride * (Over.Hi - 1));
  };
  Extend(Array.step_stride, Levels);
  Extend(Array.item_stride, {0, Items});
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    Extend(Array.stride[Axis], rangeOf(Footprint, Axis));
  return Bytes;
}

/// Shrinks the footprint of a lookup table or a scalar to the memory that is
/// mapped. Returns false for a grid that is not mapped at both ends.
static bool fitToMemory(Storage &S, bool IsTable) {
  if (isEmpty(S.Footprint) || S.TableAxes)
    return true;
  const Range Bytes = S.span();
  if (IsTable) {
    const Int Page = getpagesize();
    Int End = 0;
    while (End < Bytes.Hi && isReadable(S.Array.origin + End))
      End += Page - reinterpret_cast<uintptr_t>(S.Array.origin + End) % Page;
    clip(S.Footprint, 0, 0, End);
    return true;
  }
  if (isReadable(S.Array.origin + Bytes.Lo) &&
      isReadable(S.Array.origin + Bytes.Hi - 1))
    return true;
  S.Footprint = {};
  return Bytes.size() == S.ElementSize;
}

static Storage describeStorage(const Instance &Inst, int Buffer, Int Steps) {
  const stencilc_buffer &B = Inst.Region->buffers[Buffer];
  Storage S{.Array = Inst.Arrays[Buffer],
            .ElementSize = B.element_size,
            .TableAxes = B.table_axes,
            .RowOffset = Inst.Arrays[Buffer].row_offset,
            .Footprint = Inst.Footprints[Buffer],
            .StepOffsets = {}};
  if (B.by_step) {
    S.StepOffsets = {B.step_lo, B.step_hi + 1};
    S.Levels = {B.step_lo, Steps + B.step_hi};
  }
  for (int Stage = 0, List = 0; Stage < Inst.Region->stage_count; ++Stage)
    if (Inst.stages()[Stage].locate && B.list_stages >> List++ & 1) {
      S.Items = std::max<Int>(S.ListStage < 0 ? 0 : S.Items,
                              std::ssize(Inst.Points[Stage]));
      S.ListStage = Stage;
    }
  if (S.Items == 0)
    S.Footprint = {};
  return S;
}

static void listAccesses(const Instance &Inst, Int Steps, Job &J) {
  J.Hulls.resize(Inst.Space.Domains.size());
  for (const stencilc_access &A : Inst.accesses()) {
    if (A.condition && !Inst.valueOf({0, A.condition}))
      continue;
    J.Hulls[A.stage] = sweptHull(Inst, A.stage, Steps);
    if (!isEmpty(J.Hulls[A.stage]))
      J.Accesses.push_back({A.stage,
                            A.buffer,
                            A.kind == STENCILC_STORE,
                            A.step_offset,
                            {Inst.resolve(A.at[0]), Inst.resolve(A.at[1]),
                             Inst.resolve(A.at[2])}});
  }
}

static void noteStore(const Job &J, const Access &A, Storage &S) {
  Box Stored = S.Footprint;
  for (int Axis = 0; Axis < MaxAxes; ++Axis)
    if (S.Array.stride[Axis])
      Stored = clipped(Stored, Axis,
                       rangeOf(J.Hulls[A.Stage], Axis) + A.At[Axis].Offset);
  S.Written = hullOf(S.Written, Stored);
  if (!S.HasRows)
    S.Row = J.Hulls[A.Stage].lo[J.Axis];
}

/// Whether each element of a written storage without rows is accessed from one
/// row only, so that it has a single owner.
static bool staysInItsRow(const Job &J, const Access &A, const Storage &S) {
  if (S.HasRows || !S.isWritten())
    return true;
  return S.ListStage >= 0
             ? A.Stage == S.ListStage
             : rangeOf(J.Hulls[A.Stage], J.Axis) == Range{S.Row, S.Row + 1};
}

const char *describeJob(const Instance &Inst, Int Steps, int Axis, Job &J) {
  const stencilc_region &Region = *Inst.Region;
  const stencilc_mpi &Mpi = *Region.mpi;
  J = {.Id = Region.id,
       .Axis = Axis,
       .Parameters = {Inst.Block.parameters,
                      Inst.Block.parameters + Mpi.parameter_count},
       .Carried = Inst.Carried,
       .Domains = Inst.Space.Domains,
       .Points = Inst.Points};
  listAccesses(Inst, Steps, J);
  J.Rotation.resize(Region.period);
  for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer) {
    const stencilc_indexing Indexing = Region.buffers[Buffer].indexing;
    Storage &S = J.Storages.emplace_back(describeStorage(Inst, Buffer, Steps));
    S.HasRows = Indexing == STENCILC_BY_POINT && S.Array.stride[Axis];
    if (Indexing == STENCILC_BY_VALUE_UNBOUNDED)
      return "table-size";
    if (Region.buffers[Buffer].step_table ||
        (S.TableAxes && (S.Array.step_stride || S.Array.item_stride)))
      return "storage";
    if (!fitToMemory(S, Indexing == STENCILC_BY_VALUE))
      return "storage";
    int Holder = Buffer;
    for (std::vector<int> &Phase : J.Rotation) {
      Phase.push_back(Holder);
      Holder = successorOf(Region, Holder);
    }
  }
  for (const Access &A : J.Accesses)
    for (int Phase = 0; Phase < Region.period && A.Stores; ++Phase)
      noteStore(J, A, J.Storages[J.storageOf(A.Buffer, Phase)]);
  for (const Access &A : J.Accesses)
    if (!staysInItsRow(J, A, J.Storages[A.Buffer]))
      return "shared-element";
  return nullptr;
}

template <typename T>
static bool sameBytes(const std::vector<T> &A, const std::vector<T> &B) {
  return std::ranges::equal(std::as_bytes(std::span(A)),
                            std::as_bytes(std::span(B)));
}

bool haveSameShape(const Job &A, const Job &B) {
  return A.Axis == B.Axis && sameBytes(A.Hulls, B.Hulls) &&
         sameBytes(A.Accesses, B.Accesses) &&
         std::ranges::equal(A.Points, B.Points, sameBytes<SparsePoint>);
}

Int radiusOf(const Job &J) {
  Int Radius = 0;
  for (const Access &A : J.Accesses)
    if (J.Storages[J.containerOf(A.Buffer)].isWritten()) {
      const Range Apart =
          displacementOf(A.At[J.Axis], rangeOf(J.Hulls[A.Stage], J.Axis));
      Radius = std::max({Radius, -Apart.Lo, Apart.Hi - 1});
    }
  return Radius;
}

} // namespace stencilc::runtime::mpi
