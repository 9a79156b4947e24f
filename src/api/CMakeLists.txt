# The C++ front ends: NDArray and libnd4j's classes.
target_sources(tadpole PRIVATE
  c_partial.cpp
  c_ragged.cpp
  c_select.cpp
  convert.cpp
  legacy_axes.cpp
  legacy_call.cpp
  legacy_range.cpp
  NativeOpExecutioner.cpp
  ndarray_copy.cpp
  ndarray_print.cpp
  ndarray_reduce.cpp
  ndarray_select.cpp
  ndarray_storage.cpp
  ndarray_views.cpp
  ../helpers/ConstantTadHelper.cpp
  ../helpers/TadPack.cpp
  ../helpers/view_layout.cpp)
