#include "vivace/engine/state/archive.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/device/for_each.hpp"

namespace vivace {
namespace {

/// The hash is a sum over rows, so their order and their owner do not matter.
class Hasher final : public Archive {
public:
    Hasher(Device device, bool counts_values) : device_(device), counts_values_(counts_values) {}
    Purpose purpose() const override { return Purpose::save; }
    std::uint64_t sum() const { return sum_; }

private:
    static std::uint64_t seed(const std::string& name) { return XXH3_64bits(name.data(), name.size()); }

    void exchange_value(const std::string& name, Json& value, bool hashed) override {
        if (!hashed || !counts_values_) return;
        const std::vector<std::uint8_t> bytes = Json::to_cbor(value);
        sum_ += XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed(name));
    }
    void begin_table(const std::string& /*name*/) override {}
    void exchange_array(const std::string& name, NumberType type, void* data, std::size_t width) override {
        const std::size_t row_bytes = width * type.bytes;
        sum_ += parallel_sum(device_, ids().size(), [&, base = seed(name)](std::size_t row) -> std::uint64_t {
            const std::uint64_t key = XXH3_64bits_withSeed(&ids()[row], sizeof(std::uint64_t), base);
            return XXH3_64bits_withSeed(static_cast<const char*>(data) + row * row_bytes, row_bytes, key);
        });
    }

    Device device_;
    bool counts_values_;
    std::uint64_t sum_ = 0;
};

template <class T> void exchange_number(Archive& archive, const std::string& name, T& number) {
    Json value = number;
    archive.value(name, value);
    number = value.get<T>();
}

}  // namespace

void Archive::value(const std::string& name, std::int64_t& value) { exchange_number(*this, name, value); }

void Archive::value(const std::string& name, double& value) { exchange_number(*this, name, value); }

void Archive::table(const std::string& name, std::span<const std::uint64_t> ids) {
    table_ = name;
    ids_ = ids;
    begin_table(name);
}

std::vector<std::uint64_t> Archive::stored_ids(const std::string& /*table*/) const { return {}; }

std::string state_hash(Stateful& subject, const Communicator& ranks, Device device) {
    Hasher hasher(device, ranks.is_root());
    subject.state(hasher);
    return fmt::format("{:016x}", all_sum(ranks, hasher.sum()));
}

}  // namespace vivace
