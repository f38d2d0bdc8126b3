// A swap calls a template in place of the trivial assignment.
// RUN: %same-as-plain --exact %s
#include <cstdio>
#include <utility>
const int N=3000; static double A[N],B[N];
struct Buf{double*p;int moves=0;
  Buf(double*q):p(q){} Buf(const Buf&)=default; Buf&operator=(const Buf&)=default;
  template<class X>Buf&operator=(X&&o){p=o.p;moves++;return *this;}}; // std::swap calls this
int main(){Buf x(A),y(B);
#pragma stencil
  for(int t=0;t<41;t++){for(int i=1;i<N-1;i++) y.p[i]=.5*x.p[i-1]*x.p[i+1]+.1; std::swap(x,y);}
  printf("%d %d\n",x.moves,y.moves);}
