gputwin_library(report
  gputwin_base
  gputwin_record
  PkgConfig::JANSSON
  m
)
