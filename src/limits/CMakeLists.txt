# A program of its own, so that gputwin does not load LLVM.
add_executable(gputwin_limits main.c)
target_link_libraries(gputwin_limits PRIVATE gputwin_simt)
set_target_properties(gputwin_limits PROPERTIES
  OUTPUT_NAME gputwin-limits RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(gputwin_cli gputwin_limits)
install(TARGETS gputwin_limits DESTINATION lib)
