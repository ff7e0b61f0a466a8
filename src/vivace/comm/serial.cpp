#include <algorithm>
#include <cassert>

#include "vivace/comm/communicator.hpp"

namespace vivace {
namespace {

class Serial final : public Communicator {
    struct Done final : Transfer {
        void wait() override {}
    };

public:
    int rank() const override { return 0; }
    int size() const override { return 1; }

    std::unique_ptr<Transfer> post(std::span<const Send> sends, std::span<const Receive> receives) const override {
        std::vector<std::byte> in_flight;
        for (const Send& send : sends) in_flight.insert(in_flight.end(), send.bytes.begin(), send.bytes.end());
        auto next = in_flight.begin();
        for (const Receive& receive : receives) {
            assert(std::ssize(receive.bytes) <= in_flight.end() - next);
            next = std::ranges::copy_n(next, std::ssize(receive.bytes), receive.bytes.begin()).in;
        }
        return std::make_unique<Done>();
    }
    void all_gather(std::span<const std::byte> own, std::span<std::byte> all) const override {
        std::ranges::copy(own, all.begin());
    }
};

}  // namespace

const Communicator& serial() {
    static const Serial alone;
    return alone;
}

}  // namespace vivace
