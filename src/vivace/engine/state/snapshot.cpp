#include "vivace/engine/state/snapshot.hpp"

#include <nlohmann/json.hpp>
#include <unordered_map>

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
    bool holds(const std::string& dataset) const override {
        return !restoring() || snapshot_.entries_.contains(dataset.substr(dataset.find('/') + 1));
    }

    void begin_table(const std::string& name) override {
        std::vector<std::uint64_t>& stored = snapshot_.ids_[name];
        if (!restoring()) stored.assign(ids().begin(), ids().end());
        stored_rows_.clear();
        if (std::ranges::equal(stored, ids())) return;
        std::unordered_map<std::uint64_t, std::size_t> row_of;
        for (std::size_t row = 0; row < stored.size(); ++row) row_of[stored[row]] = row;
        for (const std::uint64_t id : ids()) stored_rows_.push_back(row_of.at(id));
    }

    void exchange_array(const std::string& name, NumberType type, void* data, std::size_t width) override {
        const std::size_t row_bytes = width * type.bytes;
        const std::span bytes(static_cast<std::uint8_t*>(data), ids().size() * row_bytes);
        if (!restoring()) return snapshot_.entries_[name].assign(bytes.begin(), bytes.end());
        const std::vector<std::uint8_t>& stored = snapshot_.entries_.at(name);
        assert(stored.size() >= bytes.size());
        if (stored_rows_.empty()) std::copy_n(stored.data(), bytes.size(), bytes.data());
        for (std::size_t row = 0; row < stored_rows_.size(); ++row)
            std::copy_n(&stored[stored_rows_[row] * row_bytes], row_bytes, &bytes[row * row_bytes]);
    }

    std::vector<std::size_t> stored_rows_;  // of the current table's ids, unless their order is the stored one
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
