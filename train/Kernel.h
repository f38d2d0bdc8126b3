// The generated stencils that the model is trained and judged on.
#ifndef STENCILC_TRAIN_KERNEL_H
#define STENCILC_TRAIN_KERNEL_H

#include <string>
#include <vector>

namespace stencilc::train {

/// A star stencil with given domain properties (Nesterenko et al., PMAM 2022,
/// section 4.3).
struct Kernel {
  int Dimensions = 1, TemporalOrder = 1, AccuracyOrder = 2;
  bool Anisotropic = false, Divides = false, Single = false;

  int radius() const { return AccuracyOrder / 2; }
  int elementSize() const { return Single ? 4 : 8; }
  int levels() const;       ///< The arrays that rotate.
  int weightArrays() const; ///< Those that are only read.
  /// What every per-point weight must be for the values to stay bounded.
  double weight() const;

  std::string name() const;
  /// Defines `void kernel(const long *grid, long steps, void **arrays)`.
  std::string source() const;
};

/// Every combination, shuffled. A quarter is held out from training.
std::vector<Kernel> trainingKernels();
std::vector<Kernel> heldOutKernels();

} // namespace stencilc::train

#endif
