#include <algorithm>
#include <cstring>

#include "runtime/device/opencl_kernels.h"

namespace saltern::detail {
namespace opencl {
namespace {

/// Lists every platform's devices, with the GPUs first.
std::vector<cl_device_id> all_devices() {
    // Without a platform the loader fails, and leaves the count at zero.
    cl_uint count = 0;
    api().clGetPlatformIDs(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(count);
    api().clGetPlatformIDs(count, platforms.data(), nullptr);

    std::vector<cl_device_id> devices;
    for (cl_platform_id platform : platforms) {
        if (api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS) {
            devices.resize(devices.size() + count);
            api().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, &devices[devices.size() - count],
                                 nullptr);
        }
    }
    if (devices.empty()) {
        fail(ErrorKind::device, "backend=opencl needs a driver, and the OpenCL loader finds no device");
    }
    std::ranges::stable_partition(devices, [](cl_device_id device) {
        return (info<cl_device_type>(api().clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) !=
               0;
    });
    return devices;
}

/// Not every driver's queue keeps its context alive.
struct QueueInContext {
    Owned<cl_context> context;
    Owned<cl_command_queue> queue;
};

Owned<cl_context> retained(cl_context context) {
    check(api().clRetainContext(context), "keep the context");
    return Owned<cl_context>(context);
}

QueueInContext adopt_queue(const DeviceHandles& handles) {
    auto* queue = static_cast<cl_command_queue>(handles.queue);
    const auto query = api().clGetCommandQueueInfo;
    if (handles.context != nullptr && handles.context != info<cl_context>(query, queue, CL_QUEUE_CONTEXT)) {
        refuse("the OpenCL queue belongs to another context than the one given");
    }
    if ((info<cl_bitfield>(query, queue, CL_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) !=
        0) {
        fail(ErrorKind::unsupported, "the OpenCL queue is out of order, and runs need one that is in order");
    }
    Owned<cl_context> context = retained(info<cl_context>(query, queue, CL_QUEUE_CONTEXT));
    check(api().clRetainCommandQueue(queue), "keep the queue");
    return {std::move(context), Owned<cl_command_queue>(queue)};
}

QueueInContext make_queue(const ContextOptions& options) {
    auto* context = static_cast<cl_context>(options.handles.context);
    const std::vector<cl_device_id> devices =
        context != nullptr ? info_list<cl_device_id>(api().clGetContextInfo, context, CL_CONTEXT_DEVICES)
                           : all_devices();
    if (options.device < 0 || options.device >= std::ssize(devices)) {
        refuse("device=", options.device, " must be from 0 to ", devices.size() - 1,
               ", the last OpenCL device");
    }
    cl_device_id device = devices[options.device];
    Owned<cl_context> kept = context != nullptr ? retained(context)
                                                : create("make a context", api().clCreateContext, nullptr, 1,
                                                         &device, nullptr, nullptr);
    Owned<cl_command_queue> queue =
        create("make a queue", api().clCreateCommandQueue, kept.get(), device, CL_QUEUE_PROFILING_ENABLE);
    return {std::move(kept), std::move(queue)};
}

/// A run's first and last kernel. There may be only a first, or none.
struct Launches final : Completion {
    Owned<cl_context> context;  // The events may outlast the device.
    Owned<cl_event> first;
    Owned<cl_event> last;

    [[nodiscard]] cl_event end() const { return last ? last.get() : first.get(); }

    void wait() const override {
        if (cl_event event = end()) {
            check(api().clWaitForEvents(1, &event), "finish a run");
        }
    }

    [[nodiscard]] double milliseconds() const override {
        const auto time = [](cl_event event, cl_profiling_info moment) {
            cl_ulong nanoseconds = 0;
            const cl_int status =
                api().clGetEventProfilingInfo(event, moment, sizeof(nanoseconds), &nanoseconds, nullptr);
            if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
                fail(ErrorKind::unsupported,
                     "the OpenCL queue keeps no times: it lacks CL_QUEUE_PROFILING_ENABLE");
            }
            check(status, "time a run");
            return nanoseconds;
        };
        return first ? 1e-6 * static_cast<double>(time(end(), CL_PROFILING_COMMAND_END) -
                                                  time(first.get(), CL_PROFILING_COMMAND_START))
                     : 0;
    }
};

class OpenClDevice final : public Device {
public:
    OpenClDevice(QueueInContext opened, bool check_bounds)
        : context_(std::move(opened.context)),
          queue_(std::move(opened.queue)),
          device_(info<cl_device_id>(api().clGetCommandQueueInfo, queue_.get(), CL_QUEUE_DEVICE)),
          check_bounds_(check_bounds),
          kernels_(queue_.get(), check_bounds_) {}
    OpenClDevice(const OpenClDevice&) = delete;
    OpenClDevice& operator=(const OpenClDevice&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): `api()` throws only the first time.
    ~OpenClDevice() override { api().clFinish(queue_.get()); }

    [[nodiscard]] std::string name() const override {
        return info_list<char>(api().clGetDeviceInfo, device_, CL_DEVICE_NAME).data();
    }

    [[nodiscard]] DeviceHandles handles() const override { return {context_.get(), queue_.get()}; }

    [[nodiscard]] WorkGroupLimits limits() const override {
        const auto query = api().clGetDeviceInfo;
        const std::vector<int64_t> by_axis =
            info_list<int64_t>(query, device_, CL_DEVICE_MAX_WORK_ITEM_SIZES);
        return {info<int64_t>(query, device_, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                {by_axis.at(0), by_axis.at(1), by_axis.at(2)},
                info<int64_t>(query, device_, CL_DEVICE_LOCAL_MEM_SIZE)};
    }

    [[nodiscard]] int multiprocessors() const override {
        return info<int>(api().clGetDeviceInfo, device_, CL_DEVICE_MAX_COMPUTE_UNITS);
    }

    [[nodiscard]] std::string why_not_device_memory(const void* memory, int64_t begin,
                                                    int64_t end) const override {
        // Each of a driver's objects starts with its dispatch table. Given any other pointer, the loader
        // would jump to a wild address.
        if (std::memcmp(memory, context_.get(), sizeof(void*)) != 0) {
            return "is no cl_mem of this driver; if it is a host pointer, upload it to a Buffer";
        }
        if (info<cl_context>(api().clGetMemObjectInfo, as_mem(memory), CL_MEM_CONTEXT) != context_.get()) {
            return "belongs to another OpenCL context";
        }
        const int64_t bytes = bytes_of(memory);
        return begin >= 0 && end <= bytes
                   ? ""
                   : concat("spans bytes ", begin, " to ", end, " of a cl_mem of ", bytes);
    }

    /// A sub-buffer is a range of its parent.
    [[nodiscard]] Address address_of(const void* memory) const override {
        auto* parent = info<cl_mem>(api().clGetMemObjectInfo, as_mem(memory), CL_MEM_ASSOCIATED_MEMOBJECT);
        return {parent != nullptr ? parent : memory,
                info<int64_t>(api().clGetMemObjectInfo, as_mem(memory), CL_MEM_OFFSET)};
    }

    [[nodiscard]] int64_t checked_bytes(const void* memory) const override {
        return check_bounds_ ? bytes_of(memory) : 0;
    }

    DeviceMemory allocate(size_t bytes) override {
        return create(concat("allocate ", bytes, " bytes").c_str(), api().clCreateBuffer, context_.get(),
                      CL_MEM_READ_WRITE, bytes, nullptr);
    }

    void fill_with_nan(const View& dense) override {
        const cl_uchar ones = 0xff;
        check(api().clEnqueueFillBuffer(queue_.get(), as_mem(dense.data), &ones, 1, dense.byte_offset,
                                        dense.shape.elements() * size_of(dense.type), 0, nullptr, nullptr),
              "fill a buffer");
    }

    void upload(void* memory, const void* host, size_t bytes) const override {
        check(api().clEnqueueWriteBuffer(queue_.get(), as_mem(memory), CL_TRUE, 0, bytes, host, 0, nullptr,
                                         nullptr),
              "copy to the device");
    }

    void download(void* host, void* memory, size_t bytes) const override {
        check(api().clEnqueueReadBuffer(queue_.get(), as_mem(memory), CL_TRUE, 0, bytes, host, 0, nullptr,
                                        nullptr),
              "copy from the device");
    }

    int64_t prepare(const Launch& launch) override {
        return info<int64_t>(api().clGetKernelWorkGroupInfo, kernels_.find(launch), device_,
                             CL_KERNEL_WORK_GROUP_SIZE);
    }

    void begin_run(bool /*timed*/) override {
        launches_ = std::make_unique<Launches>();
        launches_->context = retained(context_.get());
    }

    void launch(const Launch& launch) override {
        (launches_->first ? launches_->last : launches_->first) = kernels_.launch(launch);
    }

    std::unique_ptr<const Completion> end_run() override {
        check(api().clFlush(queue_.get()), "start a run");
        return std::move(launches_);
    }

    void finish() const override { check(api().clFinish(queue_.get()), "finish a run"); }

private:
    static cl_mem as_mem(const void* memory) { return static_cast<cl_mem>(const_cast<void*>(memory)); }
    static int64_t bytes_of(const void* memory) {
        return info<int64_t>(api().clGetMemObjectInfo, as_mem(memory), CL_MEM_SIZE);
    }

    Owned<cl_context> context_;
    Owned<cl_command_queue> queue_;
    cl_device_id device_;
    bool check_bounds_;
    Kernels kernels_;
    std::unique_ptr<Launches> launches_;
};

}  // namespace
}  // namespace opencl

std::unique_ptr<Device> open_opencl(const ContextOptions& options) {
    return std::make_unique<opencl::OpenClDevice>(
        options.handles.queue != nullptr ? opencl::adopt_queue(options.handles) : opencl::make_queue(options),
        options.check_bounds);
}

}  // namespace saltern::detail
