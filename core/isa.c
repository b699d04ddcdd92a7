#include "core/isa.h"

const char *cmg_isa_name(cmg_isa isa) {
    static const char *const names[CMG_ISA_COUNT] = {"best", "baseline", "avx2", "avx512", "neon"};
    return (unsigned)isa < CMG_ISA_COUNT ? names[isa] : "unknown";
}

/* The compiler's test also asks whether the operating system saves the wider registers. */
bool cmg_isa_available(cmg_isa isa) {
#if defined(__x86_64__)
    if (isa == CMG_ISA_AVX2)
        return __builtin_cpu_supports("avx2");
    if (isa == CMG_ISA_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
#elif defined(__aarch64__)
    if (isa == CMG_ISA_NEON)
        return true;
#endif
    return isa == CMG_ISA_BEST || isa == CMG_ISA_BASELINE;
}

cmg_isa cmg_best_isa(void) {
    static const cmg_isa widest_first[] = {CMG_ISA_AVX512, CMG_ISA_AVX2, CMG_ISA_NEON};
    for (size_t i = 0; i < sizeof widest_first / sizeof *widest_first; i++)
        if (cmg_isa_available(widest_first[i]))
            return widest_first[i];
    return CMG_ISA_BASELINE;
}
