# `cmake --install` and `cpack`: the library, its headers, and the files that CMake and pkg-config find it by.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The headers keep libnd4j's paths, such as array/NDArray.h, which are too plain for the top of an include folder.
set(header_dir ${CMAKE_INSTALL_INCLUDEDIR}/tadpole)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tadpole)
set(generated ${PROJECT_BINARY_DIR}/package)

install(TARGETS tadpole EXPORT tadpole INCLUDES DESTINATION ${header_dir})
install(DIRECTORY include/ DESTINATION ${header_dir})
install(FILES LICENSE CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(EXPORT tadpole NAMESPACE tadpole:: FILE tadpole-targets.cmake DESTINATION ${config_dir})
write_basic_package_version_file(${generated}/tadpole-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/tadpole-config.cmake ${generated}/tadpole-config-version.cmake DESTINATION ${config_dir})

# The paths are relative to the file itself, so that the prefix can be chosen or moved after the build.
foreach(folder LIBDIR INCLUDEDIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder} BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
    OUTPUT_VARIABLE relative_${folder})
endforeach()
configure_file(cmake/tadpole.pc.in ${generated}/tadpole.pc.in @ONLY)
file(GENERATE OUTPUT ${generated}/tadpole.pc INPUT ${generated}/tadpole.pc.in)
install(FILES ${generated}/tadpole.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Tadpole project")
  set(CPACK_PACKAGE_DESCRIPTION "Sums, extremes, indices, norms and distances over any view of a tensor, from C and C++.")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libboost-dev (>= 1.74)")
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
