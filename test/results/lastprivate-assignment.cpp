// `lastprivate` calls the user's assignment.
// RUN: %same-as-plain --exact --expect=any -fopenmp %s
#include <cstdio>
const int N=3000; static double A[N],B[N];
struct L{double v; L&operator=(const L&o){v=o.v+1;return *this;}};
int main(){double*a=A,*b=B;L l{0};
#pragma stencil
  for(int t=0;t<41;t++){
#pragma omp parallel for lastprivate(l)
    for(int i=1;i<N-1;i++){l.v=.5*a[i-1]*a[i+1]+.1;b[i]=l.v;}
    double*w=a;a=b;b=w;}
  printf("%g\n",l.v);}
