# Tests of ragged reductions, strided arrays and DeviceReduce.
add_executable(tadpole_ragged_tests ragged_call.cpp refusals_test.cpp segments_test.cpp strided_array_test.cpp)
target_link_libraries(tadpole_ragged_tests PRIVATE tadpole_test_support GTest::gtest_main)
target_compile_options(tadpole_ragged_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
set_source_files_properties(ragged_call.cpp PROPERTIES COMPILE_OPTIONS -O1)
if(TADPOLE_CUDA)
  target_sources(tadpole_ragged_tests PRIVATE device_reduce_test.cu stream_test.cpp)
  target_link_libraries(tadpole_ragged_tests PRIVATE CUDA::cudart_static)
endif()

add_test(NAME ragged_host COMMAND tadpole_ragged_tests --gtest_filter=-*Gpu* --gtest_brief=1)
set_tests_properties(ragged_host PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
add_test(NAME ragged_gpu COMMAND tadpole_ragged_tests --gtest_filter=*Gpu* --gtest_brief=1)
set_tests_properties(ragged_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "No GPU to test on")
