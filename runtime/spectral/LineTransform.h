// Between the points of lines and some of their modes.
#ifndef STENCILC_SPECTRAL_LINETRANSFORM_H
#define STENCILC_SPECTRAL_LINETRANSFORM_H

#include "spectral/Basis.h"
#include "spectral/Fourier.h"

namespace stencilc::spectral {

enum class Direction { IntoModes, IntoPoints };

/// The factor between an entry of a line and a place in a complex transform.
struct Link {
  int64_t Slot;
  Complex Factor;
};

/// Takes the cheapest of three routes, so that no length is slow: a matrix
/// product for few modes, an FFT of the period if it has small factors, or else
/// Bluestein's chirp convolution, whose length shrinks with the modes kept.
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

  /// What one thread needs. Make it on the thread that owns `Ffts`.
  struct Plans {
    const Fft *First = nullptr, *Second = nullptr;
  };
  Plans plans(FftCache &Ffts, Direction Way) const;
  struct Scratch {
    Grid Panel, Product;
    std::array<Signal, Lanes / 2> Values, Spare;
  };
  Scratch scratch() const;

  /// Transforms in place the lines that start at `Starts`, of which the last
  /// may repeat. Mode k takes the place of point k. Other modes are left
  /// undefined, and count as zero on the way back.
  void apply(Direction Way, const std::array<double *, Lanes> &Starts,
             int64_t Stride, const Plans &With, const Scratch &Room) const;

private:
  enum class Route { Matrix, Period, Chirp };
  struct Choice {
    Route By;
    int64_t Length, Lowest, Highest;
    double Seconds;
    /// The points that one convolution takes. A long line with few modes goes
    /// in several stretches, so that its transforms stay in cache.
    int64_t Stretch;
  };
  static Choice choose(const Basis &Axis, const ModeSet &Modes, int64_t Lines);

  void buildMatrices();
  void buildKernel(FftCache &Ffts);
  Complex pointFactor(int64_t J) const;
  double pointWeight(int64_t J, Direction Way) const;
  Link modeLink(int64_t At, bool Negative) const;
  const Signal &run(const Plans &With, const Scratch &Room, int Pair) const;
  void applySingly(Direction Way, double *Line, int64_t Stride,
                   const Plans &With, const Scratch &Room) const;
  void applyInStretches(Direction Way, double *Line, int64_t Stride,
                        const Plans &With, const Scratch &Room) const;
  void applyInPairs(Direction Way, const Plans &With,
                    const Scratch &Room) const;

  const Basis &Axis;
  ModeSet Modes;
  bool Single;
  Choice Chosen;
  Grid Analysis, Synthesis;
  Signal Kernel;
  /// One for each point, by direction, and two for each mode.
  std::array<std::vector<Link>, 2> PointLinks;
  std::vector<Link> ModeLinks;
};

} // namespace stencilc::spectral

#endif
