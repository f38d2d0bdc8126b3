#include "codegen/verilog/Resources.h"

#include "fpga/Job.h"

#include <cmath>
#include <map>

namespace stencilc::verilog {
namespace {

using Form = Operation::Form;
using runtime::ceilDiv;

void add(Resources &Sum, const Resources &Part, double Times = 1) {
  for (const Resource &Each : AllResources)
    Sum.*Each.Amount += Times * Part.*Each.Amount;
}

const Resources &costOf(const std::string &Part) {
  static const std::map<std::string, Resources> Measured = {
#include "codegen/verilog/Costs.inc"
  };
  return Measured.at(Part);
}

/// As stencilc_delay.sv builds it: registers, a LUT as a shift register, or a
/// ring with 64 bits in a LUT and a pointer.
Resources delay(int Bits, int Cycles) {
  if (Cycles < 3)
    return {.FlipFlops = 1.0 * Bits * Cycles};
  if (Cycles <= 8)
    return {.Luts = 1.0 * Bits};
  const int Depth = Cycles - 1;
  const double Pointer = std::ceil(std::log2(Depth));
  const double Luts = Depth <= 32 ? 0.5 : ceilDiv(Depth, 64) + (Depth > 128);
  return {Bits * Luts + Pointer, Bits + Pointer};
}

/// The sum over operators of Eq. 1, and the registers that balance them.
Resources pathCost(const Path &P) {
  Resources Sum;
  for (const Operation &O : P.Operations) {
    if (O.Kind == Form::Select)
      add(Sum, {1, 1}, O.Bits);
    else if (O.Ready > O.Starts)
      add(Sum, costOf(nameOf(O.Kind) +
                      std::to_string(P.Operations[O.Inputs[0]].Bits)));
    int From = O.Ready;
    for (const int To : O.Delayed) {
      add(Sum, delay(O.Bits, To - From));
      From = To;
    }
  }
  return Sum;
}

/// Each half of a block RAM is 36 bits by 512, or narrower and deeper.
double blockRams(fpga::Int Bits, fpga::Int Depth) {
  fpga::Int Halves = INT64_MAX, Words = 512;
  for (const int Width : {36, 18, 9, 4, 2, 1}) {
    Halves = std::min(Halves, ceilDiv(Bits, Width) * ceilDiv(Depth, Words));
    Words *= 2;
  }
  return 0.5 * static_cast<double>(Halves);
}

/// The union of what the data paths read of one array.
Resources windowCost(const fpga::Design &D, const fpga::Channel &C, int Par) {
  Resources Sum;
  const fpga::Int Bits = 8LL * C.Bytes;
  for (const fpga::Row &Each : C.Rows)
    Sum.FlipFlops += Bits * (Each.Before + (fpga::lagOf(C, Par) + 1) * Par);
  for (const fpga::Int Gap :
       fpga::gapsOf(C, fpga::stridesOf(D, D.Grid, Par), Par)) {
    add(Sum, costOf("line"));
    Sum.BlockRams += blockRams(Bits * Par, Gap);
  }
  return Sum;
}

} // namespace

Resources resourcesOf(const Dataflow &Flow, int Par) {
  const fpga::Design &D = Flow.Design;
  Resources Sum = costOf("control");
  add(Sum, costOf("axis"), D.Axes);
  add(Sum, costOf("halo"), D.LinkWord ? 4 : 0);
  // Each channel adds the beat to its first address.
  Sum.Luts += 32 * (D.Reads.size() + D.Writes.size());
  for (const Path &P : Flow.Paths)
    add(Sum, pathCost(P), Par);
  for (const fpga::Channel &C : D.Reads)
    add(Sum, windowCost(D, C, Par));
  for (const fpga::Field &F : fpga::blankJob(D, Par))
    Sum.FlipFlops += F.Bits.size();
  Sum.FlipFlops += D.Latency;

  // A LUT chooses a bit from three stages: of their boxes, and of the results
  // that share a channel.
  const auto Choice = [](size_t Stages) {
    return Stages > 1 ? ceilDiv(Stages, 3) : 0;
  };
  Sum.Luts += Choice(D.Passes.size()) * 2 * (32 * D.Axes + Par);
  for (size_t Place = 0; Place < D.Writes.size(); ++Place)
    Sum.Luts += 8.0 * D.Writes[Place].Bytes * Par *
                Choice(std::ranges::count_if(D.Passes, [&](auto &P) -> bool {
                  return P.Writes[Place];
                }));

  // A window takes only the Par elements that are new in each cycle (Eq. 2).
  Sum.Bandwidth =
      Par * std::ranges::max(D.Passes, {}, &fpga::Pass::Bytes).Bytes;
  Sum.Channels = D.Reads.size() + D.Writes.size() + (D.LinkWord ? 4 : 0);
  return Sum;
}

} // namespace stencilc::verilog
