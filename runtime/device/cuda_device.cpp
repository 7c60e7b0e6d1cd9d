#include <optional>
#include <vector>

#include "runtime/device/cuda_kernels.h"

namespace saltern::detail {
namespace cuda {
namespace {

Owned open_context(const ContextOptions& options) {
    check(api().init(0), "start");
    if (options.handles.context != nullptr) {
        return {options.handles.context, [](void* /*callers*/) {}};
    }
    int count = 0;
    check(api().device_count(&count), "count its devices");
    if (options.device < 0 || options.device >= count) {
        refuse("device=", options.device, " must be from 0 to ", count - 1, ", the last CUDA device");
    }
    int device = 0;
    void* context = nullptr;
    check(api().get_device(&device, options.device), "open the device");
    check(api().retain_primary(&context, device), "open the device");
    return {context, [device](void* /*primary*/) { api().release_primary(device); }};
}

struct Interval final : Completion {
    Owned context;
    Owned start;
    Owned end;

    void wait() const override {
        const Current current(context.get());
        check(api().wait_for_event(end.get()), "finish a run");
    }

    [[nodiscard]] double milliseconds() const override {
        const Current current(context.get());
        float time = 0;
        check(api().time_between(&time, start.get(), end.get()), "time a run");
        return time;
    }
};

/// The caller's stream, which is only touched while the caller asks for work on it.
struct Stream {
    Owned context;
    void* handle;

    [[nodiscard]] bool is_per_thread() const {
        return reinterpret_cast<uintptr_t>(handle) == per_thread_stream;
    }

    void finish() const {
        const Current current(context.get());
        check(is_per_thread() ? api().finish_context() : api().finish_stream(handle), "finish a run");
    }
};

/// The end of a run that recorded no event.
struct Unmarked final : Completion {
    explicit Unmarked(Stream its_stream) : stream(std::move(its_stream)) {}

    Stream stream;

    void wait() const override { stream.finish(); }

    [[nodiscard]] double milliseconds() const override {
        fail(ErrorKind::unsupported, "a CUDA run keeps no time if it is given its scratch, or is captured");
    }
};

class CudaDevice final : public Device {
public:
    explicit CudaDevice(const ContextOptions& options)
        : context_(open_context(options)), stream_{context_, options.handles.queue} {
        const Current current(context_.get());
        check(api().current_device(&device_), "use the context");
        if (attribute(attribute_major) < 5) {
            fail(ErrorKind::unsupported, name_of_device(), " is older than compute capability 5.0");
        }
        const auto threads = [&](int axis) { return attribute(attribute_max_threads + axis); };
        limits_ = {threads(0), {threads(1), threads(2), threads(3)}, attribute(attribute_shared_bytes)};
        kernels_ = Kernels::of(context_);
    }

    [[nodiscard]] std::string name() const override { return name_of_device(); }
    [[nodiscard]] DeviceHandles handles() const override { return {context_.get(), stream_.handle}; }
    [[nodiscard]] WorkGroupLimits limits() const override { return limits_; }
    [[nodiscard]] int multiprocessors() const override { return attribute(attribute_multiprocessors); }

    /// A tensor may lie across several allocations, so only its ends are asked about.
    [[nodiscard]] std::string why_not_device_memory(const void* memory, int64_t begin,
                                                    int64_t end) const override {
        const Current current(context_.get());
        const std::optional<int> owner = device_that_holds(static_cast<const char*>(memory) + begin);
        if (!owner) {
            return "is not in CUDA's device memory; if it is a host pointer, upload it to a Buffer";
        }
        if (owner != device_) {
            return concat("is on CUDA device ", *owner, ", but the context runs on device ", device_);
        }
        return device_that_holds(static_cast<const char*>(memory) + end - 1) == device_
                   ? ""
                   : "runs past the end of its device memory";
    }

    DeviceMemory allocate(size_t bytes) override {
        const Current current(context_.get());
        void* memory = nullptr;
        check(api().allocate(&memory, bytes), concat("allocate ", bytes, " bytes").c_str());
        return owned(memory, context_, api().free);
    }

    void fill_with_nan(const View& dense) override {
        const Current current(context_.get());
        check(api().fill(static_cast<char*>(dense.data) + dense.byte_offset, 0xff,
                         dense.shape.elements() * size_of(dense.type), stream_.handle),
              "fill a buffer");
    }

