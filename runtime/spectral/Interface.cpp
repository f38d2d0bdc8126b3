// The public functions of stencilc/spectral.h. Those that only generated code
// calls are in FastForward.cpp.
#include "spectral/Convergence.h"
#include "spectral/Environment.h"

using namespace stencilc::spectral;

template <typename Function>
static stencilc_status withSolver(stencilc_plan *Plan,
                                  const stencilc_state *State, Function Body) {
  if (!Plan || !State)
    return STENCILC_INVALID;
  const DefaultFloatEnvironment Environment;
  return statusOf([&] {
    Solver Call(*Plan, *State);
    Body(Call);
  });
}

const char *stencilc_status_name(stencilc_status Status) {
  constexpr std::array Names = {
      "ok",         "invalid",    "no-method", "stepping-wins", "unstable",
      "not-finite", "inaccurate", "no-limit",  "out-of-memory", "too-close"};
  return static_cast<size_t>(Status) < Names.size() ? Names[Status] : "unknown";
}

stencilc_status stencilc_plan_create(const stencilc_problem *Given,
                                     stencilc_plan **Plan) {
  if (Plan)
    *Plan = nullptr;
  if (!Given || !Plan)
    return STENCILC_INVALID;
  const DefaultFloatEnvironment Environment;
  return statusOf([&] { *Plan = new stencilc_plan{importProblem(*Given)}; });
}

stencilc_status stencilc_plan_advance(stencilc_plan *Plan,
                                      const stencilc_state *State,
                                      long long Steps) {
  if (Steps < 0 || Steps >= Forever)
    return STENCILC_INVALID;
  return withSolver(Plan, State, [&](Solver &Call) {
    if (Steps > 0)
      Call.commit(Call.advance(Call.job(Steps), Call.steppingSeconds(Steps)));
  });
}

stencilc_status stencilc_plan_steady(stencilc_plan *Plan,
                                     const stencilc_state *State) {
  return withSolver(Plan, State,
                    [&](Solver &Call) { Call.commit(steadyState(Call)); });
}

stencilc_status stencilc_plan_count(stencilc_plan *Plan,
                                    const stencilc_state *State, double Limit,
                                    long long Most, long long *Steps) {
  if (!Steps || Most < 0 || !std::isgreaterequal(Limit, 0))
    return STENCILC_INVALID;
  return withSolver(Plan, State, [&](Solver &Call) {
    *Steps = Most > 0 ? findCrossing(Call, Limit, Most).Steps : 0;
  });
}

stencilc_strategy stencilc_plan_method(const stencilc_plan *Plan) {
  return Plan ? Plan->Used : STENCILC_ORIGINAL;
}

void stencilc_plan_destroy(stencilc_plan *Plan) { delete Plan; }
