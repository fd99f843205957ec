// Only compiled: the forms that programs written for AnyDSL's header rely on.
#include <type_traits>

template class anydsl::Array<float>;

static_assert(!std::is_copy_constructible<anydsl::Array<int>>::value &&
                  !std::is_copy_assignable<anydsl::Event>::value &&
                  !std::is_copy_constructible<anydsl::Module>::value &&
                  !std::is_copy_constructible<anydsl::Stream>::value,
              "each has one owner");
static_assert(std::is_nothrow_move_constructible<anydsl::Array<int>>::value &&
                  std::is_nothrow_move_constructible<anydsl::Event>::value &&
                  std::is_nothrow_move_constructible<anydsl::Module>::value &&
                  std::is_nothrow_move_constructible<anydsl::Stream>::value,
              "containers move them");
static_assert(ANYDSL_RUNTIME_VERSION >= 100, "the version is a number");

struct Incomplete;
struct Scene {
    anydsl::Array<Incomplete> nodes{};
};

struct Growing : anydsl::Array<int> {
    void grow()
    {
        deallocate();
        allocate(size_ * 2);
        data_[0] = dev_;
    }
};

inline float uses(anydsl::Platform platform, size_t count)
{
    anydsl::Device device = 1;
    anydsl::Array<float> host = 4, other(platform, device, 4), third(platform, 0, 4);
    const int32_t dev = make_device(platform, device.id);
    other = anydsl::Array<float>(dev, third.release(), 4);
    anydsl::Array<const float> view(dev, host.data(), 4), none(0, nullptr, 0);
    copy(host, other);
    copy(host, other, 2);
    copy_async(host, 1, other, 0, static_cast<int>(count));
    anydsl::Event start = dev, end(dev);
    const bool done = start.record() && end.wait();
    return done ? anydsl::Event::elapsedTimeMS(start, end) : host[0] + host[1u] + *view.release();
}

enum class Mode : uint8_t { Fast };
enum Old { Slow };
union Either {
    int whole;
    float real;
};

inline bool launches(const anydsl::Function &function, const Scene &scene, Growing &derived,
                     const volatile float *input, float (*rows)[4], float **table)
{
    const int fixed[2] = {1, 2};
    return function.launch(0, 1) == ANYDSL_OK &&
           function.launch(0, {4, 4}, scene.nodes, derived, input, rows, table, fixed, nullptr,
                           Mode::Fast, Slow, Either(), true, 'c', 1LL, 1.0, 1.0L) == ANYDSL_OK;
}

inline bool steps(anydsl::Stream &stream, anydsl::Array<double> &a, const anydsl::Array<double> &b)
{
    anydsl::Sequence step(stream);
    const anydsl::TraceRange range(stream, "step");
    return step.capture(stream,
                        [&] {
                            fill_async(a, 0), copy_async(b, {0, 4}, a, {1, 4}, 1, 4);
                        }) ||
           step.set_argument(0, 0, b) || step.set_argument(0, 1, Mode::Fast) ||
           step.set_argument(0, 2, nullptr) || step.set_argument(0, 3, Either()) ||
           step.set_accesses(0, {anydsl::Access(0, ANYDSL_READ).around(1, 1)}) ||
           step.replay(stream);
}
