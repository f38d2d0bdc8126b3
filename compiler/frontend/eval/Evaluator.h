// The symbolic evaluator. Scalars live in cells, whose values are expressions;
// array elements are read and stored by address, and recorded in the trace.
#ifndef STENCILC_FRONTEND_EVAL_EVALUATOR_H
#define STENCILC_FRONTEND_EVAL_EVALUATOR_H

#include "frontend/eval/Expander.h"
#include "frontend/eval/Trace.h"

namespace stencilc::frontend {

class Evaluator {
public:
  Evaluator(const Assumptions &Given, Symbols &Table)
      : Given(Given), Table(Table) {}
  Trace step(const Node &Code);

private:
  using Form = Node::Form;

  /// One way for control to reach a point.
  struct Flow {
    ExprMap Cells;
    Path When;
    bool Live = true;
    Expr Value = nullptr;       ///< Of the expression or call that it ends.
    Form Jump = Form::Sequence; ///< How it left, while it waits to arrive.
  };
  /// Where evaluation is in the program's structure.
  struct Position {
    std::vector<int> Loops;
    std::vector<const Function *> Calls;
    std::vector<const Variable *> Declared;
    std::vector<Expr> Targets; ///< Of the assignments under way.
    const ir::Location *LibraryCall = nullptr;
    int Breakables = 0;
    int Operators = 0; ///< Those whose operands are being evaluated.
    Threads Running = Threads::NoTeam;
    /// The variables declared before the innermost team, and before the work
    /// that it has shared out. Each thread has its own of those between.
    size_t BeforeTeam = 0, BeforeWork = 0;
    const Node *Divided = nullptr; ///< The loop that the team shares.
    bool InUnit = false;
  };
  struct Checkpoint {
    Flow Now;
    Position At;
    size_t Effects, Halts, Quiet, Units, Pending, Reads, Calls;
  };
  /// A call in a sweep that can set `errno`.
  struct MathCall {
    Path When;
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
    Expr Cell;
    Polynomial Step;
  };
  /// A cell, or the root of an array, that an operand has stored to.
  struct Stored {
    Expr Place;
    int Declaration; ///< As `declarationOf` gives it.
  };

  // Errors.cpp
  bool mayPrecede(Expr Call, size_t Place);
  void keepCall(const MathCall &Made, size_t FirstEffect);

  // Evaluator.cpp
  Expr run(const Node &N);
  Expr compute(const Node &N);
  Expr unit(const Node &N);
  Expr sequence(const Node &N);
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
  bool isThreadsOwn(Expr Cell) const;
  void forgetThreadsValues(const Node &N, const ExprMap &Before);
  void shareOut(const Node &N);
  void takeTurns(const Node &N);
  Expr gathered(Expr Update, Expr Total, Expr Old);

  // Calls.cpp
  Expr call(const Node &N);
  Expr exchange(const Node &N);
  Expr quiet(const Node &N);

  // Flows.cpp
  Expr attempt(const Node &N);
  Expr branch(const Node &N);
  void mergeArms(Expr Test, size_t First, size_t Second, const Flow &Else);
  void jump(const Node &N);
  void halt(const ir::RejectReason &Why, bool Leaves);
  Expr arrive(Form Jump, size_t Mark, const Path &Entry, Expr Value = nullptr);
  Expr join(std::vector<Flow> Flows, size_t Mark, const Path &Entry);

  // Memory.cpp
  Expr load(Expr Address, Type T, const Node &N);
  Expr loadLocalArray(Expr Address, Expr Root, Type T, const Node &N);
  void store(Expr Address, Expr Value, Type T, const Node &N);
  Expr cellAt(Expr Address, Type T) const;
  Expr valueOf(Expr Cell, const ExprMap &Cells);
  bool isLocal(Expr CellOrRoot) const;
  bool isAlive(Expr Cell) const;
  int declarationOf(Expr Cell) const;
  Expr constantAt(Expr Address, Type T);
  void requireStorage(Expr Address, const Node &N);
  void touch(Expr Place, const Node &N);
  void declare(const Variable &Var);
  Expr memberArray(Expr Address, const Layout *Of);
  void addParts(Expr Address, const Layout &Of, const Node &N,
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
  void sweep(const Node &N);
  int openSweep(const Node &N);
  Expr runSymbolically(const Node &N, ExprSet &Changed);
  ExprMap bound(const Node &N, Expr Test, const std::vector<Induction> &Steps,
                const ExprMap &Before, Sweep &Into);
  Expr lastValue(const Node &N, Expr Cell, Expr Value, Expr Last, int Loop);

  // Folds.cpp
  Expr fold(const Node &N, Expr Cell, Expr Initial);

  const Assumptions &Given;
  Symbols &Table;
  Trace Result;
  Flow Now;
  Position At;
  std::vector<Flow> Pending;
  std::vector<UnitRead> UnitReads;
  std::vector<MathCall> MathCalls; ///< Of the sweeps under way.
  /// What the operands under way have loaded and stored, in order.
  std::vector<Expr> Loads;
  std::vector<Stored> Stores;
  /// The cells of the step's own variables, by variable and offset.
  std::map<std::pair<const Variable *, int64_t>, Expr> LocalCells;
  std::set<const Variable *> Locals; ///< All that the step has declared.
  std::map<const Variable *, ExprMap> Constants;
  int64_t Work = 0;
};

} // namespace stencilc::frontend

#endif
