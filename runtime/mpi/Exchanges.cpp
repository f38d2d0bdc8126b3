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

/// Describes the field as an array of cells, in the coordinates of a storage
/// that lies inside it. A cell is one stride of the last axis: an element, or a
/// struct of elements.
static std::optional<Storage> fieldAround(const Storage &Inside, int Axes,
                                          const stencilc_exchange &Call,
                                          Int Rows) {
  if (!Inside.HasRows || Inside.Array.step_stride || Inside.Array.item_stride ||
      Inside.Array.stride[0] != Call.row_bytes)
    return std::nullopt;
  Storage Field{
      .Array = Inside.Array, .Footprint = Inside.Footprint, .StepOffsets = {}};
  Field.Array.origin = static_cast<char *>(Call.field);
  Field.HasRows = 1;
  Int Rest = Inside.addressOf(0, 0, Inside.Footprint.lo) - Field.Array.origin;
  Int Whole = Rows * Call.row_bytes;
  for (int Axis = 0; Axis < Axes; ++Axis) {
    const Int Stride = Inside.Array.stride[Axis];
    if (Stride <= 0 || Whole % Stride || Rest < 0)
      return std::nullopt;
    Field.Footprint.lo[Axis] -= Rest / Stride;
    Field.Footprint.hi[Axis] = Field.Footprint.lo[Axis] + Whole / Stride;
    Field.Array.origin -= Field.Footprint.lo[Axis] * Stride;
    if (Field.Footprint.hi[Axis] < Inside.Footprint.hi[Axis])
      return std::nullopt;
    Rest %= Stride;
    Whole = Stride;
  }
  Field.ElementSize = Whole;
  Field.Written = Field.Footprint;
  return Rest + Inside.ElementSize <= Whole ? std::optional(Field)
                                            : std::nullopt;
}

static Range addressesOf(const Storage &S) {
  return S.span() + reinterpret_cast<intptr_t>(S.Array.origin);
}

static bool overlaps(const Storage &S, Range Bytes) {
  if (!S.TableAxes)
    return !(addressesOf(S) & Bytes).empty();
  bool Overlaps = false;
  S.forEachRow([&](char *&, const Int *At) {
    Overlaps |= Bytes.holds(reinterpret_cast<intptr_t>(S.addressOf(0, 0, At)));
  });
  return Overlaps;
}

/// The same elements without tables, if the rows are evenly spaced.
static std::optional<Storage> flattened(const Storage &S) {
  if (!S.TableAxes)
    return S;
  Storage Flat = S;
  Flat.TableAxes = Flat.RowOffset = 0;
  char *First = Flat.Array.origin = S.addressOf(0, 0, S.Footprint.lo);
  for (int Axis = 0; Axis < MaxAxes; ++Axis) {
    const Box Next =
        shifted(S.Footprint, Axis, extentOf(S.Footprint, Axis) > 1);
    if (Axis < S.TableAxes)
      Flat.Array.stride[Axis] = S.addressOf(0, 0, Next.lo) - First;
    Flat.Array.origin -= S.Footprint.lo[Axis] * Flat.Array.stride[Axis];
  }
  bool Even = true;
  S.forEachRow([&](char *&, const Int *At) {
    Even &= S.addressOf(0, 0, At) == Flat.addressOf(0, 0, At);
  });
  return Even ? std::optional(Flat) : std::nullopt;
}

/// Finds or adds the field's storage, and marks the buffers inside it. Returns
/// its number, or -1 if the field is not an array of those buffers' rows.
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
    if (isEmpty(S.Footprint) || !overlaps(S, Bytes))
      continue;
    const std::optional<Storage> Flat = flattened(S);
    const std::optional<Storage> Enclosing =
        Flat ? fieldAround(*Flat, Region.axes, Call, Rows) : std::nullopt;
    if (!Enclosing || (Field && *Field != *Enclosing))
      return -1;
    Field = Enclosing;
    S.Flat = Flat->Array;
    S.Within = J.Storages.size();
  }
  if (!Field)
    return -1;
  J.Storages.push_back(*Field);
  return J.Storages.size() - 1;
}

bool findFields(const Instance &Inst, Int Steps, const stencilc_slab &Slab,
                Job &J, ExchangedFields &Exchanged) {
  const stencilc_region &Region = *Inst.Region;
  const int Count = Region.mpi->exchange_count;
  using Calls = std::array<stencilc_exchange, STENCILC_MAX_EXCHANGES>;
  std::vector<Calls> First(Region.period);
  for (Int Step = 0; Step < Steps; ++Step) {
    Calls InStep;
    Region.mpi->exchanges(&Inst.Block, Step, InStep.data());
    Calls &Before = First[Step % Region.period];
    if (Step < Region.period)
      Before = InStep;
    else if (std::memcmp(InStep.data(), Before.data(),
                         Count * sizeof InStep[0]) != 0)
      return false;
  }
  for (const Calls &InStep : First) {
    std::vector<int> &Phase = Exchanged.Storages.emplace_back(Count, -1);
    for (int Number = 0; Number < Count; ++Number) {
      if (!InStep[Number].field)
        continue;
      Phase[Number] =
          addField(Region, InStep[Number], Slab.Rows + 2 * Slab.Halo, J);
      if (Phase[Number] < 0)
        return false;
      const Range Rows =
          widened(rangeOf(J.Storages[Phase[Number]].Footprint, 0), -Slab.Halo);
      if (!Exchanged.Rows.empty() && Exchanged.Rows != Rows)
        return false;
      Exchanged.Rows = Rows;
    }
  }
  return !Exchanged.Rows.empty();
}

bool fieldsAreAsAssumed(const stencilc_region &Region, const Job &J,
                        const ExchangedFields &Exchanged) {
  for (int Phase = 0; Phase < Region.period; ++Phase) {
    const unsigned char *Assumed = Region.mpi->exchange_buffers;
    for (const int Field : Exchanged.Storages[Phase])
      for (int Buffer = 0; Buffer < Region.buffer_count; ++Buffer, ++Assumed)
        if (Field >= 0 && !*Assumed &&
            J.Storages[J.storageOf(Buffer, Phase)].Within == Field)
          return false;
  }
  return true;
}

/// Whether an access may reach a row that some exchange sends or receives.
static bool reachesExchangedRows(const Job &J, const Access &A,
                                 const ExchangedFields &Exchanged,
                                 const stencilc_slab &Slab) {
  if (std::ranges::all_of(J.Rotation, [&](const std::vector<int> &Phase) {
        return J.Storages[Phase[A.Buffer]].Within < 0;
      }))
    return false;
  RowSet Accessed;
  Accessed.add(A.At[0], rangeOf(J.Hulls[A.Stage], 0));
  for (const int Side : {0, 1}) {
    const Int End = Side ? Exchanged.Rows.Hi : Exchanged.Rows.Lo;
    if (Slab.neighbour(Side) >= 0 &&
        !(Accessed.hull() & widened({End, End}, Slab.Halo)).empty())
      return true;
  }
  return false;
}

int firstTilingThatHolds(const stencilc_region &Region, const Job &J,
                         const ExchangedFields &Exchanged,
                         const stencilc_slab &Slab) {
  unsigned long long AtInterface = 0;
  for (const Access &A : J.Accesses)
    if (reachesExchangedRows(J, A, Exchanged, Slab))
      AtInterface |= 1ULL << A.Stage;
  int Number = 0;
  while (Region.mpi->tilings[Number].boundary_stages & AtInterface)
    ++Number;
  return Number;
}

} // namespace stencilc::runtime::mpi
