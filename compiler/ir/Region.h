// The model of a time loop: what its steps do to storage. It knows nothing of
// Clang, of isl, or of the C that is generated from it.
//
// A region describes the steps that follow the top of some step, at which the
// user's loop reads the parameters and calls the generated entry. That step is
// number 0, and is known to run. The entry runs the stages of steps 0 to k - 1
// and returns k and the exit values; for k = 0 the loop runs a step as written.
//
// "Invariant" means made of constants, parameters, and loads from buffers that
// have no strides. Coordinates, bounds and strides are true integers in I64.
#ifndef STENCILC_IR_REGION_H
#define STENCILC_IR_REGION_H

#include "ir/Diagnostic.h"
#include "ir/Expr.h"

namespace stencilc::ir {

struct Parameter {
  std::string Name; ///< For people: "n", "f->rows".
  Type ValueType = Type::I64;
};

/// An array, by the name that it has at the top of a step. Element (x0, x1, x2)
/// lies at Base + sum(x * Stride) bytes. Buffers are taken to be disjoint where
/// one is written, and different coordinates of a written buffer to be
/// different elements. The runtime checks both.
struct Buffer {
  std::string Name; ///< For people: "u", "c[2]".
  Type Element = Type::F64;
  Expr Base = nullptr; ///< Invariant Pointer: the storage in step 0.
  /// Invariant, in bytes; null along an axis that the buffer lacks.
  std::array<Expr, MaxAxes> Stride{};
  /// The first `TableAxes` axes index tables of pointers, as in `double **`:
  /// after adding x * Stride, the address is replaced by the pointer there.
  int TableAxes = 0;
  /// Invariant: the bytes from the start of the last table's row to its element
  /// 0. Null stands for 0.
  Expr RowOffset = nullptr;
  Expr StepStride = nullptr;  ///< Set if it is indexed by time.
  Expr ItemStride = nullptr;  ///< Set if it is indexed by a sparse list.
  Expr LookupBytes = nullptr; ///< Set if Lookup reads it: its invariant size.
  /// In the next step this buffer has the storage that buffer `Successor` has
  /// in this one; -1 if it keeps its own. A pointer swap and `t % k` both
  /// become this. Buffers in one cycle differ only in Name, Base and Successor.
  int Successor = -1;
  /// Time indexes a table of pointers, as in `u[t][i]` for a `double **u`:
  /// after adding Step * StepStride, the address is replaced by the pointer
  /// there.
  bool HasStepTable = false;
};

/// Start + PerStep * Step.
struct Bound {
  Expr Start = nullptr; ///< Invariant.
  int64_t PerStep = 0;
  bool operator==(const Bound &) const = default;
};

/// [Lo, Hi). An edge is a range whose Hi.Start is Lo.Start + 1.
struct Range {
  Bound Lo, Hi;
  bool operator==(const Range &) const = default;
};

/// Keeps the points where sum(PerAxis * x) + PerStep * Step + Constant is a
/// multiple of Modulus: one colour of red-black, or a loop with a stride.
struct Congruence {
  std::array<int64_t, MaxAxes> PerAxis{};
  int64_t PerStep = 0;
  Expr Constant = nullptr; ///< Invariant.
  int64_t Modulus = 2;
  bool operator==(const Congruence &) const = default;

