gputwin_library(formats gputwin_base PkgConfig::JANSSON PkgConfig::YAML m)
