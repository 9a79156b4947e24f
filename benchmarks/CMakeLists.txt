# The native side of `python3 -m benchmarks`, which loads it from beside libtadpole.so, and the small_calls program.
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(tadpole_bench MODULE native/calls.cpp native/host_roof.cpp)
target_link_libraries(tadpole_bench PRIVATE tadpole::tadpole OpenMP::OpenMP_CXX)

if(TADPOLE_CUDA)
  add_library(tadpole_bench_gpu MODULE native/cub_peer.cu native/device_reduce.cu native/gpu_roof.cu native/gpu_timer.cu)
  target_link_libraries(tadpole_bench_gpu PRIVATE tadpole::tadpole)
endif()

add_executable(small_calls small_calls/allocations.cpp small_calls/main.cpp)
target_link_libraries(small_calls PRIVATE tadpole::tadpole)
