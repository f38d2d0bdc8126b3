/* The real and imaginary parts of complex operations, for generated kernels.
 * The C compiler does each operation, with the flags of the user's own. */
#ifndef STENCILC_GENERATED_H
#error "this file is part of <stencilc/generated.h>"
#elif !defined(STENCILC_COMPLEX_PARTS_H)
#define STENCILC_COMPLEX_PARTS_H

/* GCC knows that both parts of a library function's result need one call. */
#ifdef __clang__
#define STENCILC_CALLED_ONCE __attribute__((__const__, __noinline__))
#else
#define STENCILC_CALLED_ONCE
#endif

#define STENCILC_PARTS(type, name, attributes, parameters, arguments, value)   \
  static inline attributes __complex__ type stencilc##name parameters {        \
    return value;                                                              \
  }                                                                            \
  static inline type stencilc_real##name parameters {                          \
    return __real__ stencilc##name arguments;                                  \
  }                                                                            \
  static inline type stencilc_imag##name parameters {                          \
    return __imag__ stencilc##name arguments;                                  \
  }

#define STENCILC_PAIR(type, real, imaginary)                                   \
  __extension__({                                                              \
    __complex__ type stencilc_pair;                                            \
    __real__ stencilc_pair = real;                                             \
    __imag__ stencilc_pair = imaginary;                                        \
    stencilc_pair;                                                             \
  })
#define STENCILC_FIRST(type) STENCILC_PAIR(type, stencilc_a, stencilc_b)
#define STENCILC_SECOND(type) STENCILC_PAIR(type, stencilc_c, stencilc_d)

#define STENCILC_BINARY(type, name, attributes, value)                         \
  STENCILC_PARTS(                                                              \
      type, name, attributes,                                                  \
      (type stencilc_a, type stencilc_b, type stencilc_c, type stencilc_d),    \
      (stencilc_a, stencilc_b, stencilc_c, stencilc_d), value)

STENCILC_BINARY(double, _cmul, ,
                STENCILC_FIRST(double) * STENCILC_SECOND(double))
STENCILC_BINARY(float, _cmulf, , STENCILC_FIRST(float) * STENCILC_SECOND(float))
STENCILC_BINARY(double, _cdiv, ,
                STENCILC_FIRST(double) / STENCILC_SECOND(double))
STENCILC_BINARY(float, _cdivf, , STENCILC_FIRST(float) / STENCILC_SECOND(float))
STENCILC_BINARY(double, _cpow, STENCILC_CALLED_ONCE,
                __builtin_cpow(STENCILC_FIRST(double), STENCILC_SECOND(double)))
STENCILC_BINARY(float, _cpowf, STENCILC_CALLED_ONCE,
                __builtin_cpowf(STENCILC_FIRST(float), STENCILC_SECOND(float)))

#define STENCILC_UNARY(type, name, function)                                   \
  STENCILC_PARTS(type, name, STENCILC_CALLED_ONCE,                             \
                 (type stencilc_a, type stencilc_b), (stencilc_a, stencilc_b), \
                 function(STENCILC_FIRST(type)))
#define STENCILC_FUNCTION(name)                                                \
  STENCILC_UNARY(double, _##name, __builtin_##name)                            \
  STENCILC_UNARY(float, _##name##f, __builtin_##name##f)

STENCILC_FUNCTION(cacos)
STENCILC_FUNCTION(cacosh)
STENCILC_FUNCTION(casin)
STENCILC_FUNCTION(casinh)
STENCILC_FUNCTION(catan)
STENCILC_FUNCTION(catanh)
STENCILC_FUNCTION(ccos)
STENCILC_FUNCTION(ccosh)
STENCILC_FUNCTION(cexp)
STENCILC_FUNCTION(clog)
STENCILC_FUNCTION(cproj)
STENCILC_FUNCTION(csin)
STENCILC_FUNCTION(csinh)
STENCILC_FUNCTION(csqrt)
STENCILC_FUNCTION(ctan)
STENCILC_FUNCTION(ctanh)

#endif
