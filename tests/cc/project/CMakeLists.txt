# As written for a real toolkit.
cmake_minimum_required(VERSION 3.25)
project(sample LANGUAGES CXX CUDA)
find_package(CUDAToolkit 12 REQUIRED)

add_library(kernels STATIC kernels.cu scale.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "70;90")
target_compile_features(kernels PRIVATE cuda_std_17)

add_library(plugin SHARED plugin.cu)
target_compile_options(plugin PRIVATE -Xcompiler=-fopenmp --expt-relaxed-constexpr)

add_executable(program main.cpp)
target_link_libraries(program PRIVATE kernels plugin CUDA::cudart CUDA::cublas)

enable_testing()
add_test(NAME program COMMAND program)
