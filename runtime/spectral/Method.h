// The interface of the methods that fast-forward a linear stencil, that is,
// compute the state many steps later without computing the steps between.
#ifndef STENCILC_SPECTRAL_METHOD_H
#define STENCILC_SPECTRAL_METHOD_H

#include "spectral/Fourier.h"
#include "spectral/Signals.h"

namespace stencilc::spectral {

/// The Dirichlet values may come from up to this many arrays in turn, as when a
/// loop swaps its arrays. A step's phase is the number of the array that it
/// reads.
constexpr int MostPhases = 4;
/// Stands for infinitely many steps. Every number of phases divides it.
constexpr int64_t Forever = int64_t(3) << 60;

/// A state to be advanced, and by how much. Steps are counted from its start.
struct Job {
  Field Current, Previous;
  /// Step t reads its Dirichlet values from Dirichlet[t % size]. If this is
  /// empty, those values and the source count as zero, so that the step is
  /// homogeneous.
  std::vector<Field> Dirichlet;
  int64_t Steps = 0;
  /// The user's number for step 0.
  int64_t First = 0;
  void *Context = nullptr;
  /// The error allowed, relative to the result or to `Floor` if that is larger.
  double Tolerance = 0;
  double Floor = 0;
  /// The range of the time-dependent Dirichlet values over all steps, if known.
  Range DirichletRange;
  const SignalWatch *Watch = nullptr;

  /// Throws if a signal is waiting. A method calls this between the parts of a
  /// long computation, on the thread that called it.
  void poll() const {
    if (Watch)
      Watch->poll();
  }
  bool hasForcing() const { return !Dirichlet.empty(); }
  int period() const { return std::max<int>(1, Dirichlet.size()); }
};

/// A result that has yet to be accepted.
struct Outcome {
  Grid Current, Previous;
  /// The largest error is estimated, from above, as `Error` plus
  /// `RelativeError` times the largest value.
  double Error = 0, RelativeError = 0;
  /// `Data` is the range of the initial levels and the Dirichlet values, and
  /// `Source` that of the source.
  Range Data, Source;
  /// Whether no weight is negative.
  bool Positive = false;
};

class Method {
public:
  virtual ~Method() = default;
  /// The predicted cost of `advance`; infinite if it cannot do this job.
  virtual double seconds(const Job &Work) = 0;
  /// Returns the state after the job's steps. Changes none of the job's arrays.
  virtual Outcome advance(const Job &Work, FftCache &Ffts) = 0;
};

// Each of these returns null if its method does not apply. The problem must
// outlive the method.

/// One transform into the step's eigenvectors and one back.
std::unique_ptr<Method> makeModal(const Problem &P);
/// The method of images, for strong drift between Dirichlet boundaries.
std::unique_ptr<Method> makeBands(const Problem &P);
/// In 1-D: FFT convolution away from the ends, and recursion near them.
std::unique_ptr<Method> makeTrapezoids(const Problem &P);

} // namespace stencilc::spectral

#endif
