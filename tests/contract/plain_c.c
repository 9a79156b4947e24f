/* A caller in C99, which shows that the header needs nothing of C++. */
#include <stddef.h>
#include <tadpole.h>

int32_t argmax_of_rows_in_c(float* table, int64_t rows, int64_t columns, int64_t* indices) {
  const int64_t extents[] = {rows, columns};
  const int64_t last_axis = -1;
  int64_t x_shape[TADPOLE_MAX_SHAPE_INFO];
  int64_t z_shape[TADPOLE_MAX_SHAPE_INFO];
  const tadpole_tensor x = {table, x_shape};
  const tadpole_tensor z = {indices, z_shape};
  int32_t family = 0;
  int32_t op = 0;
  int32_t status = tadpole_find_op("argmax", &family, &op);
  if (status == TADPOLE_OK) status = tadpole_make_shape_info(TADPOLE_FLOAT32, 2, extents, NULL, x_shape);
  if (status == TADPOLE_OK) status = tadpole_output_shape_info(family, op, x_shape, NULL, &last_axis, 1, 0, z_shape);
  if (status == TADPOLE_OK) status = tadpole_reduce(NULL, family, op, &x, NULL, NULL, &last_axis, 1, &z);
  return status;
}
