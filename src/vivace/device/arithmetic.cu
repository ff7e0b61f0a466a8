#include "vivace/device/arithmetic.hpp"
#include "vivace/device/launch.cuh"

VIVACE_FOR_EACH(vivace::MultiplyAdds);
