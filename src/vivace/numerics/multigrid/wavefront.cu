// A block for each tile, and a thread for each strip.

#include "vivace/device/stream.hpp"
#include "vivace/numerics/multigrid/wavefront.hpp"

namespace vivace::multigrid {
namespace {

/// The threads that a form's registers allow.
template <class Form> constexpr int most_threads = Form::has_faces ? 512 : 768;

template <class Form, int K>
__global__ void __launch_bounds__(most_threads<Form>, 1)
    march_tiles(const __grid_constant__ Pass<K> pass, const __grid_constant__ Tiling tiling) {
    using Front = Wavefront<Form, 1>;
    extern __shared__ __align__(16) std::byte ring[];
    Front front(pass, tiling.tile(blockIdx.x), ring);
    const int thread = threadIdx.x;
    const auto x = front.span(0, thread % front.spans(0));
    const auto y = front.span(1, thread / front.spans(0));
    const auto strip = front.strip(x.number, y.number);
    if (thread < front.planes()) front.put_wall(thread);
    do {
        if (thread < front.strips()) {
            typename Front::Fetched fetched[Form::fields];  // under way while the stages run
            if (front.fetches()) {
                VIVACE_UNROLL
                for (int field = 0; field < Form::fields; ++field) fetched[field] = front.fetch(field, x, y);
            }
            typename Front::Chain chain;
            front.each_stage(y.stages, [&](auto task, const auto& stage) {
                if (stage.number == front.first_stage()) chain = front.chain_at(task, stage, strip);
                front.take(task, stage, x, y, strip, chain);
            });
            front.emit(x, y, strip);
            if (front.fetches()) {
                VIVACE_UNROLL
                for (int field = 0; field < Form::fields; ++field) front.put(field, x, y, strip, fetched[field]);
            }
        }
        __syncthreads();
    } while (front.advance());
}

int attribute(cudaDeviceAttr which) {
    int gpu = 0;
    int value = 0;
    cudaGetDevice(&gpu);
    cudaDeviceGetAttribute(&value, which, gpu);
    return value;
}

}  // namespace

template <int K> void launch_wavefront(const Box& own, const Pass<K>& pass) {
    with_form(pass.equations, [&](auto form) {
        using Form = decltype(form);
        using Front = Wavefront<Form, 1>;
        constexpr int warp = 32;
        constexpr int idle_strips = 200;
        const int shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
        const int strips = std::min(shared_bytes / Front::ring_bytes(pass.stages(), 0) - 1, most_threads<Form>);
        const Tiling tiling =
            Form::tiling(own, pass, {attribute(cudaDevAttrMultiProcessorCount), 1, strips, idle_strips});
        const auto kernel = march_tiles<Form, K>;
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
        kernel<<<tiling.tiles(), (tiling.strips + warp - 1) / warp * warp,
                 Front::ring_bytes(pass.stages(), tiling.strips), cuda::stream()>>>(pass, tiling);
        cuda::check_launch();
    });
}

template void launch_wavefront(const Box&, const Pass<1>&);
template void launch_wavefront(const Box&, const Pass<2>&);

}  // namespace vivace::multigrid
