gputwin_library(record gputwin_base PkgConfig::JANSSON)
