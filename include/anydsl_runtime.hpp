/// Owning C++11 types over `anydsl_runtime.h`, source compatible with AnyDSL's.
///
/// Nothing here throws. Failures go to the error handler, except where a status is returned.
#ifndef ANYDSL_RUNTIME_HPP
#define ANYDSL_RUNTIME_HPP

#include "anydsl_runtime.h"

// A program may include the C header inside extern "C". For the same reason, no header of the C++
// library is used.
extern "C++" {
namespace anydsl
{

// ---- Devices and streams ------------------------------------------------------------------------

enum class Platform : int32_t {
    Host = ANYDSL_HOST,
    Cuda = ANYDSL_CUDA,
    OpenCL = ANYDSL_OPENCL,
    HSA = ANYDSL_HSA,
    PAL = ANYDSL_PAL,
    LevelZero = ANYDSL_LEVELZERO
};

/// A device's number within its platform.
struct Device {
    int32_t id;

    Device(int32_t number) : id(number)
    {
    }
};

/// The device id that the C calls take.
inline int32_t make_device(Platform platform, Device device)
{
    return ANYDSL_DEVICE(static_cast<int32_t>(platform), device.id);
}

namespace detail
{

template <typename T> T take(T &owner, T empty) noexcept
{
    T value = owner;
    owner = empty;
    return value;
}

/// Saturates, so that the runtime refuses a count that is too large and never sees it wrapped.
template <typename T> int64_t bytes(int64_t count) noexcept
{
    const int64_t size = sizeof(T);
    return count > INT64_MAX / size   ? INT64_MAX
           : count < INT64_MIN / size ? INT64_MIN
                                      : count * size;
}

/// Keeps a parameter from deciding `T`, so that its argument is converted.
template <typename T> struct Same {
    typedef T type;
};

} // namespace detail

class Event;

/// Owns an in-order queue. Destroying it does not wait, and its work still finishes.
class Stream
{
public:
    /// Where this fails, `status` and `anydsl_last_error` say why, and every use is an error.
    explicit Stream(int32_t dev) : id_(no_stream), status_(anydsl_create_stream(dev, &id_))
    {
        if (status_ != ANYDSL_OK)
            id_ = no_stream;
    }

    Stream(Platform platform, Device device) : Stream(make_device(platform, device))
    {
    }

    Stream(Stream &&other) noexcept
        : id_(detail::take<int32_t>(other.id_, no_stream)),
          status_(detail::take(other.status_, ANYDSL_INVALID_HANDLE))
    {
    }

    Stream &operator=(Stream &&other) noexcept
    {
        if (this != &other) {
            destroy();
            id_ = detail::take<int32_t>(other.id_, no_stream);
            status_ = detail::take(other.status_, ANYDSL_INVALID_HANDLE);
        }
        return *this;
    }

    ~Stream()
    {
        destroy();
    }

    /// `ANYDSL_OK` while this holds a stream.
    anydsl_status_t status() const
    {
        return status_;
    }

    /// Works wherever a device id does.
    int32_t id() const
    {
        return id_;
    }

    /// Orders later work after the latest record of an event of any device. Does not block.
    inline anydsl_status_t wait(const Event &event);

    /// Blocks until the queued work is done.
    void synchronize()
    {
        anydsl_synchronize(id_);
    }

private:
    enum : int32_t { no_stream = -1 };

    void destroy()
    {
        if (id_ != no_stream)
            anydsl_destroy_stream(id_);
    }

    int32_t id_;
    anydsl_status_t status_;
};

/// A range in the trace, around what is queued on a device or a stream while this object lives.
class TraceRange
{
public:
    TraceRange(int32_t dev, const char *name) : dev_(dev), status_(anydsl_begin_range(dev, name))
    {
    }

    TraceRange(const Stream &stream, const char *name) : TraceRange(stream.id(), name)
    {
    }

    TraceRange(const TraceRange &) = delete;
    TraceRange &operator=(const TraceRange &) = delete;

    ~TraceRange()
    {
        if (status_ == ANYDSL_OK)
            anydsl_end_range(dev_);
    }

    anydsl_status_t status() const
    {
        return status_;
    }

private:
    int32_t dev_;
    anydsl_status_t status_;
};

// ---- Arrays -------------------------------------------------------------------------------------

/// Owns memory for `size` elements on one device. It neither constructs nor destroys them, and only
/// memory that the host can reach may be indexed. A failed allocation leaves it empty.
template <typename T> class Array
{
public:
    Array() : Array(ANYDSL_HOST, nullptr, 0)
    {
    }

    Array(int64_t count) : Array(Platform::Host, Device(0), count)
    {
    }

    Array(Platform platform, Device number, int64_t count)
        : Array(make_device(platform, number), nullptr, 0)
    {
        allocate(count);
    }

    /// Allocates on the stream's device. Copies use that stream, and so need it to be alive.
    Array(const Stream &stream, int64_t count) : Array(stream.id(), nullptr, 0)
    {
        allocate(count);
    }

    /// Takes over an allocation of `dev`.
    Array(int32_t dev, T *elements, int64_t count) : data_(elements), size_(count), dev_(dev)
    {
    }

    Array(Array &&other) noexcept
        : data_(detail::take<T *>(other.data_, nullptr)),
          size_(detail::take<int64_t>(other.size_, 0)), dev_(other.dev_)
    {
    }

    Array &operator=(Array &&other) noexcept
    {
        if (this != &other) {
            deallocate();
            data_ = detail::take<T *>(other.data_, nullptr);
            size_ = detail::take<int64_t>(other.size_, 0);
            dev_ = other.dev_;
        }
        return *this;
    }

    Array(const Array &) = delete;
    Array &operator=(const Array &) = delete;

    /// Does not wait. Queued work may go on using the memory.
    ~Array()
    {
        deallocate();
    }

    // clang-format off
    int32_t device() const { return dev_; }
    int64_t size() const { return size_; }

    T *data() { return data_; }
    T *begin() { return data_; }
    T *end() { return data_ + size_; }
    T &operator[](int64_t index) { return data_[index]; }

    const T *data() const { return data_; }
    const T *begin() const { return data_; }
    const T *end() const { return data_ + size_; }
    const T &operator[](int64_t index) const { return data_[index]; }
    // clang-format on

    /// Hands the memory to the caller, and becomes an empty array of the host.
    T *release()
    {
        dev_ = ANYDSL_HOST;
        size_ = 0;
        return detail::take<T *>(data_, nullptr);
    }

protected:
    // Classes derived from AnyDSL's array use these names.
    void allocate(int64_t count)
    {
        data_ = static_cast<T *>(anydsl_alloc(dev_, detail::bytes<T>(count)));
        size_ = data_ ? count : 0;
    }

    void deallocate()
    {
        const volatile void *memory = detail::take<T *>(data_, nullptr);
        if (memory)
            anydsl_release(dev_, const_cast<void *>(memory));
    }

    T *data_;
    int64_t size_;
    int32_t dev_;
};

/// `anydsl_copy`, with offsets and the count in elements.
template <typename T>
void copy(const Array<T> &from, int64_t from_offset, Array<T> &to, int64_t to_offset, int64_t count)
{
    anydsl_copy(from.device(), from.data(), detail::bytes<T>(from_offset), to.device(), to.data(),
                detail::bytes<T>(to_offset), detail::bytes<T>(count));
}

template <typename T> void copy(const Array<T> &from, Array<T> &to, int64_t count)
{
    anydsl::copy(from, 0, to, 0, count);
}

template <typename T> void copy(const Array<T> &from, Array<T> &to)
{
    anydsl::copy(from, 0, to, 0, from.size());
}

/// `anydsl_copy_async`, with offsets and the count in elements.
template <typename T>
void copy_async(const Array<T> &from, int64_t from_offset, Array<T> &to, int64_t to_offset,
                int64_t count)
{
    anydsl_copy_async(from.device(), from.data(), detail::bytes<T>(from_offset), to.device(),
                      to.data(), detail::bytes<T>(to_offset), detail::bytes<T>(count));
}

template <typename T> void copy_async(const Array<T> &from, Array<T> &to, int64_t count)
{
    anydsl::copy_async(from, 0, to, 0, count);
}

template <typename T> void copy_async(const Array<T> &from, Array<T> &to)
{
    anydsl::copy_async(from, 0, to, 0, from.size());
}

/// Where rows lie in an array, in elements: the first one's start, and the distances from a row to
/// the next and from a slice to the next.
struct Rows {
    int64_t offset, row_pitch, slice_pitch;

    Rows(int64_t first, int64_t row, int64_t slice = 0)
        : offset(first), row_pitch(row), slice_pitch(slice)
    {
    }
};

/// `anydsl_enqueue_copy_3d`, in elements.
template <typename T>
anydsl_status_t copy_async(const Array<T> &from, Rows from_rows, Array<T> &to, Rows to_rows,
                           int64_t width, int64_t rows, int64_t slices = 1)
{
    const auto region = [](const Array<T> &array, Rows at) {
        return anydsl_region_t{array.device(), const_cast<T *>(array.data()),
                               detail::bytes<T>(at.offset), detail::bytes<T>(at.row_pitch),
                               detail::bytes<T>(at.slice_pitch)};
    };
    const anydsl_region_t source = region(from, from_rows), target = region(to, to_rows);
    const int64_t extent[] = {detail::bytes<T>(width), rows, slices};
    return anydsl_enqueue_copy_3d(&source, &target, extent);
}

/// `anydsl_enqueue_fill`, with the offset and the count in elements.
template <typename T>
anydsl_status_t fill_async(Array<T> &to, int64_t offset, int64_t count,
                           const typename detail::Same<T>::type &value)
{
    static_assert(16 % sizeof(T) == 0, "a pattern has 1, 2, 4, 8 or 16 bytes");
    return anydsl_enqueue_fill(to.device(), to.data(), detail::bytes<T>(offset),
                               detail::bytes<T>(count), __builtin_addressof(value), sizeof(T));
}

template <typename T>
anydsl_status_t fill_async(Array<T> &to, const typename detail::Same<T>::type &value)
{
    return anydsl::fill_async(to, 0, to.size(), value);
}

// ---- Events -------------------------------------------------------------------------------------

/// Owns an event. As in AnyDSL, `record` and `wait` give true and leave failures to the handler.
class Event
{
public:
    /// `dev`, a device id or a stream, is where `record` puts it.
    Event(int32_t dev) : dev_(dev), event_(anydsl_create_event(dev))
    {
    }

    explicit Event(const Stream &stream) : Event(stream.id())
    {
    }

    Event(Event &&other) noexcept
        : dev_(other.dev_), event_(detail::take<anydsl_event_t>(other.event_, 0))
    {
    }

    Event &operator=(Event &&other) noexcept
    {
        if (this != &other) {
            destroy();
            dev_ = other.dev_;
            event_ = detail::take<anydsl_event_t>(other.event_, 0);
        }
        return *this;
    }

    ~Event()
    {
        destroy();
    }

    /// Moves the event to the end of the queued work.
    bool record()
    {
        anydsl_record_event(dev_, event_);
        return true;
    }

    /// Blocks until the work before the latest record is done.
    bool wait()
    {
        anydsl_sync_event(dev_, event_);
        return true;
    }

    /// 0 after a move or a failed creation.
    anydsl_event_t handle() const
    {
        return event_;
    }

    /// Milliseconds between events of any two devices, or -1 where `anydsl_query_ns_event` has no
    /// time. Does not wait.
    static float elapsedTimeMS(const Event &start, const Event &end)
    {
        const double ns_per_ms = 1e6;
        const uint64_t ns = anydsl_query_ns_event(start.dev_, start.event_, end.event_);
        return ns == UINT64_MAX ? -1.0f : static_cast<float>(static_cast<double>(ns) / ns_per_ms);
    }

private:
    void destroy()
    {
        if (event_)
            anydsl_destroy_event(dev_, event_);
    }

    int32_t dev_;
    anydsl_event_t event_;
};

inline anydsl_status_t Stream::wait(const Event &event)
{
    return anydsl_enqueue_wait(id_, event.handle());
}

// ---- Launches -----------------------------------------------------------------------------------

/// The work items of a launch, as in `Grid(width, height).block(16, 16)`. Without a block, the
/// runtime chooses one.
class Grid
{
public:
    Grid(uint32_t x, uint32_t y = 1, uint32_t z = 1) : launch_()
    {
        launch_.grid[0] = x, launch_.grid[1] = y, launch_.grid[2] = z;
    }

    Grid block(uint32_t x, uint32_t y = 1, uint32_t z = 1) const
    {
        Grid grid = *this;
        grid.launch_.block[0] = x, grid.launch_.block[1] = y, grid.launch_.block[2] = z;
        return grid;
    }

    /// Dynamic shared memory for each block.
    Grid shared_bytes(uint32_t bytes) const
    {
        Grid grid = *this;
        grid.launch_.shared_bytes = bytes;
        return grid;
    }

private:
    template <typename...> friend class Launch;

    anydsl_launch_t launch_;
};

namespace detail
{

// clang-format off
template <typename T> struct Plain { typedef T type; };
template <typename T> struct Plain<const T> : Plain<T> {};
template <typename T> struct Plain<volatile T> : Plain<T> {};
template <typename T> struct Plain<const volatile T> : Plain<T> {};

template <typename T, bool = __is_enum(T)> struct Number { typedef T type; };
template <typename T> struct Number<T, true> { typedef __underlying_type(T) type; };

// A kernel does not care for an integer's sign.
constexpr anydsl_type_t integer_of(size_t size)
{
    return size == sizeof(int8_t)    ? ANYDSL_TYPE_INT8
           : size == sizeof(int16_t) ? ANYDSL_TYPE_INT16
           : size == sizeof(int32_t) ? ANYDSL_TYPE_INT32
           : size == sizeof(int64_t) ? ANYDSL_TYPE_INT64
                                     : ANYDSL_TYPE_UNKNOWN;
}

template <typename T> constexpr auto type_of(T *, int) -> decltype(static_cast<T>(0) % 1, anydsl_type_t())
{
    return integer_of(sizeof(T));
}
template <typename T> constexpr anydsl_type_t type_of(T *, ...) { return ANYDSL_TYPE_UNKNOWN; }
constexpr anydsl_type_t type_of(bool *, int) { return ANYDSL_TYPE_BOOL; }
constexpr anydsl_type_t type_of(float *, int) { return ANYDSL_TYPE_FLOAT32; }
constexpr anydsl_type_t type_of(double *, int) { return ANYDSL_TYPE_FLOAT64; }

// 0 for a type that is only declared.
template <typename T> constexpr auto size_of(int) -> decltype(sizeof(T)) { return sizeof(T); }
template <typename T> constexpr size_t size_of(...) { return 0; }

template <typename T, bool = __is_class(T) || __is_union(T)> struct Element {
    static constexpr anydsl_type_t type = type_of(static_cast<typename Number<T>::type *>(nullptr), 0);
    static constexpr uint32_t record_size = 0;
};
template <typename T> struct Element<T, true> {
    static constexpr anydsl_type_t type = ANYDSL_TYPE_RECORD;
    static constexpr uint32_t record_size = size_of<T>(0);
};
template <typename T, size_t N> struct Element<T[N], false> : Element<T> {};

template <typename T> struct PointerKind { static constexpr int value = ANYDSL_ARG_POINTER; };
template <typename T> struct PointerKind<const T> { static constexpr int value = ANYDSL_ARG_CONST_POINTER; };

/// What `anydsl_args_t` says of an argument.
template <typename T> struct Argument {
    static_assert(__is_trivially_copyable(T), "a kernel gets a copy of its argument's bytes");
    static constexpr int passing = Element<T>::type == ANYDSL_TYPE_RECORD ? ANYDSL_ARG_STRUCT : ANYDSL_ARG_VALUE;
    static constexpr uint8_t kind = passing | Element<T>::type << 4;
    static constexpr uint32_t align = alignof(T);
};
template <typename T> struct Argument<T *> {
    typedef Element<typename Plain<T>::type> Target;
    static constexpr uint8_t kind = PointerKind<T>::value | Target::type << 4;
    static constexpr uint32_t align = Target::type == ANYDSL_TYPE_RECORD ? Target::record_size : alignof(T *);
};

// What a kernel gets for an argument. As with a pointer, a const array's elements may be written.
template <typename T, typename Derived> T *pass(const Derived &, const Array<T> *array) { return const_cast<T *>(array->data()); }
template <typename T> T pass(T value, const volatile void *) { return value; }
inline void *pass(decltype(nullptr), const volatile void *) { return nullptr; }

template <typename T> T &some();
template <typename T> struct Passed { typedef decltype(detail::pass(some<T>(), __builtin_addressof(some<T>()))) type; };
// clang-format on

template <typename... T> struct Values {
    void list(void **)
    {
    }
};

template <typename T, typename... Rest> struct Values<T, Rest...> {
    T first;
    Values<Rest...> rest;

    Values(const T &value, const Rest &...others) : first(value), rest(others...)
    {
    }

    void list(void **data)
    {
        *data = __builtin_addressof(first);
        rest.list(data + 1);
    }
};

} // namespace detail

/// A function with its grid and copies of its arguments, made by `Function::bind`.
template <typename... T> class Launch
{
public:
    Launch(anydsl_function_t function, const Grid &grid, const T &...values)
        : values_(values...), function_(function), launch_(grid.launch_), data_()
    {
    }

    /// For any call that takes a launch. Valid while this object lives.
    const anydsl_launch_t *get()
    {
        // An array may not be empty.
        static const uint32_t sizes[] = {sizeof(T)..., 0};
        static const uint32_t aligns[] = {detail::Argument<T>::align..., 0};
        static const uint8_t kinds[] = {detail::Argument<T>::kind..., 0};
        values_.list(data_);
        launch_.args = {data_, sizes, aligns, nullptr, kinds, sizeof...(T)};
        launch_.next = &function_;
        return &launch_;
    }

private:
    detail::Values<T...> values_;
    anydsl_function_t function_;
    anydsl_launch_t launch_;
    void *data_[sizeof...(T) + 1];
};

// ---- Modules ------------------------------------------------------------------------------------

/// A kernel of a module. It may be copied, and every use is an error once the module is gone.
class Function
{
public:
    Function() : function_(0), status_(ANYDSL_INVALID_HANDLE)
    {
    }

    /// Where this fails, `status` and `anydsl_last_error` say why.
    Function(anydsl_module_t module, const char *name)
        : function_(0), status_(anydsl_get_function(module, name, &function_))
    {
    }

    // clang-format off
    anydsl_status_t status() const { return status_; }
    anydsl_function_t handle() const { return function_; }
    // clang-format on

    /// Its parameters and limits, or zeros if it is gone. Valid while the module is loaded.
    anydsl_function_info_t info() const
    {
        anydsl_function_info_t result;
        return anydsl_describe_function(function_, &result) == ANYDSL_OK ? result
                                                                         : anydsl_function_info_t();
    }

    /// A launch for a sequence or a benchmark. The arguments are numbers, records, pointers and
    /// arrays. None is converted: a kernel that declares another type refuses it.
    template <typename... T>
    Launch<typename detail::Passed<T>::type...> bind(const Grid &grid, T &&...arguments) const
    {
        return {function_, grid, detail::pass(arguments, __builtin_addressof(arguments))...};
    }

    /// Queues it on a device or a stream, with arguments as for `bind`.
    template <typename... T>
    anydsl_status_t launch(int32_t dev, const Grid &grid, T &&...arguments) const
    {
        return anydsl_enqueue_launch(dev, bind(grid, arguments...).get());
    }

    template <typename... T>
    anydsl_status_t launch(const Stream &stream, const Grid &grid, T &&...arguments) const
    {
        return launch(stream.id(), grid, arguments...);
    }

private:
    anydsl_function_t function_;
    anydsl_status_t status_;
};

/// A module's global variable, for copies on its device. Valid while the module is loaded.
struct Variable {
    anydsl_status_t status;
    void *pointer;
    size_t size;
};

/// Owns code on one device. Destroying it does not wait, and queued launches still run.
class Module
{
public:
    /// The names of a module's functions.
    struct Names {
        const char *const *first;
        uint32_t count;

        // clang-format off
        const char *const *begin() const { return first; }
        const char *const *end() const { return first + count; }
        uint32_t size() const { return count; }
        // clang-format on
    };

    Module() : module_(0), status_(ANYDSL_INVALID_HANDLE)
    {
    }

    /// Builds a file, or loads a saved artifact. Where this fails, `status` and `anydsl_last_error`
    /// say why, and every use is an error.
    Module(int32_t dev, const char *file, const char *flags = nullptr)
        : Module(dev, anydsl_source_t{file, nullptr, 0, flags, nullptr})
    {
    }

    Module(int32_t dev, const anydsl_source_t &source)
        : module_(0), status_(anydsl_load_module(dev, &source, &module_))
    {
    }

    /// The extension of `name` gives the format of `data`.
    static Module from_memory(int32_t dev, const char *name, const void *data, size_t size,
                              const char *flags = nullptr)
    {
        // Without data, the file of that name would be read.
        return Module(dev,
                      anydsl_source_t{name, data ? data : "", data ? size : 0, flags, nullptr});
    }

    static Module from_source(int32_t dev, const char *name, const char *text,
                              const char *flags = nullptr)
    {
        return from_memory(dev, name, text, text ? __builtin_strlen(text) : 0, flags);
    }

    Module(Module &&other) noexcept
        : module_(detail::take<anydsl_module_t>(other.module_, 0)),
          status_(detail::take(other.status_, ANYDSL_INVALID_HANDLE))
    {
    }

    Module &operator=(Module &&other) noexcept
    {
        if (this != &other) {
            unload();
            module_ = detail::take<anydsl_module_t>(other.module_, 0);
            status_ = detail::take(other.status_, ANYDSL_INVALID_HANDLE);
        }
        return *this;
    }

    ~Module()
    {
        unload();
    }

    /// `ANYDSL_OK` while this holds a module.
    anydsl_status_t status() const
    {
        return status_;
    }

    anydsl_module_t handle() const
    {
        return module_;
    }

    Function function(const char *name) const &
    {
        return Function(module_, name);
    }

    /// The function would not outlive the statement.
    Function function(const char *name) const && = delete;

    Names functions() const
    {
        const anydsl_module_info_t all = info();
        return Names{all.functions, all.num_functions};
    }

    Variable variable(const char *name) const
    {
        Variable found = {ANYDSL_OK, nullptr, 0};
        found.status = anydsl_get_variable(module_, name, &found.pointer, &found.size);
        return found;
    }

    /// The compiler's warnings. Valid while the module is loaded.
    const char *log() const
    {
        const char *text = info().log;
        return text ? text : "";
    }

private:
    anydsl_module_info_t info() const
    {
        anydsl_module_info_t result;
        return module_ && anydsl_describe_module(module_, &result) == ANYDSL_OK
                   ? result
                   : anydsl_module_info_t();
    }

    void unload()
    {
        if (module_)
            anydsl_unload_module(module_);
    }

    anydsl_module_t module_;
    anydsl_status_t status_;
};

// ---- Sequences ----------------------------------------------------------------------------------

/// What a launch touches through an argument, as in `Access(0, ANYDSL_READ).around(1, 1)`.
struct Access : anydsl_access_t {
    Access(uint32_t argument, uint32_t how, int64_t size = 0)
        : anydsl_access_t{argument, how, size, {0, 0, 0}, {0, 0, 0}}
    {
    }

    /// Up to that far from an item's own place, in both directions.
    Access around(int32_t i, int32_t j = 0, int32_t k = 0) const
    {
        Access wider = *this;
        wider.lo[0] = -i, wider.lo[1] = -j, wider.lo[2] = -k;
        wider.hi[0] = i, wider.hi[1] = j, wider.hi[2] = k;
        return wider;
    }
};

/// How a launch of a sequence runs. See `anydsl_explain_sequence` and `anydsl_get_fusion_times`.
struct Explanation {
    anydsl_status_t status;
    uint32_t group;
    const char *why_split;
    uint64_t fused_ns, unfused_ns;
};

/// Owns work that is recorded once and replayed. Destroying it does not wait.
class Sequence
{
public:
    /// Where this fails, `status` and `anydsl_last_error` say why, and every use is an error.
    explicit Sequence(int32_t dev) : sequence_(0), status_(anydsl_create_sequence(dev, &sequence_))
    {
    }

    explicit Sequence(const Stream &stream) : Sequence(stream.id())
    {
    }

    Sequence(Sequence &&other) noexcept
        : sequence_(detail::take<anydsl_sequence_t>(other.sequence_, 0)),
          status_(detail::take(other.status_, ANYDSL_INVALID_HANDLE))
    {
    }

    Sequence &operator=(Sequence &&other) noexcept
    {
        if (this != &other) {
            destroy();
            sequence_ = detail::take<anydsl_sequence_t>(other.sequence_, 0);
            status_ = detail::take(other.status_, ANYDSL_INVALID_HANDLE);
        }
        return *this;
    }

    ~Sequence()
    {
        destroy();
    }

    // clang-format off
    anydsl_status_t status() const { return status_; }
    anydsl_sequence_t handle() const { return sequence_; }
    // clang-format on

    /// Appends what `body()` queues on the stream, in place of running it. The capture also ends if
    /// `body` throws. If it cannot begin, `body` is not called.
    template <typename Body> anydsl_status_t capture(int32_t stream, Body &&body)
    {
        const anydsl_status_t begun = anydsl_begin_capture(stream, sequence_);
        if (begun != ANYDSL_OK)
            return begun;
        struct Guard {
            int32_t stream;
            bool has_returned;

            ~Guard()
            {
                if (!has_returned)
                    anydsl_end_capture(stream);
            }
        } guard = {stream, false};
        body();
        guard.has_returned = true;
        return anydsl_end_capture(stream);
    }

    template <typename Body> anydsl_status_t capture(const Stream &stream, Body &&body)
    {
        return capture(stream.id(), body);
    }

    /// Takes what `Function::launch` does. Another size or type than the argument's is refused.
    template <typename T> anydsl_status_t set_argument(uint32_t launch, uint32_t arg, T &&value)
    {
        typedef typename detail::Passed<T>::type Passed;
        const Passed passed = detail::pass(value, __builtin_addressof(value));
        return anydsl_set_typed_sequence_argument(sequence_, launch, arg,
                                                  __builtin_addressof(passed), sizeof(Passed),
                                                  detail::Argument<Passed>::kind);
    }

    /// Lets a launch fuse.
    template <size_t N>
    anydsl_status_t set_accesses(uint32_t launch, const anydsl_access_t (&accesses)[N],
                                 anydsl_loop_order_t order = ANYDSL_K_PARALLEL)
    {
        return anydsl_set_sequence_accesses(sequence_, launch, order, accesses, N);
    }

    /// Queues the work on any stream of its device.
    anydsl_status_t replay(int32_t stream) const
    {
        return anydsl_enqueue_sequence(stream, sequence_);
    }

    anydsl_status_t replay(const Stream &stream) const
    {
        return replay(stream.id());
    }

    Explanation explain(uint32_t launch) const
    {
        Explanation it = {ANYDSL_OK, 0, nullptr, 0, 0};
        it.status = anydsl_explain_sequence(sequence_, launch, &it.group, &it.why_split);
        if (it.status == ANYDSL_OK)
            it.status = anydsl_get_fusion_times(sequence_, launch, &it.fused_ns, &it.unfused_ns);
        return it;
    }

private:
    void destroy()
    {
        if (status_ == ANYDSL_OK)
            anydsl_destroy_sequence(sequence_);
    }

    anydsl_sequence_t sequence_;
    anydsl_status_t status_;
};

} // namespace anydsl
}

#endif
