gputwin_library(report
  gputwin_base
  gputwin_model
  gputwin_measure
  gputwin_record
  PkgConfig::JANSSON
  m
)
