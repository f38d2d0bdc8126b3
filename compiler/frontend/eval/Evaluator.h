// The symbolic evaluator executes one step of the time loop on unknown inputs.
// It keeps each scalar's value as an expression, and records accesses to array
// elements in the trace (Trace.h). Both arms of a branch are run and then
// merged. A loop over space is run once, for a symbolic counter:
//
//   double *p = u + 1;               for i0 in [1, n)
//   for (int i = 1; i < n; i++)  =>    store(u + 8 * i0) = 0
//     *p++ = 0;
//
// The comments among the members say which file defines them.
#ifndef STENCILC_FRONTEND_EVAL_EVALUATOR_H
#define STENCILC_FRONTEND_EVAL_EVALUATOR_H

#include "frontend/eval/Expander.h"
#include "frontend/eval/Privatisation.h"
#include "frontend/eval/Trace.h"
#include "frontend/eval/Waivers.h"

namespace stencilc::frontend {

class Evaluator {
public:
  Evaluator(const Assumptions &Assumed, SymbolTable &Symbols)
      : Assumed(Assumed), Symbols(Symbols), Waived(Assumed.Waived) {}
  Trace step(const Node &Code);

  /// The local variables that are stored to at subscripts which are not
  /// constant. If evaluation adds to them, it must be done again.
  std::set<const Variable *> Indexed;

private:
  using Form = Node::Form;

  /// One way for control to reach a point: the values of the scalars that it
  /// has assigned, and the tests that it has passed.
  struct ControlPath {
    ExprMap Scalars;
    PathCondition When;
    bool Live = true;
    /// The value of the expression or the call that it has just finished.
    Expr Value = nullptr;
    /// The jump that it has taken, while it waits in `Pending`.
    Form Jump = Form::Sequence;
    ir::Location JumpsAt{};
  };
  /// Where evaluation is in the program's structure.
  struct Position {
    std::vector<int> Loops;
    std::vector<const Function *> Calls;
    std::vector<const Variable *> Declared;
    /// The addresses of the assignments under way.
    std::vector<Expr> Targets;
    /// The user's call of a system header's function, while inside that
    /// function.
    const ir::Location *LibraryCall = nullptr;
    const Function *LibraryFunction = nullptr; ///< What it calls.
    size_t TestsBeforeLibrary = 0; ///< How many tests lead to that call.
    int Breakables = 0;
    /// How many operators are having their operands evaluated.
    int Operators = 0;
    Threads Running = Threads::NoTeam;
    /// How many variables were declared before the innermost OpenMP team
    /// started, and before its worksharing construct. Those in between are
    /// private to each thread.
    size_t BeforeTeam = 0, BeforeWork = 0;
    /// The loop whose iterations the team divides.
    const Node *Divided = nullptr;
    bool InStatement = false;
    /// A refusal here need not be an obstacle, so only known ones are waived.
    bool MayBeExcluded = false;
  };
  /// What `restore` needs to undo evaluation: the state, and the lengths of the
  /// lists.
  struct Checkpoint {
    ControlPath Current;
    Position Nesting;
    size_t Effects, SideExits, IoCalls, Statements, Pending, Reads, Calls,
        Obstacles;
  };
  /// A call in a sweep that can set `errno`.
  struct MathCall {
    PathCondition When;
    Expr Call = nullptr;
  };
  /// A scalar in an object, or a large array of numbers.
  struct Part {
    Expr Address;
    Type Element;
    int64_t Count = 1;
  };
  /// A scalar that changes by the same amount in each iteration.
  struct Induction {
    Expr Scalar;
    Polynomial Step;
  };
  /// A scalar, or any element of the array at a root. A pointer can be both.
  struct Place {
    Expr Symbol;
    bool IsElement = false;
    bool operator==(const Place &) const = default;
  };
  /// What an operand has stored to.
  struct Stored {
    Place Target;
    int Declaration; ///< As `declarationOf` gives it.
  };

  // Errno.cpp
  bool mayPrecede(Expr Call, size_t Index);
  void keepErrno(const MathCall &Call, size_t FirstEffect);

  // Evaluator.cpp
  Expr run(const Node &N);
  Expr compute(const Node &N);
  Expr statement(const Node &N);
  Expr sequence(const Node &N);
  bool mayAllocate() const;
  Expr allocateOrFree(const Node &N);
  void leaveScope(size_t Declared);
  Checkpoint save() const;
  void restore(const Checkpoint &To);
  const ir::Location &where(const Node &N) const;
  void spend(const Node &N);

  // Operators.cpp
  void inAnyOrder(const Node &N, const std::function<void(size_t)> &Evaluate);
  std::vector<Expr> operands(const Node &N);
  Expr assign(const Node &N);
  Expr binary(const Node &N);
  Expr convert(const Node &N);

  // Teams.cpp
  void openMP(const Node &N);
  bool isThreadsOwn(Expr Scalar) const;
  bool isTeams(Expr Scalar) const;
  void forgetThreadsValues(const Node &N, const ExprMap &Before);
  void workshare(const Node &N);
  void criticalSection(const Node &N);
  Expr gathered(Expr Update, Expr Total, Expr Old);

  // Calls.cpp
  Expr call(const Node &N);
  Expr exchange(const Node &N);

  // HostEffects.cpp
  bool mayReplay(const Node &N, bool ReadsArrays);
  Expr ioCall(const Node &N);
  bool isInHostArray(Expr Address) const;
  void storeOnHost(Expr Address, Expr Value, const Node &N);
  Expr storedOnHost(Expr Address, Type T) const;

