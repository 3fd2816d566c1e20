gputwin_library(device gputwin_base PkgConfig::JANSSON m)

# The catalogue is built in, so that users' programs find it wherever they run.
file(GLOB device_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/devices/*.json)
list(JOIN device_files "\n" listing)
file(CONFIGURE OUTPUT files.txt CONTENT "${listing}") # changes when a file is removed
add_custom_command(
  OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/devices -DOUTPUT=embedded.c -P
          ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${device_files} ${CMAKE_CURRENT_BINARY_DIR}/files.txt
  VERBATIM)
target_sources(gputwin_device PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.c)
