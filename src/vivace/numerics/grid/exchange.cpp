#include "vivace/numerics/grid/exchange.hpp"

namespace vivace {
namespace {

/// A box as stretches of memory. Rows that go from wall to wall are taken together with the margins between them.
struct Runs {
    Box starts;
    int length;

    Runs(const Box& box, const Layout& layout) : starts(box), length(box.length(0)) {
        starts.end[0] = box.first[0] + 1;
        if (box.first[0] > 0 || box.end[0] < layout.cells[0]) return;
        starts.end[1] = box.first[1] + 1;
        length += (box.length(1) - 1) * layout.stride[1];
    }
    std::size_t size() const { return starts.size() * length; }
    /// Whether each is long enough to be worth naming to the communicator, which spares a copy at either end.
    bool go_directly() const { return length >= 128; }
};

}  // namespace

template <class Real> Halo<Real> BoxExchange<Real>::make_halo() const {
    const auto indices = [&](const Box& box) {
        std::vector<std::int32_t> found;
        box.each([&](const Int3& p) { found.push_back(layout_.index(p)); });
        return found;
    };
    std::vector<typename Halo<Real>::Link> links;
    for (const Link& link : links_) links.push_back({link.rank, indices(link.send), indices(link.receive)});
    return {device_, *ranks_, links};
}

template <class Real>
template <class Visit>
void BoxExchange<Real>::each_run(const Box& box, const Visit& visit) const {
    const Runs runs(box, layout_);
    for (const View<Real> field : fields_) {
        runs.starts.each([&, length = runs.length](const Int3& p) { visit(field.data() + layout_.index(p), length); });
    }
}

template <class Real> void BoxExchange<Real>::begin(std::vector<View<Real>> fields) {
    std::erase_if(fields, [](View<Real> field) { return field.data() == nullptr; });
    fields_ = std::move(fields);
    if (device_.is_gpu()) {
        while (halos_.size() < fields_.size()) halos_.push_back(make_halo());
        for (std::size_t i = 0; i < fields_.size(); ++i) halos_[i].begin(fields_[i]);
        return;
    }
    const auto packed_size = [&](const Box& box) {
        const Runs runs(box, layout_);
        return runs.go_directly() ? 0 : runs.size() * fields_.size();
    };
    std::size_t sent = 0;
    std::size_t received = 0;
    for (const Link& link : links_) sent += packed_size(link.send), received += packed_size(link.receive);
    outbox_.resize(std::max(outbox_.size(), sent));
    inbox_.resize(std::max(inbox_.size(), received));
    std::vector<Communicator::Send> sends;
    std::vector<Communicator::Receive> receives;
    Real* out = outbox_.data();
    Real* in = inbox_.data();
    for (const Link& link : links_) {
        const auto send = [&](const Real* run, std::size_t length) {
            sends.push_back({link.rank, std::as_bytes(std::span(run, length))});
        };
        const auto receive = [&](Real* run, std::size_t length) {
            receives.push_back({link.rank, std::as_writable_bytes(std::span(run, length))});
        };
        if (const std::size_t size = packed_size(link.send); size > 0) {
            send(out, size);
            each_run(link.send, [&](const Real* run, int length) { out = std::copy_n(run, length, out); });
        } else {
            each_run(link.send, send);
        }
        if (const std::size_t size = packed_size(link.receive); size > 0) {
            receive(std::exchange(in, in + size), size);
        } else {
            each_run(link.receive, receive);
        }
    }
    transfer_ = ranks_->post(sends, receives);
}

template <class Real> void BoxExchange<Real>::end() {
    if (device_.is_gpu()) {
        for (std::size_t i = 0; i < fields_.size(); ++i) halos_[i].end(fields_[i]);
        return;
    }
    transfer_->wait();
    const Real* in = inbox_.data();
    for (const Link& link : links_) {
        if (Runs(link.receive, layout_).go_directly()) continue;
        each_run(link.receive, [&](Real* run, int length) {
            std::copy_n(in, length, run);
            in += length;
        });
    }
}

template class BoxExchange<float>;
template class BoxExchange<double>;

}  // namespace vivace
