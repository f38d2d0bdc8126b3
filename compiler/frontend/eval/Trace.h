// A trace is what one step of the time loop does, as symbolic evaluation finds
// it: its stores to arrays in order, each with the loops and the conditions
// round it, and the values that it leaves in scalars. Calls have been inlined,
// and temporaries replaced by their values. TracePrinter.h has an example.
#ifndef STENCILC_FRONTEND_EVAL_TRACE_H
#define STENCILC_FRONTEND_EVAL_TRACE_H

#include "frontend/eval/Symbols.h"
#include "ir/Region.h"

namespace stencilc::frontend {

/// The tests under which something happens, outermost first.
using PathCondition = std::vector<Expr>;

/// A loop over space. Its counter takes the values in [Lo, Hi) that are a whole
/// number of strides from the end at which it starts.
struct Sweep {
  Expr Counter = nullptr;
  Expr Lo = nullptr, Hi = nullptr, Stride = nullptr;
  bool Descending = false;
  bool IsBulk = false; ///< A memcpy, memmove or memset.
  /// The bounds are right only if none of these is negative.
  std::vector<Expr> Checks;
  ir::Location Where;
  const Node *Source = nullptr;
};

/// Which threads of the innermost OpenMP team run a statement.
enum class Threads {
  NoTeam,
  Every,
  One,
  Divided, ///< One for each iteration of a loop.
};

/// A table of indices whose reads have been replaced by a formula.
struct IndexTable {
  Expr First = nullptr; ///< The address of the first entry that is read.
  Expr Count = nullptr;
  Type Element = Type::I32;
  std::vector<Expr> Holds; ///< The tests that the formula is right, in order.
};

/// One action of a step, such as a store to an array, that the region must
/// reproduce.
struct Effect {
  enum class Form {
    Store,
    ReductionUpdate,
    Failure, ///< An assertion fails, or the program exits.
    /// A halo exchange, with its arguments as the operands of Value.
    Exchange,
  };
  Form Kind = Form::Store;
  /// Indices in `Trace::Sweeps`, outermost first.
  std::vector<int> Loops;
  PathCondition When;
  Expr Address = nullptr;
  Expr Value = nullptr;
  int ReductionId = -1;
  /// A reduction's update as the source writes it, with Reduced 0 for the
  /// running value.
  Expr Update = nullptr;
  Threads By = Threads::NoTeam;
  ir::Location Where;
  /// The invariant tests that switch its whole stage on (model/Switches.h).
  /// They have been taken out of `When`.
  PathCondition Switches;
  /// Of a Failure that stands for code which is not modelled: why it is not.
  std::optional<ir::RejectReason> Unmodelled;
  std::vector<IndexTable> Tables; ///< See model/IndexTables.h.
};

/// A scalar into which a sweep accumulates a sum, a maximum or a minimum.
struct SweepReduction {
  /// The scalar's name. It is empty for a flag that any point may set, which is
  /// modelled as a maximum.
  std::string Name;
  ir::Reduction::Operator Kind = ir::Reduction::Operator::Sum;
  /// Only one point contributes, as when a temporary is used after the sweep.
  bool IsSample = false;
  /// The order of the points decides the result if there is a NaN, or zeros of
  /// both signs.
  bool OrderMatters = false;
  /// It ignores a NaN, even as its initial value, as `fmax` does.
  bool SkipsNaN = false;
  /// Its terms are associated or rounded otherwise than in the source.
  bool Regrouped = false;
  /// It has become part of an outer sweep's reduction.
  bool IsAbsorbed = false;
  /// It is a flag whose updates were taken to start from 0 or 1.
  bool NeedsBoolean = false;
};

/// Code that is not modelled and that only some steps reach, such as a call
/// that saves every hundredth step. The entry returns to the user's loop for
/// it.
struct SideExit {
  PathCondition When;
  size_t EffectsBefore = 0; ///< How many effects came before.
  int StatementId = -1;
  ir::RejectReason Why;
  bool LeavesLoop = false; ///< It ends the time loop.
  ExprMap Scalars;         ///< What the step has assigned by then.
  /// Some stage assumes that the step has not taken this exit.
  bool PrecedesStages = false;
};

/// A call that prints or reads the time, and cannot touch the grids. The user's
/// loop can make such calls after the entry has run the sweeps of many steps.
struct IoCall {
  PathCondition When;
  std::vector<Expr> Arguments;
  int StatementId = -1;
  /// The refusal, if the call cannot be put off like that.
  ir::RejectReason Why;
  /// It reads a string, which may be any bytes of the program's.
  bool ReadsText = false;
  Expr Stream = nullptr; ///< The address of what it writes to.
  bool StreamIsFile = false;
  Expr Value = nullptr;
  const Node *Source = nullptr;
  int Loop = -1; ///< The index in `Trace::Sweeps` of the loop round it, if any.
  Threads By = Threads::NoTeam;
  size_t EffectsBefore = 0;

