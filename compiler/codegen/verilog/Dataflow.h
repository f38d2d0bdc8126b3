// A region as data-flow graphs of pipelined operators, one for each stage.
#ifndef STENCILC_CODEGEN_VERILOG_DATAFLOW_H
#define STENCILC_CODEGEN_VERILOG_DATAFLOW_H

#include "fpga/Design.h"
#include "ir/Region.h"

namespace stencilc::verilog {

struct Operation {
  enum class Form {
    Tap,    ///< The element of buffer `Number` at `Offset` from the point.
    Weight, ///< Weight `Number`, which the host computes.
    Negate,
    Absolute,
    Not,
    Add,
    Subtract,
    Multiply,
    Divide,
    Widen,
    Narrow,
    Compare, ///< `Number` is a set of relations, as in stencilc_compare.sv.
    Select,
  };
  Form Kind = Form::Tap;
  int Bits = 0; ///< Of the result: 1 for a truth value, 32 or 64.
  std::vector<int> Inputs{};
  int Number = 0;
  fpga::Point Offset{};
  int StartCycle = 0, ReadyCycle = 0; ///< In cycles after the taps.
  /// The cycles after `ReadyCycle` at which other operations use the result.
  std::vector<int> DelayedUses{};
};

struct Result {
  int Buffer = 0;
  int Operation = 0;
};

/// The pipeline that updates one point of a stage in each cycle.
struct DataPath {
  std::vector<Operation> Operations; ///< In topological order.
  std::vector<Result> Results;
};

struct Dataflow {
  std::vector<DataPath> Paths;
  std::vector<ir::Expr> Weights;
  std::vector<stencilc_fpga_access> Accesses;
  /// `findDataflow` sets all but its grid and its devices. Every data path is
  /// padded to its latency.
  fpga::Design Design;
};

/// Builds the graphs, or says why the region cannot be a streaming design.
std::variant<Dataflow, ir::RejectReason> findDataflow(const ir::Region &R);

/// The operator's name, such as "add".
const char *nameOf(Operation::Form Kind);

} // namespace stencilc::verilog

#endif
