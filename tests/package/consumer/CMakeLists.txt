# A user's project. It takes Tadpole from the git repository TADPOLE_GIT if that is set, and else from an installation.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(TADPOLE_GIT)
  include(FetchContent)
  FetchContent_Declare(tadpole GIT_REPOSITORY ${TADPOLE_GIT} GIT_TAG ${TADPOLE_TAG})
  FetchContent_MakeAvailable(tadpole)
else()
  find_package(tadpole 0.1 REQUIRED)
endif()

add_executable(from_cpp main.cpp)
target_link_libraries(from_cpp PRIVATE tadpole::tadpole)
add_executable(from_c main.c)
target_link_libraries(from_c PRIVATE tadpole::tadpole)
