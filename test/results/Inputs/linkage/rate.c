#ifndef R
#define R 0.01
#endif

double rate(double x) { return R * x; }
