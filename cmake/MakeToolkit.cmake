# Lays out PREFIX/lib/gputwin as build systems expect a CUDA toolkit: bin/nvcc, include and lib64. Runs for the build
# tree and again for an installation. `program` is relative to the prefix, and `libraries` are in its lib.
function(gputwin_make_toolkit staging prefix program libraries openmp)
  set(root ${staging}${prefix}/lib/gputwin)
  file(MAKE_DIRECTORY ${root}/bin ${root}/lib64)
  file(CREATE_LINK ../../../${program} ${root}/bin/nvcc SYMBOLIC)
  file(CREATE_LINK ../../../${program} ${root}/bin/hipcc SYMBOLIC)
  file(CREATE_LINK ../../share/gputwin/headers ${root}/include SYMBOLIC)
  file(CREATE_LINK lib64 ${root}/lib SYMBOLIC)

  # Each of the vendors' libraries is a linker script for ours. Those have no soname, so a program that g++ links
  # records their full paths and needs no rpath.
  list(TRANSFORM libraries PREPEND ${prefix}/lib/)
  list(APPEND libraries ${openmp})
  list(JOIN libraries "\" \"" quoted)
  foreach(name cudart.so cudart_static.a cudadevrt.a culibos.a cuda.so cublas.so cublas_static.a cublasLt.so
               cublasLt_static.a curand.so curand_static.a nvToolsExt.so amdhip64.so hipblas.so hiprand.so)
    file(CONFIGURE OUTPUT ${root}/lib64/lib${name} CONTENT "INPUT(AS_NEEDED(\"${quoted}\"))\n" @ONLY)
  endforeach()
endfunction()
