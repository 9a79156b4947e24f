# tadpole_engine is the engine; libtadpole.so adds the C and C++ front ends to it.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED CONFIG)
# Only Highway's headers: the kernels are compiled once for each instruction set, and picked by the library itself.
find_path(TADPOLE_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Results must not depend on where the compiler would fuse. Loops over views read floats as their bits.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-strict-aliasing;-fno-semantic-interposition>")

add_library(tadpole_engine STATIC
  engine/partial.cpp
  engine/partial_state.cpp
  engine/ragged.cpp
  engine/reduce.cpp
  engine/select.cpp
  engine/strided_array.cpp
  engine/validate.cpp
  helpers/OmpLaunchHelper.cpp
  helpers/overlap.cpp
  helpers/plan.cpp
  helpers/shape.cpp
  helpers/view.cpp
  loops/cpu/all_pairs.cpp
  loops/cpu/dispatch.cpp
  loops/cpu/ragged/bounds.cpp
  loops/cpu/ragged/run.cpp
  loops/cpu/ragged/segment_folder.cpp
  loops/cpu/ragged/sort_rows.cpp
  loops/cpu/run.cpp
  loops/cpu/schedule.cpp
  loops/cpu/select.cpp
  loops/cpu/tile_folder.cpp
  loops/cpu/workspace.cpp
  ops/op_table.cpp)
target_include_directories(tadpole_engine PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tadpole_engine PUBLIC Boost::headers PRIVATE OpenMP::OpenMP_CXX)
set_source_files_properties(api/c_api.cpp engine/partial.cpp PROPERTIES COMPILE_DEFINITIONS TADPOLE_VERSION="${PROJECT_VERSION}")

function(tadpole_add_instruction_set name)
  string(TOUPPER TADPOLE_WITH_${name} built)
  set_property(SOURCE loops/cpu/dispatch.cpp APPEND PROPERTY COMPILE_DEFINITIONS ${built})
  add_library(tadpole_${name} OBJECT
    loops/cpu/simd/instruction_set.cpp
    loops/cpu/simd/key_kernels.cpp
    loops/cpu/simd/pair_kernels.cpp
    loops/cpu/simd/segment_kernels.cpp
    loops/cpu/simd/sieve.cpp
    loops/cpu/simd/sum_kernels.cpp
    loops/cpu/simd/transfer.cpp)
  target_include_directories(tadpole_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(tadpole_${name} SYSTEM PRIVATE ${TADPOLE_HIGHWAY_INCLUDE_DIR})
  target_compile_definitions(tadpole_${name} PRIVATE TADPOLE_ISA=${name} HWY_COMPILE_ONLY_STATIC)
  # The two math flags change no value; they let loops with a square root or a choice vectorise.
  target_compile_options(tadpole_${name} PRIVATE -fno-math-errno -fno-trapping-math ${ARGN}
    # An unrolling pragma is a hint, which Clang cannot always follow in a sanitized loop.
    $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>
    # GCC's flatten misses the lambdas that always_inline functions call.
    $<$<CXX_COMPILER_ID:GNU>:--param=max-inline-insns-single=1000>
    # -O3 would clone and peel each kernel's loops, for three times the build time and no gain.
    "$<$<NOT:$<CONFIG:Debug>>:-O2;$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=cheap>>")
  target_sources(tadpole_engine PRIVATE $<TARGET_OBJECTS:tadpole_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(known_sets avx512 avx2 baseline)
  # Highway picks SSSE3 in silence unless it is also given AES and CLMUL, which no kernel uses.
  set(avx512_flags -march=x86-64-v4 -maes -mpclmul -mprefer-vector-width=512)
  set(avx2_flags -march=x86-64-v3 -maes -mpclmul)
  set(baseline_flags -mssse3)
  # Processors that lack a prefetch for writing take it as no operation.
  set_source_files_properties(helpers/OmpLaunchHelper.cpp PROPERTIES COMPILE_OPTIONS -mprfchw)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(known_sets baseline)
  set(baseline_flags -march=armv8-a+crypto) # Likewise: Highway's NEON functions ask for it.
else()
  message(FATAL_ERROR "The processor is ${CMAKE_SYSTEM_PROCESSOR}; expected x86-64 or aarch64")
endif()
set(TADPOLE_INSTRUCTION_SETS ${known_sets} CACHE STRING "The instruction sets to build the host's kernels for")
foreach(name IN LISTS TADPOLE_INSTRUCTION_SETS)
  if(NOT name IN_LIST known_sets)
    message(FATAL_ERROR "TADPOLE_INSTRUCTION_SETS has ${name}; expected some of ${known_sets}")
  endif()
  tadpole_add_instruction_set(${name} ${${name}_flags})
endforeach()

if(TADPOLE_CUDA)
  target_sources(tadpole_engine PRIVATE
    helpers/DebugHelper.cpp
    loops/cuda/arg_kernels.cu
    loops/cuda/device.cpp
    loops/cuda/distance_kernels.cu
    loops/cuda/early_launch.cpp
    loops/cuda/extremum_kernels.cu
    loops/cuda/geometry.cpp
    loops/cuda/group_geometry.cpp
    loops/cuda/large_scratch.cpp
    loops/cuda/match_kernels.cu
    loops/cuda/moment_kernels.cu
    loops/cuda/nearest_kernels.cu
    loops/cuda/ragged/bounds.cu
    loops/cuda/ragged/faults.cpp
    loops/cuda/ragged/kernels.cu
    loops/cuda/ragged/run.cpp
    loops/cuda/run.cpp
    loops/cuda/scratch.cpp
    loops/cuda/select.cpp
    loops/cuda/sharer.cpp
    loops/cuda/similarity_kernels.cu
    loops/cuda/staged_geometry.cpp
    loops/cuda/sum_kernels.cu
    loops/cuda/top_k_kernels.cu)
  target_compile_definitions(tadpole_engine PUBLIC TADPOLE_CUDA)
  target_compile_options(tadpole_engine PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xfatbin=-compress-all>")
  # The static runtime opens the driver on first use, so the library loads where there is no CUDA at all.
  target_link_libraries(tadpole_engine PRIVATE CUDA::cudart_static)
else()
  target_sources(tadpole_engine PRIVATE loops/cuda/absent.cpp loops/cuda/ragged/absent.cpp)
endif()

add_library(tadpole SHARED api/c_api.cpp)
add_library(tadpole::tadpole ALIAS tadpole)
target_include_directories(tadpole PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_definitions(tadpole PUBLIC $<$<BOOL:${TADPOLE_CUDA}>:TADPOLE_CUDA>)
target_compile_features(tadpole PUBLIC cxx_std_20)
target_link_libraries(tadpole PUBLIC Boost::headers PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,tadpole_engine>)
target_link_options(tadpole PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-Bsymbolic-functions)
if(NOT TADPOLE_SANITIZE) # A sanitizer's runtime comes with the program.
  target_link_options(tadpole PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(tadpole PROPERTIES
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(TADPOLE_BUILD_FUZZER)
  # Not the kernels: the fuzzer is to steer by the checks and the plans, and they run at full speed.
  target_compile_options(tadpole_engine PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>)
  target_compile_options(tadpole PRIVATE -fsanitize=fuzzer-no-link)
endif()
add_subdirectory(api)
