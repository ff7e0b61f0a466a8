#include "vivace/device/architectures.hpp"

namespace vivace::cuda {

std::vector<int> built_architectures() {
    std::vector<int> architectures{__CUDA_ARCH_LIST__};
    for (int& architecture : architectures) architecture /= 10;
    return architectures;
}

}  // namespace vivace::cuda
