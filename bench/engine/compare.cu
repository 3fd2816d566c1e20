// Times the kernels of kernels.h here and on PoCL, in turns, and compares their results. Run by ../engine.sh.
// usage: compare KERNELS_H [NAME...]
// Prints "NAME OURS_MS POCL_MS" for each kernel, then the same for OpenBLAS's product and an empty launch.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cblas.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#define ENTRY __global__ void
#define GLOBAL
#define SHUFFLE_SPACE
#define SHUFFLE_DOWN(value, distance) __shfl_down_sync(0xffffffff, value, distance)
#include "kernels.h"

// PoCL 3 has no sub-groups, so a shuffle goes through local memory.
static const char OPENCL_NAMES[] = R"(
#define ENTRY __kernel void
#define GLOBAL __global
#define __shared__ __local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define threadIdx ((uint2)(get_local_id(0), get_local_id(1)))
#define blockIdx ((uint2)(get_group_id(0), get_group_id(1)))
#define blockDim ((uint2)(get_local_size(0), get_local_size(1)))
#define gridDim ((uint2)(get_num_groups(0), get_num_groups(1)))
#define atomicAdd atomic_add
#define SHUFFLE_SPACE __local float exchanged[256]
#define SHUFFLE_DOWN(value, distance) ({ \
  exchanged[threadIdx.x] = value; __syncthreads(); \
  const float got = exchanged[threadIdx.x + (threadIdx.x % 32 + distance < 32 ? distance : 0)]; __syncthreads(); got; })
)";

constexpr int ELEMENTS = 1 << 24, ROUNDS = 7;
constexpr size_t BYTES = ELEMENTS * sizeof(float);

struct Case {
  const char *name;
  void (*kernel)(const float *, const float *, float *, int);
  dim3 grid, block;
  int n, outputs;
};

#define CASE(name, ...) {#name, name, __VA_ARGS__}
static const Case CASES[] = {
    CASE(add, ELEMENTS / 256, 256, ELEMENTS, ELEMENTS),
    CASE(tiled_sgemm, dim3(32, 32), dim3(16, 16), 512, 512 * 512),
    CASE(tree_sum, ELEMENTS / 256, 256, ELEMENTS, ELEMENTS / 256),
    CASE(shuffle_sum, ELEMENTS / 256, 256, ELEMENTS, ELEMENTS / 32),
    CASE(mandelbrot, dim3(64, 64), dim3(16, 16), 1024, 1024 * 1024),
    CASE(grid_stride, 1024, 256, ELEMENTS / 4, ELEMENTS / 4),
    CASE(add_float4, ELEMENTS / 4096, 256, 0, ELEMENTS / 4),
    CASE(stencil, dim3(128, 128), dim3(16, 16), 2048, 2048 * 2048),
    CASE(transpose, dim3(64, 64), dim3(32, 8), 2048, 2048 * 2048),
    CASE(scan, ELEMENTS / 1024, 256, 0, ELEMENTS / 4),
    CASE(histogram, 256, 256, 16384, 256 * 256),
    CASE(sparse_product, 1024, 256, 0, 1024 * 256),
    CASE(n_body, 16, 256, 4096, 4096),
    CASE(bitonic_sort, 2048, 256, 0, 2048 * 256),
    CASE(softmax, 1024, 256, 4096, 1024 * 4096),
    CASE(register_sgemm, dim3(8, 8), 256, 512, 512 * 512),
    CASE(double_maths, 4096, 256, 0, 4096 * 256),
};

__global__ void nothing() {}

static void require(bool holds, const std::string &what) {
  if (holds) return;
  fprintf(stderr, "compare: %s\n", what.c_str());
  exit(1);
}

template <typename Work> static double milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

struct Pocl {
  cl_command_queue queue;
  cl_program program;
  cl_mem buffers[3];
};

static cl_device_id find_pocl() {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = 0; i < count; i++) {
    char name[256] = "";
    cl_device_id device;
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, nullptr);
    if (strstr(name, "Portable") && !clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, nullptr)) return device;
  }
  require(false, "PoCL is not installed");
  return nullptr;
}

static Pocl open_pocl(const char *path, std::vector<float> *inputs) {
  std::ostringstream source;
  source << OPENCL_NAMES << std::ifstream(path).rdbuf();
  const std::string text = source.str();
  const char *start = text.c_str();
  cl_device_id device = find_pocl();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  Pocl pocl = {clCreateCommandQueue(context, device, 0, nullptr),
               clCreateProgramWithSource(context, 1, &start, nullptr, nullptr)};
  const bool built = !clBuildProgram(pocl.program, 1, &device, "", nullptr, nullptr);
  char log[4096] = "";
  clGetProgramBuildInfo(pocl.program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
  require(built, log);
  for (int i = 0; i < 3; i++)
    pocl.buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, inputs[i % 2].data(), nullptr);
  return pocl;
}

