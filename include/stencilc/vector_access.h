/* Loads and stores of vectors under a mask, or of elements that lie apart. It
 * follows vector.h. */
#ifndef STENCILC_VECTOR_ACCESS_H
#define STENCILC_VECTOR_ACCESS_H

/* A masked load or store does not touch the elements whose mask is 0. */
#if STENCILC_VECTOR_BYTES == 64 && defined(__AVX512F__)
/* Comparison 4 is "not equal". */
#define STENCILC_BITS4(mask)                                                   \
  __builtin_ia32_cmpd512_mask(mask, (mask) ^ (mask), 4, 0xFFFF)
#define STENCILC_BITS8(mask)                                                   \
  __builtin_ia32_cmpq512_mask(mask, (mask) ^ (mask), 4, 0xFF)
#define STENCILC_LOAD4(from, mask)                                             \
  __builtin_ia32_loaddqusi512_mask((const int *)(from), (mask) ^ (mask),       \
                                   STENCILC_BITS4(mask))
#define STENCILC_LOAD8(from, mask)                                             \
  __builtin_ia32_loaddqudi512_mask((const long long *)(from), (mask) ^ (mask), \
                                   STENCILC_BITS8(mask))
#define STENCILC_STORE4(to, value, mask)                                       \
  __builtin_ia32_storedqusi512_mask((int *)(to), (stencilc_bits4)(value),      \
                                    STENCILC_BITS4(mask))
#define STENCILC_STORE8(to, value, mask)                                       \
  __builtin_ia32_storedqudi512_mask(                                           \
      (long long *)(to), (stencilc_bits8)(value), STENCILC_BITS8(mask))
#elif STENCILC_VECTOR_BYTES == 32 && defined(__AVX2__)
typedef int stencilc_aligned4 __attribute__((__vector_size__(32)));
typedef long long stencilc_aligned8 __attribute__((__vector_size__(32)));
#define STENCILC_LOAD4(from, mask)                                             \
  __builtin_ia32_maskloadd256((const stencilc_aligned4 *)(from), mask)
#define STENCILC_LOAD8(from, mask)                                             \
  __builtin_ia32_maskloadq256((const stencilc_aligned8 *)(from), mask)
