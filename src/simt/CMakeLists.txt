gputwin_library(simt gputwin_base llvm m stdc++ ${CMAKE_DL_LIBS})
