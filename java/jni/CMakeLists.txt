# The native half of the Java library. The jar carries everything that lands in <build>/jni.

# Only the headers are needed. Naming a component keeps FindJNI from asking for AWT, which headless JDKs lack.
find_package(JNI REQUIRED OPTIONAL_COMPONENTS JVM)

add_library(tadpole_jni MODULE call.cpp device.cpp library.cpp partial.cpp)
target_link_libraries(tadpole_jni PRIVATE tadpole_engine JNI::JNI)
target_compile_definitions(tadpole_jni PRIVATE TADPOLE_VERSION="${PROJECT_VERSION}")

# libnd4j lives in the same process and shares class names with the engine, so nothing but the JNI entries is exported.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(tadpole_jni PRIVATE
  -static-libstdc++ -static-libgcc -s LINKER:--version-script=${exports},--gc-sections,--no-undefined)

# The loader takes a libgomp that the process has already, such as ND4J's, and otherwise the copy beside the library.
set_target_properties(tadpole_jni PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/jni
  LINK_DEPENDS ${exports}
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH $ORIGIN)
find_package(OpenMP REQUIRED COMPONENTS CXX)
if(NOT OpenMP_gomp_LIBRARY)
  message(FATAL_ERROR "The JNI library shares GCC's OpenMP runtime with ND4J: build it with GCC")
endif()
file(REAL_PATH ${OpenMP_gomp_LIBRARY} libgomp)
configure_file(${libgomp} ${PROJECT_BINARY_DIR}/jni/libgomp.so.1 COPYONLY)
