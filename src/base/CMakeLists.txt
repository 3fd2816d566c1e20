gputwin_library(base PkgConfig::GLIB)
