// A program built for a better processor than it finds would die of an illegal instruction, with no word of why.

#include <unistd.h>

#ifdef __x86_64__
namespace {

// Runs before every other initializer, and uses only what any x86-64 processor has.
__attribute__((constructor(101), target("arch=x86-64"))) void check_processor() {
    __builtin_cpu_init();
    bool capable = true;
#ifdef __AVX2__
    capable = capable && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
#ifdef __AVX512F__
    capable = capable && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl");
#endif
#ifdef __AVX512VBMI__
    capable = capable && __builtin_cpu_supports("avx512vbmi");
#endif
    if (capable) return;
    static const char message[] =
        "error: this program was built for SIMD instructions that this processor lacks. Build it on this machine, "
        "or with -DVIVACE_SIMD=x86-64-v3 for any processor with AVX2.\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

}  // namespace
#endif
