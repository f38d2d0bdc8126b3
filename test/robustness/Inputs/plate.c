void plate(int steps, float (*u)[64], float (*v)[64]) {
#pragma stencil
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < 63; i++)
      for (int j = 1; j < 63; j++)
        v[i][j] = 0.25f * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    float(*old)[64] = u;
    u = v, v = old;
  }
}
