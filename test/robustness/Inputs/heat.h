#ifdef __cplusplus
extern "C" {
#endif
void advance(int n, int steps, double *u, double *v);
void advance_plainly(int n, int steps, double *u, double *v);
/* These two abort on a difference beyond rounding. */
void require_close(int n, const double *got, const double *wanted);
void check_heat(int n, int steps, int seed);
#ifdef __cplusplus
}
#endif
