# As written for a real toolkit.
NVCC = nvcc
FLAGS = -O3 -std=c++14 -gencode arch=compute_70,code=sm_70 --use_fast_math -Xcompiler -Wall,-Werror -MMD -MP

program: main.o libkernels.a link.o libplugin.so
	$(NVCC) -o $@ main.o link.o -L. -lkernels -lplugin -L/usr/local/cuda/lib64 -lcudart -lcufft -Xlinker -rpath,$(CURDIR)

main.o: main.cpp
	$(NVCC) $(FLAGS) -I/usr/local/cuda/include -c $<

%.o: %.cu
	$(NVCC) $(FLAGS) -dc $< -o $@

link.o: kernels.o scale.o
	$(NVCC) -dlink $^ -o $@

libkernels.a: kernels.o scale.o
	$(NVCC) -lib $^ -o $@

libplugin.so: plugin.cu
	$(NVCC) $(FLAGS) -shared -Xcompiler -fPIC,-fopenmp $< -o $@

-include *.d
