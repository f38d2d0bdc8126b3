// All that the kernels need for a batch of steps, in a form that can be sent to
// another rank. That rank runs none of the region's control functions, since
// they would follow the sender's pointers.
#ifndef STENCILC_RUNTIME_MPI_JOB_H
#define STENCILC_RUNTIME_MPI_JOB_H

#include "core/Instance.h"
#include "mpi/Rows.h"

#include <cstring>
#include <functional>

namespace stencilc::runtime::mpi {

/// The memory that a buffer has in step 0, or a field that is exchanged. It has
/// no padding, so that it can be compared as bytes.
struct Storage {
  stencilc_array Array{};
  Int ElementSize = 0, TableAxes = 0, RowOffset = 0;
  Box Footprint{};
  Box Written{};         ///< The hull of the stores; empty if there are none.
  Range Levels = {0, 1}; ///< The time levels of the whole batch.
  Range StepOffsets;     ///< The levels of step 0; empty without a time index.
  Int Items = 1;
  /// Whether it has rows along the decomposed axis. A written storage without
  /// rows belongs to the rank that owns `Row`. If stage `ListStage` indexes it
  /// by the place in its list, each item belongs to the owner of that point's
  /// row.
  Int HasRows = 0, Row = 0, ListStage = -1;
  Int Within = -1;       ///< The exchanged field that contains it, or -1.
  stencilc_array Flat{}; ///< Its layout in that field, without tables of rows.

  bool isWritten() const { return !isEmpty(Written); }
  bool isScalar() const { return !isWritten() && span().size() == ElementSize; }
  /// The time levels that some steps access.
  Range levelsIn(Range Steps) const {
    if (StepOffsets.empty())
      return Levels;
    return Range{Steps.Lo + StepOffsets.Lo, Steps.Hi - 1 + StepOffsets.Hi} &
           Levels;
  }
  char *addressOf(Int Level, Int Item, const Int *At) const;
  /// Calls `Visit(Entry, At)` for the pointer to each row of a table, with the
  /// coordinates of that row's first element.
  void
  forEachRow(const std::function<void(char *&, const Int *)> &Callback) const;
  /// The range of its bytes, relative to its origin. It must have no table of
  /// rows.
  Range span() const;
  bool operator==(const Storage &Other) const {
    return std::memcmp(this, &Other, sizeof Other) == 0;
  }
};

/// A load or a store whose bounds are evaluated. Like `Storage`, it has no
/// padding.
struct Access {
  int Stage = 0, Buffer = 0;
  Int Stores = 0, StepOffset = 0;
  std::array<Index, MaxAxes> At{};
};

struct Job {
  unsigned long long Id = 0;
  int Axis = 0;
  std::vector<stencilc_value> Parameters{}, Carried{};
  std::vector<Box> Domains{}; ///< In step 0.
  std::vector<Box> Hulls{};   ///< Over all steps; empty if nothing happens.
  std::vector<std::vector<SparsePoint>> Points{};
  std::vector<Access> Accesses{};  ///< Without those that are switched off.
  std::vector<Storage> Storages{}; ///< Those of buffers, then of fields.
  /// Buffer b in step t has storage Rotation[t % period][b].
  std::vector<std::vector<int>> Rotation{};

  int storageOf(int Buffer, Int Step) const {
    return Rotation[Step % Rotation.size()][Buffer];
  }
  /// The storage that messages carry for this one: its field, or else itself.
  int containerOf(int Number) const {
    return Storages[Number].Within < 0 ? Number : Storages[Number].Within;
  }

  template <typename Archive> void serialize(Archive &A) {
    A(Id, Axis, Parameters, Carried, Domains, Hulls, Points, Accesses, Storages,
      Rotation);
  }
};

/// Describes steps 0 to `Steps - 1`. Returns null, or the log's word for why no
/// other rank could run them.
const char *describeJob(const Instance &Inst, Int Steps, int Axis, Job &Into);

/// Whether the two jobs access the same elements of their buffers.
bool haveSameShape(const Job &A, const Job &B);

/// The greatest distance in rows from a point to an element of a written array
/// that it accesses.
Int radiusOf(const Job &J);

} // namespace stencilc::runtime::mpi

#endif
