#include "heat.h"
#include <stdio.h>

int main(void) { printf("middle %.6f\n", heat(50000, 20)); }
