// A mode receives sum lambda^age * (the walls' mode at that age). The steps are
// taken in batches from the latest back, and each batch visits only the modes
// that still remember it, which soon are few.
#include "spectral/Driven.h"

#include "spectral/Mixer.h"
#include "spectral/Vector.h"

#include <bit>
#include <mutex>

namespace stencilc::spectral {

/// Horner's rule uses lambda rounded, so the error grows with a batch's length.
constexpr int64_t LongestBatch = 256, ShortestBatch = 8;
constexpr int64_t CellsInBatch = 1 << 20;

static int64_t cellsOn(const Problem &P, const WallSet &Driven) {
  int64_t Cells = 0;
  for (int Axis = 0; Axis < Rank; ++Axis)
    Cells += std::ranges::count(Driven[Axis], true) * volume(P.Extent) /
             P.Extent[Axis];
  return Cells;
}

/// The age beyond which no mode remembers the walls.
static int64_t memoryOf(Eigenbasis &Basis, int64_t Steps) {
  const double Rate = Basis.symbol().rate();
  return -Rate * Steps > Decayed ? 1 + Decayed / -Rate : Steps;
}

double drivenSeconds(const Problem &P, Eigenbasis &Basis, const WallSet &Driven,
                     int64_t Steps) {
  const int64_t Memory = memoryOf(Basis, Steps);
  ModeBox Live = Basis.transform().allModes();
  double Terms = 0;
  for (int64_t Age = 16; Age < 2 * Memory && Age < Forever / 2; Age *= 2) {
    Basis.symbol().prune(Live, -Decayed / Age);
    Terms += 1.0 * Age * Live[0].size() * Live[1].size() * Live[2].size();
  }
  const double PerStep =
      100e-9 + cellsOn(P, Driven) * (5e-9 + 4e-9 / P.Crew.Threads);
  double PerTerm = 0.2e-9;
  for (const auto &Ends : Driven)
    PerTerm += 0.2e-9 * std::ranges::count(Ends, true);
  return Memory * PerStep +
         (Terms * PerTerm + volume(P.Extent) * 60e-9) / P.Crew.Threads;
}

/// Sums[k] = sum over t of Lambda[k]^(Steps - 1 - t) * Values[t * Stride + k],
/// or without the `+ k` if the values are the same for all k.
STENCILC_WIDE static void horner(double *__restrict Sums, const double *Lambda,
                                 int64_t Count, const double *Values,
                                 int64_t Stride, bool SameForAll,
                                 int64_t Steps) {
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

/// A few more modes, so that successive batches can share their transforms.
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

/// The driven faces in `Count` steps from `First`.
static std::vector<Face> drivenFaces(const Problem &P, WallSource &Source,
                                     int64_t First, int64_t Count,
                                     Range &Seen) {
  std::vector<Face> Faces = makeFaces(P, Count, Source.driven(), true);
  for (int64_t Slot = 0; Slot < Count; ++Slot) {
    const Field &Walls = Source.at(First + Slot);
    for (const Face &Wall : Faces)
      addWall(P, Walls, Wall, Slot, Seen);
  }
  for (Face &Wall : Faces)
    Wall.Largest = rangeOf(P.Crew, Wall.Values).largest();
  std::erase_if(Faces, [](const Face &F) { return F.Largest == 0; });
  return Faces;
}

namespace {

struct Batch {
  const std::vector<Face> &Faces;
  const Transform &Axes;
  /// The latest of the batch's steps has this age.
  int64_t Age, Steps;
};

/// One thread's arrays over a stretch of modes.
struct Stretch {
  std::vector<double> Lambda, Weight, Gain, Sums;
};

} // namespace

/// Returns the sum of the squares of the modes' noise, relative to the walls.
static double addStretch(const Batch &From, const Symbol &Eigenvalues,
                         const Symbol::Row &Row, const Segment &S,
                         double *Modes, Stretch &Room) {
  for (auto *Array : {&Room.Lambda, &Room.Weight, &Room.Gain, &Room.Sums})
    Array->resize(S.Length);
  for (int64_t At = 0; At < S.Length; ++At) {
    const RealEigenvalue Value = Eigenvalues.real(Row, S.Start[2] + At);
    Room.Lambda[At] = 1 - Value.Mu;
    Room.Weight[At] = power(Value, From.Age);
    // The terms that Horner's rule remembers.
    Room.Gain[At] =
        1 / std::max(1.0 / From.Steps, std::min(Value.Mu, Value.Nu));
  }
  double Noise = 0;
  for (const Face &Wall : From.Faces) {
    const Basis &Across = From.Axes.axis(Wall.Axis);
    Point Start = S.Start;
    Start[Wall.Axis] = 0;
    horner(Room.Sums.data(), Room.Lambda.data(), S.Length, &Wall.Values[Start],
           Wall.Values.strides()[Wall.Axis], Wall.Axis == 2, From.Steps);
    double Factor = Across.wallFactor(S.Start[Wall.Axis], Wall.Side);
    for (int64_t At = 0; At < S.Length; ++At) {
      if (Wall.Axis == 2)
        Factor = Across.wallFactor(S.Start[2] + At, Wall.Side);
      const double Weight = Factor * Room.Weight[At];
      Modes[At] += Weight * Room.Sums[At];
      const double Size = Weight * Room.Gain[At] * (1 + Room.Gain[At] / 32);
      Noise += Size * Size;
    }
  }
  return Noise;
}

static double addBatch(const Team &Crew, const Batch &From,
                       const Symbol &Eigenvalues, const ModeBox &Live,
                       const Grid &Modes) {
  double Total = 0;
  std::mutex Lock;
  for (const bool Upper : {false, true}) {
    const int64_t Count = Upper ? Live[2].High : Live[2].Low;
    if (Count == 0)
      continue;
    const Segments All({Live[0].size(), Live[1].size(), Count});
    share(Crew, All.count(), 8 * All.length(), [&](Tickets &Work) {
      Symbol::Row Row;
      Stretch Room;
      double Noise = 0;
      Work.each([&](int64_t Number) {
        Segment S = All[Number];
        S.Start = {Live[0][S.Start[0]], Live[1][S.Start[1]],
                   S.Start[2] + (Upper ? Live[2].Count - Count : 0)};
        Eigenvalues.setRow(Row, S.Start[0], S.Start[1]);
        Noise += addStretch(From, Eigenvalues, Row, S, &Modes[S.Start], Room);
      });
      const std::lock_guard Guard(Lock);
      Total += Noise;
    });
  }
  return std::sqrt(Total / Modes.size());
}

double addDrivenWalls(const Problem &P, Eigenbasis &Basis, const Job &Work,
                      const Grid &Modes, Range &Seen, FftCache &Ffts) {
  WallSource Source(P, Work);
  const int64_t Memory = memoryOf(Basis, Work.Steps);
  const int64_t Longest =
      std::clamp(CellsInBatch / (1 + cellsOn(P, Source.driven())),
                 ShortestBatch, LongestBatch);
  ModeBox Live = Basis.transform().allModes();
  double Error = 0;
  for (int64_t Age = 0, Count = 0; Age < Memory; Age += Count) {
    Count = std::min({Memory - Age, std::max(Age, 8 * ShortestBatch), Longest});
    Work.poll();
    if (Age > 0)
      Basis.symbol().prune(Live, -Decayed / Age);
    const std::vector<Face> Faces =
        drivenFaces(P, Source, Work.Steps - Age - Count, Count, Seen);
    double Largest = 0;
    for (const Face &Wall : Faces) {
      Basis.transform().apply(Direction::IntoModes, Wall.Values, coarsen(Live),
                              Ffts, Wall.Axis);
      Largest = std::max(Largest, Wall.Largest);
    }
    if (!Faces.empty())
      Error = std::hypot(
          Error,
          Largest * addBatch(P.Crew, {Faces, Basis.transform(), Age, Count},
                             Basis.symbol(), Live, Modes));
  }
  // What the modes have forgotten still counts if the walls were once far
  // larger than the result. The factor allows for the sum over modes and ages.
  Seen.add(Work.Driven);
  const double Forgotten = 16 * std::exp(-Decayed) * Seen.largest();
  return Basis.spread() * (2 * TransformNoise * Error + Forgotten);
}

} // namespace stencilc::spectral
