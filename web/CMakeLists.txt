# The page of `profile --format html`. It needs Node.js and `npm ci` in this folder, which ./dev sees to. Without them
# everything else is built, and the program refuses that format.
find_program(NODE NAMES node nodejs)
file(GLOB esbuild CONFIGURE_DEPENDS node_modules/esbuild/package.json)
set(page ${PROJECT_BINARY_DIR}/share/gputwin/web/profile.html)
if(NOT NODE OR NOT esbuild)
  message(STATUS "Leaving out --format html, which needs Node.js and `npm ci` in web/")
  file(REMOVE ${page})
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(
  OUTPUT ${page}
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/build.js ${page}
  DEPENDS build.js package-lock.json ${sources}
  VERBATIM)
add_custom_target(web ALL DEPENDS ${page})
install(FILES ${page} DESTINATION share/gputwin/web)

add_test(NAME web/profile COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/test/profile.test.js $<TARGET_FILE:gputwin_cli>)
set_tests_properties(web/profile PROPERTIES LABELS browser)
