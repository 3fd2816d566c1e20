// A shared library with a kernel whose name the program also uses, and with OpenMP in its host code.
static __global__ void fill(int *values) {
  values[threadIdx.x] += 1000;
}

int raise_and_count_threads(int *values, int count) {
  fill<<<1, count>>>(values);
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  threads++;
  return threads;
}
