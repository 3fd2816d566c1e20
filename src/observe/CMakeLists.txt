gputwin_library(observe gputwin_simt)
