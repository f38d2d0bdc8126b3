/* Loads and stores of vectors under a mask, or of elements that lie apart. It
 * follows vector.h. */
#ifndef STENCILC_VECTOR_ACCESS_H
#define STENCILC_VECTOR_ACCESS_H

/* A bit for each byte of a mask that fills a register. */
#if STENCILC_VECTOR_BYTES == 64 && defined(__AVX512BW__)
#define STENCILC_BITS1(mask) __builtin_ia32_cvtb2mask512((stencilc_bits1)(mask))
#elif STENCILC_VECTOR_BYTES == 32 && defined(__AVX2__)
#define STENCILC_BITS1(mask)                                                   \
  ((unsigned)__builtin_ia32_pmovmskb256((stencilc_bits1)(mask)))
#elif STENCILC_VECTOR_BYTES == 16 && defined(__SSE2__)
#define STENCILC_BITS1(mask)                                                   \
  ((unsigned)__builtin_ia32_pmovmskb128((stencilc_bits1)(mask)))
#else
/* The product adds up the bytes of a word, each of which has kept its bit. */
#define STENCILC_BITS1(mask)                                                   \
  __extension__({                                                              \
    const stencilc_bits1 stencilc_own = {                                      \
        STENCILC_INDICES1(STENCILC_OWN_BIT, 0)};                               \
    const stencilc_bits8 stencilc_words =                                      \
        (stencilc_bits8)(stencilc_own & (stencilc_bits1)(mask));               \
    unsigned long long stencilc_joined = 0;                                    \
    STENCILC_EACH_LANE(stencilc_words) {                                       \
      stencilc_joined |=                                                       \
          (stencilc_words[stencilc_lane] * 0x0101010101010101ULL >> 56)        \
          << 8 * stencilc_lane;                                                \
    }                                                                          \
    stencilc_joined;                                                           \
  })
#define STENCILC_OWN_BIT(by, lane) (char)(1 << ((by) + (lane)) % 8)
#endif

/* The mask of the first `count` lanes. */
#define STENCILC_SET(by, lane) -1
static const signed char stencilc_set_then_clear[2 * STENCILC_VECTOR_BYTES]
    __attribute__((__unused__)) = {STENCILC_INDICES1(STENCILC_SET, 0)};
#define STENCILC_FIRST_LANES(bits, count)                                      \
  (*(const bits *)(stencilc_set_then_clear +                                   \
                   (lanes - (count)) * (STENCILC_VECTOR_BYTES / lanes)))

/* A masked store does not touch the elements whose mask is 0. A masked load
 * reads none before the first that is wanted or after the last, and the other
 * lanes of its result may hold anything. */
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

/* Kernels that overrun their rows need masked stores that cost nothing. A
 * sanitizer would report the loads whose values they drop. */
#if STENCILC_VECTOR_BYTES == 64 && defined(__AVX512F__) &&                     \
    !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#ifndef __has_feature
#define STENCILC_OVERRUNS 1
#elif !__has_feature(thread_sanitizer) && !__has_feature(address_sanitizer) && \
    !__has_feature(memory_sanitizer)
#define STENCILC_OVERRUNS 1
#endif
#endif
#ifdef STENCILC_OVERRUNS
#define STENCILC_IF_OVERRUNS(kernel) kernel
#else
#define STENCILC_IF_OVERRUNS(kernel) 0
#endif

/* Their masks are integers with a bit for each lane. */
#define STENCILC_LANES_BELOW(count) ((1 << (count)) - 1)
#define STENCILC_STORE_BITS4(to, value, bits)                                  \
  __builtin_ia32_storedqusi512_mask((int *)(to), (stencilc_bits4)(value),      \
                                    (unsigned short)(bits))
#define STENCILC_STORE_BITS8(to, value, bits)                                  \
  __builtin_ia32_storedqudi512_mask(                                           \
      (long long *)(to), (stencilc_bits8)(value), (unsigned char)(bits))

/* Masked loads and stores of elements of 4 bytes, under a mask of 8. */
typedef int stencilc_aligned_half
    __attribute__((__vector_size__(STENCILC_VECTOR_BYTES / 2)));
