// Symbolic execution of a region on a small grid, with a hash for each value.
//
// Boundary updates lie at fixed distances from the ends of the interior, so a
// grid that keeps the two ends apart behaves as every larger one does. Running
// the stages on it shows where each value goes, however the loop is spelt.
#ifndef STENCILC_ANALYSIS_SYMBOLICGRID_H
#define STENCILC_ANALYSIS_SYMBOLICGRID_H

#include "analysis/LinearStore.h"

namespace stencilc::analysis {

/// What an element holds. Equal hashes stand for equal values.
struct SymbolicValue {
  uint64_t Hash = 0;
  /// If a sweep computed it: the number of sweeps so far, and at which point.
  int Level = -1;
  Offsets Point{};
  /// If it is a time-dependent boundary value: which store set it, and when.
  int Stage = -1, Store = 0, Step = 0;
};

/// An access whose bounds are coordinates of the small grid.
struct SymbolicAccess {
  int Buffer = 0;
  struct Axis {
    ir::Index::Form Kind = ir::Index::Form::Plain;
    int64_t Offset = 0, Lo = 0, Hi = 0;
  };
  std::array<Axis, ir::MaxAxes> At{};

  Offsets elementFor(const Offsets &Point) const;
};

struct SymbolicStore {
  enum class Effect {
    Sweep,         ///< It stores a linear combination of cells.
    Copy,          ///< It stores one cell's value.
    Constant,      ///< Its value depends neither on cells nor on time.
    TimeDependent, ///< Its value depends on time, but not on cells.
  };
  Effect Kind = Effect::Copy;
  SymbolicAccess To;
  /// In the order of `Form.Weights`.
  std::vector<SymbolicAccess> Loads;
  LinearStore Form;
};

struct SymbolicStage {
  Offsets Lo{}, Hi{};
  /// In the order in which the loops visit them.
  std::vector<Offsets> Points;
  std::vector<SymbolicStore> Stores;
};

/// The interior is [0, Extent) on each axis, with `Halo` cells on either side.
struct SymbolicGrid {
  const ir::Region *Source = nullptr;
  int FirstSweep = 0, Sweeps = 0;
  Offsets Extent = {1, 1, 1}, Halo{};
  /// It stands for grids with at least this many points on each axis.
  int64_t LeastExtent = 1;
  std::vector<SymbolicStage> Stages;

  size_t cells() const;
  size_t index(const Offsets &Position) const;
  bool isInterior(const Offsets &Position) const;
  const std::vector<Offsets> &interior() const {
    return Stages[FirstSweep].Points;
  }
};

/// Fails unless every store is linear, and every stage a sweep of one interior
/// or an update near its ends.
ir::Result<SymbolicGrid> buildSymbolicGrid(const ir::Region &R);

/// For each written buffer, the elements of the storage that it has in step 0.
using SymbolicMemory = std::vector<std::vector<SymbolicValue>>;

/// Memory in which all values differ.
SymbolicMemory initialMemory(const SymbolicGrid &Grid);

/// The hash of a sweep's result is its `pointHash` plus a `termHash` for each
/// load, so the order of the terms does not matter.
uint64_t termHash(ir::Expr Weight, uint64_t Value);
uint64_t pointHash(const SymbolicGrid &Grid, const Offsets &Point);
/// What a Constant or TimeDependent store gives at a point.
SymbolicValue assigned(const SymbolicGrid &Grid, int Stage, int Store, int Step,
                       const Offsets &Point);

/// Is called at each point of each stage before its stores, with their values.
using PointCallback = std::function<void(
    int Stage, const Offsets &Point, const SymbolicMemory &Before,
    const std::vector<SymbolicValue> &Values)>;

void runStep(const SymbolicGrid &Grid, SymbolicMemory &Cells, int Step,
             const PointCallback &Watch = {});

const SymbolicValue &read(const SymbolicGrid &Grid, const SymbolicMemory &Cells,
                          int Step, const SymbolicAccess &From,
                          const Offsets &Point);

} // namespace stencilc::analysis

#endif
