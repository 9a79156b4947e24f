# Tests of the planner, of the sharing of work, and of the members that run inside a user's own kernel.
add_executable(tadpole_planner_tests plan_test.cpp shares_test.cpp wake_policy_test.cpp)
target_link_libraries(tadpole_planner_tests PRIVATE tadpole_engine GTest::gtest_main)
add_test(NAME planner COMMAND tadpole_planner_tests --gtest_brief=1)

if(TADPOLE_CUDA)
  target_sources(tadpole_planner_tests PRIVATE geometry_test.cpp)
  target_link_libraries(tadpole_planner_tests PRIVATE CUDA::cudart_static)
  add_executable(tadpole_device_member_tests device_members_test.cpp user_kernels.cu)
  target_link_libraries(tadpole_device_member_tests PRIVATE tadpole_test_support GTest::gtest_main)
  add_test(NAME device_members_gpu COMMAND tadpole_device_member_tests --gtest_brief=1)
  set_tests_properties(device_members_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "No GPU to test on")
endif()
