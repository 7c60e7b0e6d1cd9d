#include "runtime/device/opencl_kernels.h"

#include <algorithm>

namespace saltern::detail::opencl {
namespace {

// Halide's OpenCL code calls halide_popcount, but does not define it.
constexpr std::string_view preamble = "#define halide_popcount popcount\n";

// Halide promises that no two tensors share memory, which lets a GPU read them through its read-only cache.
constexpr std::string_view may_alias = "#define restrict\n";

// Each access to a tensor goes through saltern_index: see generators/lowering/opencl_views.cpp.
constexpr std::string_view plain_access = "#define saltern_index(index, first, size) ((first) + (index))\n";

constexpr std::string_view checked_access = R"(
#define saltern_index(index, first, size) saltern_checked((first) + (index), size, saltern_stray)
long saltern_checked(long element, long size, __global long* stray) {
    if (element >= 0 && element < size) {
        return element;
    }
    stray[0] = element;
    stray[1] = size;
    return 0;
}
)";

struct Stray {
    cl_long element = 0;
    cl_long size = 0;  // This stays zero until a kernel makes a stray access.
};

std::string with_stray_parameters(std::string source) {
    constexpr std::string_view opening = "__kernel void ";
    for (size_t at = source.find(opening); at != std::string::npos; at = source.find(opening, at + 1)) {
        source.insert(source.find('(', at) + 1, "__global long* saltern_stray, ");
    }
    return source;
}

}  // namespace

Kernels::Kernels(cl_command_queue queue, bool check_bounds)
    : queue_(queue), context_(info<cl_context>(api().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)) {
    if (check_bounds) {
        Stray none;
        stray_ =
            create("allocate", api().clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, sizeof(none), &none);
    }
}

Owned<cl_program> Kernels::build(const Build& wanted) const {
    const auto [source, in_place] = wanted;
    const std::string text =
        concat(preamble, in_place ? may_alias : "",
               stray_ ? concat(checked_access, with_stray_parameters(source)) : concat(plain_access, source));
    const char* letters = text.c_str();
    Owned<cl_program> program =
        create("read a kernel", api().clCreateProgramWithSource, context_, 1, &letters, nullptr);
    auto* device = info<cl_device_id>(api().clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE);
    if (api().clBuildProgram(program.get(), 1, &device, "-w", nullptr, nullptr) != CL_SUCCESS) {
        std::vector<char> log =
            info_list<char>(api().clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG);
        std::ranges::replace(log, '\n', ' ');
        log.resize(400);
        log.back() = '\0';
        fail(ErrorKind::device, "OpenCL cannot build a kernel: ", log.data());
    }
    return program;
}

cl_kernel Kernels::find(const Launch& launch) {
    const Build wanted = {launch.source, launch.is_in_place()};
    Owned<cl_kernel>& kernel = kernels_[{wanted, launch.entry}];
    if (!kernel) {
        Owned<cl_program>& program = programs_[wanted];
        if (!program) {
            program = build(wanted);
        }
        kernel = create("find a kernel", api().clCreateKernel, program.get(), launch.entry);
    }
    return kernel.get();
}

Owned<cl_event> Kernels::launch(const Launch& launch) {
    cl_kernel kernel = find(launch);
    cl_uint position = 0;
    const auto pass = [&](size_t bytes, const void* value) {
        check(api().clSetKernelArg(kernel, position++, bytes, value), "pass an argument");
    };
    const auto pass_memory = [&](void* memory) { pass(sizeof(memory), static_cast<const void*>(&memory)); };
    if (stray_) {
        pass_memory(stray_.get());
    }
    for (size_t i = 0; i < launch.arguments.size(); ++i) {
        if (launch.is_buffer[i] != 0) {
            pass_memory(DevicePlace::of(launch.arguments[i]).memory);
        } else {
            pass(launch.sizes[i], launch.arguments[i]);
        }
    }
    pass(std::max<size_t>(launch.local_bytes, 1), nullptr);

    std::array<size_t, 3> global{};
    std::array<size_t, 3> local{};
    for (size_t axis = 0; axis < 3; ++axis) {
        local[axis] = launch.threads[axis];
        global[axis] = launch.blocks[axis] * local[axis];
    }
    cl_event event = nullptr;
    check(api().clEnqueueNDRangeKernel(queue_, kernel, 3, nullptr, global.data(), local.data(), 0, nullptr,
                                       &event),
          "launch a kernel");
    Owned<cl_event> launched(event);
    if (stray_) {
        report_stray_access();
    }
    return launched;
}

void Kernels::report_stray_access() const {
    Stray stray;
    const Stray none;
    check(api().clEnqueueReadBuffer(queue_, stray_.get(), CL_TRUE, 0, sizeof(stray), &stray, 0, nullptr,
                                    nullptr),
          "finish a kernel");
    if (stray.size != 0) {
        check(api().clEnqueueWriteBuffer(queue_, stray_.get(), CL_TRUE, 0, sizeof(none), &none, 0, nullptr,
                                         nullptr),
              "copy to the device");
        fail(ErrorKind::device, "a kernel reached out of range: element ", stray.element, " of a buffer of ",
             stray.size);
    }
}

}  // namespace saltern::detail::opencl
