# A shared library each, so that a program loads only those that it calls.
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)

foreach(name blas random)
  file(GLOB sources CONFIGURE_DEPENDS ${name}*.c)
  add_library(gputwin_${name} SHARED ${sources})
  target_link_libraries(gputwin_${name} PRIVATE gputwin_runtime PkgConfig::GLIB m)
  target_link_options(gputwin_${name} PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
  install(TARGETS gputwin_${name} LIBRARY DESTINATION lib)
endforeach()
target_link_libraries(gputwin_blas PRIVATE PkgConfig::OPENBLAS)
