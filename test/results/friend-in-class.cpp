// The loop is in a friend that its class defines.
// RUN: %same-as-plain --exact %s
#include <cstdio>
const int N=3000; static double A[N],B[N];
struct S{double*a=A,*b=B;
  friend void run(S&s){
#pragma stencil
    for(int t=0;t<41;t++){for(int i=1;i<N-1;i++) s.b[i]=.5*s.a[i-1]*s.a[i+1]+.1; for(int i=1;i<N-1;i++) s.a[i]=s.b[i];}
  }};
int main(){S s;run(s);printf("%g\n",A[100]);}
