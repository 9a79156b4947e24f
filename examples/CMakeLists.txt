find_package(ZLIB REQUIRED)

set(fashion_mnist /usr/share/datasets/fashion-mnist)
add_executable(nearest_centroid nearest_centroid/idx.cpp nearest_centroid/main.cpp)
target_link_libraries(nearest_centroid PRIVATE tadpole::tadpole ZLIB::ZLIB)
target_compile_definitions(nearest_centroid PRIVATE FASHION_MNIST="${fashion_mnist}")

if(TADPOLE_BUILD_TESTS)
  foreach(case agrees_with_numpy names_a_missing_file names_a_file_of_another_format names_a_truncated_file
               names_labels_that_do_not_fit)
    add_test(NAME nearest_centroid_${case}
      COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/nearest_centroid/test.sh
              $<TARGET_FILE:nearest_centroid> ${fashion_mnist} ${case})
    set_tests_properties(nearest_centroid_${case} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()
