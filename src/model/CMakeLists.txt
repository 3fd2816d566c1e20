gputwin_library(model gputwin_device m)
