#include "core/StorageCache.h"

#include "core/Guards.h"

#include <string_view>

namespace stencilc::runtime {

template <typename T>
static void appendWords(std::vector<Int> &Key, const T *Items, size_t Count) {
  static_assert(sizeof(T) % sizeof(Int) == 0);
  const auto *Words = reinterpret_cast<const Int *>(Items);
  Key.insert(Key.end(), Words, Words + Count * sizeof(T) / sizeof(Int));
}

void StorageCache::makeKey(const Instance &Inst, Int Steps) {
  const stencilc_region &Region = *Inst.Region;
  Key.clear();
  // What differs most often comes first.
  appendWords(Key, Inst.Arrays.data(), Region.buffer_count);
  appendWords(Key, Inst.Space.Domains.data(), Region.stage_count);
  appendWords(Key, Inst.AccessValues.data(), Inst.AccessValues.size());
  Key.push_back(growsWithTime(Inst) ? Steps : 0);
  Key.push_back(Inst.Block.written_reads);
  for (int Stage = 0; Stage < Region.stage_count; ++Stage)
    if (Region.stages[Stage].locate)
      Key.push_back(std::ssize(Inst.Points[Stage]));
  for (int Number = 0; Number < Region.guards.scalar_count; ++Number) {
    const stencilc_scalar Scalar = Region.guards.scalar(&Inst.Block, Number);
    Key.push_back(reinterpret_cast<intptr_t>(Scalar.address));
    Key.push_back(Scalar.bytes);
  }
}

/// Keys come round in the order in which they were added.
StorageCache::Check *StorageCache::find() {
  for (size_t Tried = 0; Tried < Checks.size(); ++Tried) {
    Latest = Latest + 1 < Checks.size() ? Latest + 1 : 0;
    if (Checks[Latest].Key == Key)
      return &Checks[Latest];
  }
  return nullptr;
}

StorageCache::Check &StorageCache::oldest() {
  constexpr size_t Capacity = 24;
  return Checks.size() < Capacity ? Checks.emplace_back()
                                  : Checks[Replaced++ % Capacity];
}

/// Whether `RowTables` can record the tables that a check has read.
static bool canRecordTables(const Instance &Inst, const char *Failure) {
  return (!Failure || std::string_view(Failure) != "index-range") &&
         std::ranges::none_of(Inst.buffers(), [](const stencilc_buffer &B) {
           return (B.table_axes && B.by_step) || B.step_table;
         });
}

const char *StorageCache::bindAndCheck(Instance &Inst, Int Steps) {
  makeKey(Inst, Steps);
  Check *Known = find();
  if (Known && Known->Tables.areUnchanged()) {
    Inst.Space.Hull = Known->Hull;
    Inst.Footprints = Known->Footprints;
    Inst.Block.written_reads = Known->WrittenReads;
    return Known->Failure;
  }
  bindFootprints(Inst, Steps);
  const char *Failure = checkStorage(Inst, Steps);
  if (canRecordTables(Inst, Failure)) {
    Check &Added = Known ? *Known : oldest();
    Added.Key.clear();
    Added.Tables.record(Inst);
    Added.Hull = Inst.Space.Hull;
    Added.Footprints = Inst.Footprints;
    Added.WrittenReads = Inst.Block.written_reads;
    Added.Failure = Failure;
    Added.Key = Key;
  }
  return Failure;
}

} // namespace stencilc::runtime
