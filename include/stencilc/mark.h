/* stencil-cc includes this in each source that it compiles. STENCILC_MARKS
   defines a symbol whose name is a hash of the source, its headers and its
   flags. A loop that has inlined one of the source's functions runs optimised
   only in a program that has this symbol. */
#if defined __GNUC__ && (defined __STDC__ || defined __cplusplus) &&           \
    !defined __ASSEMBLER__
#pragma GCC system_header
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((__weak__, __used__,
               __visibility__("hidden"))) char STENCILC_MARKS;
#ifdef __cplusplus
}
#endif
#endif
