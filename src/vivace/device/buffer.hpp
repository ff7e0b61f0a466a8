#pragma once

#include <cassert>
#include <memory>
#include <span>
#include <vector>

#include "vivace/device/device.hpp"
#include "vivace/device/view.hpp"

namespace vivace {

/// Zeroed bytes on a device.
class Memory {
public:
    /// `shared` memory is the host's, and the device's kernels can reach it too: for messages and small results.
    enum class Place { device, shared };

    Memory() = default;
    Memory(Device device, std::size_t bytes, Place place);

    void* data() const { return data_.get(); }
    Device device() const { return device_; }

    /// Between this memory and the host's, or other memory on the same device.
    void copy(void* to, const void* from, std::size_t bytes) const;
    void zero(std::size_t bytes);

    static std::size_t peak_gpu_bytes();
    static void restart_gpu_peak();

private:
    Device device_ = Device::cpu();
    std::shared_ptr<void> data_;
};

/// An array that lives on a device. It starts as zeros and is padded, so that a kernel's last batch may run past
/// its end. Copies to and from the host are explicit.
template <class T> class Buffer {
public:
    static_assert(std::is_trivially_copyable_v<T>);
    static constexpr std::size_t padding = 64;

    Buffer() = default;
    Buffer(Device device, std::size_t size, Memory::Place place = Memory::Place::device)
        : memory_(device, (size + padding) * sizeof(T), place), size_(size) {}
    Buffer(Device device, const std::vector<T>& values) : Buffer(device, values.size()) { upload(values); }
    Buffer(Buffer&&) noexcept = default;
    Buffer& operator=(Buffer&&) noexcept = default;

    std::size_t size() const { return size_; }
    Device device() const { return memory_.device(); }
    const Memory& memory() const { return memory_; }  ///< a copy of which shares it, and keeps it allocated
    View<T> view() { return View<T>(data(), reach()); }
    View<const T> view() const { return View<const T>(data(), reach()); }

    void upload(std::span<const T> values, std::size_t first = 0) {
        assert(first + values.size() <= size_);
        memory_.copy(data() + first, values.data(), values.size_bytes());
    }
    std::vector<T> download(std::size_t first, std::size_t count) const {
        assert(first + count <= size_);
        std::vector<T> values(count);
        memory_.copy(values.data(), data() + first, count * sizeof(T));
        return values;
    }
    std::vector<T> download() const { return download(0, size_); }

    /// For a buffer that was filled on the host: itself, or a copy if `target` is a GPU.
    Buffer moved_to(Device target) && {
        if (!target.is_gpu()) return std::move(*this);
        Buffer copy(target, size_);
        copy.upload({data(), size_});
        return copy;
    }

    void copy_from(const Buffer& other) {
        assert(other.size_ == size_);
        memory_.copy(data(), other.data(), size_ * sizeof(T));
    }
    void zero() { memory_.zero(size_ * sizeof(T)); }

private:
    T* data() const { return static_cast<T*>(memory_.data()); }
    std::size_t reach() const { return data() == nullptr ? 0 : size_ + padding; }

    Memory memory_;
    std::size_t size_ = 0;
};

}  // namespace vivace
