#include "transport.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <map>

#include "vivace/core/error.hpp"

namespace vivace::python {
namespace {

namespace nb = nanobind;

/// The message of the error that this thread is handling, if any.
std::string present_trouble() {
    try {
        if (std::current_exception()) throw;
    } catch (const std::exception& error) {
        return error.what();
    }
    return "";
}

/// A call to Ray costs as much as copying a megabyte, so all that one post() has for a rank travels as one letter,
/// and nothing travels for an empty message. Letters leave at once, and arrive while the engine works.
class TransportCommunicator final : public Communicator {
    /// The parts of one letter.
    template <class Byte> struct Parts {
        std::vector<std::span<Byte>> spans;
        std::size_t bytes = 0;
    };

    template <class Byte, class Message>
    static std::map<int, Parts<Byte>> by_rank(std::span<const Message> messages, int Message::*rank) {
        std::map<int, Parts<Byte>> letters;
        for (const Message& message : messages) {
            if (message.bytes.empty()) continue;
            letters[message.*rank].spans.push_back(message.bytes);
            letters[message.*rank].bytes += message.bytes.size();
        }
        return letters;
    }

    struct Awaited final : Transfer {
        nb::handle transport;
        std::vector<std::pair<std::string, Parts<std::byte>>> letters;

        void wait() override {
            const nb::gil_scoped_acquire gil;
            for (const auto& [label, parts] : std::exchange(letters, {})) {
                const auto [letter, trouble] =
                    nb::cast<std::pair<nb::bytes, std::string>>(transport.attr("receive")(label));
                if (letter.size() != parts.bytes) fail_out_of_step(trouble);
                const auto* next = static_cast<const std::byte*>(letter.data());
                for (const std::span<std::byte> part : parts.spans) {
                    std::copy_n(next, part.size(), part.begin());
                    next += part.size();
                }
            }
        }

        /// A rank that has failed alone goes on to write the results, while the others are still in their step.
        [[noreturn]] static void fail_out_of_step(const std::string& trouble) {
            if (std::current_exception()) throw;
            throw SystemError("{}", trouble.empty() ? "the ranks are out of step. Please report this." : trouble);
        }
    };

public:
    TransportCommunicator(nb::handle transport, int rank, const std::vector<int>& hosts)
        : transport_(transport), rank_(rank), host_(hosts.at(rank)), sent_(hosts.size()), received_(hosts.size()) {}

    int rank() const override { return rank_; }
    int size() const override { return static_cast<int>(sent_.size()); }
    int host() const override { return host_; }
    Traffic traffic() const override { return traffic_; }

    std::unique_ptr<Transfer> post(std::span<const Send> sends, std::span<const Receive> receives) const override {
        auto awaited = std::make_unique<Awaited>();
        awaited->transport = transport_;
        for (auto& [from, parts] : by_rank<std::byte>(receives, &Receive::from))
            awaited->letters.emplace_back(label(from, received_[from]++), std::move(parts));

        const nb::gil_scoped_acquire gil;
        for (const auto& [to, parts] : by_rank<const std::byte>(sends, &Send::to)) {
            const nb::object letter =
                nb::steal(PyBytes_FromStringAndSize(nullptr, static_cast<Py_ssize_t>(parts.bytes)));
            if (!letter.is_valid()) throw nb::python_error();
            auto* next = reinterpret_cast<std::byte*>(PyBytes_AsString(letter.ptr()));
            for (const std::span<const std::byte> part : parts.spans) next = std::ranges::copy(part, next).out;
            transport_.attr("send")(to, label(rank_, sent_[to]++), letter, present_trouble());
            if (to != rank_) ++traffic_.messages, traffic_.bytes += static_cast<std::int64_t>(parts.bytes);
        }
        return awaited;
    }

    /// Through the root, which takes 2 (n - 1) letters and not n (n - 1). Two ranks just swap theirs.
    void all_gather(std::span<const std::byte> own, std::span<std::byte> all) const override {
        if (size() == 2) return post_and_gather({}, {}, own, all)->wait();
        ++traffic_.gathers;
        std::ranges::copy(own, share(all, rank_).begin());
        if (!is_root()) return post({{{0, own}}}, {{{0, all}}})->wait();
        std::vector<Send> sends;
        std::vector<Receive> receives;
        for (int other = 1; other < size(); ++other) {
            receives.push_back({other, share(all, other)});
            sends.push_back({other, all});
        }
        post({}, receives)->wait();
        post(sends, {})->wait();
    }

    /// Among a few ranks most are neighbors, so each puts its share into the letters that it writes anyway.
    std::unique_ptr<Transfer> post_and_gather(std::span<const Send> sends, std::span<const Receive> receives,
                                              std::span<const std::byte> own, std::span<std::byte> all) const override {
        if (size() > 4) return Communicator::post_and_gather(sends, receives, own, all);
        std::vector<Send> outgoing(sends.begin(), sends.end());
        std::vector<Receive> incoming(receives.begin(), receives.end());
        for (int other = 0; other < size(); ++other) {
            if (other == rank_) continue;
            outgoing.push_back({other, own});
            incoming.push_back({other, share(all, other)});
        }
        ++traffic_.gathers;
        std::ranges::copy(own, share(all, rank_).begin());
        std::unique_ptr<Transfer> transfer = post(outgoing, incoming);
        transfer->wait();
        return transfer;
    }

private:
    std::span<std::byte> share(std::span<std::byte> all, int rank) const {
        return all.subspan(rank * (all.size() / size()), all.size() / size());
    }

    /// Transfers may be awaited in any order, so a letter is asked for by its sender and its number.
    static std::string label(int from, std::int64_t number) { return fmt::format("{}:{}", from, number); }

    nb::handle transport_;
    int rank_, host_;
    mutable Traffic traffic_;
    mutable std::vector<std::int64_t> sent_, received_;
};

}  // namespace

std::unique_ptr<Communicator> communicator_over(nb::handle transport) {
    return std::make_unique<TransportCommunicator>(transport, nb::cast<int>(transport.attr("rank")),
                                                   nb::cast<std::vector<int>>(transport.attr("hosts")));
}

}  // namespace vivace::python
