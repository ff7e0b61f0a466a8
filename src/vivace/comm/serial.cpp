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
        assert(sends.size() == receives.size());
        for (std::size_t i = 0; i < sends.size(); ++i) std::ranges::copy(sends[i].bytes, receives[i].bytes.begin());
        return std::make_unique<Done>();
    }
    void all_gather(std::span<const std::byte> own, std::span<std::byte> all) const override {
        std::ranges::copy(own, all.begin());
    }
    std::unique_ptr<Communicator> split(int /*group*/) const override { return std::make_unique<Serial>(); }
};

}  // namespace

const Communicator& serial() {
    static const Serial alone;
    return alone;
}

}  // namespace vivace
