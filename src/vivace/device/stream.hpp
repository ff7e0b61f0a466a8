#pragma once

#include "vivace/device/device.hpp"

struct CUstream_st;

namespace vivace::cuda {

/// Where the calling thread's work on a GPU is queued: null, for the queue that all share, unless it has an OwnStream.
CUstream_st* stream();

/// While this lives, the calling thread's work on that device runs beside that of other threads. It follows what was
/// queued before, and is done when this ends. On a CPU it changes nothing.
class OwnStream {
public:
    explicit OwnStream(Device device);
    OwnStream(const OwnStream&) = delete;
    OwnStream& operator=(const OwnStream&) = delete;
    ~OwnStream();
};

}  // namespace vivace::cuda
