// One-dimensional transforms between the points of a line and a subset of its
// modes, applied to several lines at a time.
#ifndef STENCILC_SPECTRAL_LINETRANSFORM_H
#define STENCILC_SPECTRAL_LINETRANSFORM_H

#include "spectral/Basis.h"
#include "spectral/Fourier.h"

namespace stencilc::spectral {

enum class Direction { IntoModes, IntoPoints };

/// Maps an entry of a line to an index of the complex transform, with a factor.
struct Link {
  int64_t Slot;
  Complex Factor;
};

/// Uses the cheapest of three algorithms, so that no length is slow: a matrix
/// product for few modes, an FFT of the modes' period if that has small prime
/// factors, or else Bluestein's chirp convolution, whose length shrinks with
/// the number of modes kept.
class LineTransform {
public:
  /// Lines are transformed this many at a time, unless there are fewer in all.
  static constexpr int Lanes = 8;

  /// `Lines` is about the number that one pass will transform.
  LineTransform(const Basis &Axis, const ModeSet &Modes, int64_t Lines,
                FftCache &Ffts);
  /// A prediction for setting up and transforming that many lines.
  static double seconds(const Basis &Axis, const ModeSet &Modes, int64_t Lines);

  const ModeSet &modes() const { return Modes; }
  /// Whether it takes one line at a time, with no tables as long as a line.
  bool single() const { return Single; }

  /// The FFT plans for one direction. Get them on the thread that owns the
  /// cache; any thread may then run them.
  struct Plans {
    const Fft *First = nullptr, *Second = nullptr;
  };
  Plans plans(FftCache &Ffts, Direction Towards) const;
  /// One thread's buffers. A row of `Panel` holds one entry of each line.
  struct Scratch {
    Grid Panel, Product;
    std::array<ComplexArray, Lanes / 2> Values, Spare;
  };
  Scratch scratch() const;

  /// Transforms in place the lines that start at `Starts`, of which the last
  /// may repeat. Mode k takes the place of point k. Other modes are left
  /// undefined, and count as zero on the way back.
  void apply(Direction Towards, const std::array<double *, Lanes> &Starts,
             int64_t Stride, const Plans &Ffts, const Scratch &Buffers) const;

private:
  enum class Kind { Matrix, Period, Chirp };
  struct Choice {
    Kind Algorithm;
    int64_t Length, Lowest, Highest;
    double Seconds;
    /// The number of points in one convolution. A long line with few modes is
    /// processed in several sections, so that its transforms stay in cache.
    int64_t Section;
  };
  static Choice choose(const Basis &Axis, const ModeSet &Modes, int64_t Lines);

  void buildMatrices();
  void buildKernel(FftCache &Ffts);
  Complex pointFactor(int64_t J) const;
  double pointWeight(int64_t J, Direction Towards) const;
  Link modeLink(int64_t At, bool Negative) const;
  const ComplexArray &run(const Plans &Ffts, const Scratch &Buffers,
                          int Pair) const;
  void applySingly(Direction Towards, double *Line, int64_t Stride,
                   const Plans &Ffts, const Scratch &Buffers) const;
  void applyInSections(Direction Towards, double *Line, int64_t Stride,
                       const Plans &Ffts, const Scratch &Buffers) const;
  void applyInPairs(Direction Towards, const Plans &Ffts,
                    const Scratch &Buffers) const;

  const Basis &Axis;
  ModeSet Modes;
  bool Single;
  Choice Chosen;
  Grid Analysis, Synthesis;
  ComplexArray Kernel;
  /// One link for each point in each direction, and two for each mode.
  std::array<std::vector<Link>, 2> PointLinks;
  std::vector<Link> ModeLinks;
};

} // namespace stencilc::spectral

#endif
