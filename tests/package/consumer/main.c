/* Finds the largest element of each row, and of all. */
#include <stdio.h>
#include <tadpole.h>

int main(void) {
  float scores[] = {1, 9, 2, 7, 3, 4};
  int32_t best[3] = {-1, -1, -1};
  const int64_t extents[] = {2, 3};
  const int64_t axis = 1;
  int64_t shapes[3][TADPOLE_MAX_SHAPE_INFO];
  const tadpole_tensor x = {scores, shapes[0]};
  const tadpole_tensor rows = {best, shapes[1]};
  const tadpole_tensor overall = {best + 2, shapes[2]};
  if (tadpole_make_shape_info(TADPOLE_FLOAT32, 2, extents, NULL, shapes[0]) != TADPOLE_OK ||
      tadpole_make_shape_info(TADPOLE_INT32, 1, extents, NULL, shapes[1]) != TADPOLE_OK ||
      tadpole_make_shape_info(TADPOLE_INT32, 0, NULL, NULL, shapes[2]) != TADPOLE_OK ||
      tadpole_reduce(NULL, TADPOLE_INDEX_REDUCE, 0, &x, NULL, NULL, &axis, 1, &rows) != TADPOLE_OK ||
      tadpole_reduce(NULL, TADPOLE_INDEX_REDUCE, 0, &x, NULL, NULL, NULL, 0, &overall) != TADPOLE_OK) {
    puts(tadpole_last_error());
    return 1;
  }
  printf("%d %d %d\n", best[0], best[1], best[2]);
  return 0;
}
