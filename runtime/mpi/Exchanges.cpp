#include "mpi/Exchanges.h"

#include <optional>

namespace stencilc::runtime::mpi {

std::vector<Operation> operationsOf(const stencilc_region &Region) {
  const stencilc_mpi &S = *Region.mpi;
  std::vector<Operation> All;
  for (int Stage = 0, Next = 0; Stage <= Region.stage_count; ++Stage) {
    while (Next < S.exchange_count && S.exchange_places[Next] == Stage)
      All.push_back({-1, Next++});
    if (Stage < Region.stage_count)
      All.push_back({Stage});
  }
  return All;
}

/// The field as an array of cells, in the coordinates of a storage in it. A
/// cell is the step of the last axis: an element, or a struct of them.
static std::optional<Storage> fieldAround(const Storage &Inside, int Axes,
                                          const stencilc_exchange &Call,
                                          Int Rows) {
  if (!Inside.HasRows || Inside.Array.step_stride || Inside.Array.item_stride ||
      Inside.Array.stride[0] != Call.row_bytes)
    return std::nullopt;
  Storage Field{
      .Array = Inside.Array, .Reach = Inside.Reach, .StepOffsets = {}};
  Field.Array.origin = static_cast<char *>(Call.field);
  Field.HasRows = 1;
  Int Rest = Inside.addressOf(0, 0, Inside.Reach.lo) - Field.Array.origin;
  Int Whole = Rows * Call.row_bytes;
  for (int Axis = 0; Axis < Axes; ++Axis) {
    const Int Stride = Inside.Array.stride[Axis];
    if (Stride <= 0 || Whole % Stride || Rest < 0)
      return std::nullopt;
    Field.Reach.lo[Axis] -= Rest / Stride;
    Field.Reach.hi[Axis] = Field.Reach.lo[Axis] + Whole / Stride;
    Field.Array.origin -= Field.Reach.lo[Axis] * Stride;
    if (Field.Reach.hi[Axis] < Inside.Reach.hi[Axis])
      return std::nullopt;
    Rest %= Stride;
    Whole = Stride;
  }
  Field.ElementSize = Whole;
  Field.Written = Field.Reach;
  return Rest + Inside.ElementSize <= Whole ? std::optional(Field)
                                            : std::nullopt;
}

static Range addressesOf(const Storage &S) {
  return S.span() + reinterpret_cast<intptr_t>(S.Array.origin);
}

static bool meets(const Storage &S, Range Bytes) {
  if (!S.TableAxes)
    return !(addressesOf(S) & Bytes).empty();
  bool Met = false;
  S.forEachRow([&](char *&, const Int *At) {
    Met |= Bytes.holds(reinterpret_cast<intptr_t>(S.addressOf(0, 0, At)));
  });
  return Met;
}

/// The same elements without tables, if the rows are evenly spaced.
static std::optional<Storage> flattened(const Storage &S) {
  if (!S.TableAxes)
    return S;
  Storage Flat = S;
  Flat.TableAxes = Flat.RowOffset = 0;
  char *First = Flat.Array.origin = S.addressOf(0, 0, S.Reach.lo);
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    const Box Next = shifted(S.Reach, Axis, extentOf(S.Reach, Axis) > 1);
    if (Axis < S.TableAxes)
      Flat.Array.stride[Axis] = S.addressOf(0, 0, Next.lo) - First;
    Flat.Array.origin -= S.Reach.lo[Axis] * Flat.Array.stride[Axis];
  }
  bool Even = true;
  S.forEachRow([&](char *&, const Int *At) {
    Even &= S.addressOf(0, 0, At) == Flat.addressOf(0, 0, At);
  });
  return Even ? std::optional(Flat) : std::nullopt;
}

/// The number of the field's storage, or -1 if it cannot have one.
static int addField(const stencilc_region &Region,
                    const stencilc_exchange &Call, Int Rows, Job &J) {
  const Range Bytes =
      Range{0, Rows * Call.row_bytes} + reinterpret_cast<intptr_t>(Call.field);
  for (int Known = Region.buffer_count; Known < std::ssize(J.Storages); ++Known)
    if (const Range Other = addressesOf(J.Storages[Known]);
        !(Other & Bytes).empty())
      return Other == Bytes ? Known : -1;
  std::optional<Storage> Field;
  for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer) {
    Storage &S = J.Storages[Buffer];
    if (isEmpty(S.Reach) || !meets(S, Bytes))
      continue;
    const std::optional<Storage> Flat = flattened(S);
    const std::optional<Storage> Seen =
        Flat ? fieldAround(*Flat, Region.axes, Call, Rows) : std::nullopt;
    if (!Seen || (Field && *Field != *Seen))
      return -1;
    Field = Seen;
    S.Flat = Flat->Array;
    S.Within = J.Storages.size();
  }
  if (!Field)
    return -1;
  J.Storages.push_back(*Field);
  return J.Storages.size() - 1;
}

bool findFields(const Instance &Inst, Int Steps, const stencilc_slab &Slab,
                Job &J, Fields &Found) {
  const stencilc_region &Region = *Inst.Region;
  const int Count = Region.mpi->exchange_count;
  using Calls = std::array<stencilc_exchange, STENCILC_MAX_EXCHANGES>;
  std::vector<Calls> First(Region.period);
  for (Int Step = 0; Step < Steps; ++Step) {
    Calls Made;
    Region.mpi->exchanges(&Inst.Block, Step, Made.data());
    Calls &Before = First[Step % Region.period];
    if (Step < Region.period)
      Before = Made;
    else if (std::memcmp(Made.data(), Before.data(), Count * sizeof Made[0]) !=
             0)
      return false;
  }
  for (const Calls &Made : First) {
    std::vector<int> &Phase = Found.Exchanged.emplace_back(Count, -1);
    for (int Number = 0; Number < Count; ++Number) {
      if (!Made[Number].field)
        continue;
      Phase[Number] =
          addField(Region, Made[Number], Slab.Rows + 2 * Slab.Halo, J);
      if (Phase[Number] < 0)
        return false;
      const Range Rows =
          widened(rangeOf(J.Storages[Phase[Number]].Reach, 0), -Slab.Halo);
      if (!Found.Rows.empty() && Found.Rows != Rows)
        return false;
      Found.Rows = Rows;
    }
  }
  return !Found.Rows.empty();
}

} // namespace stencilc::runtime::mpi
