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
    int64_t product = 0;
    if (__builtin_mul_overflow(count, sizeof(T), &product))
        return count < 0 ? INT64_MIN : INT64_MAX;
    return product;
}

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

} // namespace anydsl
}

#endif
