#include "vivace/engine/state/shards.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "vivace/core/error.hpp"
#include "vivace/core/json_text.hpp"
#include "vivace/io/hdf5/hdf5.hpp"

namespace vivace {
namespace {

class ShardWriter final : public Archive {
public:
    ShardWriter(hdf5::File& file, bool stores_values, StateHash& hash)
        : file_(file), stores_values_(stores_values), hash_(hash) {}
    Purpose purpose() const override { return Purpose::save; }

private:
    void exchange_value(const std::string& name, Json& value, bool hashed) override {
        if (hashed) hash_.add_value(name, value);
        if (stores_values_) file_.write("values/" + name, Json::to_cbor(value));  // CBOR keeps every bit, and NaN
    }
    void begin_table(const std::string& name) override { file_.write("ids/" + name, ids().data(), {ids().size()}); }
    void exchange_array(const std::string& name, NumberType type, void* data, std::size_t width) override {
        file_.add_array("tables/" + name, type, {ids().size(), width});
        file_.append("tables/" + name, data, ids().size() * width);
        hash_.add_array(name, ids(), data, width * type.bytes);
    }

    hdf5::File& file_;
    bool stores_values_;
    StateHash& hash_;
};

class ShardReader final : public Archive {
public:
    ShardReader(const std::vector<std::filesystem::path>& shards, Purpose purpose, const Communicator& ranks)
        : shards_(shards), purpose_(purpose), ranks_(ranks) {}
    Purpose purpose() const override { return purpose_; }

    std::vector<std::uint64_t> stored_ids(const std::string& table) const override {
        const std::string name = "ids/" + table;
        if (std::ssize(shards_) == ranks_.size()) return hdf5::File(shards_[ranks_.rank()]).read<std::uint64_t>(name);
        std::vector<std::size_t> starts{0};
        for (const auto& shard : shards_) starts.push_back(starts.back() + hdf5::File(shard).size(name));
        std::vector<std::uint64_t> share;
        for (std::size_t shard = 0; shard < shards_.size(); ++shard) {
            const auto bound = [&](int rank) {
                return std::clamp(starts.back() * rank / ranks_.size(), starts[shard], starts[shard + 1]) -
                       starts[shard];
            };
            const std::size_t first = bound(ranks_.rank());
            const std::size_t count = bound(ranks_.rank() + 1) - first;
            if (count > 0)
                std::ranges::copy(hdf5::File(shards_[shard]).read<std::uint64_t>(name, first, count),
                                  back_inserter(share));
        }
        return share;
    }

private:
    /// A run of one shard's rows, and those of them that this rank takes.
    struct Piece {
        std::size_t shard, shard_rows, first, rows;
        std::vector<std::pair<std::uint32_t, std::uint32_t>> from_to;
    };
    using Row = std::pair<std::uint64_t, std::uint32_t>;

    static std::vector<Row> by_id(std::span<const std::uint64_t> ids) {
        std::vector<Row> rows(ids.size());
        for (std::size_t row = 0; row < ids.size(); ++row) rows[row] = {ids[row], row};
        if (!std::ranges::is_sorted(ids)) std::sort(rows.begin(), rows.end());
        return rows;
    }

    bool holds(const std::string& dataset) const override {
        return std::ranges::any_of(shards_, [&](const auto& shard) { return hdf5::File(shard).has(dataset); });
    }

    void exchange_value(const std::string& name, Json& value, bool /*hashed*/) override {
        value = parse_cbor(hdf5::File(shards_[0]).read<std::uint8_t>("values/" + name));
        if (value.is_discarded()) throw InputError("{} of {} is damaged.", name, shards_[0].string());
    }

    void begin_table(const std::string& name) override {
        constexpr std::size_t longest = 1 << 18;
        const std::vector<Row> wanted = by_id(ids());
        const std::size_t likeliest = shards_.size() * ranks_.rank() / ranks_.size();
        std::size_t found = 0;
        pieces_.clear();
        for (std::size_t tried = 0; tried < shards_.size() && found < wanted.size(); ++tried) {
            const std::size_t shard = (likeliest + tried) % shards_.size();
            const hdf5::File file(shards_[shard]);
            const std::size_t rows = file.size("ids/" + name);
            for (std::size_t first = 0; first < rows && found < wanted.size(); first += longest) {
                Piece piece{shard, rows, first, std::min(longest, rows - first), {}};
                auto next = wanted.begin();
                for (const auto& [id, row] : by_id(file.read<std::uint64_t>("ids/" + name, first, piece.rows))) {
                    if (next != wanted.end() && next->first < id)
                        next = std::lower_bound(next, wanted.end(), Row{id, 0});
                    if (next != wanted.end() && next->first == id) piece.from_to.emplace_back(row, (next++)->second);
                }
                found += piece.from_to.size();
                if (!piece.from_to.empty()) pieces_.push_back(std::move(piece));
            }
        }
        if (found != wanted.size()) {
            throw InputError("{} holds no state for some of this case's {}; it was made on another mesh or grid.",
                             shards_[0].parent_path().string(), name);
        }
    }

    void exchange_array(const std::string& name, NumberType type, void* data, std::size_t width) override {
        const std::size_t row_bytes = width * type.bytes;
        for (const Piece& piece : pieces_) {
            const hdf5::File file(shards_[piece.shard]);
            if (file.size("tables/" + name) != piece.shard_rows * width) {
                throw InputError("{} of {} has another shape than this case's.", name, shards_[piece.shard].string());
            }
            if (width == 0) continue;
            std::vector<char> stored(piece.rows * row_bytes);
            file.read_part("tables/" + name, type, stored.data(), piece.first, piece.rows);
            for (const auto& [from, to] : piece.from_to) {
                std::memcpy(static_cast<char*>(data) + to * row_bytes, &stored[from * row_bytes], row_bytes);
            }
        }
    }

    const std::vector<std::filesystem::path>& shards_;
    Purpose purpose_;
    const Communicator& ranks_;
    std::vector<Piece> pieces_;
};

}  // namespace

StateHash write_shard(const std::filesystem::path& file, Stateful& subject, const Communicator& ranks, Device device) {
    StateHash hash(ranks, device);
    const auto fill = [&](hdf5::File& shard) {
        ShardWriter writer(shard, ranks.is_root(), hash);
        subject.state(writer);
    };
    hdf5::File::create(file, fill, device);
    return hash;
}

void read_shards(const std::vector<std::filesystem::path>& files, Stateful& subject, Archive::Purpose purpose,
                 const Communicator& ranks) {
    ShardReader reader(files, purpose, ranks);
    try {
        subject.state(reader);
    } catch (const Json::exception&) {
        throw InputError("{} holds a value of another kind than this case's.", files[0].string());
    }
}

}  // namespace vivace
