gputwin_library(simt gputwin_base llvm m ${CMAKE_DL_LIBS})
