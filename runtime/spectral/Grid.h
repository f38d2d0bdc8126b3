// Views of the user's arrays, and the solver's own dense arrays.
#ifndef STENCILC_SPECTRAL_GRID_H
#define STENCILC_SPECTRAL_GRID_H

#include "spectral/Parallel.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>

namespace stencilc::spectral {

/// A view of an array, indexed like a Problem's interior.
struct Field {
  char *Base = nullptr;
  Point Stride{}; ///< In bytes.
  Point Origin{};
  /// Axes `FirstAxis` to `FirstAxis + TableAxes - 1` index tables of pointers.
  int FirstAxis = 0, TableAxes = 0;
  int64_t RowOffset = 0;
  bool IsFloat = false;

  char *address(const Point &X) const {
    char *At = Base;
    for (int Axis = FirstAxis; Axis < Rank; ++Axis) {
      At += (X[Axis] + Origin[Axis]) * Stride[Axis];
      if (Axis < FirstAxis + TableAxes)
        At = *reinterpret_cast<char **>(At) +
             (Axis == FirstAxis + TableAxes - 1 ? RowOffset : 0);
    }
    return At;
  }
  double read(const char *At) const {
    return IsFloat ? *reinterpret_cast<const float *>(At)
                   : *reinterpret_cast<const double *>(At);
  }
  void write(char *At, double Value) const {
    if (IsFloat)
      *reinterpret_cast<float *>(At) = static_cast<float>(Value);
    else
      *reinterpret_cast<double *>(At) = Value;
  }
  double get(const Point &X) const { return read(address(X)); }
  void set(const Point &X, double Value) const { write(address(X), Value); }
};

Field importField(const Problem &P, const stencilc_field &Given);
/// The inverse of `importField`, for a field without tables of row pointers.
stencilc_field exportField(const Problem &P, const Field &F);

/// The least and the greatest of some values.
struct Range {
  double Lo = INFINITY, Hi = -INFINITY;

  /// Declines if a value is not finite.
  void add(const double *Values, int64_t Count);
  void add(double Value) { add(&Value, 1); }
  void add(const Range &Other) {
    Lo = std::min(Lo, Other.Lo);
    Hi = std::max(Hi, Other.Hi);
  }
  double largest() const { return std::max({0.0, -Lo, Hi}); }
};

/// A dense array of doubles, aligned for vectors. It starts uninitialised.
class Grid {
public:
  Grid() = default;
  explicit Grid(const Point &Extent);
  static Grid zeros(const Point &Extent);

  explicit operator bool() const { return Cells != nullptr; }
  const Point &extent() const { return Extent; }
  Point strides() const { return {Extent[1] * Extent[2], Extent[2], 1}; }
  int64_t size() const { return volume(Extent); }
  int64_t index(const Point &X) const {
    return (X[0] * Extent[1] + X[1]) * Extent[2] + X[2];
  }
  double *data() const { return Cells.get(); }
  double &operator[](const Point &X) const { return data()[index(X)]; }
  /// A view whose origin is the cell `Origin`.
  Field view(const Point &Origin = {}) const;

private:
  struct Free {
    void operator()(double *Memory) const { std::free(Memory); }
  };
  Point Extent{};
  std::unique_ptr<double, Free> Cells;
};

void readSegment(const Field &From, const Segment &S, double *To);

/// Lets `Fill` set each segment of a grid, and returns the range of the result.
Range fillGrid(const ThreadTeam &Team, const Grid &To,
               const std::function<void(const Segment &, double *)> &Fill);
Range load(const ThreadTeam &Team, const Field &From, const Grid &To);
Range rangeOf(const ThreadTeam &Team, const Grid &Cells);
/// Copies a grid into a field's interior, clamped to `Bounds`.
void store(const ThreadTeam &Team, const Grid &From, const Field &To,
           const Range &Bounds);
void readSource(const Problem &P, void *Context, const Segment &S, double *To);
/// Fills `To` with the whole source of a problem.
Range loadSource(const Problem &P, void *Context, const Grid &To);

/// Calls `Body` on each point of [Lo, Hi).
template <typename Function>
void forEachPoint(const Point &Lo, const Point &Hi, const Function &Body) {
  for (int64_t I = Lo[0]; I < Hi[0]; ++I)
    for (int64_t J = Lo[1]; J < Hi[1]; ++J)
      for (int64_t K = Lo[2]; K < Hi[2]; ++K)
        Body(Point{I, J, K});
}

} // namespace stencilc::spectral

#endif
