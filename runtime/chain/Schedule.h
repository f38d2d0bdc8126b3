// Skewed tiles across a chain of loops: the stages of one step, or of a few.
//
// The compiler's hyperplanes must hold for all bounds and any number of steps.
// These tiles are instead found at run time, from the table of accesses and the
// actual bounds, as in OPS (Reguly et al., TPDS 2018). As in sparse tiling
// (Strout et al., ICCS 2001), each point goes to the earliest tile that follows
// all those that it depends on. So every access is allowed: a copy to periodic
// ghost cells only moves a few rows into a later tile.
#ifndef STENCILC_RUNTIME_CHAIN_SCHEDULE_H
#define STENCILC_RUNTIME_CHAIN_SCHEDULE_H

#include "chain/Labelling.h"
#include "core/Instance.h"

#include <memory>

namespace stencilc::runtime::chain {

/// What the steps do about their reductions.
enum class Reducing {
  No, ///< The stages that only reduce are left out.
  /// A group ends with a stage that needs, or may come to need, the source's
  /// order. One that needs it is alone, unless its tiles keep that order.
  AsSweeps,
  InAnyOrder
};

/// What is to be scheduled.
struct Shape {
  Int Steps = 1;
  Reducing Reduces = Reducing::No;
  /// The axis that is shared among threads, and along which tiles follow each
  /// other.
  int Lead = 0;
  int Bands = 1;
  /// A tile's extent along each axis; `Unbounded` leaves it whole.
  std::array<Int, MaxAxes> Tile = {Unbounded, Unbounded, Unbounded};
  /// How far a sweep may trail the first of its group, which bounds the rows
  /// that must stay in the cache.
  Int MostSkew = 1;

  bool cuts(int Axis) const { return Axis == Lead || Tile[Axis] < Unbounded; }
  bool operator==(const Shape &) const = default;
};

/// The shape of some steps in a configuration that is `Chained`.
Shape shapeOf(const Instance &Inst, const Configuration &C, Int Steps,
              Reducing Reduces);

/// One loop of the chain.
struct Link {
  int Step = 0; ///< From the first one scheduled.
  int Stage = 0;
};

/// Points of a link that one task computes. Along each axis that is cut, x lies
/// in tile floor((x + Shift) / size).
struct Part {
  Box Points{};
  std::array<Int, MaxAxes> Shift{};
  /// The axes along which it is not cut, but lies in the tile of its low end.
  unsigned WholeAxes = 0;
  int Link = 0; ///< Its place in the group.
};

/// Consecutive links that are tiled together.
struct Group {
  std::vector<Link> Links;
  /// For each task, its parts in the order of the source.
  std::vector<std::vector<Part>> Parts;
};

/// What the predictor wants to know of a schedule.
struct Figures {
  /// Bytes to and from memory if each group passes over its arrays once, and if
  /// each link does.
  double Bytes = 0, SweptBytes = 0;
  Int Skew = 0; ///< Of all the groups together, along the leading axis.
  /// For the group in which it is most: the sum over its arrays of an element's
  /// size times the rows from its first use to its last.
  double LiveBytes = 0;
  double Updates = 0;
  double SerialUpdates = 0; ///< Those in a task that runs alone.
  double SeamUpdates = 0;
};

struct Schedule {
  Shape Asked;
  Tasks Order;
  std::vector<Group> Groups;
  Figures Cost;
  size_t MostParts = 0; ///< In any task.
};

/// The schedule for an instance whose domains do not move. It holds from any
/// step on, and for any arrays. Throws `std::bad_alloc`.
Schedule inspect(const Instance &Inst, const Shape &Asked);

/// The same, but the process remembers its last few answers.
std::shared_ptr<const Schedule> scheduleFor(const Instance &Inst,
                                            const Shape &Asked);

} // namespace stencilc::runtime::chain

#endif