#if STENCILC_VECTOR_BYTES == 64 && defined(__AVX512VL__)
/* The two compilers declare these functions differently. */
#ifdef __clang__
#define STENCILC_INTS stencilc_aligned_half
#else
#define STENCILC_INTS int
#endif
#define STENCILC_LOAD4_OF8(from, mask)                                         \
  __builtin_ia32_loaddqusi256_mask((const STENCILC_INTS *)(from),              \
                                   __extension__(vi32){0},                     \
                                   STENCILC_BITS8(mask))
#define STENCILC_STORE4_OF8(to, value, mask)                                   \
  __builtin_ia32_storedqusi256_mask((STENCILC_INTS *)(to), (vi32)(value),      \
                                    STENCILC_BITS8(mask))
#elif STENCILC_VECTOR_BYTES == 32 && defined(__AVX2__)
#define STENCILC_LOAD4_OF8(from, mask)                                         \
  __builtin_ia32_maskloadd((const stencilc_aligned_half *)(from),              \
                           STENCILC_TRUNCATE(8, vi32, mask))
#define STENCILC_STORE4_OF8(to, value, mask)                                   \
  if (STENCILC_ALL(mask))                                                      \
    *(vi32 *)(to) = (vi32)(value);                                             \
  else                                                                         \
    __builtin_ia32_maskstored((stencilc_aligned_half *)(to),                   \
                              STENCILC_TRUNCATE(8, vi32, mask), (vi32)(value))
#else
#define STENCILC_LOAD4_OF8(from, mask) STENCILC_LOAD_LANES(from, mask)
#define STENCILC_STORE4_OF8(to, value, mask)                                   \
  STENCILC_STORE_LANES(to, value, mask)
#endif

/* The same for elements of 8 or 16 `bits`, under a mask with lanes of `size`
 * bytes. STENCILC_LEAST_MASKED is the size of the narrowest elements that the
 * target has such instructions for. */
#if STENCILC_VECTOR_BYTES == 64 && defined(__AVX512BW__) &&                    \
    defined(__AVX512VL__)
#define STENCILC_LEAST_MASKED 1
#define STENCILC_BITS2(mask) __builtin_ia32_cvtw2mask512((stencilc_bits2)(mask))
/* The shortest register has 16 bytes. */
#define STENCILC_REGISTER_FOR(name, element)                                   \
  STENCILC_VECTOR(name, __typeof__(element),                                   \
                  lanes * sizeof(element) < 16 ? 16 : (int)lanes)
