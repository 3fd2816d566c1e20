# The build tree has the layout of an installation; src/base/paths.h finds its way in both.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH $ORIGIN ${LLVM_LIBDIR})

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gputwin)
foreach(folder headers devices)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/gputwin/${folder} SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION share/gputwin)
endforeach()
