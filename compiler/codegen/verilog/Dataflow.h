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
  int Starts = 0, Ready = 0; ///< In cycles after the taps.
  /// The cycles at which later operations take the result, if after `Ready`.
  std::vector<int> Delayed{};
};

struct Result {
  int Buffer = 0;
  int Operation = 0;
};

/// What one data path does for a stage.
struct Path {
  std::vector<Operation> Operations; ///< Inputs come first.
  std::vector<Result> Results;
};

struct Dataflow {
  std::vector<Path> Paths;
  std::vector<ir::Expr> Weights;
  std::vector<stencilc_fpga_access> Accesses;
  /// But for its grid and its cluster. Every path has its latency.
  fpga::Design Design;
};

/// Refuses a region that does not have the pattern of a streaming design.
std::variant<Dataflow, ir::RejectReason> findDataflow(const ir::Region &R);

/// Such as "add".
const char *nameOf(Operation::Form Kind);

} // namespace stencilc::verilog

#endif
