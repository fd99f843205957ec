#include "platforms/cuda/opencl_c_builtins.h"

#include <string.h>

// libclc's native functions need instructions that LLVM does not select, and its fences do not
// reach other blocks. One overload of a name hides all of clang's. Launches always have three
// dimensions and no offset. Halves have arithmetic but no functions, so nothing announces them.
static const char builtins[] =
    "#define __OWN static inline __attribute__((overloadable, unused))\n"
    "__OWN uint get_work_dim(void) { return 3; }\n"
    "__OWN size_t get_global_offset(uint __d) { (void)__d; return 0; }\n"
    "#define __FENCE(f) __OWN void f(cl_mem_fence_flags __f) "
    "{ if (__f & CLK_GLOBAL_MEM_FENCE) __nvvm_membar_gl(); else __nvvm_membar_cta(); }\n"
    "__FENCE(mem_fence) __FENCE(read_mem_fence) __FENCE(write_mem_fence)\n"
    "#define __HALVES(f, T) __OWN T f(T __x) { return (T)(f(__x.lo), f(__x.hi)); }\n"
    "#define __NATIVE(f, value) __OWN float f(float __x) { return value; } __HALVES(f, float2) "
    "__OWN float3 f(float3 __x) { return (float3)(f(__x.s01), f(__x.s2)); } "
    "__HALVES(f, float4) __HALVES(f, float8) __HALVES(f, float16)\n"
    "__NATIVE(native_sin, __nvvm_sin_approx_f(__x))\n"
    "__NATIVE(native_cos, __nvvm_cos_approx_f(__x))\n"
    "__NATIVE(native_tan, native_sin(__x) / native_cos(__x))\n"
    "__NATIVE(native_exp2, __nvvm_ex2_approx_f(__x))\n"
    "__NATIVE(native_exp, native_exp2(__x * M_LOG2E_F))\n"
    "__NATIVE(native_exp10, native_exp2(__x * (M_LN10_F * M_LOG2E_F)))\n"
    "__NATIVE(native_log2, __nvvm_lg2_approx_f(__x))\n"
    "__NATIVE(native_log, native_log2(__x) * M_LN2_F)\n"
    "__NATIVE(native_log10, native_log2(__x) * (M_LN2_F * M_LOG10E_F))\n"
    "#define __WIDTHS(F, T) F(T) F(T##2) F(T##3) F(T##4) F(T##8) F(T##16)\n"
    "#define __POWR(T) "
    "__OWN T native_powr(T __x, T __y) { return native_exp2(native_log2(__x) * __y); }\n"
    "__WIDTHS(__POWR, float)\n"
    "#define __MAD_HI(T) __OWN T mad_hi(T __x, T __y, T __z) { return mul_hi(__x, __y) + __z; }\n"
    "#define __SIGNS(T) __WIDTHS(__MAD_HI, T) __WIDTHS(__MAD_HI, u##T)\n"
    "__SIGNS(char) __SIGNS(short) __SIGNS(int) __SIGNS(long)\n"
    "#define __ATOM(P, T, f, g) __OWN T f(P *__p, T __x) { return g(__p, __x, 0); }\n"
    "#define __ATOMS(P, T) __ATOM(P, T, atom_add, __atomic_fetch_add) "
    "__ATOM(P, T, atom_sub, __atomic_fetch_sub) __ATOM(P, T, atom_xchg, __atomic_exchange_n) "
    "__ATOM(P, T, atom_min, __atomic_fetch_min) __ATOM(P, T, atom_max, __atomic_fetch_max) "
    "__ATOM(P, T, atom_and, __atomic_fetch_and) __ATOM(P, T, atom_or, __atomic_fetch_or) "
    "__ATOM(P, T, atom_xor, __atomic_fetch_xor) "
    "__OWN T atom_inc(P *__p) { return atom_add(__p, (T)1); } "
    "__OWN T atom_dec(P *__p) { return atom_sub(__p, (T)1); } "
    "__OWN T atom_cmpxchg(P *__p, T __x, T __y) "
    "{ return __sync_val_compare_and_swap(__p, __x, __y); }\n"
    "#define __SPACES(T) __ATOMS(volatile __global T, T) __ATOMS(volatile __local T, T)\n"
    "__SPACES(int) __SPACES(uint) __SPACES(long) __SPACES(ulong)\n"
    "#if __OPENCL_C_VERSION__ >= 200\n"
    "__OWN void work_group_barrier(cl_mem_fence_flags __f) { barrier(__f); }\n"
    "__OWN void work_group_barrier(cl_mem_fence_flags __f, memory_scope __s) "
    "{ (void)__s; mem_fence(__f); barrier(__f); }\n"
    "__OWN size_t get_enqueued_local_size(uint __d) { return get_local_size(__d); }\n"
    "#define __LINEAR(f, __id, __n) "
    "__OWN size_t f(void) { return (__id(2) * __n(1) + __id(1)) * __n(0) + __id(0); }\n"
    "__LINEAR(get_global_linear_id, get_global_id, get_global_size)\n"
    "__LINEAR(get_local_linear_id, get_local_id, get_local_size)\n"
    "#endif\n"
    "#undef cl_khr_fp16\n";

// With a flag such as -Dnative_exp=exp, the text above would replace another function.
static const char shielded[] =
    "lo hi mem_fence read_mem_fence write_mem_fence native_sin native_cos native_tan native_exp "
    "native_exp2 native_exp10 native_log native_log2 native_log10 native_powr mad_hi atom_add "
    "atom_sub atom_xchg atom_min atom_max atom_and atom_or atom_xor atom_inc atom_dec atom_cmpxchg "
    "get_work_dim get_global_offset work_group_barrier get_enqueued_local_size ";

void cuda_append_builtins(struct text *prelude)
{
    for (const char *at = shielded, *end; (end = strchr(at, ' ')); at = end + 1)
        text_printf(prelude, "#pragma push_macro(\"%.*s\")\n#undef %.*s\n", (int)(end - at), at,
                    (int)(end - at), at);
    text_append_string(prelude, builtins);
    for (const char *at = shielded, *end; (end = strchr(at, ' ')); at = end + 1)
        text_printf(prelude, "#pragma pop_macro(\"%.*s\")\n", (int)(end - at), at);
}
