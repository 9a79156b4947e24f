# Read by find_package(tadpole); defines the target tadpole::tadpole.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.74 CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/tadpole-targets.cmake)
