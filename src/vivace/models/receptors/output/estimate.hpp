#pragma once

#include <vector>

namespace vivace::receptors {

/// A mean over replicas. What too few of them leave unknown is NaN.
struct Estimate {
    double mean, sd;
    int count;
    double margin;  ///< half the width of the mean's 95% confidence interval
};

/// Values that are NaN are left out.
Estimate estimate_from(std::vector<double> values);

/// The 97.5% point of Student's t.
double student_975(int freedom);

}  // namespace vivace::receptors