  /// Whether it keeps or drops all the points of a step together.
  bool picksSteps() const { return PerAxis == decltype(PerAxis){}; }
};

/// One loop of a stage's nest in the source.
struct Loop {
  int Axis = 0;
  bool Descending = false;
  bool operator==(const Loop &) const = default;
};

struct Store {
  Access Element;           ///< Every index is Plain.
  Expr Value = nullptr;     ///< Of the buffer's element type.
  Expr Condition = nullptr; ///< If set and zero, Value is not evaluated.
};

/// Combines a value from each point with the running value of a reduction.
struct ReductionUpdate {
  int Reduction = 0;
  Expr Value = nullptr; ///< Of the reduction's type.
  Expr Condition = nullptr;
  /// The source's own update of a real, with Reduced standing for the running
  /// value. A sum that is Regrouped may lack it.
  Expr Update = nullptr;
};

/// The points of a sparse stage, visited in order of Item.
struct PointList {
  Expr Count = nullptr; ///< Invariant.
  /// Of Item, invariants, and loads from unwritten buffers with no axes.
  std::array<Expr, MaxAxes> Coordinate{};
};

/// One loop nest. At each point every load sees memory as it was before that
/// point's stores, which then happen in order. An edge update, a copy-back and
/// a single point source are stages too. Only an Update uses Reduced.
struct Stage {
  Location Where;
  std::array<Range, MaxAxes> Domain{}; ///< Unused in a sparse stage.
  std::vector<Congruence> Congruences{};
  std::vector<Loop> Order{}; ///< Outermost first; names each axis once.
  std::optional<PointList> Points{};
  std::vector<Store> Stores{};
  std::vector<ReductionUpdate> ReductionUpdates{};
  /// Invariant. If set, the stage is optional: it is absent from a run in which
  /// this is zero or its domain is empty. Nothing of it is then evaluated, and
  /// its arrays need not exist. Only sweeps and tiles on the CPU take such a
  /// run. The runtime checks that every other stage has points.
  Expr Enabled = nullptr;
  /// How many of the step's effects come before it in the source. The call site
  /// uses this to say how far a step has got.
  int Place = 0;
};

/// A scalar that is set to Initial in each step, and then updated by stages.
struct Reduction {
  enum class Operator {
    Sum,
    Maximum, ///< r = v > r ? v : r
    Minimum, ///< r = v < r ? v : r
  };
  std::string Name;
  Type ValueType = Type::F64;
  Operator Kind = Operator::Sum;
  Expr Initial = nullptr; ///< Of invariants, Step and Carried.
  /// The source treats a NaN, or zeros of two signs, otherwise than Kind says,
  /// so the result can differ unless the values are ordered.
  bool NeedsOrderedValues = false;
  /// The source sums row by row, or keeps some partial sums in a wider type, so
  /// no order of the updates gives its very bits.
  bool Regrouped = false;
  /// The source leaves the order open, as an OpenMP `reduction` does.
  bool AnyOrder = false;
  /// A pass added it, to bound the rounding error of a sum in any order.
  bool IsBound = false;
};

/// A scalar that passes from step to step and has no closed form in Step, such
/// as `time += dt`.
struct CarriedScalar {
  std::string Name;
  Type ValueType = Type::F64;
  Expr Initial = nullptr; ///< Invariant.
  Expr Next = nullptr;    ///< Of invariants, Step, Carried and Reduced.
};

/// A host synchronisation point, where control goes back to the user's loop: a
/// statement between the sweeps that runs, a `break`, or a loop test that
/// `Region::Steps` does not express.
struct SyncPoint {
  enum class Moment {
    /// The stages of such a step run as written. When does not use Reduced.
    BeforeStages,
    /// The stages of such a step are the last that the entry runs.
    AfterStages,
  };
  Moment At = Moment::AfterStages;
  Expr When = nullptr; ///< Of invariants, Step, Carried and Reduced.
  Location Where;
  std::string What; ///< For people: "the call to 'snapshot'".
};

/// An assumption that is checked at run time. Guards are evaluated in order,
/// before anything else but `Region::Steps`, so one may protect a later
/// division or load. One that uses Step is tested at the first and the last
/// step only.
struct Guard {
  Expr Holds = nullptr;
  std::string Reason; ///< One word for the log: "index-overflow".
};

/// Storage behind a parameter that a pointer could reach, such as `sim->time`.
/// The runtime checks that it shares no byte with a buffer or with another such
/// scalar where either is written. Address is never dereferenced.
struct AddressTakenScalar {
  Expr Address = nullptr; ///< Invariant Pointer.
  int64_t Bytes = 0;
  bool Written = false;
};

/// Storage that only a statement between the sweeps reads, by a name of its
/// own. If the steps write to it, the runtime stops at the synchronisation
/// point, and otherwise does not.
struct HostRead {
  Expr Address = nullptr; ///< Invariant Pointer.
  int64_t Bytes = 0;
  SyncPoint IfWritten; ///< It does not use Reduced.
};

/// Memory that host code reads or writes in a step that it re-executes. The
/// runtime logs what the stages store to a range that is read, and checks that
/// they do not access one that is written. Its expressions are of invariants,
/// Step and Carried.
struct HostRange {
  Expr Items = nullptr;   ///< I64: how many such ranges the step has.
  Expr Address = nullptr; ///< Pointer, which may also use Item.
  Expr Bytes = nullptr;   ///< I64.
  bool Written = false;
};

/// A number that host code takes from a FILE. The runtime reads it ahead, and
/// puts it in a carried scalar at the top of the step.
struct HostInput {
  /// Pointer, of invariants and Step; null in a step that reads nothing.
  Expr Stream = nullptr;
  /// -1 for a stream that host code writes to, which must be another file.
  int Carried = -1;
  std::string Format{}; ///< For `fscanf`; empty for the number's own bytes.
};

/// A call of `stencilc_slab_exchange`. Its arguments are I64s of invariants,
/// Step and Carried. Only `schedule::scheduleExchanges` takes it into account.
struct Exchange {
  int Place = 0; ///< The number of stages that come before it.
  Expr Slab = nullptr;
  Expr Field = nullptr; ///< 0 in a step that does not make the call.
  Expr RowBytes = nullptr;
};

/// When the user's code may touch an array between two calls of the entry.
enum class HostAccess { Never, AtSyncPoints, Always };

struct Region {
  /// The C name of the entry; see `stencilc_entry` in stencilc/kernel.h.
  std::string Symbol;
  Location Where;
  /// Axes are in the order of storage: the last has the smallest stride.
  int Axes = 1;
  std::vector<Parameter> Parameters;
  std::vector<AddressTakenScalar> AddressTaken;
  std::vector<Buffer> Buffers;
  std::vector<Stage> Stages;
  std::vector<Reduction> Reductions;
  std::vector<CarriedScalar> Carried;
  /// Invariant I64, at least 1 and always safe to evaluate: the steps that
  /// remain unless a synchronisation point comes first. Null if only such a
  /// point ends the loop.
  Expr Steps = nullptr;
  std::vector<SyncPoint> SyncPoints;
  std::vector<Guard> Guards;
  /// Values for the call site, such as counters and swapped pointers. Each is
  /// evaluated for the last step that ran, with its Step, Carried and Reduced.
  std::vector<Expr> ExitValues;
  std::vector<Exchange> Exchanges{};
  HostAccess HostAccesses = HostAccess::Always;
  /// After the entry has run some steps, the user's loop runs each of them
  /// again without its sweeps, for statements such as progress lines.
  bool HostReexecutes = false;
  /// The user's own code, between two calls of the entry, may end the time loop
  /// on a test of the grids' values or of an exit value. The region cannot
  /// evaluate that test.
  bool HostMayStop = false;
  /// A function that the user's loop calls is given a sum, and may end the
  /// program depending on its value.
  bool CalleeMayStop = false;
  /// False if the source forbids some product to be fused with the sum that
  /// uses it: by a pragma, or by a statement's end under -ffp-contract=on.
  bool MayFuse = true;
  std::vector<HostRead> HostReads{};
  /// Set if host code needs more of the steps that it re-executes than the last
  /// one's exit values: see `stencilc_replay`. It holds at least in the steps
  /// whose reductions that code uses, and is of invariants and Step.
  Expr HostUsesReductions = nullptr;
  std::vector<HostRange> HostRanges{};
  std::vector<HostInput> HostInputs{};
};

/// Whether the buffer is one scalar that is always in the same place.
bool isScalarInMemory(const Buffer &B);
/// The steps after which every buffer has its own storage again.
int rotationPeriod(const Region &R);
/// A buffer's place among those that trade storage with each other.
struct Rotation {
  int First = 0;    ///< The least number of a buffer in the cycle.
  int Position = 0; ///< The steps after which `First` has this one's storage.
  int Length = 1;
};
Rotation rotationOf(const Region &R, int Buffer);
/// The buffer whose step-0 storage `Buffer` has in step `Step`.
int storageAt(const Region &R, int Buffer, int64_t Step);
/// Whether any stage stores to the buffer or to one in its cycle.
bool isWritten(const Region &R, int Buffer);
/// `E->Variation`, and what the loads in `E` vary with.
unsigned variation(const Region &R, Expr E);
/// The values and conditions of a stage's stores and reduction updates.
std::vector<Expr> expressionsOf(const Stage &S);
/// The distinct elements that a stage loads.
std::vector<Access> loadsOf(const Stage &S);
std::vector<Access> loadsUnder(const std::vector<Expr> &Roots);
/// A stage's loads, and then the elements that it stores to.
std::vector<Access> accessesOf(const Stage &S);
/// The elements that the loop's scalar control loads.
std::vector<Access> controlLoadsOf(const Region &R);
/// Whether a stage loads from a buffer that it stores to.
bool updatesInPlace(const Stage &S);

} // namespace stencilc::ir

#endif
