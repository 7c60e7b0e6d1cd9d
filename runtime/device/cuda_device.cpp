#include <map>
#include <vector>

#include "runtime/device/cuda_api.h"
#include "runtime/device/device.h"
#include "runtime/problem/arithmetic.h"
#include "runtime/problem/targets.h"

namespace saltern::detail {
namespace cuda {
namespace {

using Owned = std::shared_ptr<void>;

/// The handle keeps its context, and is released in it.
Owned owned(void* handle, const Owned& context, const Function<void*>& release) {
    return {handle, [context, &release](void* self) {
                const Current current(context.get());
                release(self);
            }};
}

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

class CudaDevice final : public Device {
public:
    explicit CudaDevice(const ContextOptions& options)
        : context_(open_context(options)), stream_(options.handles.queue) {
        const Current current(context_.get());
        check(api().current_device(&device_), "use the context");
        if (attribute(attribute_major) < 5) {
            fail(ErrorKind::unsupported, name_of_device(), " is older than compute capability 5.0");
        }
    }
    CudaDevice(const CudaDevice&) = delete;
    CudaDevice& operator=(const CudaDevice&) = delete;

    // NOLINTNEXTLINE(bugprone-exception-escape): `api()` throws only the first time.
    ~CudaDevice() override {
        const Current current(context_.get());
        api().finish_stream(stream_);  // Queued kernels must finish before their modules are unloaded.
    }

    [[nodiscard]] std::string name() const override { return name_of_device(); }
    [[nodiscard]] DeviceHandles handles() const override { return {context_.get(), stream_}; }

    [[nodiscard]] WorkGroupLimits limits() const override {
        const auto threads = [&](int axis) { return attribute(attribute_max_threads + axis); };
        return {threads(0), {threads(1), threads(2), threads(3)}, attribute(attribute_shared_bytes)};
    }

    /// A tensor may lie across several allocations, so only its ends are asked about.
    [[nodiscard]] std::string why_not_device_memory(const void* memory, int64_t begin,
                                                    int64_t end) const override {
        const Current current(context_.get());
        const auto on_device = [&](int64_t byte) {
            unsigned type = 0;
            return api().pointer_attribute(&type, pointer_memory_type,
                                           static_cast<const char*>(memory) + byte) == 0 &&
                   type != memory_type_host;
        };
        if (!on_device(begin)) {
            return "is not in CUDA's device memory; if it is a host pointer, upload it to a Buffer";
        }
        return on_device(end - 1) ? "" : "runs past the end of its device memory";
    }

    DeviceMemory allocate(size_t bytes) override {
        const Current current(context_.get());
        void* memory = nullptr;
        check(api().allocate(&memory, bytes), concat("allocate ", bytes, " bytes").c_str());
        return owned(memory, context_, api().free);
    }

    void fill_with_nan(void* memory, size_t bytes) override {
        const Current current(context_.get());
        check(api().fill(memory, 0xff, bytes, stream_), "fill a buffer");
    }

    void upload(void* memory, const void* host, size_t bytes) const override {
        const Current current(context_.get());
        check(api().upload(memory, host, bytes, stream_), "copy to the device");
        check(api().finish_stream(stream_), "copy to the device");
    }

    void download(void* host, void* memory, size_t bytes) const override {
        const Current current(context_.get());
        check(api().download(host, memory, bytes, stream_), "copy from the device");
        check(api().finish_stream(stream_), "copy from the device");
    }

    void begin_run() override { start_ = mark(); }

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
        check(api().launch(function(launch), x, y, z, width, height, depth, launch.local_bytes, stream_,
                           arguments_.data(), nullptr),
              "launch a kernel");
    }

    std::unique_ptr<const Completion> end_run() override {
        auto interval = std::make_unique<Interval>();
        interval->context = context_;
        interval->start = std::move(start_);
        interval->end = mark();
        return interval;
    }

private:
    [[nodiscard]] std::string name_of_device() const {
        std::array<char, 256> text{};
        check(api().device_name(text.data(), text.size(), device_), "describe the device");
        return text.data();
    }

    [[nodiscard]] int64_t attribute(int which) const {
        int value = 0;
        check(api().device_attribute(&value, which, device_), "describe the device");
        return value;
    }

    [[nodiscard]] Owned mark() const {
        const Current current(context_.get());
        void* handle = nullptr;
        check(api().create_event(&handle, 0), "make an event");
        Owned event = owned(handle, context_, api().destroy_event);
        check(api().record_event(handle, stream_), "record an event");
        return event;
    }

    /// The driver compiles PTX for its own card when a kernel is first launched.
    void* function(const Launch& launch) {
        void*& found = functions_[{launch.source, launch.entry}];
        if (found == nullptr) {
            // A block's threads share 65536 registers. Warps are allotted in fours, and a
            // thread's registers in eights.
            const int64_t threads = launch.threads[0] * launch.threads[1] * launch.threads[2];
            uintptr_t registers =
                std::min<int64_t>(find_target("cuda").registers, 65536 / round_up(threads, 128) / 8 * 8);
            Owned& module = modules_[{launch.source, registers}];
            if (!module) {
                int option = option_max_registers;
                void* handle = nullptr;
                check(api().load_module(&handle, launch.source, 1, &option, &registers), "load a kernel");
                module = owned(handle, context_, api().unload_module);
            }
            check(api().find_function(&found, module.get(), launch.entry), "find a kernel");
        }
        return found;
    }

    Owned context_;
    void* stream_;
    int device_ = 0;
    // The key is the source and the cap on registers.
    std::map<std::pair<const char*, uintptr_t>, Owned> modules_;
    std::map<std::pair<const char*, const char*>, void*> functions_;
    std::vector<char*> addresses_;
    std::vector<void*> arguments_;
    Owned start_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Device> open_cuda(const ContextOptions& options) {
    return std::make_unique<cuda::CudaDevice>(options);
}

}  // namespace saltern::detail
