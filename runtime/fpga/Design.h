// The shape of a streaming design, after Niu, Coutinho and Luk, "A scalable
// design approach for stencil computation on reconfigurable clusters". The
// compiler writes hardware from it, and the runtime drives that hardware.
#ifndef STENCILC_RUNTIME_FPGA_DESIGN_H
#define STENCILC_RUNTIME_FPGA_DESIGN_H

#include "base/Box.h"
#include "stencilc/fpga.h"

#include <array>
#include <span>
#include <string>
#include <vector>

namespace stencilc::fpga {

using runtime::Box;
using runtime::Int;
using runtime::MaxAxes;
using Point = std::array<Int, MaxAxes>;
using Node = stencilc_fpga_node;

/// The elements that a point reads from one row of an array.
struct Row {
  Point Offset{};            ///< 0 along the last axis.
  Int Before = 0, After = 0; ///< Along the last axis.
};

/// A stream from or to one buffer in the device's memory.
struct Channel {
  int Buffer = 0;
  int Bytes = 0; ///< Of an element.
  /// The window of a channel that is read. Its first row is the one that lies
  /// farthest ahead in the stream.
  std::vector<Row> Rows{};
};

/// A stage, as one pass over the grid. Its points are those that it stores to.
struct Pass {
  Point Shift{}; ///< From the stage's counters to those points.
  /// By channel. Halos are exchanged for the written ones that need it.
  std::vector<bool> Reads{}, Writes{}, Exchanges{};
  int Bytes = 0; ///< To and from memory, for each point (Eq. 2).
};

struct Design {
  int Axes = 1;
  std::vector<Channel> Reads, Writes;
  std::vector<Pass> Passes;
  /// The stencil's radius on each side. Along axis 0 these are the halos, H_s
  /// and H_e (Eq. 3).
  Point Before{}, After{};

  // These are not derived from the accesses.
  Point Grid{};
  int Latency = 1;
  int LinkWord = 0;
  std::vector<int> WeightBits;
  std::vector<Node> Nodes;

  int inner() const { return Axes - 1; }
};

/// The stores of a stage must share their offset. `Successors` is the rotation
/// of the buffers, as in `stencilc_buffer`.
Design describe(int Axes, std::span<const stencilc_fpga_access> Accesses,
                std::span<const int> Successors);

/// The index of a buffer's channel in a list, or the list's size if it has
/// none.
size_t channelOf(const std::vector<Channel> &All, int Buffer);

/// How many beats a window waits for a point's neighbours along the last axis.
/// A beat is one transfer of a stream, and carries `Par` elements.
Int lagOf(const Channel &C, Int Par);

/// The distance in elements along each axis, with rows padded to whole beats.
Point stridesOf(const Design &D, const Point &Extents, Int Par);

/// The beats between each row of a window and the next.
std::vector<Int> gapsOf(const Channel &C, const Point &Strides, Int Par);

/// An AXI4-Stream port of a device. Widths are in bytes, and 0 where absent.
struct Stream {
  std::string Name; ///< Starts with s_axis for an input, m_axis for an output.
  int Data = 0;
  bool Strobed = false;
  int Dest = 0, User = 0;

  bool isInput() const { return Name[0] == 's'; }
};

/// In order: the job and its end; for each channel that is read, addresses and
/// data; for each that is written, data and acknowledgements; and for the left
/// and the right link, one channel of each kind and the link's two ways.
std::vector<Stream> streamsOf(const Design &D, Int Par, int JobBytes);

} // namespace stencilc::fpga

#endif
