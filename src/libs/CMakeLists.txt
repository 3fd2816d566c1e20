# A shared library each, so that a program loads only those that it calls.
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)

foreach(name blas random)
  file(GLOB sources CONFIGURE_DEPENDS ${name}*.c)
  add_library(gputwin_${name} SHARED ${sources})
  target_include_directories(gputwin_${name} SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/headers)
  target_compile_definitions(gputwin_${name} PRIVATE __GPUTWIN_LIBRARY)
  # By its bare name: the runtime has no soname, so linking the target would record a path in the build tree.
  add_dependencies(gputwin_${name} gputwin_runtime)
  target_link_libraries(gputwin_${name} PRIVATE -L${CMAKE_LIBRARY_OUTPUT_DIRECTORY} -lgputwin_runtime PkgConfig::GLIB m)
  target_link_options(gputwin_${name} PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
  set_target_properties(gputwin_${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
endforeach()
target_link_libraries(gputwin_blas PRIVATE PkgConfig::OPENBLAS)
