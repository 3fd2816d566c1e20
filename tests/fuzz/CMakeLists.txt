add_executable(fuzz_generate accesses.c expressions.c generate.c statements.c)
target_link_libraries(fuzz_generate PRIVATE PkgConfig::GLIB m)

foreach(seed 1 2)
  add_test(NAME fuzz/seed${seed} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.sh ${PROJECT_BINARY_DIR} ${seed} ${seed} 8)
  set_tests_properties(fuzz/seed${seed} PROPERTIES LABELS fuzz TIMEOUT 600)
endforeach()