/* A masked store is slow on some processors, and most masks are full. */
#define STENCILC_STORE(size, builtin, to, value, mask)                         \
  do {                                                                         \
    if (__builtin_ia32_ptestz256((stencilc_bits8) ~(mask),                     \
                                 (stencilc_bits8) ~(mask)))                    \
      *(stencilc_bits##size *)(to) = (stencilc_bits##size)(value);             \
    else                                                                       \
      builtin((stencilc_aligned##size *)(to), mask,                            \
              (stencilc_bits##size)(value));                                   \
  } while (0)
#define STENCILC_STORE4(to, value, mask)                                       \
  STENCILC_STORE(4, __builtin_ia32_maskstored256, to, value, mask)
#define STENCILC_STORE8(to, value, mask)                                       \
  STENCILC_STORE(8, __builtin_ia32_maskstoreq256, to, value, mask)
#else
#define STENCILC_LOAD4(from, mask) STENCILC_LOAD_LANES(from, mask)
#define STENCILC_LOAD8(from, mask) STENCILC_LOAD_LANES(from, mask)
#define STENCILC_STORE4(to, value, mask) STENCILC_STORE_LANES(to, value, mask)
#define STENCILC_STORE8(to, value, mask) STENCILC_STORE_LANES(to, value, mask)
#endif

/* The same for elements of 4 bytes, under a mask of 8. */
#if STENCILC_VECTOR_BYTES == 64 && defined(__AVX512VL__)
#define STENCILC_LOAD4_OF8(from, mask)                                         \
  __builtin_ia32_loaddqusi256_mask(                                            \
      (const void *)(from), __extension__(vi32){0}, STENCILC_BITS8(mask))
#define STENCILC_STORE4_OF8(to, value, mask)                                   \
  __builtin_ia32_storedqusi256_mask((void *)(to), (vi32)(value),               \
                                    STENCILC_BITS8(mask))
#else
#define STENCILC_LOAD4_OF8(from, mask) STENCILC_LOAD_LANES(from, mask)
#define STENCILC_STORE4_OF8(to, value, mask)                                   \
  STENCILC_STORE_LANES(to, value, mask)
#endif

#define STENCILC_LOAD_LANES(from, mask)                                        \
  __extension__({                                                              \
    STENCILC_VECTOR(stencilc_loaded_vector, __typeof__(*(from)),               \
                    sizeof(mask) / sizeof((mask)[0]));                         \
    stencilc_loaded_vector stencilc_loaded = {0};                              \
    if (STENCILC_ALL(mask))                                                    \
      stencilc_loaded = *(const stencilc_loaded_vector *)(from);               \
    else                                                                       \
      stencilc_loaded = __extension__({                                        \
        stencilc_loaded_vector stencilc_some = {0};                            \
        STENCILC_EACH_LANE(mask) {                                             \
          if ((mask)[stencilc_lane])                                           \
            stencilc_some[stencilc_lane] = (from)[stencilc_lane];              \
        }                                                                      \
        stencilc_some;                                                         \
      });                                                                      \
    stencilc_loaded;                                                           \
  })
#define STENCILC_STORE_LANES(to, value, mask)                                  \
  if (STENCILC_ALL(mask)) {                                                    \
    STENCILC_VECTOR(stencilc_stored, __typeof__(*(to)), lanes);                \
    *(stencilc_stored *)(to) = (value);                                        \
  } else if (STENCILC_ANY(mask))                                               \
    STENCILC_EACH_LANE(mask) {                                                 \
      if ((mask)[stencilc_lane])                                               \
        (to)[stencilc_lane] = (value)[stencilc_lane];                          \
    }                                                                          \
  (void)0

/* Whether any lane is set, in a mask that fills a register. */
#if STENCILC_VECTOR_BYTES == 64 && defined(__AVX512F__)
#define STENCILC_ANY(mask) (STENCILC_BITS4((stencilc_bits4)(mask)) != 0)
#elif STENCILC_VECTOR_BYTES == 32 && defined(__AVX2__)
#define STENCILC_ANY(mask)                                                     \
  (!__builtin_ia32_ptestz256((stencilc_bits8)(mask), (stencilc_bits8)(mask)))
#else
#define STENCILC_ANY(mask)                                                     \
  __extension__({                                                              \
    long long stencilc_any = 0;                                                \
    STENCILC_EACH_LANE(mask) stencilc_any |= (mask)[stencilc_lane];            \
    stencilc_any != 0;                                                         \
  })
#endif

#define STENCILC_ALL(mask)                                                     \
  __extension__({                                                              \
    const __typeof__(~(mask)) stencilc_idle = ~(mask);                         \
    !STENCILC_ANY(stencilc_idle);                                              \
  })

/* The vector of from[0], from[spacing] and so on, where a register has lanes of
 * `size` bytes. It reads nothing before the first or after the last. */
#define STENCILC_SPACED(by, lane)                                              \
  stencilc_from[((by) + (lane)) * stencilc_apart]
#define STENCILC_GATHER_LANES(size, vector, from, spacing)                     \
  __extension__({                                                              \
    enum { stencilc_apart = (spacing) };                                       \
    __typeof__(*(from)) *const stencilc_from = (from);                         \
    const vector stencilc_each = {STENCILC_INDICES##size(STENCILC_SPACED, 0)}; \
    stencilc_each;                                                             \
  })

/* As STENCILC_SHUFFLE, for elements that may be narrower than the lanes. */
#ifdef __clang__
#define STENCILC_MERGE STENCILC_SHUFFLE
#else
#define STENCILC_MERGE(size, low, high, index, by)                             \
  __extension__({                                                              \
    STENCILC_VECTOR(stencilc_places, __typeof__(((low) != (low))[0]), lanes);  \
    const stencilc_places stencilc_picks = {                                   \
        STENCILC_INDICES##size(index, by)};                                    \
    __builtin_shuffle(low, high, stencilc_picks);                              \
  })
#endif

/* The gather in steps: the first, and then each part from 1 to spacing - 1. A
 * step loads one vector and picks its elements, unless that would take as many
 * loads as there are lanes. */
#define STENCILC_GATHER_FIRST(size, vector, from, spacing)                     \
  __extension__({                                                              \
    vector stencilc_first;                                                     \
    if ((spacing) < lanes)                                                     \
      stencilc_first = *(const vector *)(from);                                \
    else                                                                       \
      stencilc_first = STENCILC_GATHER_LANES(size, vector, from, spacing);     \
    stencilc_first;                                                            \
  })
#define STENCILC_GATHER_PART(size, vector, from, spacing, part, picked)        \
  __extension__({                                                              \
    enum {                                                                     \
      stencilc_apart = (spacing),                                              \
      stencilc_kept = (part) == 1 ? (spacing) : 1,                             \
      stencilc_start = (part) + 1 < (spacing) ? (part) * lanes                 \
                                              : (lanes - 1) * ((spacing) - 1)  \
    };                                                                         \
    vector stencilc_more = (picked);                                           \
    if ((spacing) < lanes)                                                     \
      stencilc_more = STENCILC_MERGE(                                          \
          size, stencilc_more, *(const vector *)((from) + stencilc_start),     \
          STENCILC_PICK, 0);                                                   \
    stencilc_more;                                                             \
  })
#define STENCILC_PICK(by, lane)                                                \
  (((by) + (lane)) * stencilc_apart < (int)stencilc_start                      \
       ? ((by) + (lane)) * stencilc_kept % lanes                               \
       : lanes + (((by) + (lane)) * stencilc_apart - stencilc_start) % lanes)

/* Part of the converse: stores a vector's worth of memory, `start` elements
 * after `to`, but only the bytes that have a bit in `bytes`. */
#if STENCILC_VECTOR_BYTES == 64 && defined(__AVX512BW__) &&                    \
    defined(__AVX512VL__)
#define STENCILC_SPREADS 1
#define STENCILC_OWNER(by, lane)                                               \
  (((by) + (lane) + stencilc_start) / stencilc_apart)
#define STENCILC_SPREAD(size, to, value, spacing, start, bytes)                \
  do {                                                                         \
    enum { stencilc_apart = (spacing), stencilc_start = (start) };             \
    STENCILC_VECTOR(stencilc_part, __typeof__(*(to)), lanes);                  \
    const stencilc_part stencilc_spread =                                      \
        STENCILC_MERGE(size, value, value, STENCILC_OWNER, 0);                 \
    __asm__("vmovdqu8 {%1, %0%{%2%}|%0%{%2%}, %1}"                             \
            : "+m"(*(stencilc_part *)((to) + stencilc_start))                  \
            : "v"(stencilc_spread), "Yk"((unsigned long long)(bytes)));        \
  } while (0)
#else
#define STENCILC_SPREADS 0
#endif

#endif
