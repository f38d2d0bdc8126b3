// An initialiser has another value at compile time than at run time.
// RUN: %same-as-plain --exact --expect=any -std=c++20 %s
#include <cstdio>
#include <type_traits>
const int N=3000; static double A[N],B[N];
constexpr double co(){return std::is_constant_evaluated()?.9:.5;}
struct P{double k=co();};
int main(){double*a=A,*b=B;
  constexpr P p; // k is .9; so is w[0] in: static const double w[2]={co(),.1};
#pragma stencil
  for(int t=0;t<41;t++){for(int i=1;i<N-1;i++)b[i]=.5*a[i-1]*a[i+1]+.1*p.k; double*w=a;a=b;b=w;}
  printf("%g\n",a[100]);}
