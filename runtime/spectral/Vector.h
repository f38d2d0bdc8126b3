// Vectors for the few loops that dominate. The library is built for any
// processor, so those loops are compiled again for wider ones.
#ifndef STENCILC_SPECTRAL_VECTOR_H
#define STENCILC_SPECTRAL_VECTOR_H

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define STENCILC_MULTIVERSIONED                                                \
  __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define STENCILC_MULTIVERSIONED
#endif

namespace stencilc::spectral {

constexpr int VectorLanes = 4;
using VectorValue =
    double __attribute__((vector_size(VectorLanes * sizeof(double))));
/// A vector that needs only the alignment of a double, and may alias doubles.
using Vector __attribute__((aligned(sizeof(double)), may_alias)) = VectorValue;

inline Vector &vectorAt(double *Cells) {
  return *reinterpret_cast<Vector *>(Cells);
}
inline const Vector &vectorAt(const double *Cells) {
  return *reinterpret_cast<const Vector *>(Cells);
}

} // namespace stencilc::spectral

#endif