    void upload(void* memory, const void* host, size_t bytes) const override {
        const Current current(context_.get());
        check(api().upload(memory, host, bytes, stream_.handle), "copy to the device");
        check(api().finish_stream(stream_.handle), "copy to the device");
    }

    void download(void* host, void* memory, size_t bytes) const override {
        const Current current(context_.get());
        check(api().download(host, memory, bytes, stream_.handle), "copy from the device");
        check(api().finish_stream(stream_.handle), "copy from the device");
    }

    /// The cap on a kernel's registers lets any block fit.
    int64_t prepare(const Launch& launch) override {
        const Current current(context_.get());
        kernels_->find(launch);
        return limits_.threads;
    }

    [[nodiscard]] bool is_capturing() const override {
        const Current current(context_.get());
        int status = 0;
        check(api().capture_status(stream_.handle, &status), "use the stream");
        return status != 0;
    }

    void begin_run(bool timed) override {
        // The last run may be on another thread's stream, and still be using the context's scratch.
        if (timed && stream_.is_per_thread() && last_end_) {
            const Current current(context_.get());
            check(api().follow_event(stream_.handle, last_end_.get(), 0), "order two runs");
        }
        start_ = timed ? mark() : nullptr;
    }

    void launch(const Launch& launch) override {
        const Current current(context_.get());
        addresses_.resize(launch.arguments.size());
        arguments_.assign(launch.arguments.begin(), launch.arguments.end());
        for (size_t i = 0; i < arguments_.size(); ++i) {
            if (launch.is_buffer[i] != 0) {
                const DevicePlace& place = DevicePlace::of(arguments_[i]);
                addresses_[i] = static_cast<char*>(place.memory) + place.byte_offset;
                arguments_[i] = static_cast<void*>(&addresses_[i]);
            }
        }
        const auto& [x, y, z] = launch.blocks;
        const auto& [width, height, depth] = launch.threads;
        check(api().launch(kernels_->find(launch), x, y, z, width, height, depth, launch.local_bytes,
                           stream_.handle, arguments_.data(), nullptr),
              "launch a kernel");
    }

    std::unique_ptr<const Completion> end_run() override {
        if (!start_) {
            return std::make_unique<Unmarked>(stream_);
        }
        auto interval = std::make_unique<Interval>();
        interval->context = context_;
        interval->start = std::move(start_);
        interval->end = mark();
        last_end_ = stream_.is_per_thread() ? interval->end : nullptr;
        return interval;
    }

    void finish() const override { stream_.finish(); }

private:
    [[nodiscard]] std::string name_of_device() const {
        std::array<char, 256> text{};
        check(api().device_name(text.data(), text.size(), device_), "describe the device");
        return text.data();
    }

    [[nodiscard]] int attribute(int which) const {
        int value = 0;
        check(api().device_attribute(&value, which, device_), "describe the device");
        return value;
    }

    [[nodiscard]] Owned mark() const {
        const Current current(context_.get());
        void* handle = nullptr;
        check(api().create_event(&handle, 0), "make an event");
        Owned event = owned(handle, context_, api().destroy_event);
        check(api().record_event(handle, stream_.handle), "record an event");
        return event;
    }

    /// Managed memory counts as this device's.
    [[nodiscard]] std::optional<int> device_that_holds(const void* address) const {
        unsigned type = 0;
        unsigned is_managed = 0;
        int owner = 0;
        std::array questions = {pointer_memory_type, pointer_is_managed, pointer_device};
        std::array<void*, questions.size()> answers = {&type, &is_managed, &owner};
        check(api().pointer_attributes(questions.size(), questions.data(), answers.data(), address),
              "describe a pointer");
        if (type == 0 || type == memory_type_host) {
            return std::nullopt;
        }
        return is_managed != 0 ? device_ : owner;
    }

    Owned context_;
    Stream stream_;
    int device_ = 0;
    WorkGroupLimits limits_ = {};
    std::shared_ptr<Kernels> kernels_;
    std::vector<char*> addresses_;
    std::vector<void*> arguments_;
    Owned start_;
    Owned last_end_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Device> open_cuda(const ContextOptions& options) {
    return std::make_unique<cuda::CudaDevice>(options);
}

}  // namespace saltern::detail
