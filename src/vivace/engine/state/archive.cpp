#include "vivace/engine/state/archive.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "vivace/comm/collectives.hpp"
#include "vivace/device/for_each.hpp"

namespace vivace {
namespace {

std::uint64_t seed_of(const std::string& name) { return XXH3_64bits(name.data(), name.size()); }

class Hasher final : public Archive {
public:
    explicit Hasher(StateHash& hash) : hash_(hash) {}
    Purpose purpose() const override { return Purpose::save; }

private:
    void exchange_value(const std::string& name, Json& value, bool hashed) override {
        if (hashed) hash_.add_value(name, value);
    }
    void begin_table(const std::string& /*name*/) override {}
    void exchange_array(const std::string& name, NumberType type, void* data, std::size_t width) override {
        hash_.add_array(name, ids(), data, width * type.bytes);
    }

    StateHash& hash_;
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

void StateHash::add_value(const std::string& name, const Json& value) {
    if (!ranks_.is_root()) return;
    const std::vector<std::uint8_t> bytes = Json::to_cbor(value);
    sum_ += XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed_of(name));
}

void StateHash::add_array(const std::string& name, std::span<const std::uint64_t> ids, const void* data,
                          std::size_t row_bytes) {
    const auto add = [&](auto length) {
        const auto of_row = [ =, base = seed_of(name) ](std::size_t row) __attribute__((flatten))->std::uint64_t {
            const std::uint64_t key = XXH3_64bits_withSeed(&ids[row], sizeof(std::uint64_t), base);
            return XXH3_64bits_withSeed(static_cast<const char*>(data) + row * length, length, key);
        };
        sum_ += parallel_sum(device_, ids.size(), of_row);
    };
    // For a length that is known, the hash is a dozen instructions.
    row_bytes == 4   ? add(std::integral_constant<std::size_t, 4>())
    : row_bytes == 8 ? add(std::integral_constant<std::size_t, 8>())
                     : add(row_bytes);
}

std::string StateHash::digits() const { return fmt::format("{:016x}", all_sum(ranks_, sum_)); }

std::string state_hash(Stateful& subject, const Communicator& ranks, Device device) {
    StateHash hash(ranks, device);
    Hasher hasher(hash);
    subject.state(hasher);
    return hash.digits();
}

}  // namespace vivace
