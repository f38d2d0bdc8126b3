#include "frontend/source/Refusals.h"

#include <map>

namespace stencilc::frontend {

ir::RejectReason refusal(const std::string &Id, const ir::Location &Where,
                         const std::string &Cause) {
  static const std::map<std::string, const char *> Remedies = {
      {"carried-scalar", "set it at every point before it is used, or keep "
                         "its values in an array"},
      {"compiler-flag", "compile this file without that flag"},
      {"control-flow", "let every sweep run over its whole range, and test "
                       "after it"},
      {"evaluation-order", "make each side effect a statement of its own"},
      {"extension",
       "remove it, or keep it out of the file that holds the loop"},
      {"hidden-variable", "give it a name that is visible at the loop, or "
                          "pass it as an argument"},
      {"included-file",
       "include the header in the source, from a folder that -I names"},
      {"limit", "split the loop's work into smaller sweeps"},
      {"loop-form", "step one counter by a constant, up to a bound that is "
                    "the same in every row"},
      {"loop-order", "give each of these statements a loop nest of its own"},
      {"macro-statement", "write the statement in the file itself, or let the "
                          "macro expand to exactly one statement"},
      {"no-sweep", "put the pragma on the time loop, round the loops over the "
                   "grid"},
      {"offload", "remove the offloading directive from this loop"},
      {"opaque-call", "move it out of the sweep, or define it in a file that "
                      "stencil-cc compiles and links"},
      {"openmp-clause", "use 'omp parallel for', with 'private' and "
                        "'reduction' clauses on scalars"},
      {"openmp-team", "start the team inside the time loop, with 'omp "
                      "parallel for' on each sweep"},
      {"own-exchange", "call stencilc_slab_exchange from <stencilc/mpi.h> "
                       "instead, so that steps can be tiled across ranks"},
      {"reduction-use", "compute it in a loop nest of its own, and use it "
                        "after that nest"},
      {"scratch-array", "declare the array outside the time loop"},
      {"subscript", "index each array by its loop counters plus constants, in "
                    "the same order everywhere"},
      {"table-size", "declare the table as an array with a size, or its "
                     "pointer restrict"},
      {"template", "move the loop into a template of its own, whose arguments "
                   "are numbers or named types"},
      {"uncertain-definition",
       "define the function in the loop's file, or give stencilc only the file "
       "that the program links"},
      {"unsupported-code", "write it with plain arithmetic, or move it out of "
                           "the sweep"},
      {"unsupported-type", "use float, double or an integer type"},
  };
  return {Id, Where, Cause, Remedies.at(Id)};
}

void refuse(const ir::RejectReason &Why, Rejection::Form Kind) {
  throw Rejection{Why, Kind};
}

void refuse(const std::string &Id, const ir::Location &Where,
            const std::string &Cause) {
  refuse(refusal(Id, Where, Cause));
}

} // namespace stencilc::frontend
