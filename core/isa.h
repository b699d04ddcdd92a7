/* Code that is built once for each instruction set, and chosen at run time.
 *
 * In a source given to cmg_add_lane_sources:   void CMG_PER_ISA(cmg_work)(int n) { ... }
 * In its header:                               typedef void cmg_work_function(int n);
 *                                              CMG_DECLARE_PER_ISA(cmg_work_function, cmg_work);
 * In the caller, indexed by an available cmg_isa:
 *     static cmg_work_function *const WORK[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_work); */
#ifndef CMG_CORE_ISA_H
#define CMG_CORE_ISA_H

#include "core/cmg.h"

/* The widest build's lanes. Its vectors need an alignment of 64 bytes. */
enum { CMG_MAX_LANES = 16, CMG_LANE_ALIGNMENT = 64 };

#define CMG_JOIN(name, build) name##_##build
#define CMG_SUFFIXED(name, build) CMG_JOIN(name, build)
#define CMG_PER_ISA(name) CMG_SUFFIXED(name, CMG_BUILD)

#if defined(__x86_64__)
#define CMG_DECLARE_PER_ISA(type, name) extern type name##_baseline, name##_avx2, name##_avx512
#define CMG_ISA_TABLE(name)                                                                        \
    {                                                                                              \
        [CMG_ISA_BASELINE] = name##_baseline, [CMG_ISA_AVX2] = name##_avx2,                        \
        [CMG_ISA_AVX512] = name##_avx512                                                           \
    }
#elif defined(__aarch64__)
#define CMG_DECLARE_PER_ISA(type, name) extern type name##_baseline, name##_neon
#define CMG_ISA_TABLE(name)                                                                        \
    { [CMG_ISA_BASELINE] = name##_baseline, [CMG_ISA_NEON] = name##_neon }
#else
#define CMG_DECLARE_PER_ISA(type, name) extern type name##_baseline
#define CMG_ISA_TABLE(name)                                                                        \
    { [CMG_ISA_BASELINE] = name##_baseline }
#endif

#endif
