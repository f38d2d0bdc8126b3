/* What a call site calls while the user's loop re-executes the entry's steps,
 * if its statements need values from each of them. The entry then returns with
 * the first step's exit values, and with the elements that those statements
 * read as they were before that step. One more exit value follows the region's
 * own: the `replay` for the functions below. */
#ifndef STENCILC_REPLAY_H
#define STENCILC_REPLAY_H

#ifdef __cplusplus
extern "C" {
#endif

/* Moves the exit values and those elements on to the top of the next step. */
void stencilc_replay(void *replay, void *exit_values);
/* Moves those elements on to a place within the step. */
void stencilc_reveal(void *replay, int place);

/* The C library's functions, for printing in place of a statement that the
 * entry has run. */
int stencilc_fprintf(void *file, const char *format, ...);
int stencilc_fflush(void *file);

#ifdef __cplusplus
}
#endif

#endif
