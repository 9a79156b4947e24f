/* Tadpole's C interface. Any thread may call any function at any time.
 * A function that returns int32_t gives TADPOLE_OK or an error code, unless it says otherwise. A refused call writes
 * nothing, and tadpole_last_error() names the cause. */
#ifndef TADPOLE_H
#define TADPOLE_H

#include <stdint.h>

#define TADPOLE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

enum tadpole_status { TADPOLE_OK, TADPOLE_BAD_ARGUMENT, TADPOLE_DEVICE_ERROR, TADPOLE_OUT_OF_MEMORY, TADPOLE_FAILED };

enum tadpole_family {
  TADPOLE_INDEX_REDUCE,
  TADPOLE_REDUCE_SAME,
  TADPOLE_REDUCE_FLOAT,
  TADPOLE_REDUCE_BOOL,
  TADPOLE_REDUCE_LONG,
  TADPOLE_REDUCE3,
  TADPOLE_REDUCE3_ALL_PAIRS,
  TADPOLE_SUMMARY_STATS
};

/* libnd4j's DataType numbers. */
enum tadpole_type {
  TADPOLE_BOOL = 1,
  TADPOLE_FLOAT16 = 3,
  TADPOLE_FLOAT32 = 5,
  TADPOLE_FLOAT64 = 6,
  TADPOLE_INT8 = 7,
  TADPOLE_INT16 = 8,
  TADPOLE_INT32 = 9,
  TADPOLE_INT64 = 10,
  TADPOLE_UINT8 = 11,
  TADPOLE_UINT16 = 12,
  TADPOLE_UINT32 = 13,
  TADPOLE_UINT64 = 14,
  TADPOLE_BFLOAT16 = 17
};

/* Words that hold a shapeInfo of any rank. Rank r takes 2r + 4, and rank 0 takes 6. */
#define TADPOLE_MAX_SHAPE_INFO 68

typedef struct {
  void* data;
  const int64_t* shape_info; /* in host memory */
} tadpole_tensor;

typedef struct {
  int32_t device;   /* -1 host, else a CUDA device number */
  int32_t threads;  /* 0: the library decides */
  void* stream;     /* cudaStream_t */
  int32_t skip_nan; /* 0: propagate */
} tadpole_context;

/* Reduces x along dims into z. context, y and params may be NULL; a NULL context is the host with defaults.
 * params is a host vector of any numeric type. On a GPU the call returns once the work is on the stream. */
TADPOLE_API int32_t tadpole_reduce(const tadpole_context* context, int32_t family, int32_t op_num,
                                   const tadpole_tensor* x, const tadpole_tensor* y, const tadpole_tensor* params,
                                   const int64_t* dims, int64_t dim_count, const tadpole_tensor* z);

/* Two results from one pass. z is as for tadpole_reduce. companion gets the extreme value for INDEX_REDUCE 0 to 3,
 * and the mean for SUMMARY_STATS. */
TADPOLE_API int32_t tadpole_reduce_with_companion(const tadpole_context* context, int32_t family, int32_t op_num,
                                                  const tadpole_tensor* x, const tadpole_tensor* params,
                                                  const int64_t* dims, int64_t dim_count, const tadpole_tensor* z,
                                                  const tadpole_tensor* companion);

/* Ragged reductions: row i of z reduces segment i of x's rows, along axis 0. The op is sum, mean, prod, min, max,
 * argmin or argmax. Offsets and ids are int32 or int64 vectors. An empty segment gives the empty value, or the index
 * -1. Here segment i is the rows from offsets[i] up to offsets[i + 1], and an index counts from its segment's start. */
TADPOLE_API int32_t tadpole_reduce_segments(const tadpole_context* context, int32_t family, int32_t op_num,
                                            const tadpole_tensor* x, const tadpole_tensor* offsets,
                                            const tadpole_tensor* z);

/* Row r of x belongs to segment ids[r]. With `sorted`, ids must never decrease. An index is a row of x. */
TADPOLE_API int32_t tadpole_reduce_by_ids(const tadpole_context* context, int32_t family, int32_t op_num,
                                          const tadpole_tensor* x, const tadpole_tensor* ids, int32_t sorted,
                                          const tadpole_tensor* z);

/* Each run of equal keys is a segment. z needs a row for each, and may have more. unique_keys may be NULL. run_count is
 * one int64 or int32. An index is a row of x. */
TADPOLE_API int32_t tadpole_reduce_by_key(const tadpole_context* context, int32_t family, int32_t op_num,
                                          const tadpole_tensor* x, const tadpole_tensor* keys, const tadpole_tensor* z,
                                          const tadpole_tensor* unique_keys, const tadpole_tensor* run_count);

/* A GPU finds bad offsets, bad ids and too many runs only as it runs, and then leaves the outputs' own elements
 * unspecified. This waits for the context's stream, and gives an error if that happened on it since the last check. */
TADPOLE_API int32_t tadpole_check_segments(const tadpole_context* context);

/* Sums each of type_length components over `count` elements that lie byte_stride apart, into type_length scalars.
 * `type` is TADPOLE_FLOAT32 or TADPOLE_FLOAT64. */
TADPOLE_API int32_t tadpole_array_sum(const tadpole_context* context, int32_t type, const void* a, void* out,
                                      int64_t count, int64_t byte_stride, int64_t type_length);

/* The inner product of two such arrays, as one scalar. */
TADPOLE_API int32_t tadpole_array_inner(const tadpole_context* context, int32_t type, const void* a, const void* b,
                                        void* out, int64_t count, int64_t a_byte_stride, int64_t b_byte_stride,
                                        int64_t type_length);

