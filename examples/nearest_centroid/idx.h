// Reads the IDX files that MNIST and Fashion-MNIST come in.
#pragma once

#include <array/NDArray.h>

#include <string>

/// Reads a gzipped IDX file of bytes that has `rank` axes. Throws std::runtime_error if it is missing or damaged.
sd::NDArray readIdx(const std::string& path, int rank);