  // ControlFlow.cpp
  Expr runOrExit(const Node &N);
  Expr branch(const Node &N);
  void mergeArms(Expr Test, size_t First, size_t Second,
                 const ControlPath &Else);
  void jump(const Node &N);
  void takeSideExit(const ir::RejectReason &Why, bool LeavesLoop);
  Expr arrive(Form Jump, size_t Mark, const PathCondition &Entry,
              Expr Value = nullptr);
  Expr join(std::vector<ControlPath> Paths, size_t Mark,
            const PathCondition &Entry);

  // Unmodelled.cpp
  Expr runOrExclude(const Node &N);

  // Waiving.cpp
  bool mayWaive(const Rejection &Rejected) const;
  void meet(const ir::RejectReason &Why);
  Expr standIn(const Node &N, Type T);
  Expr unknown(Type T, const ir::RejectReason &Why, const Node &N,
               Expr Target = nullptr, int64_t Serial = 0);
  Expr computeOrWaive(const Node &N);
  void forgetArguments(const Node &Call);
  Expr armOrExit(const Node &N);
  void loopOrWaive(const Node &N);
  void runOnce(const Node &N, bool ForgetsCounters);
  void checkIsOverSpace(const Node &N, const Checkpoint &Before);
  void meetCarried(const Node &N, Expr Scalar, Expr Initial,
                   size_t FirstEffect);
  void waiveRange(const Node &N, Sweep &Range);
  bool isWaivedAccess(Expr Address, const ir::Location &Where);
  void waiveReductions(Effect &Store, const Node &N);
  bool readsGrid(int ReductionId);
  void settleReductions();

  // Memory.cpp
  Expr load(Expr Address, Type T, const Node &N);
  Expr loadLocalArray(Expr Address, Expr Root, Type T, const Node &N);
  void store(Expr Address, Expr Value, Type T, const Node &N);
  Expr scalarAt(Expr Address, Type T) const;
  Expr valueOf(Expr Scalar, const ExprMap &Scalars);
  bool isLocal(Expr ScalarOrRoot) const;
  bool isAlive(Expr Scalar) const;
  int declarationOf(Expr Scalar) const;
  Expr constantAt(Expr Address, Type T);
  void requireStorage(Expr Address, const Node &N);
  void noteAccess(Expr Accessed, const Node &N);
  void declare(const Variable &Var);
  Expr memberArray(Expr Address, const Layout *Object);
  void addParts(Expr Address, const Layout &Object, const Node &N,
                std::vector<Part> &Into);
  void moveArray(const Part &To, Expr From, const Node &N);
  Expr moveObject(const Node &N);
  Expr moveBytes(const Node &N);
  Effect &record(Effect::Form Kind, const Node &N);

  // Loops.cpp
  void loop(const Node &N);
  Expr loopTest(const Node &N);
  std::optional<int> countTrips(const Node &N, int Limit);
  bool unroll(const Node &N, int Trips);
  void iterate(const Node &N);
  void sweep(const Node &N, const ExprMap &CarriedIn = {});
  int openSweep(const Node &N);
  Expr runSymbolically(const Node &N, ExprSet &Changed);
  ExprMap bound(const Node &N, Expr Test, const std::vector<Induction> &Steps,
                const ExprMap &Before, Sweep &Into);
  ir::RejectReason whyCarried(const Node &N, Expr Scalar);
  Expr lastValue(const Node &N, Expr Scalar, Expr Value, Expr Last, int Loop);

  // PointLoops.cpp
  void innerLoop(const Node &N);
  bool staysSweep(const Checkpoint &Before, size_t Loop);
  bool pointLoop(const Node &N);
  bool runRounds(const Node &N);
  bool runRound(const Node &N, Expr Returned);
  Expr afterCalls(size_t First, size_t Shared, Expr Value);

  // WorkArrays.cpp
  Expr addWorkArray(const std::string &Name, Expr Bytes, const Node &N);
  void declareArray(const Node &N);
  Expr allocateWorkArray(Expr Bytes, const Node &N);
  void clearWorkArray(Expr Address, Type T, int64_t Bytes, const Node &N);
  ExprSet carriedScalars(const ExprSet &Changed, const ExprMap &Meaning,
                         const ExprMap &Before, size_t FirstEffect);
  ExprMap
  startCarrying(const std::map<Expr, ir::RejectReason, ir::ById> &Scalars,
                const Sweep &Range, const Node &N);
  void carry(const ExprMap &Arrays, size_t FirstEffect, const Node &N,
             ExprMap &Meaning, ExprMap &After);

  // Reductions.cpp
  Expr matchReduction(const Node &N, Expr Scalar, Expr Initial);

  const Assumptions &Assumed;
  SymbolTable &Symbols;
  Waivers *Waived;
  Trace Result;
  ControlPath Current;
  Position Nesting;
  /// The paths that have jumped, and whose target evaluation has not yet
  /// reached.
  std::vector<ControlPath> Pending;
  std::vector<StatementRead> StatementReads;
  std::vector<MathCall> MathCalls; ///< In the sweeps under way.
  /// What the operands under way have loaded and stored, in order.
  std::vector<Place> Loads;
  std::vector<Stored> Stores;
  /// The scalars in the step's own variables, by variable and offset.
  std::map<std::pair<const Variable *, int64_t>, Expr> LocalScalars;
  std::set<const Variable *> Locals; ///< All that the step has declared.
  std::map<const Variable *, ExprMap> Constants;
  WorkArraysByRoot WorkArrays;
  /// For each local variable that may become a work array: its root, or null.
  std::map<const Variable *, Expr> WorkArrayOf;
  /// The refusals of the scalars that some path through the open sweeps leaves
  /// unset.
  std::map<Expr, ir::RejectReason, ir::ById> UnsetScalars;
  int64_t Work = 0;
  bool IsTimeLoop = false;
};

} // namespace stencilc::frontend

#endif
