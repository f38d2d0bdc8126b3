#include "packed/Interleaving.h"

#include "core/Elements.h"
#include "packed/Copy.h"

namespace stencilc::runtime {

// `slideWindows` counts on rows of two vectors.
Interleaving::Interleaving(Range Core, Int Lanes, Int Ghosts)
    : Lanes(Lanes), Ghosts(Ghosts),
      Length(
          std::max(ceilDiv(Core.size(), Lanes), std::min(2LL, Core.size()))) {
  for (Int Lane = 0; Lane < Lanes; ++Lane)
    Starts[Lane] = Core.Lo + Lane * (Core.size() - Length) / (Lanes - 1);
}

stencilc_interleaving Interleaving::describe() const {
  stencilc_interleaving Parts{Starts[1] - Starts[0], {}, {}};
  for (Int Lane = 1; Lane < Lanes; ++Lane)
    if (Starts[Lane] - Starts[Lane - 1] > Parts.spacing) {
      Parts.longer4[0][Lane - 1] = Parts.longer4[1][Lane] = -1;
      Parts.longer8[0][Lane - 1] = Parts.longer8[1][Lane] = -1;
    }
  return Parts;
}

Range Interleaving::ownedBy(Int Lane) const {
  return {Lane > 0 ? Starts[Lane] : -Unbounded,
          Lane + 1 < Lanes ? Starts[Lane + 1] : Unbounded};
}

/// Transposes a square of elements whose rows are 16 bytes long, which every
/// processor has registers for.
template <Int Size>
[[gnu::always_inline]] static inline void
transposeSquare(const std::array<char *, 16 / Size> &To,
                const std::array<char *, 16 / Size> &From) {
  constexpr int Side = 16 / Size;
  using Element = std::conditional_t<Size == 8, uint64_t, uint32_t>;
  using Vector [[gnu::vector_size(16)]] = Element;
  Vector Rows[Side];
#pragma GCC unroll 4
  for (int Row = 0; Row < Side; ++Row)
    std::memcpy(&Rows[Row], From[Row], sizeof(Vector));
#pragma GCC unroll 4
  for (int Row = 0; Row < Side; ++Row) {
    Vector Column;
    if constexpr (Side == 2)
      Column = Vector{Rows[0][Row], Rows[1][Row]};
    else
      Column = Vector{Rows[0][Row], Rows[1][Row], Rows[2][Row], Rows[3][Row]};
    std::memcpy(To[Row], &Column, sizeof Column);
  }
}

/// Copies most of some vectors that have a cell in every lane, and returns
/// which. A cache line of each part is taken at a time.
template <bool Packs>
Range Interleaving::transpose(char *Row, const OwnRow &Own,
                              Range Vectors) const {
  if (Own.Stride != Own.Size || Own.Size < 4 || Lanes * Own.Size < 16)
    return {};
  const Int AtOnce = CacheLine / Own.Size, Bytes = Lanes * Own.Size;
  if (Vectors.size() < AtOnce)
    return {};
  const auto Run = [&](auto Size) {
    constexpr Int Side = 16 / Size;
    for (Int Next = Vectors.Lo; Next < Vectors.Hi; Next += AtOnce) {
      const Int First = std::min(Next, Vectors.Hi - AtOnce);
      for (Int Lane = 0; Lane < Lanes; Lane += Side) {
        std::array<char *, Side> Packed, Plain;
#pragma GCC unroll 4
        for (Int Place = 0; Place < Side; ++Place) {
          const uintptr_t Line =
              Own.Origin + (Starts[Lane + Place] + First) * Size;
          __builtin_prefetch(memoryAt(Line + Own.ToNext), !Packs, 2);
          Plain[Place] = memoryAt(Line);
          Packed[Place] = Row + (First + Place) * Bytes + Lane * Size;
        }
#pragma GCC unroll 4
        for (Int Square = 0; Square < CacheLine / 16; ++Square) {
          transposeSquare<Size>(Packs ? Packed : Plain, Packs ? Plain : Packed);
#pragma GCC unroll 4
          for (Int Place = 0; Place < Side; ++Place) {
            Plain[Place] += 16;
            Packed[Place] += Side * Bytes;
          }
        }
      }
    }
  };
  if (Own.Size == 8)
    Run(std::integral_constant<Int, 8>());
  else
    Run(std::integral_constant<Int, 4>());
  return Vectors;
}

template <bool Packs>
void Interleaving::copy(char *Row, const OwnRow &Own, Range Columns) const {
  const Range All = {-Ghosts, Length + Ghosts};
  const Range Full = {Columns.Lo - Starts[0], Columns.Hi - Starts[Lanes - 1]};
  const Range Done =
      transpose<Packs>(Row, Own, Full & (Packs ? All : Range{0, Length}));
  withConstantSize(Own.Size, [&](auto Size) {
    for (const Range Left : {Range{All.Lo, Done.Lo}, Range{Done.Hi, All.Hi}})
      for (Int Lane = 0; Lane < Lanes && !Left.empty(); ++Lane) {
        const Range Run = (Left + Starts[Lane]) & Columns &
                          (Packs ? Everything : ownedBy(Lane));
        char *Packed = Row + ((Run.Lo - Starts[Lane]) * Lanes + Lane) * Size;
        char *Plain = memoryAt(Own.Origin + Run.Lo * Own.Stride);
        if (Packs)
          copyElements(Packed, Lanes * Size, Plain, Own.Stride, Run.size(),
                       Size);
        else
          copyElements(Plain, Own.Stride, Packed, Lanes * Size, Run.size(),
                       Size);
      }
  });
}

void Interleaving::pack(char *Row, const OwnRow &From, Range Columns) const {
  copy<true>(Row, From, Columns);
}

void Interleaving::unpack(char *Row, const OwnRow &To, Range Columns) const {
  copy<false>(Row, To, Columns);
}

void Interleaving::mendGhosts(char *Row, Int Size) const {
  for (const Range Side : {Range{-Ghosts, 0}, Range{Length, Length + Ghosts}})
    for (Int Vector = Side.Lo; Vector < Side.Hi; ++Vector)
      for (Int Lane = 0, Owner = 0; Lane < Lanes; ++Lane) {
        const Int Column = Starts[Lane] + Vector;
        while (!ownedBy(Owner).holds(Column))
          ++Owner;
        std::memmove(Row + (Vector * Lanes + Lane) * Size,
                     Row + ((Column - Starts[Owner]) * Lanes + Owner) * Size,
                     Size);
      }
}

} // namespace stencilc::runtime
