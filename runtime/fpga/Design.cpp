#include "fpga/Design.h"

#include <functional>
#include <utility>

namespace stencilc::fpga {

size_t channelOf(const std::vector<Channel> &All, int Buffer) {
  return std::ranges::find(All, Buffer, &Channel::Buffer) - All.begin();
}

static void addTap(Channel &C, Point Offset, int Inner) {
  const Int Along = std::exchange(Offset[Inner], 0);
  auto Match =
      std::ranges::lower_bound(C.Rows, Offset, std::greater(), &Row::Offset);
  if (Match == C.Rows.end() || Match->Offset != Offset)
    Match = C.Rows.insert(Match, {Offset});
  Match->Before = std::max(Match->Before, -Along);
  Match->After = std::max(Match->After, Along);
}

/// Whether the buffer's storage is read across the interface between two
/// devices, in any step of its rotation.
static bool needsHalo(const std::vector<bool> &ReadAcross, int Buffer,
                      std::span<const int> Successors) {
  int Role = Buffer;
  do {
    if (ReadAcross[Role])
      return true;
    Role = Successors[Role];
  } while (Role != Buffer);
  return false;
}

Design describe(int Axes, std::span<const stencilc_fpga_access> Accesses,
                std::span<const int> Successors) {
  Design D;
  D.Axes = Axes;
  for (const stencilc_fpga_access &A : Accesses) {
    std::vector<Channel> &All = A.is_store ? D.Writes : D.Reads;
    if (channelOf(All, A.buffer) == All.size())
      All.push_back({A.buffer, A.element_size});
    D.Passes.resize(std::max<size_t>(D.Passes.size(), A.stage + 1));
    if (A.is_store)
      std::ranges::copy(A.offset, D.Passes[A.stage].Shift.begin());
  }
  for (Pass &P : D.Passes) {
    P.Reads.resize(D.Reads.size());
    P.Writes.resize(D.Writes.size());
  }

  std::vector<bool> ReadAcross(Successors.size());
  for (const stencilc_fpga_access &A : Accesses) {
    Pass &P = D.Passes[A.stage];
    const size_t Place = channelOf(A.is_store ? D.Writes : D.Reads, A.buffer);
    std::vector<bool> &Used = A.is_store ? P.Writes : P.Reads;
    P.Bytes += Used[Place] ? 0 : A.element_size;
    Used[Place] = true;
    if (A.is_store)
      continue;
    Point Offset{};
    for (int Axis = 0; Axis < Axes; ++Axis) {
      Offset[Axis] = A.offset[Axis] - P.Shift[Axis];
      D.Before[Axis] = std::max(D.Before[Axis], -Offset[Axis]);
      D.After[Axis] = std::max(D.After[Axis], Offset[Axis]);
    }
    addTap(D.Reads[Place], Offset, D.inner());
    if (Offset[0])
      ReadAcross[A.buffer] = true;
  }

  // A pass advances with the beats that come from memory, so even one without
  // loads reads a channel.
  for (Pass &P : D.Passes)
    if (!D.Reads.empty() && std::ranges::count(P.Reads, true) == 0) {
      P.Reads[0] = true;
      P.Bytes += D.Reads[0].Bytes;
    }

  for (Pass &P : D.Passes)
    for (size_t Place = 0; Place < D.Writes.size(); ++Place) {
      const int Buffer = D.Writes[Place].Buffer;
      P.Exchanges.push_back(P.Writes[Place] &&
                            needsHalo(ReadAcross, Buffer, Successors));
      // An update in place must read each element before it writes it.
      const size_t Read = channelOf(D.Reads, Buffer);
      if (P.Writes[Place] && Read < D.Reads.size() && P.Reads[Read] &&
          D.Reads[Read].Rows[0].Offset < Point{})
        addTap(D.Reads[Read], {}, D.inner());
    }
  return D;
}

Int lagOf(const Channel &C, Int Par) {
  return runtime::ceilDiv(std::ranges::max(C.Rows, {}, &Row::After).After, Par);
}

Point stridesOf(const Design &D, const Point &Extents, Int Par) {
  Point Strides{};
  Strides[D.inner()] = 1;
  // A line buffer cannot be shorter than two beats.
  const Int Beats = std::max(2LL, runtime::ceilDiv(Extents[D.inner()], Par));
  for (int Axis = D.inner() - 1; Axis >= 0; --Axis)
    Strides[Axis] = Axis + 1 == D.inner()
                        ? Beats * Par
                        : Strides[Axis + 1] * Extents[Axis + 1];
  return Strides;
}

std::vector<Int> gapsOf(const Channel &C, const Point &Strides, Int Par) {
  std::vector<Int> Gaps(C.Rows.size() - 1);
  for (size_t Place = 0; Place < Gaps.size(); ++Place)
    for (int Axis = 0; Axis < MaxAxes; ++Axis)
      Gaps[Place] +=
          (C.Rows[Place].Offset[Axis] - C.Rows[Place + 1].Offset[Axis]) *
          (Strides[Axis] / Par);
  return Gaps;
}

std::vector<Stream> streamsOf(const Design &D, Int Par, int JobBytes) {
  std::vector<Stream> All = {{"s_axis_job", JobBytes}, {"m_axis_done"}};
  const auto Reader = [&](const std::string &Name, int Bytes) {
    All.push_back({"m_axis_" + Name + "_address", 4, false, 1});
    All.push_back({"s_axis_" + Name, Bytes});
  };
  const auto Writer = [&](const std::string &Name, int Bytes) {
    All.push_back({"m_axis_" + Name, Bytes, true, 1, 4});
    All.push_back({"s_axis_" + Name + "_ack"});
  };
  for (size_t Place = 0; Place < D.Reads.size(); ++Place)
    Reader("read" + std::to_string(Place), D.Reads[Place].Bytes * Par);
  for (size_t Place = 0; Place < D.Writes.size(); ++Place)
    Writer("write" + std::to_string(Place), D.Writes[Place].Bytes * Par);
  if (D.LinkWord)
    for (const std::string Side : {"left", "right"}) {
      Reader(Side + "_read", D.LinkWord);
      Writer(Side + "_write", D.LinkWord);
      All.push_back({"m_axis_" + Side + "_link", D.LinkWord});
      All.push_back({"s_axis_" + Side + "_link", D.LinkWord});
    }
  return All;
}

} // namespace stencilc::fpga
