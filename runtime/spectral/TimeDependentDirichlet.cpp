// By Duhamel's principle, a mode with eigenvalue lambda receives the sum over
// all steps of lambda^age times its coefficient in that step's boundary terms.
// The age of a step is the number of steps that follow it. The steps are taken
// in batches from the last one backwards, and a batch updates only the modes
// for which lambda^age is not negligible. Those soon are few.
#include "spectral/TimeDependentDirichlet.h"

#include "spectral/Propagator.h"
#include "spectral/Vector.h"

#include <bit>
#include <mutex>

namespace stencilc::spectral {

/// Horner's rule uses lambda rounded, so the error grows with a batch's length.
constexpr int64_t LongestBatch = 256, ShortestBatch = 8;
constexpr int64_t CellsInBatch = 1 << 20;

static int64_t cellsOn(const Problem &P, const SideSet &ChangingSides) {
  int64_t Cells = 0;
  for (int Axis = 0; Axis < Rank; ++Axis)
    Cells += std::ranges::count(ChangingSides[Axis], true) * volume(P.Extent) /
             P.Extent[Axis];
  return Cells;
}

/// The age beyond which a step's boundary values are negligible in every mode.
static int64_t historyLength(Eigenbasis &Basis, int64_t Steps) {
  const double Rate = Basis.symbol().rate();
  return -Rate * Steps > Decayed ? 1 + Decayed / -Rate : Steps;
}

double timeDependentDirichletSeconds(const Problem &P, Eigenbasis &Basis,
                                     const SideSet &ChangingSides,
                                     int64_t Steps) {
  const int64_t History = historyLength(Basis, Steps);
  ModeBox Live = Basis.transform().allModes();
  double Terms = 0;
  for (int64_t Age = 16; Age < 2 * History && Age < Forever / 2; Age *= 2) {
    Basis.symbol().prune(Live, -Decayed / Age);
    Terms += 1.0 * Age * Live[0].size() * Live[1].size() * Live[2].size();
  }
  const double PerStep =
      100e-9 + cellsOn(P, ChangingSides) * (5e-9 + 4e-9 / P.Team.Threads);
  double PerTerm = 0.2e-9;
  for (const auto &Ends : ChangingSides)
    PerTerm += 0.2e-9 * std::ranges::count(Ends, true);
  return History * PerStep +
         (Terms * PerTerm + volume(P.Extent) * 60e-9) / P.Team.Threads;
}

/// Sums[k] = sum over t of Lambda[k]^(Steps - 1 - t) * Values[t * Stride + k],
/// or without the `+ k` if the values are the same for all k.
STENCILC_MULTIVERSIONED static void horner(double *__restrict Sums,
                                           const double *Lambda, int64_t Count,
                                           const double *Values, int64_t Stride,
                                           bool SameForAll, int64_t Steps) {
  std::fill_n(Sums, Count, 0.0);
  int64_t T = 0;
  for (; T < Steps % 4; ++T)
    for (int64_t K = 0; K < Count; ++K)
      Sums[K] = Sums[K] * Lambda[K] + Values[T * Stride + (SameForAll ? 0 : K)];
  for (; T < Steps; T += 4) {
    const double *A = Values + T * Stride, *B = A + Stride, *C = B + Stride,
                 *D = C + Stride;
    const auto Advance = [&](int64_t K, int64_t At) {
      const double L = Lambda[K];
      Sums[K] = (((Sums[K] * L + A[At]) * L + B[At]) * L + C[At]) * L + D[At];
    };
    if (SameForAll)
      for (int64_t K = 0; K < Count; ++K)
        Advance(K, 0);
    else
      for (int64_t K = 0; K < Count; ++K)
        Advance(K, K);
  }
}

/// Rounds the numbers of modes up, so that successive batches can reuse the
/// same transforms.
static ModeBox coarsen(ModeBox Modes) {
  for (ModeSet &Set : Modes) {
    for (int64_t *Part : {&Set.Low, &Set.High}) {
      const int64_t Grain = 1 + std::bit_floor(uint64_t(*Part)) / 4;
      *Part = (*Part + Grain - 1) / Grain * Grain;
    }
    if (Set.size() >= Set.Count)
      Set = ModeSet::all(Set.Count);
  }
  return Modes;
}

/// The time-dependent boundary terms of `Count` steps from `First`. Terms that
/// are all zero are left out.
static std::vector<BoundaryTerm>
changingBoundaryTerms(const Problem &P, DirichletValues &Source, int64_t First,
                      int64_t Count, Range &Seen) {
  std::vector<BoundaryTerm> BoundaryTerms =
      makeBoundaryTerms(P, Count, Source.changingSides(), true);
  for (int64_t Slot = 0; Slot < Count; ++Slot) {
    const Field &Values = Source.at(First + Slot);
    for (const BoundaryTerm &Term : BoundaryTerms)
      addBoundaryValues(P, Values, Term, Slot, Seen);
  }
  for (BoundaryTerm &Term : BoundaryTerms)
    Term.Largest = rangeOf(P.Team, Term.Values).largest();
  std::erase_if(BoundaryTerms,
                [](const BoundaryTerm &F) { return F.Largest == 0; });
  return BoundaryTerms;
}

namespace {

struct Batch {
  const std::vector<BoundaryTerm> &BoundaryTerms;
  const Transform &Axes;
  /// The latest of the batch's steps has this age.
  int64_t Age, Steps;
};

/// One thread's temporary arrays, with an entry for each mode of a segment.
struct ModeArrays {
  std::vector<double> Lambda, Weight, Gain, Sums;
};

} // namespace

/// Adds a batch to one segment of modes. Returns the sum of the squares of
/// their rounding errors, relative to the boundary values.
static double addToSegment(const Batch &From, const Symbol &Eigenvalues,
                           const Symbol::Row &Row, const Segment &S,
                           double *Modes, ModeArrays &Scratch) {
  for (auto *Array :
       {&Scratch.Lambda, &Scratch.Weight, &Scratch.Gain, &Scratch.Sums})
    Array->resize(S.Length);
  for (int64_t At = 0; At < S.Length; ++At) {
    const RealEigenvalue Value = Eigenvalues.real(Row, S.Start[2] + At);
    Scratch.Lambda[At] = 1 - Value.Mu;
    Scratch.Weight[At] = power(Value, From.Age);
    // The number of terms that contribute to the Horner sum.
    Scratch.Gain[At] =
        1 / std::max(1.0 / From.Steps, std::min(Value.Mu, Value.Nu));
  }
  double Noise = 0;
  for (const BoundaryTerm &Term : From.BoundaryTerms) {
    const Basis &Across = From.Axes.axis(Term.Axis);
    Point Start = S.Start;
    Start[Term.Axis] = 0;
    horner(Scratch.Sums.data(), Scratch.Lambda.data(), S.Length,
           &Term.Values[Start], Term.Values.strides()[Term.Axis],
           Term.Axis == 2, From.Steps);
    double Factor = Across.boundaryFactor(S.Start[Term.Axis], Term.Side);
    for (int64_t At = 0; At < S.Length; ++At) {
      if (Term.Axis == 2)
        Factor = Across.boundaryFactor(S.Start[2] + At, Term.Side);
      const double Weight = Factor * Scratch.Weight[At];
      Modes[At] += Weight * Scratch.Sums[At];
      const double Size =
          Weight * Scratch.Gain[At] * (1 + Scratch.Gain[At] / 32);
      Noise += Size * Size;
    }
  }
  return Noise;
}

static double addBatch(const ThreadTeam &Team, const Batch &From,
                       const Symbol &Eigenvalues, const ModeBox &Live,
                       const Grid &Modes) {
  double Total = 0;
  std::mutex Lock;
  for (const bool Upper : {false, true}) {
    const int64_t Count = Upper ? Live[2].High : Live[2].Low;
    if (Count == 0)
      continue;
    const Segments All({Live[0].size(), Live[1].size(), Count});
    runInParallel(Team, All.count(), 8 * All.length(), [&](WorkQueue &Queue) {
      Symbol::Row Row;
      ModeArrays Scratch;
      double Noise = 0;
      Queue.forEach([&](int64_t Number) {
        Segment S = All[Number];
        S.Start = {Live[0][S.Start[0]], Live[1][S.Start[1]],
                   S.Start[2] + (Upper ? Live[2].Count - Count : 0)};
        Eigenvalues.setRow(Row, S.Start[0], S.Start[1]);
        Noise +=
            addToSegment(From, Eigenvalues, Row, S, &Modes[S.Start], Scratch);
      });
      const std::lock_guard Guard(Lock);
      Total += Noise;
    });
  }
  return std::sqrt(Total / Modes.size());
}

double addTimeDependentDirichlet(const Problem &P, Eigenbasis &Basis,
                                 const Job &Work, const Grid &Modes,
                                 Range &Seen, FftCache &Ffts) {
  DirichletValues Source(P, Work);
  const int64_t History = historyLength(Basis, Work.Steps);
  const int64_t Longest =
      std::clamp(CellsInBatch / (1 + cellsOn(P, Source.changingSides())),
                 ShortestBatch, LongestBatch);
  ModeBox Live = Basis.transform().allModes();
  double Error = 0;
  for (int64_t Age = 0, Count = 0; Age < History; Age += Count) {
    Count =
        std::min({History - Age, std::max(Age, 8 * ShortestBatch), Longest});
    Work.poll();
    if (Age > 0)
      Basis.symbol().prune(Live, -Decayed / Age);
    const std::vector<BoundaryTerm> BoundaryTerms =
        changingBoundaryTerms(P, Source, Work.Steps - Age - Count, Count, Seen);
    double Largest = 0;
    for (const BoundaryTerm &Term : BoundaryTerms) {
      Basis.transform().apply(Direction::IntoModes, Term.Values, coarsen(Live),
                              Ffts, Term.Axis);
      Largest = std::max(Largest, Term.Largest);
    }
    if (!BoundaryTerms.empty())
      Error = std::hypot(
          Error,
          Largest * addBatch(P.Team,
                             {BoundaryTerms, Basis.transform(), Age, Count},
                             Basis.symbol(), Live, Modes));
  }
  // The neglected steps still matter if the boundary values were once far
  // larger than the result. The factor allows for the sum over modes and ages.
  Seen.add(Work.DirichletRange);
  const double Truncated = 16 * std::exp(-Decayed) * Seen.largest();
  return Basis.spread() * (2 * TransformNoise * Error + Truncated);
}

} // namespace stencilc::spectral
