// What one step does, as symbolic evaluation finds it.
#ifndef STENCILC_FRONTEND_EVAL_TRACE_H
#define STENCILC_FRONTEND_EVAL_TRACE_H

#include "frontend/eval/Symbols.h"
#include "ir/Region.h"

namespace stencilc::frontend {

/// The tests that hold where something happens, outermost first.
using Path = std::vector<Expr>;

/// A loop over space. Its counter takes the values in [Lo, Hi) that are a whole
/// number of strides from the end at which it starts.
struct Sweep {
  Expr Counter = nullptr;
  Expr Lo = nullptr, Hi = nullptr, Stride = nullptr;
  bool Descending = false;
  bool IsBulk = false;     ///< A memcpy, memmove or memset.
  std::vector<Expr> Facts; ///< Its bounds are right if none is negative.
  ir::Location Where;
};

/// Which threads of the innermost OpenMP team run a statement.
enum class Threads {
  NoTeam,
  Every,
  One,
  Divided, ///< One for each iteration of a loop.
};

struct Effect {
  enum class Form {
    Store,
    ReductionUpdate,
    Failure,  ///< An assertion fails, or the program exits.
    Exchange, ///< Of halos; the arguments are the operands of Value.
  };
  Form Kind = Form::Store;
  std::vector<int> Loops; ///< Places in `Trace::Sweeps`, outermost first.
  Path When;
  Expr Address = nullptr;
  Expr Value = nullptr;
  int Fold = -1;
  Expr Update = nullptr; ///< With Reduced for the running value.
  Threads By = Threads::NoTeam;
  ir::Location Where;
};

struct Fold {
  std::string Name;
  ir::Reduction::Operator Kind = ir::Reduction::Operator::Sum;
  bool IsSample = false;     ///< One point contributes: it keeps that value.
  bool OrderMatters = false; ///< For a NaN, or for zeros of two signs.
  bool SkipsNaN = false;     ///< Even one that it starts from.
  bool Regrouped = false;
  bool IsAbsorbed = false; ///< By the fold of an outer sweep.
};

/// Code that is not modelled, on a path that only some steps take.
struct Halt {
  Path When;
  size_t Stamp = 0; ///< How many effects came before.
  int Unit = -1;
  ir::RejectReason Why;
  bool Leaves = false; ///< It ends the time loop.
  ExprMap Cells;       ///< What the step has assigned by then.
  bool PrecedesStages =
      false; ///< Some stage takes for granted that it did not.
};

struct QuietCall {
  Path When;
  std::vector<Expr> Arguments;
  int Unit = -1;
  ir::RejectReason Why;   ///< If it cannot be replayed.
  bool ReadsText = false; ///< Through a pointer, which may point at any bytes.
  Expr Stream = nullptr;  ///< The address of what it writes to.
  bool StreamIsFile = false;
  Expr Value = nullptr;
};

/// A read of a cell from before the step, or of memory outside any sweep.
struct UnitRead {
  Expr Place = nullptr; ///< The cell, or the Lookup.
  Path When;
  ir::Location Where;
};

/// A statement or a full expression in the text of the time loop, which the
/// call site either runs or skips as a whole.
struct Unit {
  const Node *Source = nullptr;
  Path When;
  bool HasEffects = false;
  bool Jumps = false;
  std::vector<UnitRead> Reads;
  ExprMap Writes; ///< The cells that it changes, and their values.
  Expr Value = nullptr;
};

struct Trace {
  std::vector<Sweep> Sweeps;
  std::vector<Effect> Effects;
  std::vector<Fold> Folds;
  std::vector<Halt> Halts;
  std::vector<QuietCall> Quiet;
  std::vector<Unit> Units;
  ExprSet Cells; ///< Those from before the step that it touches.
  ExprMap Next;  ///< Those that it changes, and their new values.
  /// Those that have changed by the time of some effect. The step may then
  /// halt, or change them back.
  ExprSet ChangedBeforeEffects;
  Expr Continues = nullptr; ///< The loop's test after the step.
  /// The cells and Lookups that every step touches, and those that it touches
  /// unless a sweep is empty.
  ExprSet Certain, CertainInSweeps;
  bool MayFuse = true; ///< As in a region.

  bool changes(Expr Cell) const {
    return Next.contains(Cell) || ChangedBeforeEffects.contains(Cell);
  }
};

/// The most iterations of a constant loop that are unrolled.
struct UnrollLimits {
  int Outer = 4;      ///< Outside any sweep: colours and fields.
  int Inner = 9;      ///< Components of a cell.
  int Storeless = 17; ///< The taps of a filter.
};

/// What earlier attempts have shown, or what a variant is specialised for.
struct Assumptions {
  ExprSet Arrays; ///< Roots whose elements are not cells.
  /// Tests under which the step is left to the user's loop, and why.
  std::map<Expr, ir::RejectReason, ir::ById> Halting;
  ExprMap Constant;                     ///< The values of some cells.
  std::map<Expr, bool, ir::ById> Tests; ///< The outcomes of some tests.
  ExprMap Equal; ///< Sizes that are taken to equal others, behind guards.
  UnrollLimits Unroll;

  Assumptions withSideExit(Expr Test, const ir::RejectReason &Why) const {
    Assumptions Revised = *this;
    Revised.Halting.insert({Test, Why});
    return Revised;
  }
};

/// Evaluates the body, the increment and the test of a Loop node, or else one
/// statement. It is rejected if every step meets code that is not modelled.
std::variant<Trace, Rejection>
evaluateStep(const Node &Code, const Assumptions &Given, Symbols &Table);

} // namespace stencilc::frontend

#endif
