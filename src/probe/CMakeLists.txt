# The probe links nothing of gputwin's: `cc *.c` in this folder builds it too.
file(GLOB sources CONFIGURE_DEPENDS *.c)
file(GLOB embedded CONFIGURE_DEPENDS kernels.c.*)
add_executable(gputwin-probe ${sources})
target_link_libraries(gputwin-probe PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(kernels.c PROPERTIES
  OBJECT_DEPENDS "${embedded}"
  COMPILE_DEFINITIONS KERNELS_STEM="${CMAKE_CURRENT_SOURCE_DIR}/kernels.c")
set_target_properties(gputwin-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS gputwin-probe DESTINATION bin)

add_executable(example-probe ${PROJECT_SOURCE_DIR}/examples/probe/systolic_array.c)
target_link_libraries(example-probe PRIVATE m)
set_target_properties(example-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
