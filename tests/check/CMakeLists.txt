gputwin_unit_tests(gputwin_observe gputwin_job)
gputwin_script_tests()

# Each program runs as CUDA and as HIP, unless it is written for one of them.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/programs programs/*.cu)
foreach(program ${programs})
  foreach(gpu h100 mi300x)
    if(gpu STREQUAL h100 OR NOT program MATCHES "^cuda_")
      add_test(NAME check/${program}/${gpu}
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/compare.sh $<TARGET_FILE:gputwin_cli> ${program} ${gpu})
      set_tests_properties(check/${program}/${gpu} PROPERTIES LABELS program)
    endif()
  endforeach()
endforeach()
