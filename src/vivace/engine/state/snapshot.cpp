#include "vivace/engine/state/snapshot.hpp"

#include <nlohmann/json.hpp>

namespace vivace {

class Snapshot::Copier final : public Archive {
public:
    Copier(Snapshot& snapshot, Purpose purpose) : snapshot_(snapshot), purpose_(purpose) {}
    Purpose purpose() const override { return purpose_; }
    std::vector<std::uint64_t> stored_ids(const std::string& table) const override { return snapshot_.ids_.at(table); }

private:
    void exchange_value(const std::string& name, Json& value, bool /*hashed*/) override {
        if (restoring()) {
            value = Json::from_cbor(snapshot_.entries_.at(name));
        } else {
            snapshot_.entries_[name] = Json::to_cbor(value);
        }
    }
    void begin_table(const std::string& name) override {
        if (!restoring()) snapshot_.ids_[name].assign(ids().begin(), ids().end());
    }
    void exchange_array(const std::string& name, NumberType type, void* data, std::size_t width) override {
        const std::span bytes(static_cast<std::uint8_t*>(data), ids().size() * width * type.bytes);
        if (restoring()) {
            assert(snapshot_.entries_.at(name).size() == bytes.size());
            std::ranges::copy(snapshot_.entries_.at(name), bytes.begin());
        } else {
            snapshot_.entries_[name].assign(bytes.begin(), bytes.end());
        }
    }

    Snapshot& snapshot_;
    Purpose purpose_;
};

Snapshot::Snapshot(Stateful& subject) {
    Copier copier(*this, Archive::Purpose::save);
    subject.state(copier);
}

void Snapshot::restore(Stateful& subject, Archive::Purpose purpose) {
    Copier copier(*this, purpose);
    subject.state(copier);
}

}  // namespace vivace
