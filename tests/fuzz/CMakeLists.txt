# Arbitrary calls of the C interface: from seeds in every build, and from libFuzzer on request.
add_library(tadpole_fuzz_calls STATIC calls.cpp scene.cpp)
target_link_libraries(tadpole_fuzz_calls PUBLIC tadpole_test_support)
target_compile_options(tadpole_fuzz_calls PRIVATE -O1)

add_executable(tadpole_fuzz_tests seeded_test.cpp)
target_link_libraries(tadpole_fuzz_tests PRIVATE tadpole_fuzz_calls tadpole_test_heap GTest::gtest_main)
target_compile_definitions(tadpole_fuzz_tests PRIVATE TADPOLE_HEADER="${PROJECT_SOURCE_DIR}/include/tadpole.h")
target_compile_options(tadpole_fuzz_tests PRIVATE -O0)
add_test(NAME seeded_fuzz COMMAND tadpole_fuzz_tests --gtest_brief=1)
set_tests_properties(seeded_fuzz PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

if(TADPOLE_BUILD_FUZZER)
  add_executable(tadpole_fuzzer fuzzer.cpp)
  target_link_libraries(tadpole_fuzzer PRIVATE tadpole_fuzz_calls tadpole_test_heap)
  target_link_options(tadpole_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
