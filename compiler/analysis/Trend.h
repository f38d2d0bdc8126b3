// The directions in which a value can change.
#ifndef STENCILC_ANALYSIS_TREND_H
#define STENCILC_ANALYSIS_TREND_H

namespace stencilc::analysis {

/// The ways in which a value may move, as a set of bits.
enum Trend : unsigned { Flat = 0, Rises = 1, Falls = 2, Either = 3 };

inline unsigned reversed(unsigned Of) { return Of >> 1 | (Of & Rises) << 1; }

} // namespace stencilc::analysis

#endif
