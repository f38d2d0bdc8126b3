// Complex FFTs. This is the only part of the library that calls FFTW.
#ifndef STENCILC_SPECTRAL_FOURIER_H
#define STENCILC_SPECTRAL_FOURIER_H

#include "spectral/Grid.h"
#include "spectral/TwiddleTable.h"

#include <map>

struct fftw_plan_s; // NOLINT(readability-identifier-naming)

namespace stencilc::spectral {

/// Complex values, aligned as an Fft needs them.
class ComplexArray {
public:
  ComplexArray() = default;
  explicit ComplexArray(int64_t Length) : Cells({1, Length, 2}) {}
  explicit operator bool() const { return bool(Cells); }
  Complex *data() const { return reinterpret_cast<Complex *>(Cells.data()); }
  Complex &operator[](int64_t At) const { return data()[At]; }

private:
  Grid Cells;
};

void multiplyEach(const ComplexArray &Values, const ComplexArray &Factors,
                  int64_t Count);

/// X[k] = sum x[j] exp(Sign 2 pi i j k / Length). Several threads may run one
/// at a time. It is a little faster if it need not work in place.
class Fft {
public:
  Fft(int64_t Length, int Sign, bool InPlace);
  ~Fft();
  Fft(const Fft &) = delete;
  Fft &operator=(const Fft &) = delete;

  void operator()(const ComplexArray &Values) const { (*this)(Values, Values); }
  /// `From` is overwritten.
  void operator()(const ComplexArray &From, const ComplexArray &To) const;

private:
  fftw_plan_s *Plan;
};

/// The FFTW plans of one call of the C interface. None outlives the call, since
/// a program that uses FFTW itself may clean it up between two calls. FFTW
/// remembers how it planned, so planning again is cheap.
class FftCache {
public:
  const Fft &get(int64_t Length, int Sign, bool InPlace = true) {
    return Plans.try_emplace({Length, Sign, InPlace}, Length, Sign, InPlace)
        .first->second;
  }

private:
  std::map<std::tuple<int64_t, int, bool>, Fft> Plans;
};

/// The next length at which FFTW runs at its best.
int64_t friendlyLength(int64_t Least);
/// A prediction for one transform; infinite if `Length` has a large factor.
double fftSeconds(int64_t Length);

} // namespace stencilc::spectral

#endif
