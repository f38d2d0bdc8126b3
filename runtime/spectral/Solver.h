// The choice of a method, and the test that its result must pass.
#ifndef STENCILC_SPECTRAL_SOLVER_H
#define STENCILC_SPECTRAL_SOLVER_H

#include "spectral/Chebyshev.h"

/// What is kept from call to call.
struct stencilc_plan { // NOLINT(readability-identifier-naming)
  stencilc::spectral::Problem Step;
  /// The methods that use transforms and apply; made when first needed.
  std::optional<std::vector<std::unique_ptr<stencilc::spectral::Method>>>
      Transforms{};
  stencilc_strategy Used = STENCILC_ORIGINAL;
};

namespace stencilc::spectral {

/// A result that meets its job's tolerance. `Error` bounds all of its error.
struct Accepted : Outcome {
  /// The range of the values in both levels.
  Range Values;

  double largest() const { return Values.largest(); }
};

/// One call of the C interface.
class Solver {
public:
  Solver(stencilc_plan &Plan, const stencilc_state &State,
         const SignalWatch *Watch = nullptr);

  const Problem &problem() const { return Plan.Step; }
  /// The user's state, to be advanced by that many steps.
  Job job(int64_t Steps) const;
  /// A job for the homogeneous step, with no source and zero Dirichlet values,
  /// on `Data`. Its error is measured relative to `Largest`.
  Job linearJob(const Grid &Data, double Largest, int64_t Steps) const;
  const Operator &step() { return Polynomial.step(Start.Context); }
  /// The cost of computing that many steps; infinite if unknown.
  double steppingSeconds(double Steps) const {
    return StepSeconds > 0 ? StepSeconds * Steps : INFINITY;
  }

  /// Declines unless a method applies and is predicted to take less than
  /// `Budget` seconds.
  void requireWorthwhile(const Job &Work, double Budget);
  /// The cost of the cheapest method; infinite if there is none.
  double seconds(const Job &Work);
  /// Tries the methods that fit the budget, the cheapest first.
  Accepted advance(const Job &Work, double Budget = INFINITY);
  /// The predicted cost of all the methods tried so far.
  double spent() const { return Spent; }
  /// Writes a result into the user's arrays.
  void commit(const Accepted &Result) const;

private:
  std::vector<std::pair<double, Method *>> candidates(const Job &Work);

  stencilc_plan &Plan;
  Job Start;
  double StepSeconds, Spent = 0;
  FftCache Ffts;
  Chebyshev Polynomial;
};

/// Runs `Body` and turns its exceptions into a status, since none may pass into
/// C.
template <typename Function> stencilc_status statusOf(Function Body) {
  try {
    Body();
    return STENCILC_OK;
  } catch (const Declined &Reason) {
    return Reason.Status;
  } catch (const std::bad_alloc &) {
    return STENCILC_OUT_OF_MEMORY;
  }
}

} // namespace stencilc::spectral

#endif
