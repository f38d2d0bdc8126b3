// All that kernels need for a chunk of steps, in a form that another rank can
// be sent. That rank runs none of the region's control, which would follow the
// first rank's pointers.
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
  Box Reach{};
  Box Written{};         ///< The hull of the stores; empty if there are none.
  Range Levels = {0, 1}; ///< All those of the chunk, if it is indexed by time.
  Range StepOffsets;     ///< Those of step 0; empty if it is not.
  Int Items = 1;
  /// Whether it has rows along the divided axis. If not, and it is written, it
  /// goes with one row, or each of its items with that of a point in a list.
  Int HasRows = 0, Row = 0, ListStage = -1;
  Int Within = -1;       ///< The field that it lies in, and travels with.
  stencilc_array Flat{}; ///< There, where its elements lie without any table.

  bool isWritten() const { return !isEmpty(Written); }
  bool isScalar() const { return !isWritten() && span().size() == ElementSize; }
  /// The levels that some steps touch.
  Range levelsIn(Range Steps) const {
    if (StepOffsets.empty())
      return Levels;
    return Range{Steps.Lo + StepOffsets.Lo, Steps.Hi - 1 + StepOffsets.Hi} &
           Levels;
  }
  char *addressOf(Int Level, Int Item, const Int *At) const;
  /// Calls `Visit(Entry, At)` for the pointer to each row of a table, with the
  /// coordinates of that row's first element.
  void forEachRow(const std::function<void(char *&, const Int *)> &Visit) const;
  /// Its bytes, counted from its base. Not for a table of rows.
  Range span() const;
  bool operator==(const Storage &Other) const {
    return std::memcmp(this, &Other, sizeof Other) == 0;
  }
};

/// A load or a store whose bounds are known. It has no padding either.
struct Access {
  int Stage = 0, Buffer = 0;
  Int Stores = 0, StepOffset = 0;
  std::array<Index, MaxAxes> At{};
};

struct Job {
  unsigned long long Id = 0;
  int Axis = 0;
  Box Rings{};
  std::vector<stencilc_value> Parameters{}, Carried{};
  std::vector<Box> Domains{}; ///< In step 0.
  std::vector<Box> Hulls{};   ///< Over all steps; empty if nothing happens.
  std::vector<std::vector<SparsePoint>> Points{};
  std::vector<Access> Accesses{};  ///< Those that happen.
  std::vector<Storage> Storages{}; ///< The buffers', then fields.
  /// Buffer b in step t has storage Phases[t % period][b].
  std::vector<std::vector<int>> Phases{};

  int storageOf(int Buffer, Int Step) const {
    return Phases[Step % Phases.size()][Buffer];
  }
  /// The storage that messages carry in its place.
  int carrierOf(int Number) const {
    return Storages[Number].Within < 0 ? Number : Storages[Number].Within;
  }

  template <typename Archive> void serialize(Archive &A) {
    A(Id, Axis, Rings, Parameters, Carried, Domains, Hulls, Points, Accesses,
      Storages, Phases);
  }
};

/// Describes steps 0 to `Steps - 1`. Returns one word for why no other rank
/// could run them, or null.
const char *describeJob(const Instance &Inst, Int Steps, int Axis, Job &Into);

/// Whether the two touch the same elements of their buffers.
bool haveSameShape(const Job &A, const Job &B);

/// The farthest that a point lies from a written element that it touches.
Int reachOf(const Job &J);

} // namespace stencilc::runtime::mpi

#endif