  /// It is no call, but a store to one of `Assumptions::HostArrays`. Its
  /// arguments are the address and the value.
  bool isStore() const { return Source->Kind != Node::Form::IoCall; }
};

/// A call that some steps make, and that became a side exit only because it
/// needs more than the last step's values.
struct ReplayableCall {
  PathCondition When; ///< Without the tests of a loop's counter.
  bool ReadsArrays = false, ReadsInput = false;
};

/// A call of a function that is known only at run time. A trace with one is
/// incomplete, and serves only to choose assumptions (model/Dispatch.h).
struct IndirectCall {
  PathCondition When;
  Expr Pointer = nullptr;
  std::vector<Expr> Candidates; ///< The addresses of the likely callees.
  bool InSweep = false;
  ir::RejectReason Why; ///< The refusal, if no assumptions help.
};

/// A statement's read of a scalar that a pointer may reach, or of an array
/// element outside any sweep.
struct StatementRead {
  Expr Accessed = nullptr; ///< The scalar, or the Lookup.
  PathCondition When;
  ir::Location Where;
};

/// A statement or a full expression in the text of the time loop. The call site
/// either runs it as written or replaces it as a whole.
struct StepStatement {
  const Node *Source = nullptr;
  PathCondition When;
  bool HasEffects = false;
  bool Jumps = false;
  std::vector<StatementRead> Reads;
  ExprMap Writes; ///< The scalars that it changes, and their values.
  Expr Value = nullptr;
};

/// A block that stands for one that the step allocates: see Spares.h.
struct Spare {
  const Variable *Var = nullptr; ///< The call site's.
  Expr Bytes = nullptr;
  bool IsVector = false;
  const Variable *Array = nullptr; ///< The local array that it holds, if any.
  /// The pointer to a block from `malloc` that it trades places with, if any.
  Expr TradesWith = nullptr;
  ir::Location Where;
};

struct Trace {
  std::vector<Sweep> Sweeps;
  std::vector<Effect> Effects;
  std::vector<SweepReduction> Reductions;
  std::vector<SideExit> SideExits;
  std::vector<IoCall> IoCalls;
  std::vector<IndirectCall> IndirectCalls;
  std::vector<ReplayableCall> ReplayableCalls;
  std::set<const Variable *> Locals; ///< Those that the step declares.
  std::vector<StepStatement> Statements;
  /// The scalars declared outside the step that it accesses.
  ExprSet Scalars;
  ExprMap Next; ///< Those that it changes, and their new values.
  /// The scalars that have changed by the time of some effect. `Next` may lack
  /// them, since the step may then change them back or take a side exit.
  ExprSet ChangedBeforeEffects;
  Expr Continues = nullptr; ///< The loop's test after the step.
  /// The scalars and Lookups that every step accesses, so that their memory
  /// must exist; and those that it accesses unless a sweep is empty.
  ExprSet Certain, CertainInSweeps;
  /// The tests outside any sweep whose two arms have become one set of stores.
  ExprSet MergedTests;
  /// The pointers that lead to the program's arrays which have been expanded
  /// (Privatisation.h). That is right only if no other name reaches those.
  ExprSet Unaliased;
  std::vector<Spare> Spares;
  /// The blocks that the step has freed, and where.
  std::map<Expr, ir::Location, ir::ById> Freed;
  bool IsShared = false; ///< Every thread of an OpenMP team runs the step.
  bool MayFuse = true;   ///< Products and sums may be contracted.

  bool changes(Expr Scalar) const {
    return Next.contains(Scalar) || ChangedBeforeEffects.contains(Scalar);
  }
};

/// The most fields or lattice speeds in one array.
constexpr int MaxComponents = 32;

/// The most iterations of a constant loop that are unrolled.
struct UnrollLimits {
  int Outer = 4;      ///< Outside any sweep: colours and fields.
  int Inner = 9;      ///< In a sweep: the components at a point.
  int Storeless = 17; ///< With no stores: the taps of a filter.
};

class Waivers;

/// What evaluation takes for granted: what earlier attempts have shown, and the
/// values that this version of the loop is specialised for.
struct Assumptions {
  /// The roots whose elements are not followed as scalars.
  ExprSet Arrays;
  /// The tests under which the step takes a side exit, and why.
  std::map<Expr, ir::RejectReason, ir::ById> SideExitTests;
  ExprMap Constant;                     ///< The values of some scalars.
  std::map<Expr, bool, ir::ById> Tests; ///< The outcomes of some tests.
  ExprSet Unmerged; ///< The tests whose arms are to stay stages of their own.
  /// Scalars that are assumed to equal values of others. A guard checks each.
  ExprMap Equal;
  UnrollLimits Unroll;
  bool IsShared = false;  ///< See `Trace::IsShared`.
  bool HasSpares = false; ///< The step may allocate.
  /// Host code may use values from every step (see model/Replay.h): in calls
  /// under no tests but `ReplayedTests`, and in stores to `HostArrays`.
  bool MayReplay = true;
  ExprSet ReplayedTests, HostArrays;
  /// The loops over components, which are unrolled whatever those limits are.
  std::set<const Node *> Components;
  /// If set, evaluation goes on past obstacles, and its trace is of no use but
  /// to find more of them.
  Waivers *Waived = nullptr;

  Assumptions withSideExit(Expr Test, const ir::RejectReason &Why) const {
    Assumptions Revised = *this;
    Revised.SideExitTests.insert({Test, Why});
    return Revised;
  }
};

/// The refusal of an effect that uses the result of a reduction.
ir::RejectReason whyNotUsable(int ReductionId, const Effect &User,
                              const Trace &Step);

/// Evaluates the body, the increment and the test of a Loop node, or else one
/// statement. It is rejected if every step meets code that is not modelled.
std::variant<Trace, Rejection> evaluateStep(const Node &Code,
                                            const Assumptions &Assumed,
                                            SymbolTable &Symbols);

} // namespace stencilc::frontend

#endif