static void require_same(const char *name, const std::vector<float> &ours, const std::vector<float> &theirs) {
  for (size_t i = 0; i < ours.size(); i++)
    if (!(fabs(ours[i] - theirs[i]) <= 1e-4 * fabs(theirs[i])))
      require(false, name + (": element " + std::to_string(i)) + " is " + std::to_string(ours[i]) + " here and " +
                         std::to_string(theirs[i]) + " there");
}

static std::vector<float> run_case(const Case &test, const Pocl &pocl, float **ours) {
  cl_kernel kernel = clCreateKernel(pocl.program, test.name, nullptr);
  for (int i = 0; i < 3; i++) clSetKernelArg(kernel, i, sizeof(cl_mem), &pocl.buffers[i]);
  clSetKernelArg(kernel, 3, sizeof test.n, &test.n);
  const size_t local[] = {test.block.x, test.block.y}, global[] = {test.grid.x * local[0], test.grid.y * local[1]};
  double our_ms = INFINITY, their_ms = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    our_ms = std::min(our_ms, milliseconds([&] {
                        test.kernel<<<test.grid, test.block>>>(ours[0], ours[1], ours[2], test.n);
                        require(!cudaDeviceSynchronize(), test.name);
                      }));
    their_ms = std::min(their_ms, milliseconds([&] {
                          require(!clEnqueueNDRangeKernel(pocl.queue, kernel, 2, nullptr, global, local, 0, nullptr, nullptr), test.name);
                          clFinish(pocl.queue);
                        }));
  }
  std::vector<float> result(test.outputs), theirs(test.outputs);
  cudaMemcpy(result.data(), ours[2], test.outputs * sizeof(float), cudaMemcpyDeviceToHost);
  clEnqueueReadBuffer(pocl.queue, pocl.buffers[2], true, 0, test.outputs * sizeof(float), theirs.data(), 0, nullptr, nullptr);
  require_same(test.name, result, theirs);
  printf("%s %.3f %.3f\n", test.name, our_ms, their_ms);
  return result;
}

static void run_openblas(const std::vector<float> *inputs, const std::vector<float> &ours, int n) {
  std::vector<float> product(ours.size());
  double best_ms = INFINITY;
  for (int round = 0; round < 3 * ROUNDS; round++)
    best_ms = std::min(best_ms, milliseconds([&] {
                         cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, inputs[0].data(), n,
                                     inputs[1].data(), n, 0, product.data(), n);
                       }));
  require_same("OpenBLAS", ours, product);
  printf("openblas %.3f\n", best_ms);
}

static void run_empty_launches() {
  constexpr int LAUNCHES = 10000;
  double best_ms = INFINITY;
  for (int round = 0; round < ROUNDS; round++)
    best_ms = std::min(best_ms, milliseconds([] {
                         for (int i = 0; i < LAUNCHES; i++) {
                           nothing<<<1, 32>>>();
                           cudaDeviceSynchronize();
                         }
                       }));
  printf("launch %.6f\n", best_ms / LAUNCHES);
}

int main(int argc, char **argv) {
  require(argc >= 2, "usage: compare KERNELS_H [NAME...]");
  std::mt19937 random(1);
  std::vector<float> inputs[2], product;
  float *ours[3];
  for (int i = 0; i < 3; i++) require(!cudaMalloc(&ours[i], BYTES), "no device memory");
  for (int i = 0; i < 2; i++) {
    inputs[i].resize(ELEMENTS);
    for (float &value : inputs[i]) value = float(random() >> 8) / (1 << 24);
    cudaMemcpy(ours[i], inputs[i].data(), BYTES, cudaMemcpyHostToDevice);
  }
  const Pocl pocl = open_pocl(argv[1], inputs);
  for (const Case &test : CASES) {
    if (argc > 2 && std::find(argv + 2, argv + argc, std::string(test.name)) == argv + argc) continue;
    const std::vector<float> result = run_case(test, pocl, ours);
    if (test.kernel == tiled_sgemm) product = result;
  }
  run_empty_launches();
  // Last, since OpenBLAS's threads spin for a while afterwards.
  if (!product.empty()) run_openblas(inputs, product, 512);
}
