// Stages that see one buffer as different types, and kernels with C++ names.
#include "unit/sequences/sequences.h"

enum { BITS_OF_ONE = 0x3f800000, BITS_OF_TWO = 0x40000000 };

/// The compiler cannot know that `zero` is 0, so only the types tell it whether two stages meet.
static const char opencl_views[] =
    "#define KERNEL kernel\n#define GLOBAL global\n#define ITEM get_global_id(0)\n";
static const char cuda_views[] = "#define KERNEL extern \"C\" __global__\n#define GLOBAL\n"
                                 "#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)\n";
static const char views[] =
    "KERNEL void set(GLOBAL unsigned *d, unsigned bits) { d[ITEM] = bits; }\n"
    "KERNEL void declared(GLOBAL float *d, unsigned zero) { d[ITEM + zero] *= 2; }\n"
    "KERNEL void cast(GLOBAL unsigned *d, unsigned zero) { ((GLOBAL float *)d)[ITEM + zero] *= 2; "
    "}\n"
    "KERNEL void add(GLOBAL unsigned *d, unsigned n) { d[ITEM] += n; }\n";

static void append(anydsl_sequence_t sequence, const char *file, const char *name, void *data,
                   uint32_t number)
{
    struct call call;
    call_init(&call, file, name);
    call_add_pointer(&call, data);
    call_add_u32(&call, number);
    append_in_place(sequence, &call);
}

START_TEST(a_stage_sees_what_was_stored_as_another_type)
{
    const bool cuda = device == ANYDSL_CUDA;
    const char *file = cuda ? "views.cu" : "views.cl";
    char source[sizeof cuda_views + sizeof views];
    stpcpy(stpcpy(source, cuda ? cuda_views : opencl_views), views);
    assert_ok(anydsl_register_file(file, source, strlen(source)));
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = new_sequence();
    append(sequence, file, "set", data, BITS_OF_ONE);
    append(sequence, file, _i ? "cast" : "declared", data, 0);
    append(sequence, file, "add", data, 1);
    assert_group(sequence, 2, 0, NULL);
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, data, 0, BITS_OF_TWO + 1);
}
END_TEST

START_TEST(a_mangled_kernel_fuses_only_if_its_name_says_which_it_is)
{
#define ADD(factor)                                                                                \
    "(unsigned *d, unsigned n) { d[blockIdx.x * blockDim.x + threadIdx.x] += " factor " * n; }\n"
    static const struct {
        const char *name, *source;
        uint32_t factor;
    } kernels[] = {
        {"_Z3addPjj", "__global__ void add" ADD("2"), 2},
        {"_Z3addILi3EEvPjj",
         "template <int N = 1> __global__ void add" ADD(
             "N") "template __global__ void add<3>(unsigned *, unsigned);\n",
         3},
        {"_ZN2in3addEPjj",
         "__global__ void add" ADD("1") "namespace in { __global__ void add" ADD("5") "}", 5},
    };
    assert_ok(anydsl_register_file("mangled.cu", kernels[_i].source, strlen(kernels[_i].source)));
    void *data = new_buffer(device);
    anydsl_sequence_t sequence = new_sequence();
    append(sequence, "mangled.cu", kernels[_i].name, data, 1);
    append(sequence, "mangled.cu", kernels[_i].name, data, 10);
    assert_group(sequence, 1, _i == 0 ? 0 : 1, _i == 0 ? NULL : "failed to build");
    assert_ok(anydsl_enqueue_sequence(device, sequence));
    assert_buffer(device, data, 1, 11 * kernels[_i].factor);
}
END_TEST

void add_type_tests(TCase *topic)
{
    tcase_add_loop_test(topic, a_stage_sees_what_was_stored_as_another_type, 0, 2);
    if (device == ANYDSL_CUDA)
        tcase_add_loop_test(topic, a_mangled_kernel_fuses_only_if_its_name_says_which_it_is, 0, 3);
}
