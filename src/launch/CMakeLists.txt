gputwin_library(launch gputwin_base gputwin_compile gputwin_formats PkgConfig::JANSSON)

# Loaded by the programs that gputwin makes of bare kernels, which also load the runtime that it calls.
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
add_library(gputwin_harness SHARED ${harness_sources})
target_link_libraries(gputwin_harness PRIVATE gputwin_launch)
target_include_directories(gputwin_harness SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/headers)
target_compile_definitions(gputwin_harness PRIVATE __GPUTWIN_LIBRARY)

# Infers launches. A program of its own, so that gputwin does not load LLVM and survives whatever a kernel does.
file(GLOB infer_sources CONFIGURE_DEPENDS infer/*.c)
add_executable(gputwin_infer ${infer_sources})
target_link_libraries(gputwin_infer PRIVATE gputwin_launch gputwin_runtime_core)
set_target_properties(gputwin_infer PROPERTIES
  OUTPUT_NAME gputwin-infer RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(gputwin_cli gputwin_infer)
install(TARGETS gputwin_infer DESTINATION lib)
