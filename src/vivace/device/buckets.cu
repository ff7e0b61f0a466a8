#include "vivace/device/buckets.hpp"
#include "vivace/device/launch.cuh"

VIVACE_FOR_EACH(vivace::buckets::Clear);
VIVACE_FOR_EACH(vivace::buckets::Count);
VIVACE_FOR_EACH(vivace::buckets::ScanChunk);
VIVACE_FOR_EACH(vivace::buckets::AddSums);
VIVACE_FOR_EACH(vivace::buckets::Scatter);
