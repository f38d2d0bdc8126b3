// A variable in an unnamed namespace has the name of a global.
// RUN: %same-as-plain --exact --expect=any %s
#include <cstdio>
const int N=3000; static double A[N],B[N];
namespace{double k=.9; double damp(double x){return x*k;}}
double k=.3;
int main(){double*a=A,*b=B;
#pragma stencil
  for(int t=0;t<41;t++){for(int i=1;i<N-1;i++) b[i]=damp(.5*a[i-1]*a[i+1]+.1); double*w=a;a=b;b=w;}
  printf("%g\n",a[100]);}
