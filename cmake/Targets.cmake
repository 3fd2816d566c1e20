# Every C file of the current folder becomes the static library gputwin_NAME, linked to the remaining arguments.
function(gputwin_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(gputwin_${name} STATIC ${sources})
  target_link_libraries(gputwin_${name} PUBLIC ${ARGN})
endfunction()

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
  endforeach()
endfunction()
