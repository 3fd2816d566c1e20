# Every .cu and .hip file below this folder is a test, except those in a folder named parts. See run.sh.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cu *.hip)
list(FILTER programs EXCLUDE REGEX "(^|/)parts/")
foreach(program ${programs})
  add_test(NAME programs/${program}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:gputwin_cli> ${CMAKE_CURRENT_SOURCE_DIR}/${program})
  set_tests_properties(programs/${program} PROPERTIES
    LABELS program TIMEOUT 600 ENVIRONMENT GPUTWIN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
endforeach()
