#include "core/Guards.h"

#include "core/Storage.h"

#include <cstdlib>

namespace stencilc::runtime {
namespace {

/// Each stride must step over all that the smaller ones span.
bool hasDistinctElements(Lattice L) {
  std::ranges::sort(L.Dimensions, {},
                    [](const Dimension &D) { return std::abs(D.Stride); });
  WideInt Span = L.ElementSize;
  for (const Dimension &D : L.Dimensions) {
    if (D.Hi - D.Lo <= 1)
      continue;
    if (std::abs(D.Stride) < Span)
      return false;
    Span += static_cast<WideInt>(std::abs(D.Stride)) * (D.Hi - D.Lo - 1);
  }
  return true;
}

/// The same elements, with strides that are not negative and ranges from 0.
Lattice fromLowest(Lattice L) {
  L.Base = L.Begin;
  for (Dimension &D : L.Dimensions)
    D = {std::abs(D.Stride), 0, D.Hi - D.Lo};
  std::ranges::stable_sort(L.Dimensions, std::greater(), &Dimension::Stride);
  return L;
}

/// Whether the two are boxes of one array that do not meet, as are the layers
/// at the two ends of its rows. `B` must not start in an earlier column.
bool areBoxesApart(const Lattice &A, const Lattice &B) {
  Lattice Hull = fromLowest(A);
  const Lattice Other = fromLowest(B);
  WideInt Rest = Other.Base - Hull.Base;
  bool IsApart = false;
  for (size_t Number = 0; Number < Hull.Dimensions.size(); ++Number) {
    Dimension &D = Hull.Dimensions[Number];
    if (D.Stride != Other.Dimensions[Number].Stride)
      return false;
    if (D.Stride == 0)
      continue;
    const auto Lo = static_cast<Int>(Rest / D.Stride - (Rest % D.Stride < 0));
    const Int Hi = Lo + Other.Dimensions[Number].Hi;
    Rest -= static_cast<WideInt>(Lo) * D.Stride;
    IsApart |= Lo >= D.Hi || Hi <= 0;
    D = {D.Stride, std::min<Int>(0, Lo), std::max(D.Hi, Hi)};
  }
  return IsApart && Rest == 0 && A.ElementSize == B.ElementSize &&
         hasDistinctElements(Hull);
}

/// Two fields of an array of structs share a range of addresses but no element.
/// They do if they form one lattice, with their distance as a further stride.
bool interleave(Lattice A, const Lattice &B) {
  for (size_t Number = 0; Number + 1 < A.Dimensions.size(); ++Number) {
    Dimension &Joint = A.Dimensions[Number];
    const Dimension &Other = B.Dimensions[Number];
    if (Joint.Stride != Other.Stride)
      return false;
    Joint.Lo = std::min(Joint.Lo, Other.Lo);
    Joint.Hi = std::max(Joint.Hi, Other.Hi);
  }
  // The lower field must end before the upper begins, and the upper before the
  // next struct does.
  const auto &[Lower, Upper] =
      std::minmax(A, B, [](auto &X, auto &Y) { return X.Base < Y.Base; });
  if (const WideInt Distance = Upper.Base - Lower.Base;
      Distance >= Lower.ElementSize && Distance < INT32_MAX / 2) {
    Lattice Structs = A;
    Structs.ElementSize = Distance + Upper.ElementSize;
    if (hasDistinctElements(Structs))
      return true;
  }
  // The fields may also be whole rows.
  A.ElementSize = std::max(A.ElementSize, B.ElementSize);
  A.Dimensions.back() = {static_cast<Int>(B.Base - A.Base), 0, 2};
  return hasDistinctElements(A);
}

/// The same elements, counted from 0. The rows of two fields may have origins
/// that are a few points apart.
Lattice fromFirstElement(Lattice L) {
  for (Dimension &D : L.Dimensions) {
    L.Base += static_cast<WideInt>(D.Stride) * D.Lo;
    D = {D.Stride, 0, D.Hi - D.Lo};
  }
  return L;
}

const char *checkLattices(Instance &Inst, Int Steps, Rows Kept) {
  std::vector<Lattice> All;
  for (int Buffer = 0; Buffer < Inst.Region->buffer_count; ++Buffer)
    if (!addBuffer(Inst, Buffer, Steps, All, Kept))
      return "index-range";
  std::vector<stencilc_scalar> HostReads;
  for (int Number = 0; Number < Inst.Region->guards.scalar_count; ++Number)
    if (const stencilc_scalar Scalar =
            Inst.Region->guards.scalar(&Inst.Block, Number);
        Scalar.host_read)
      HostReads.push_back(Scalar);
    else
      addScalar(Scalar, All);
  for (const stencilc_scalar &Read : HostReads) {
    const WideInt Begin = reinterpret_cast<uintptr_t>(Read.address);
    if (std::ranges::any_of(All, [&](const Lattice &L) {
          return L.Written && L.Begin < Begin + Read.bytes && Begin < L.End;
        }))
      Inst.Block.written_reads |= Read.host_read;
  }
  std::ranges::sort(All, {}, &Lattice::Begin);
  for (auto A = All.begin(); A != All.end(); ++A) {
    if (A->Written && !hasDistinctElements(*A))
      return "index-leaves-row";
    for (auto B = A + 1; B != All.end() && B->Begin < A->End; ++B)
      if ((A->Written || B->Written) && !interleave(*A, *B) &&
          !interleave(fromFirstElement(*A), fromFirstElement(*B)) &&
          !areBoxesApart(*A, *B) && !areBoxesApart(*B, *A))
        return "overlap";
  }
  return nullptr;
}

} // namespace

const char *checkStorage(Instance &Inst, Int Steps) {
  const auto KnownReads = Inst.Block.written_reads;
  const char *Failure = checkLattices(Inst, Steps, Rows::Joined);
  if ((!Failure && Inst.Block.written_reads == KnownReads) ||
      std::ranges::none_of(Inst.buffers(), &stencilc_buffer::table_axes))
    return Failure;
  // What was found may lie in a gap between two rows.
  Inst.Block.written_reads = KnownReads;
  return checkLattices(Inst, Steps, Rows::Apart);
}

} // namespace stencilc::runtime
