#include "fpga/Job.h"

#include <bit>
#include <cstdint>

namespace stencilc::fpga {

using namespace runtime;

namespace {

struct JobWriter {
  const Design &D;
  const Slab &S;
  std::vector<Field> Fields{};

  void add(const std::string &Name, const char *Meaning,
           std::span<const Int> Values, int Width = 32) {
    Fields.push_back({Name, Meaning, {}});
    for (const Int Value : Values)
      for (int Bit = 0; Bit < Width; ++Bit)
        Fields.back().Bits.push_back(Value >> Bit & 1);
  }

  void add(const std::string &Name, const char *Meaning, Int Value,
           int Width = 32) {
    add(Name, Meaning, std::span(&Value, 1), Width);
  }

  void addChannels() {
    const Int First = S.Origin / S.Par - S.Lead;
    add("write_first", "The address of a pass's first beat of results.", First);
    for (size_t Place = 0; Place < D.Reads.size(); ++Place) {
      const Channel &C = D.Reads[Place];
      const std::string Name = "read" + std::to_string(Place);
      add(Name + "_first", "The address of the channel's first beat.",
          First + S.Ahead[Place]);
      const std::vector<Int> Gaps = gapsOf(C, S.Strides, S.Par),
                             Most =
                                 gapsOf(C, stridesOf(D, D.Grid, S.Par), S.Par);
      for (size_t Gap = 0; Gap < Gaps.size(); ++Gap)
        add(Name + "_gap" + std::to_string(Gap),
            "The beats between two rows of its window.", Gaps[Gap],
            std::bit_width<uint64_t>(Most[Gap]));
    }
  }

  void addDomain(const std::string &Name, const Box &Domain) {
    std::vector<Int> First, Limit;
    for (int Axis = 0; Axis < D.Axes; ++Axis) {
      First.push_back(Domain.lo[Axis] - S.WithHalos.lo[Axis]);
      Limit.push_back(isEmpty(Domain) ? 0
                                      : Domain.hi[Axis] - S.WithHalos.lo[Axis]);
    }
    std::vector<Int> FirstLanes, LastLanes;
    for (Int Lane = 0; Lane < S.Par; ++Lane) {
      FirstLanes.push_back(Lane >= First.back() % S.Par);
      LastLanes.push_back(Lane <= (Limit.back() - 1) % S.Par);
    }
    First.back() /= S.Par;
    Limit.back() = ceilDiv(Limit.back(), S.Par);
    add(Name + "_first", "The stage's first point; the last axis is in beats.",
        First);
    add(Name + "_limit", "One past its last.", Limit);
    add(Name + "_first_lanes", "Its lanes in a row's first beat.", FirstLanes,
        1);
    add(Name + "_last_lanes", "Those in a row's last.", LastLanes, 1);
  }

  void addHalo(const std::string &Name, const Halo &H) {
    add(Name + "_first", "The first element that crosses the link.", H.First);
    add(Name + "_length", "The elements in each row.", H.Length);
    add(Name + "_rows", "The rows.", H.Rows);
  }

  void addLinks() {
    add("head", "The beat after which the left halos move.", S.Head);
    add("tail", "The beat that waits for the right halos.", S.Tail);
    add("pitch", "The elements from row to row.",
        D.Axes > 1 ? S.Strides[D.Axes - 2] : 0);
    for (const Side Which : {Left, Right}) {
      const std::string Name = Which == Left ? "left" : "right";
      add(Name + "_linked", "Whether there is a neighbour.", S.Linked[Which],
          1);
      addHalo(Name + "_read", S.Sent[Which]);
      addHalo(Name + "_write", S.Received[Which]);
    }
  }
};

Int bitsOf(double Weight, int Width) {
  if (Width == 64)
    return std::bit_cast<Int>(Weight);
  return Width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(Weight))
                     : Weight != 0;
}

} // namespace

std::vector<Field> jobOf(const Design &D, const Slab &S, Int Passes,
                         std::span<const double> Weights) {
  JobWriter Job{D, S};
  Job.add("passes", "The steps times the stages.", Passes);
  Job.add("beats", "In a pass.", S.Beats);
  Job.add("lead", "The beats of a pass that only fill the windows.", S.Lead);
  std::vector<Int> Extents(D.Axes); // Axis 0 never wraps.
  for (int Axis = 1; Axis < D.Axes; ++Axis)
    Extents[Axis] = Axis == D.inner() ? S.Strides[Axis - 1] / S.Par
                                      : extentOf(S.WithHalos, Axis);
  Job.add("extents", "Of the arrays: 0 for axis 0, and beats for the last.",
          Extents);
  Job.addChannels();
  for (size_t Stage = 0; Stage < S.Domains.size(); ++Stage)
    Job.addDomain("stage" + std::to_string(Stage), S.Domains[Stage]);
  if (D.LinkWord)
    Job.addLinks();
  for (size_t Place = 0; Place < D.WeightBits.size(); ++Place)
    Job.add("weight" + std::to_string(Place), "",
            bitsOf(Place < Weights.size() ? Weights[Place] : 0,
                   D.WeightBits[Place]),
            D.WeightBits[Place]);
  return Job.Fields;
}

std::vector<Field> blankJob(const Design &D, Int Par) {
  return jobOf(D,
               {.Par = Par,
                .Domains = std::vector<Box>(D.Passes.size()),
                .Ahead = std::vector<Int>(D.Reads.size())},
               0, {});
}

std::vector<unsigned char> pack(const std::vector<Field> &Job) {
  std::vector<unsigned char> Bytes;
  size_t Place = 0;
  for (const Field &F : Job)
    for (const bool Bit : F.Bits) {
      Bytes.resize(Place / 8 + 1);
      Bytes.back() |= Bit << Place++ % 8;
    }
  return Bytes;
}

} // namespace stencilc::fpga
