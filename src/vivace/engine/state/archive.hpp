#pragma once

#include <span>
#include <string>

#include "vivace/comm/communicator.hpp"
#include "vivace/core/json.hpp"
#include "vivace/core/number_type.hpp"
#include "vivace/device/buffer.hpp"

namespace vivace {

class Archive;

/// Something with state. It lists that state once, and the one list serves to write a checkpoint, to read it back,
/// to copy the state in memory and to hash it. Listing must make no collective call.
class Stateful {
public:
    virtual ~Stateful() = default;
    virtual void state(Archive& archive) = 0;
};

/// What state is listed to. Arrays are addressed by global ids, never by position, so that any number of ranks can
/// read what any other number wrote. Every rank lists the same names in the same order.
class Archive {
public:
    enum class Purpose {
        save,
        resume,
        change,     ///< like `resume`, but changeable keys may differ from those that the state was saved under
        start_from  ///< a new case, which may differ, begins from this state
    };
    virtual ~Archive() = default;
    virtual Purpose purpose() const = 0;
    bool restoring() const { return purpose() != Purpose::save; }

    /// A value that is the same on every rank.
    void value(const std::string& name, Json& value) { exchange_value(name, value, true); }
    void value(const std::string& name, std::int64_t& value);
    void value(const std::string& name, double& value);
    /// Likewise, but left out of the state's hash: a record of output.
    void note(const std::string& name, Json& value) { exchange_value(name, value, false); }

    /// False only when restoring from a checkpoint that was written before this value, or this array of the current
    /// table, became part of the state.
    bool has_value(const std::string& name) const { return holds("values/" + name); }
    bool has_array(const std::string& name) const { return holds("tables/" + table_ + "/" + name); }

    /// Starts a table. The arrays that follow have a row for each of these ids, which this rank alone owns.
    void table(const std::string& name, std::span<const std::uint64_t> ids);

    /// For a table whose rows come and go, when restoring: this rank's share of the stored ids.
    virtual std::vector<std::uint64_t> stored_ids(const std::string& table) const;

    /// An array of the current table, with `width` numbers in each row.
    template <class T> void array(const std::string& name, std::vector<T>& values, std::size_t width = 1) {
        values.resize(ids_.size() * width);
        exchange_array(table_ + "/" + name, NumberType::of<T>(), values.data(), width);
    }
    /// The same on a device, from element `first` of the buffer on.
    template <class T>
    void array(const std::string& name, Buffer<T>& buffer, std::size_t first = 0, std::size_t width = 1) {
        const std::size_t bytes = ids_.size() * width * sizeof(T);
        T* data = buffer.view().data() + first;
        if (buffer.device().is_gpu()) {
            staged_.resize(std::max(staged_.size(), bytes));
            if (!restoring()) buffer.memory().copy(staged_.data(), data, bytes);
            exchange_array(table_ + "/" + name, NumberType::of<T>(), staged_.data(), width);
            if (restoring()) buffer.memory().copy(data, staged_.data(), bytes);
        } else {
            exchange_array(table_ + "/" + name, NumberType::of<T>(), data, width);
        }
    }

protected:
    virtual bool holds(const std::string& /*dataset*/) const { return true; }
    virtual void exchange_value(const std::string& name, Json& value, bool hashed) = 0;
    virtual void begin_table(const std::string& name) = 0;
    virtual void exchange_array(const std::string& name, NumberType type, void* data, std::size_t width) = 0;
    std::span<const std::uint64_t> ids() const { return ids_; }

private:
    std::string table_;
    std::span<const std::uint64_t> ids_;
    std::vector<std::byte> staged_;  // kept, since fresh memory costs more than the copy
};

/// Takes in what is listed to an archive. It is a sum over rows, so their order and their owner do not matter.
class StateHash {
public:
    StateHash(const Communicator& ranks, Device device) : ranks_(ranks), device_(device) {}

    void add_value(const std::string& name, const Json& value);
    void add_array(const std::string& name, std::span<const std::uint64_t> ids, const void* data,
                   std::size_t row_bytes);
    /// Collective.
    std::string digits() const;

private:
    const Communicator& ranks_;
    Device device_;
    std::uint64_t sum_ = 0;
};

/// 16 hexadecimal digits that depend on every bit of the state, and not on how it is spread over ranks.
std::string state_hash(Stateful& subject, const Communicator& ranks, Device device);

}  // namespace vivace
