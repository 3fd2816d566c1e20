gputwin_library(model gputwin_device gputwin_record m)
