gputwin_library(compile gputwin_base gputwin_device Threads::Threads)
target_compile_definitions(gputwin_compile PRIVATE
  GPUTWIN_LLVM_BIN="${LLVM_BINDIR}" GPUTWIN_LLVM_LIB="${LLVM_LIBDIR}")
