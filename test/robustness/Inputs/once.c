#include "heat.h"
#include <stdlib.h>

int main(int argc, char **argv) { check_heat(atoi(argv[1]), atoi(argv[2]), 1); }
