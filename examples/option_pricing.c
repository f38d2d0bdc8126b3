// The value of an American put for a range of share prices, by explicit finite
// differences in the logarithm of the price, from expiry back to today.
#include "example.h"

int main(int argc, char **argv) {
  int n = argument(argc, argv, 2, 16000),
      steps = argument(argc, argv, 3, 200000);
  const double strike = 100, rate = 0.05, volatility = 0.3;
  // The longest stable time step sets the time to expiry.
  const double dx = 2.0 / n, dt = 0.5 * dx * dx / (volatility * volatility);
  const double drift = (rate - volatility * volatility / 2) * dt / (2 * dx);
  const double up = 0.25 + drift, down = 0.25 - drift, stay = 0.5 - rate * dt;
  double *payoff = zeros(n, sizeof *payoff);
  double *value = zeros(n, sizeof *value), *earlier = zeros(n, sizeof *earlier);
  for (int s = 0; s < n; s++) {
    double price = strike * exp((s - n / 2) * dx);
    // A floor of a billionth keeps the tail clear of slow subnormal numbers.
    value[s] = earlier[s] = payoff[s] = fmax(strike - price, 1e-9);
  }

  double start = seconds();
#pragma stencil
  for (int t = steps; t > 0; t--) {
    for (int s = 1; s < n - 1; s++) {
      double held = down * value[s - 1] + stay * value[s] + up * value[s + 1];
      earlier[s] = held > payoff[s] ? held : payoff[s];
    }
    double *old = value;
    value = earlier;
    earlier = old;
  }
  // The prices within about a tenth of the strike.
  save(argv[1], value + n * 9 / 20, sizeof *value, 1, n / 10,
       seconds() - start);
}
