# The probe's kernels use clang's vector types, whichever compiler builds the rest.
set(host_kernels ${CMAKE_CURRENT_BINARY_DIR}/host_kernels.o)
add_custom_command(OUTPUT ${host_kernels}
  COMMAND ${LLVM_BINDIR}/clang++ -O1 -fPIC -fno-exceptions -fno-strict-aliasing -c -o ${host_kernels}
          ${CMAKE_CURRENT_SOURCE_DIR}/stand_in/host_kernels.cpp
  DEPENDS stand_in/host_kernels.cpp stand_in/host_kernels.h ${PROJECT_SOURCE_DIR}/src/probe/kernels.c.cl
  VERBATIM)
add_library(measure_host_kernels STATIC ${host_kernels})
set_target_properties(measure_host_kernels PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(measure_host_kernels INTERFACE m)

add_library(stand_in_cuda MODULE stand_in/gpu.c stand_in/cuda.c)
add_library(stand_in_hip MODULE stand_in/gpu.c stand_in/hip.c)
target_compile_definitions(stand_in_hip PRIVATE STAND_IN_HIP)
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
set_target_properties(stand_in_hip PROPERTIES OUTPUT_NAME amdhip64)
foreach(driver stand_in_cuda stand_in_hip)
  target_link_libraries(${driver} PRIVATE measure_host_kernels)
  target_compile_options(${driver} PRIVATE -Wno-missing-prototypes)
  set_target_properties(${driver} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/drivers)
endforeach()

gputwin_unit_tests(gputwin_measure gputwin_report measure_host_kernels)
gputwin_script_tests()
