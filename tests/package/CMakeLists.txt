# Tadpole as another project sees it. `scripts/check packages` also tries the .deb and FetchContent.
if(TADPOLE_INSTALL AND NOT TADPOLE_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME installed_package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh installed ${PROJECT_BINARY_DIR})
endif()

# Never built here; it gives clang-tidy their flags.
add_library(tadpole_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.c consumer/main.cpp)
target_link_libraries(tadpole_consumer PRIVATE tadpole::tadpole)
