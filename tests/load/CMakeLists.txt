# Many callers, fork, and memory. tadpole_large_checks needs too much of it for CTest: `scripts/check large` runs it.
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_compile_options(-O0)

add_library(tadpole_load_work STATIC work.cpp)
target_link_libraries(tadpole_load_work PUBLIC tadpole_api_fixture GTest::gtest_main)

# Apart from the others, since ThreadSanitizer's operator new cannot be replaced.
add_executable(tadpole_callers_tests callers_test.cpp)
target_link_libraries(tadpole_callers_tests PRIVATE tadpole_load_work OpenMP::OpenMP_CXX)

add_executable(tadpole_memory_tests memory_test.cpp)
target_link_libraries(tadpole_memory_tests PRIVATE tadpole_load_work tadpole_test_heap)

add_executable(tadpole_large_checks large_test.cpp)
target_link_libraries(tadpole_large_checks PRIVATE tadpole_load_work tadpole_test_heap)

set(left_out *Gpu*)
if(TADPOLE_SANITIZE OR CMAKE_CROSSCOMPILING_EMULATOR)
  # These look at the process itself, where a sanitizer or an emulator has mappings and locks of its own.
  string(APPEND left_out :AddressSpace.*:Footprints.*:Fork.*)
else()
  add_executable(process_test process_test.cpp)
  target_include_directories(process_test PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(process_test PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
  foreach(case calls_from_an_exit_handler loads_after_a_fork has_no_room_for_a_thread has_small_stacks
               changes_its_rounding)
    add_test(NAME process_${case} COMMAND process_test $<TARGET_FILE:tadpole> ${case})
  endforeach()
  set_tests_properties(process_has_small_stacks PROPERTIES ENVIRONMENT OMP_STACKSIZE=128K)
endif()
foreach(subject callers memory)
  add_test(NAME ${subject}_host COMMAND tadpole_${subject}_tests --gtest_filter=-${left_out} --gtest_brief=1)
  set_tests_properties(${subject}_host PROPERTIES
    ENVIRONMENT "OMP_WAIT_POLICY=passive;ASAN_OPTIONS=allocator_may_return_null=1")
  add_test(NAME ${subject}_gpu COMMAND tadpole_${subject}_tests --gtest_filter=*Gpu* --gtest_brief=1)
  set_tests_properties(${subject}_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "No GPU to test on")
endforeach()
