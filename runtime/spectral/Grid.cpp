#include "spectral/Grid.h"

#include "spectral/Vector.h"

#include <cstring>
#include <mutex>
#include <sys/mman.h>

namespace stencilc::spectral {

Field importField(const Problem &P, const stencilc_field &Given) {
  const bool IsFloat = Given.element_size == sizeof(float);
  if (!Given.base || (!IsFloat && Given.element_size != sizeof(double)) ||
      Given.table_axes < 0 || P.FirstAxis + Given.table_axes >= Rank)
    throw Declined{STENCILC_INVALID};
  Field F{.Base = static_cast<char *>(Given.base),
          .Origin = P.Origin,
          .FirstAxis = P.FirstAxis,
          .TableAxes = Given.table_axes,
          .RowOffset = Given.row_offset,
          .IsFloat = IsFloat};
  for (int Axis = P.FirstAxis; Axis < Rank; ++Axis)
    F.Stride[Axis] = Given.stride[Axis - P.FirstAxis];
  return F;
}

stencilc_field exportField(const Problem &P, const Field &F) {
  stencilc_field Out{};
  // The user's point 0 may lie outside the array, where pointer arithmetic is
  // undefined, so the address is computed as an integer.
  auto Base = reinterpret_cast<uintptr_t>(F.address({}));
  for (int Axis = P.FirstAxis; Axis < Rank; ++Axis) {
    Out.stride[Axis - P.FirstAxis] = F.Stride[Axis];
    Base -= P.Origin[Axis] * F.Stride[Axis];
  }
  Out.base =
      reinterpret_cast<void *>(Base); // NOLINT(performance-no-int-to-ptr)
  Out.element_size = F.IsFloat ? sizeof(float) : sizeof(double);
  return Out;
}

/// Widens `Bounds` to include the values, and returns whether all are finite.
STENCILC_MULTIVERSIONED static bool widen(Range &Bounds, const double *Values,
                                          int64_t Count) {
  // x * 0 is NaN just if x is not finite.
  VectorValue NanIfNotFinite{}, Least = NanIfNotFinite + Bounds.Lo,
                                Most = NanIfNotFinite + Bounds.Hi;
  int64_t At = 0;
  for (; At + VectorLanes <= Count; At += VectorLanes) {
    const VectorValue Next = vectorAt(Values + At);
    Least = Next < Least ? Next : Least;
    Most = Next > Most ? Next : Most;
    NanIfNotFinite += Next * 0;
  }
  bool Finite = true;
  for (int Lane = 0; Lane < VectorLanes; ++Lane) {
    Bounds.add(Range{Least[Lane], Most[Lane]});
    Finite = Finite && NanIfNotFinite[Lane] == 0;
  }
  for (; At < Count; ++At) {
    Bounds.add(Range{Values[At], Values[At]});
    Finite = Finite && std::isfinite(Values[At]);
  }
  return Finite;
}

void Range::add(const double *Values, int64_t Count) {
  if (!widen(*this, Values, Count))
    throw Declined{STENCILC_NOT_FINITE};
}

Grid::Grid(const Point &Extent) : Extent(Extent) {
  // Faulting in small pages would cost as much as a transform.
  constexpr size_t HugePage = 2 << 20, CacheLine = 64;
  const size_t Bytes = size() * sizeof(double);
  void *Memory = nullptr;
  if (posix_memalign(&Memory, Bytes >= HugePage ? HugePage : CacheLine,
                     Bytes + 1))
    throw std::bad_alloc();
  if (Bytes >= HugePage)
    madvise(Memory, Bytes, MADV_HUGEPAGE);
  Cells.reset(static_cast<double *>(Memory));
}

Grid Grid::zeros(const Point &Extent) {
  Grid Result(Extent);
  std::fill_n(Result.data(), Result.size(), 0.0);
  return Result;
}

Field Grid::view(const Point &Origin) const {
  Field F{.Base = reinterpret_cast<char *>(data()), .Origin = Origin};
  for (int Axis = 0; Axis < Rank; ++Axis)
    F.Stride[Axis] = strides()[Axis] * sizeof(double);
  return F;
}

void readSegment(const Field &From, const Segment &S, double *To) {
  const char *First = From.address(S.Start);
  if (!From.IsFloat && From.Stride[2] == sizeof(double))
    std::memcpy(To, First, S.Length * sizeof(double));
  else
    for (int64_t At = 0; At < S.Length; ++At)
      To[At] = From.read(First + At * From.Stride[2]);
}

Range fillGrid(const ThreadTeam &Team, const Grid &To,
               const std::function<void(const Segment &, double *)> &Fill) {
  const Segments All(To.extent());
  Range Total;
  std::mutex Lock;
  runInParallel(Team, All.count(), All.length(), [&](WorkQueue &Queue) {
    Range Local;
    Queue.forEach([&](int64_t Number) {
      const Segment S = All[Number];
      Fill(S, &To[S.Start]);
      Local.add(&To[S.Start], S.Length);
    });
    const std::lock_guard Guard(Lock);
    Total.add(Local);
  });
  return Total;
}

Range load(const ThreadTeam &Team, const Field &From, const Grid &To) {
  return fillGrid(Team, To, [&](const Segment &S, double *Cells) {
    readSegment(From, S, Cells);
  });
}

Range rangeOf(const ThreadTeam &Team, const Grid &Cells) {
  return fillGrid(Team, Cells, [](const Segment &, double *) {});
}

void store(const ThreadTeam &Team, const Grid &From, const Field &To,
           const Range &Bounds) {
  forEachSegment(Team, From.extent(), [&](const Segment &S) {
    const Field Out = To;
    const Range Within = Bounds;
    char *First = Out.address(S.Start);
    const double *Cells = &From[S.Start];
    for (int64_t At = 0; At < S.Length; ++At)
      Out.write(First + At * Out.Stride[2],
                std::min(std::max(Cells[At], Within.Lo), Within.Hi));
  });
}

void readSource(const Problem &P, void *Context, const Segment &S, double *To) {
  auto X = exportPoint(P, S.Start);
  for (int64_t At = 0; At < S.Length; ++At, ++X[Rank - 1 - P.FirstAxis])
    To[At] = P.Source + (P.SourceAt ? P.SourceAt(Context, X.data()) : 0);
}

Range loadSource(const Problem &P, void *Context, const Grid &To) {
  return fillGrid(P.Team, To, [&](const Segment &S, double *Cells) {
    readSource(P, Context, S, Cells);
  });
}

} // namespace stencilc::spectral
