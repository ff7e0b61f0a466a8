#pragma once

// Eigen, for .cpp files alone. Our matrices are too small to gain from its threads or its SIMD, and without them it
// compiles faster and sums in the same order on every processor.

#define EIGEN_DONT_PARALLELIZE
#define EIGEN_DONT_VECTORIZE
#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/QR>
