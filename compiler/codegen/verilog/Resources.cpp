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

/// The cost of a delay line. Depending on its length, stencilc_delay.sv builds
/// it from registers, from LUTs used as shift registers, or as a circular
/// buffer with 64 bits in each LUT.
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
Resources pathCost(const DataPath &P) {
  Resources Sum;
  for (const Operation &O : P.Operations) {
    if (O.Kind == Form::Select)
      add(Sum, {1, 1}, O.Bits);
    else if (O.ReadyCycle > O.StartCycle)
      add(Sum, costOf(nameOf(O.Kind) +
                      std::to_string(P.Operations[O.Inputs[0]].Bits)));
    int From = O.ReadyCycle;
    for (const int To : O.DelayedUses) {
      add(Sum, delay(O.Bits, To - From));
      From = To;
    }
  }
  return Sum;
}

/// The block RAMs for a memory of that shape. Each half of a block holds 512
/// words of 36 bits, or more words of fewer bits.
double blockRams(fpga::Int Bits, fpga::Int Depth) {
  fpga::Int Halves = INT64_MAX, Words = 512;
  for (const int Width : {36, 18, 9, 4, 2, 1}) {
    Halves = std::min(Halves, ceilDiv(Bits, Width) * ceilDiv(Depth, Words));
    Words *= 2;
  }
  return 0.5 * static_cast<double>(Halves);
}

/// The cost of the sliding window that holds all that the data paths read of
/// one array.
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
  // Each memory channel has a 32-bit adder for its address.
  Sum.Luts += 32 * (D.Reads.size() + D.Writes.size());
  for (const DataPath &P : Flow.Paths)
    add(Sum, pathCost(P), Par);
  for (const fpga::Channel &C : D.Reads)
    add(Sum, windowCost(D, C, Par));
  for (const fpga::Field &F : fpga::blankJob(D, Par))
    Sum.FlipFlops += F.Bits.size();
  Sum.FlipFlops += D.Latency;

  // Multiplexers select the current stage's bounds, and its results where
  // stages share a channel. One LUT selects one bit from among three stages.
  const auto Choice = [](size_t Stages) {
    return Stages > 1 ? ceilDiv(Stages, 3) : 0;
  };
  Sum.Luts += Choice(D.Passes.size()) * 2 * (32 * D.Axes + Par);
  for (size_t Id = 0; Id < D.Writes.size(); ++Id)
    Sum.Luts += 8.0 * D.Writes[Id].Bytes * Par *
                Choice(std::ranges::count_if(
                    D.Passes, [&](auto &P) -> bool { return P.Writes[Id]; }));

  // A window takes only the Par elements that are new in each cycle (Eq. 2).
  Sum.Bandwidth =
      Par * std::ranges::max(D.Passes, {}, &fpga::Pass::Bytes).Bytes;
  Sum.Channels = D.Reads.size() + D.Writes.size() + (D.LinkWord ? 4 : 0);
  return Sum;
}

} // namespace stencilc::verilog
