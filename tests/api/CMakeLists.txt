# Tests of the C++ front ends, and of the snippets in the docs.
add_library(tadpole_api_fixture STATIC fixture.cpp)
target_link_libraries(tadpole_api_fixture PUBLIC tadpole_test_support $<$<BOOL:${TADPOLE_CUDA}>:CUDA::cudart_static>)
target_compile_options(tadpole_api_fixture PRIVATE -O0)

add_executable(tadpole_api_tests
  allocation_test.cpp
  legacy_device_test.cpp
  legacy_executioner_test.cpp
  legacy_host_test.cpp
  ndarray_reduce_test.cpp
  ndarray_select_test.cpp
  ndarray_storage_test.cpp
  ndarray_views_test.cpp
  shape_test.cpp
  tad_test.cpp)
target_link_libraries(tadpole_api_tests PRIVATE tadpole_api_fixture tadpole_test_heap GTest::gtest_main)
target_compile_options(tadpole_api_tests PRIVATE -O0)

add_test(NAME api_host COMMAND tadpole_api_tests --gtest_filter=-*Gpu* --gtest_brief=1)
add_test(NAME api_gpu COMMAND tadpole_api_tests --gtest_filter=*Gpu* --gtest_brief=1)
set_tests_properties(api_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "No GPU to test on")

include(Snippets.cmake)