/* Takes tadpole_reduce's arguments and says how it would run, in a line that starts with the memory pattern. Reads no
 * tensor data. Returns NULL on an error. The text lasts until this thread's next call of this function. */
TADPOLE_API const char* tadpole_explain(const tadpole_context* context, int32_t family, int32_t op_num,
                                        const tadpole_tensor* x, const tadpole_tensor* y, const tadpole_tensor* params,
                                        const int64_t* dims, int64_t dim_count, const tadpole_tensor* z);

/* The message of this thread's latest error, or "". It lasts until the thread's next error. */
TADPOLE_API const char* tadpole_last_error(void);

/* The k largest or smallest elements of each TAD. Both outputs are [kept extents..., k], best first. */
TADPOLE_API int32_t tadpole_top_k(const tadpole_context* context, int32_t largest, const tadpole_tensor* x,
                                  const int64_t* dims, int64_t dim_count, const tadpole_tensor* values,
                                  const tadpole_tensor* indices);

/* The k TADs of y that are nearest to each TAD of x. op_num is REDUCE3's. Both outputs are [x TADs, k], nearest first:
 * largest for dot and cosine similarity, else smallest. */
TADPOLE_API int32_t tadpole_nearest(const tadpole_context* context, int32_t op_num, const tadpole_tensor* x,
                                    const tadpole_tensor* y, const int64_t* dims, int64_t dim_count,
                                    const tadpole_tensor* values, const tadpole_tensor* indices);

/* A reduction over some rows of an array that is split along axis 0. It lives on the host, as do its blocks and
 * outputs. A call that changes one must not run beside another call on it. */
typedef struct tadpole_partial tadpole_partial;

/* Both make a partial over no rows. like is the shapeInfo of any block, and dims must include axis 0. */
TADPOLE_API int32_t tadpole_partial_create(int32_t family, int32_t op_num, const int64_t* like,
                                           const tadpole_tensor* params, const int64_t* dims, int64_t dim_count,
                                           int32_t skip_nan, tadpole_partial** partial);
TADPOLE_API int32_t tadpole_partial_create_top_k(int64_t k, int32_t largest, const int64_t* like, const int64_t* dims,
                                                 int64_t dim_count, int32_t skip_nan, tadpole_partial** partial);

/* Both refuse rows that the partial has already. threads is as in tadpole_context. */
TADPOLE_API int32_t tadpole_partial_update(tadpole_partial* partial, const tadpole_tensor* block, int64_t first_row,
                                           int32_t threads);
TADPOLE_API int32_t tadpole_partial_merge(tadpole_partial* partial, const tadpole_partial* other);

/* Writes the result so far. companion may be NULL, but for top-k, where it gets the values and z the indices. */
TADPOLE_API int32_t tadpole_partial_finish(const tadpole_partial* partial, const tadpole_tensor* z,
                                           const tadpole_tensor* companion);

/* Sets size to the bytes that carry a partial to another process of the same version, and writes them unless bytes is
 * NULL. size then comes in as the room that there is. */
TADPOLE_API int32_t tadpole_partial_serialize(const tadpole_partial* partial, void* bytes, int64_t* size);
TADPOLE_API int32_t tadpole_partial_deserialize(const void* bytes, int64_t size, tadpole_partial** partial);

/* Does nothing for NULL. */
TADPOLE_API void tadpole_partial_free(tadpole_partial* partial);

/* Writes the shapeInfo of a view. Strides count elements; NULL means dense and row-major. */
TADPOLE_API int32_t tadpole_make_shape_info(int32_t type, int32_t rank, const int64_t* extents, const int64_t* strides,
                                            int64_t* shape_info);

/* Writes the dense, row-major shapeInfo of an op's output, in the type that the library picks. y_shape_info may be
 * NULL. Give z_shape_info TADPOLE_MAX_SHAPE_INFO words. */
TADPOLE_API int32_t tadpole_output_shape_info(int32_t family, int32_t op_num, const int64_t* x_shape_info,
                                              const int64_t* y_shape_info, const int64_t* dims, int64_t dim_count,
                                              int32_t keep_dims, int64_t* z_shape_info);

/* Reads a shapeInfo's tadpole_type and its number of elements. Either output may be NULL. */
TADPOLE_API int32_t tadpole_read_shape_info(const int64_t* shape_info, int32_t* type, int64_t* length);

/* Returns the bytes of one element, or 0 for an unknown type. */
TADPOLE_API int32_t tadpole_type_size(int32_t type);

/* Returns how many ops a family has, numbered from 0; 0 for an unknown family. */
TADPOLE_API int32_t tadpole_op_count(int32_t family);

/* An op's name, such as "argmax", or NULL. */
TADPOLE_API const char* tadpole_op_name(int32_t family, int32_t op_num);

/* The reverse of tadpole_op_name. Pair ops give TADPOLE_REDUCE3. */
TADPOLE_API int32_t tadpole_find_op(const char* name, int32_t* family, int32_t* op_num);

/* "major.minor.patch" */
TADPOLE_API const char* tadpole_version(void);

/* Returns how many GPUs can be used: 0 without one, without a driver, or in a build without CUDA. */
TADPOLE_API int32_t tadpole_device_count(void);

/* The host's instruction set: "avx512", "avx2" or "baseline". NULL on an error. */
TADPOLE_API const char* tadpole_instruction_set(void);

/* Forces one for the whole process, for tests and benchmarks. */
TADPOLE_API int32_t tadpole_use_instruction_set(const char* name);

#ifdef __cplusplus
}
#endif

#endif
