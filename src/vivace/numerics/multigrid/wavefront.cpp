// A thread for each tile. It takes a row of strips through one stage at a time, which lets the processor overlap them.

#include "vivace/numerics/multigrid/wavefront.hpp"

namespace vivace::multigrid {
namespace {

/// A thread's ring, kept between passes.
std::byte* ring_memory(std::size_t bytes) {
    struct alignas(64) Line {
        std::array<std::byte, 64> bytes;
    };
    thread_local std::vector<Line> lines;
    lines.resize(std::max(lines.size(), bytes / sizeof(Line) + 1));
    return lines.front().bytes.data();
}

/// A CPU's own prefetcher loses track of so many rows, and stalls if asked for all of them at once. So each stage asks
/// for its share of the fields that the next row of strips will read and write.
template <class Form> class Prefetcher {
public:
    explicit Prefetcher(const Pass<Form::unknowns>& pass) : row_(pass.equations.voxels.fine.stride[1]) {
        int count = 0;
        const auto add = [&](View<const float> field, bool is_result) {
            if (field.data() == nullptr) return;
            Share& share = shares_[count++ % pass.stages()];
            share.fields[share.count++] = {field.data(), is_result};
        };
        for (int field = 0; field < Form::fields; ++field) add(Form::field(pass.equations, field), false);
        for (const View<float> result : pass.result) add(result, true);
    }

    void request(int stage, int fetched, int emitted, int x) const {
        const Share& share = shares_[stage];
        for (int i = 0; i < share.count; ++i) {
            const float* strip = share.fields[i].data + (share.fields[i].is_result ? emitted : fetched) + x;
            VIVACE_UNROLL
            for (int line = 0; line < 2 * simd_width<float>; line += 16) {
                __builtin_prefetch(strip + line), __builtin_prefetch(strip + row_ + line);
            }
        }
    }

private:
    struct Field {
        const float* data;
        bool is_result;
    };
    struct Share {
        int count;
        std::array<Field, Form::fields + Form::unknowns> fields;
    };
    std::array<Share, 5> shares_{};
    std::ptrdiff_t row_;
};

/// It takes the pass by value, so that no store can alias it.
template <class Form, int K> __attribute__((flatten, noinline)) void march(Pass<K> pass, Box tile, std::byte* ring) {
    using Front = Wavefront<Form, simd_width<float>>;
    using Span = typename Front::Span;
    Front front(pass, tile, ring);
    const int across = front.spans(0);
    std::vector<Span> spans(across + front.spans(1));
    std::vector<typename Front::Strip> strips(front.strips());
    for (int i = 0; i < across; ++i) spans[i] = front.span(0, i);
    for (int i = 0; i < front.spans(1); ++i) spans[across + i] = front.span(1, i);
    for (int i = 0; i < front.strips(); ++i) strips[i] = front.strip(i % across, i / across);
    for (int plane = 0; plane < front.planes(); ++plane) front.put_wall(plane);
    const std::span<const Span> along_x(spans.data(), across);
    const std::span<const Span> along_y(spans.data() + across, front.spans(1));
    Prefetcher<Form> prefetcher(pass);
    do {
        for (const Span& y : along_y) {
            const Span& ahead = y.number + 1 < std::ssize(along_y) ? along_y[y.number + 1] : along_y[0];
            const int turn = ahead.number == 0 ? pass.equations.voxels.fine.stride[2] : 0;
            const int fetched = front.fetched_index(along_x[0], ahead) + turn;
            const int emitted = front.emitted_index(along_x[0], ahead) + turn;
            const auto each_strip = [&](const auto& visit) {
                const auto* strip = &strips[y.number * across];
                for (const Span& x : along_x) visit(x, *strip++);
            };
            front.each_stage(y.stages, [&](auto task, const auto& stage) {
                each_strip([&](const Span& x, const auto& strip) {
                    prefetcher.request(stage.number, fetched, emitted, x.number * 2 * simd_width<float>);
                    if (stage.number >= x.stages) return;
                    auto chain = front.chain_at(task, stage, strip);
                    front.take(task, stage, x, y, strip, chain);
                });
            });
            each_strip([&](const Span& x, const auto& strip) { front.emit(x, y, strip); });
            if (!front.fetches()) continue;
            each_strip([&](const Span& x, const auto& strip) {
                VIVACE_UNROLL
                for (int field = 0; field < Form::fields; ++field)
                    front.put(field, x, y, strip, front.fetch(field, x, y));
            });
        }
    } while (front.advance());
}

}  // namespace

template <int K> void run_wavefront(Device device, const Box& own, const Pass<K>& pass) {
    if constexpr (cuda::built) {
        if (device.is_gpu()) return launch_wavefront(own, pass);
    }
    with_form(pass.equations, [&]<class Form>(Form) {
        using Front = Wavefront<Form, simd_width<float>>;
        constexpr int cache_bytes = 1 << 20;  // of a core's second level
        const int strips = cache_bytes / Front::ring_bytes(pass.stages(), 0);
        const Tiling tiling = Form::tiling(own, pass, {device.threads(), simd_width<float>, strips, 2});
        parallel_for(device, tiling.tiles(), [&](std::size_t tile) {
            march<Form>(pass, tiling.tile(static_cast<int>(tile)),
                        ring_memory(Front::ring_bytes(pass.stages(), tiling.strips)));
        });
    });
}

template void run_wavefront(Device, const Box&, const Pass<1>&);
template void run_wavefront(Device, const Box&, const Pass<2>&);

}  // namespace vivace::multigrid
