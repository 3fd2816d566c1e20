include_directories(SYSTEM ${PROJECT_SOURCE_DIR}/headers)
gputwin_unit_tests(m)
