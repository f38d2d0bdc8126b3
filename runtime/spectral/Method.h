// What the ways of skipping steps have in common.
#ifndef STENCILC_SPECTRAL_METHOD_H
#define STENCILC_SPECTRAL_METHOD_H

#include "spectral/Fourier.h"
#include "spectral/Signals.h"

namespace stencilc::spectral {

/// Walls repeat after at most this many steps.
constexpr int MostPhases = 4;
/// Stands for infinitely many steps. Every period of the walls divides it.
constexpr int64_t Forever = int64_t(3) << 60;

/// One request. Steps are counted from its start.
struct Job {
  Field Current, Previous;
  /// Step t reads its fixed walls from Walls[t % size]. With none, walls and
  /// source count as zero, so that the step is the linear part alone.
  std::vector<Field> Walls;
  int64_t Steps = 0;
  /// The user's number for step 0.
  int64_t First = 0;
  void *Context = nullptr;
  /// The error allowed, relative to the result or to `Floor` if that is larger.
  double Tolerance = 0;
  double Floor = 0;
  /// The values of driven walls in all the steps, if they are known.
  Range Driven;
  const SignalWatch *Watch = nullptr;

  /// For a method to call between the parts of a long jump, on its own thread.
  void poll() const {
    if (Watch)
      Watch->poll();
  }
  bool forced() const { return !Walls.empty(); }
  int period() const { return std::max<int>(1, Walls.size()); }
};

/// A result that has yet to be accepted.
struct Outcome {
  Grid Current, Previous;
  /// An estimate from above of the largest error is `Error`, plus this share of
  /// the largest value.
  double Error = 0, RelativeError = 0;
  /// Of the first levels and the walls, and of the source.
  Range Data, Source;
  /// Whether no weight is negative.
  bool Positive = false;
};

class Method {
public:
  virtual ~Method() = default;
  /// The predicted cost of `jump`; infinite if it cannot do this job.
  virtual double seconds(const Job &Work) = 0;
  /// Changes none of the job's arrays.
  virtual Outcome jump(const Job &Work, FftCache &Ffts) = 0;
};

// Each is null if it does not apply. The problem must outlive it.

/// One transform into the step's eigenvectors and one back.
std::unique_ptr<Method> makeModal(const Problem &P);
/// Pad, convolve and fold, for strong drift between fixed walls.
std::unique_ptr<Method> makeBands(const Problem &P);
/// On a line: convolution away from the ends, and recursion near them.
std::unique_ptr<Method> makeTrapezoids(const Problem &P);

} // namespace stencilc::spectral

#endif
