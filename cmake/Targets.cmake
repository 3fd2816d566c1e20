# Every C file of the current folder becomes the static library gputwin_NAME, linked to the remaining arguments.
function(gputwin_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(gputwin_${name} STATIC ${sources})
  target_link_libraries(gputwin_${name} PUBLIC ${ARGN})
endfunction()

add_custom_target(unit_tests)

# Each NAME_test.c of the current folder becomes a cmocka test labelled "unit", linked to the arguments.
function(gputwin_unit_tests)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB sources CONFIGURE_DEPENDS *_test.c)
  foreach(source ${sources})
    get_filename_component(stem ${source} NAME_WE)
    add_executable(${folder}_${stem} ${source})
    target_link_libraries(${folder}_${stem} PRIVATE PkgConfig::CMOCKA ${ARGN})
    add_test(NAME ${folder}/${stem} COMMAND ${folder}_${stem} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${folder}/${stem} PROPERTIES LABELS unit)
    add_dependencies(unit_tests ${folder}_${stem})
  endforeach()
endfunction()

# Each NAME_test.sh of the current folder becomes a test, which is given the program. See tests/script.sh.
function(gputwin_script_tests)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB scripts CONFIGURE_DEPENDS *_test.sh)
  foreach(script ${scripts})
    get_filename_component(stem ${script} NAME_WE)
    add_test(NAME ${folder}/${stem} COMMAND bash ${script} $<TARGET_FILE:gputwin_cli>)
    set_tests_properties(${folder}/${stem} PROPERTIES LABELS script SKIP_RETURN_CODE 77)
  endforeach()
endfunction()