#define STENCILC_LOAD_NARROW(bits, size, from, mask)                           \
  __extension__({                                                              \
    STENCILC_REGISTER_FOR(stencilc_register, *(from));                         \
    STENCILC_VECTOR(stencilc_wanted, __typeof__(*(from)), lanes);              \
    stencilc_register stencilc_loaded;                                         \
    stencilc_wanted stencilc_low;                                              \
    __asm__("vmovdqu" #bits " {%1, %0%{%2%}%{z%}|%0%{%2%}%{z%}, %1}"           \
            : "=v"(stencilc_loaded)                                            \
            : "m"(*(const stencilc_register *)(from)),                         \
              "Yk"(STENCILC_BITS##size(mask)));                                \
    __builtin_memcpy(&stencilc_low, &stencilc_loaded, sizeof stencilc_low);    \
    stencilc_low;                                                              \
  })
#define STENCILC_STORE_NARROW(bits, size, to, value, mask)                     \
  do {                                                                         \
    STENCILC_REGISTER_FOR(stencilc_register, *(to));                           \
    stencilc_register stencilc_stored = {0};                                   \
    __builtin_memcpy(&stencilc_stored, &(value), sizeof(value));               \
    __asm__("vmovdqu" #bits " {%1, %0%{%2%}|%0%{%2%}, %1}"                     \
            : "+m"(*(stencilc_register *)(to))                                 \
            : "v"(stencilc_stored),                                            \
              "Yk"((unsigned long long)STENCILC_BITS##size(mask)));            \
  } while (0)
#else
#if STENCILC_VECTOR_BYTES == 32 && defined(__AVX2__)
#define STENCILC_LEAST_MASKED 4
#else
#define STENCILC_LEAST_MASKED 16
#endif
#define STENCILC_LOAD_NARROW(bits, size, from, mask)                           \
  STENCILC_LOAD_LANES(from, mask)
#define STENCILC_STORE_NARROW(bits, size, to, value, mask)                     \
  STENCILC_STORE_LANES(to, value, mask)
#endif

/* Inlined, a copy of unknown length could become a slow string instruction. */
static __attribute__((__noinline__, __unused__)) void
stencilc_copy_few(char *to, const char *from, int bytes) {
  __builtin_memcpy(to, from, bytes);
}

/* Copies the part of a vector of that many bytes from the first lane of a mask
 * to its last. Elements that lie between two which the source reads exist. */
static inline __attribute__((__always_inline__)) void
stencilc_copy_span(char *to, const char *from, int bytes,
                   unsigned long long mask_bits) {
  const int scale = STENCILC_VECTOR_BYTES / bytes, half = bytes / 2;
  const int first = __builtin_ctzll(mask_bits) / scale;
  const int end = (64 - __builtin_clzll(mask_bits)) / scale;
  if (end - first < half) {
    stencilc_copy_few(to + first, from + first, end - first);
    return;
  }
  __builtin_memcpy(to + first, from + first, half);
  __builtin_memcpy(to + end - half, from + end - half, half);
}

#define STENCILC_LOAD_LANES(from, mask)                                        \
  __extension__({                                                              \
    STENCILC_VECTOR(stencilc_wanted, __typeof__(*(from)), lanes);              \
    const unsigned long long stencilc_set = STENCILC_BITS1(mask);              \
    stencilc_wanted stencilc_loaded = {0};                                     \
    if (stencilc_set & stencilc_set >> (STENCILC_VECTOR_BYTES - 1)) {          \
      stencilc_loaded = *(const stencilc_wanted *)(from);                      \
    } else if (stencilc_set) {                                                 \
      stencilc_wanted stencilc_some = {0};                                     \
      if (lanes > 4)                                                           \
        stencilc_copy_span((char *)&stencilc_some, (const char *)(from),       \
                           sizeof stencilc_some, stencilc_set);                \
      else                                                                     \
        STENCILC_EACH_LANE(mask) {                                             \
          if ((mask)[stencilc_lane])                                           \
            stencilc_some[stencilc_lane] = (from)[stencilc_lane];              \
        }                                                                      \
      stencilc_loaded = stencilc_some;                                         \
    }                                                                          \
    stencilc_loaded;                                                           \
  })

/* Visiting only the lanes that are set mispredicts one branch, not many. */
#define STENCILC_STORE_LANES(to, value, mask)                                  \
  do {                                                                         \
    STENCILC_VECTOR(stencilc_stored, __typeof__(*(to)), lanes);                \
    enum { stencilc_each = STENCILC_VECTOR_BYTES / lanes };                    \
    unsigned long long stencilc_set = STENCILC_BITS1(mask);                    \
    if (stencilc_set == ~0ULL >> (64 - STENCILC_VECTOR_BYTES)) {               \
      *(stencilc_stored *)(to) = (value);                                      \
      break;                                                                   \
    }                                                                          \
    stencilc_set &= ~0ULL / ((1 << stencilc_each) - 1);                        \
    for (; stencilc_set; stencilc_set &= stencilc_set - 1) {                   \
      const int stencilc_lane = __builtin_ctzll(stencilc_set) / stencilc_each; \
      (to)[stencilc_lane] = (value)[stencilc_lane];                            \
    }                                                                          \
  } while (0)

/* Whether any lane is set, in a mask that fills a register. */
#if STENCILC_VECTOR_BYTES == 64 && defined(__AVX512F__)
#define STENCILC_ANY(mask) (STENCILC_BITS4((stencilc_bits4)(mask)) != 0)
#elif STENCILC_VECTOR_BYTES == 32 && defined(__AVX2__)
#define STENCILC_ANY(mask)                                                     \
  (!__builtin_ia32_ptestz256((stencilc_bits8)(mask), (stencilc_bits8)(mask)))
#elif STENCILC_VECTOR_BYTES == 16 && defined(__SSE2__)
#define STENCILC_ANY(mask) (STENCILC_BITS1(mask) != 0)
#else
#define STENCILC_ANY(mask)                                                     \
  __extension__({                                                              \
    const stencilc_bits8 stencilc_words = (stencilc_bits8)(mask);              \
    long long stencilc_any = 0;                                                \
    STENCILC_EACH_LANE(stencilc_words) {                                       \
      stencilc_any |= stencilc_words[stencilc_lane];                           \
    }                                                                          \
    stencilc_any != 0;                                                         \
  })
#endif

#define STENCILC_ALL(mask)                                                     \
  __extension__({                                                              \
    STENCILC_COPY(stencilc_idle, ~(mask));                                     \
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
