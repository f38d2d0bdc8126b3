#define WEIGHT 0.25
double heat(int n, int steps);
