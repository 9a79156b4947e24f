# tadpole_test_support has the oracle and the helpers; tadpole_tests tests libtadpole.so through its C interface.
# The name of every test that needs a GPU has "Gpu" in it.
enable_language(C)
set(CMAKE_UNITY_BUILD ${TADPOLE_UNITY_TESTS}) # For scripts/lint.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
find_package(GTest REQUIRED)

add_library(tadpole_test_support STATIC
  oracle/formulas.cpp
  oracle/oracle.cpp
  support/call.cpp
  support/gpu.cpp
  support/runner.cpp
  support/tensor.cpp
  support/types.cpp
  ops/cases.cpp
  ops/data.cpp
  ops/layouts.cpp
  selection/selection.cpp)
target_include_directories(tadpole_test_support PUBLIC .)
target_link_libraries(tadpole_test_support PUBLIC tadpole::tadpole GTest::gmock)
target_compile_options(tadpole_test_support PRIVATE -O2)

add_library(tadpole_test_heap OBJECT support/heap.cpp)
target_include_directories(tadpole_test_heap PUBLIC .)

add_executable(tadpole_tests
  contract/accuracy_test.cpp
  contract/c_helpers_test.cpp
  contract/concurrency_test.cpp
  contract/plain_c.c
  contract/refusals_test.cpp
  contract/target.cpp
  contract/values_test.cpp
  contract/views_test.cpp
  ops/bounds_test.cpp
  ops/every_op_test.cpp
  ops/kernel_sample_test.cpp
  ops/op_suite.cpp
  ops/pair_op_test.cpp
  oracle/oracle_test.cpp
  selection/partial_test.cpp
  selection/selection_test.cpp)
target_link_libraries(tadpole_tests PRIVATE tadpole_test_support GTest::gtest_main)
set_source_files_properties(contract/plain_c.c PROPERTIES COMPILE_OPTIONS "-std=c99;-pedantic")
if(TADPOLE_CUDA)
  target_sources(tadpole_tests PRIVATE contract/cuda_test.cpp)
  target_link_libraries(tadpole_tests PRIVATE CUDA::cudart_static)
endif()
# The time goes into the library and the oracle, so optimising the tests themselves would only slow the build.
target_compile_options(tadpole_tests PRIVATE -O0)

set(TADPOLE_TEST_ONE_IN 1 CACHE STRING "Run one in so many tests of the op-by-op suite on the host")
set(op_by_op EveryOp.*:HostOp.*:MatchOp.*:OpWithCompanion.*:PairOp.*)
add_test(NAME host COMMAND tadpole_tests --gtest_filter=-*Gpu*:${op_by_op} --gtest_brief=1)
# Tests ask for more threads than there may be cores, where spinning ones hold up the rest.
set_tests_properties(host PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
math(EXPR shards "2 * ${TADPOLE_TEST_ONE_IN}")
foreach(shard 0 ${TADPOLE_TEST_ONE_IN})
  add_test(NAME host_ops_${shard} COMMAND tadpole_tests --gtest_filter=${op_by_op}-*Gpu* --gtest_brief=1)
  set_tests_properties(host_ops_${shard} PROPERTIES
    ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${shard};OMP_WAIT_POLICY=passive")
endforeach()
add_test(NAME gpu COMMAND tadpole_tests --gtest_filter=*Gpu* --gtest_brief=1)
set_tests_properties(gpu PROPERTIES SKIP_REGULAR_EXPRESSION "No GPU to test on")

# Passes if every symbol that `nm` lists matches the regular expression.
function(add_symbol_test name allowed)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} "-DALLOWED=${allowed}" "-DCOMMAND=${CMAKE_NM};--defined-only;${ARGN}"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
endfunction()

add_symbol_test(library_exports_only_its_api
  "^(typeinfo for |typeinfo name for |vtable for )?(tadpole_|(tadpole|sd|functions|shape|NativeOpExecutioner)::)"
  --dynamic --demangle $<TARGET_FILE:tadpole>)

# The linker keeps one copy of an inline function. Were two instruction sets to share a name, a processor without
# AVX-512 could get the AVX-512 copy.
foreach(set IN LISTS TADPOLE_INSTRUCTION_SETS)
  add_symbol_test(${set}_code_keeps_to_its_namespace "3cpu[0-9]+${set}|^DW[.]ref[.]"
    --extern-only $<TARGET_OBJECTS:tadpole_${set}>)
endforeach()

foreach(folder api engine fuzz load package ragged)
  add_subdirectory(${folder})
endforeach()
