// A region run on a small grid of symbols instead of numbers.
//
// Edges are written at fixed distances from the interior's ends, so a grid that
// keeps the two ends apart behaves as every larger one does. Running it answers
// questions about storage for all spellings of a loop at once.
#ifndef STENCILC_ANALYSIS_MODELGRID_H
#define STENCILC_ANALYSIS_MODELGRID_H

#include "analysis/LinearStore.h"

namespace stencilc::analysis {

/// What a cell holds. Equal hashes stand for equal values.
struct Symbol {
  uint64_t Hash = 0;
  /// If a sweep computed it: the number of sweeps so far, and its point.
  int Level = -1;
  Offsets Point{};
  /// If a store set it to a value that changes with time: which, and when.
  int Stage = -1, Store = 0, Step = 0;
};

/// An access with its bounds in the model's coordinates.
struct ModelAccess {
  int Buffer = 0;
  struct Axis {
    ir::Index::Form Kind = ir::Index::Form::Plain;
    int64_t Offset = 0, Lo = 0, Hi = 0;
    std::array<bool, 2> Mirrors{}; ///< In place of clamping, at each end.
  };
  std::array<Axis, ir::MaxAxes> At{};

  Offsets cellFor(const Offsets &Point) const;
};

struct ModelStore {
  enum class Role { Sweep, Copy, Constant, Driven };
  Role Kind = Role::Copy;
  ModelAccess To;
  /// For a sweep, in the order of `Form.Weights`.
  std::vector<ModelAccess> Loads;
  LinearStore Form;
};

struct ModelStage {
  Offsets Lo{}, Hi{};
  /// In the order that the loops visit them.
  std::vector<Offsets> Points;
  std::vector<ModelStore> Stores;
};

/// The interior is [0, Extent) on each axis of the region.
struct ModelGrid {
  const ir::Region *Source = nullptr;
  int FirstSweep = 0, Sweeps = 0;
  Offsets Extent = {1, 1, 1}, Halo{};
  /// The model stands for grids with at least this many points on each axis.
  int64_t LeastExtent = 1;
  std::vector<ModelStage> Stages;

  size_t cells() const;
  size_t index(const Offsets &Cell) const;
  bool isInterior(const Offsets &Cell) const;
  const std::vector<Offsets> &interior() const {
    return Stages[FirstSweep].Points;
  }
};

/// `Mirrors` is as in `Restated`.
ir::Result<ModelGrid> buildModel(const ir::Region &R,
                                 const std::vector<PerWall<bool>> &Mirrors);

/// For each written buffer, the cells of the storage that it has in step 0.
using Memory = std::vector<std::vector<Symbol>>;

Memory initialMemory(const ModelGrid &Model);

/// A sweep's hash is the sum of `termHash` over its loads and `pointHash`.
uint64_t termHash(ir::Expr Weight, uint64_t Value);
uint64_t pointHash(const ModelGrid &Model, const Offsets &Point);
/// What a Constant or Driven store gives at a point.
Symbol assigned(const ModelGrid &Model, int Stage, int Store, int Step,
                const Offsets &Point);

/// Sees each point of each stage before its stores, and what they will store.
using Watcher =
    std::function<void(int Stage, const Offsets &Point, const Memory &Before,
                       const std::vector<Symbol> &Values)>;

void runStep(const ModelGrid &Model, Memory &Cells, int Step,
             const Watcher &Watch = {});

const Symbol &read(const ModelGrid &Model, const Memory &Cells, int Step,
                   const ModelAccess &From, const Offsets &Point);

} // namespace stencilc::analysis

#endif
