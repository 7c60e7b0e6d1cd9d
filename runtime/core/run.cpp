#include "runtime/core/run.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <limits>
#include <new>
#include <tuple>

#include "runtime/problem/text.h"

namespace saltern::detail {
namespace {

// This is set while the thread runs a task.
thread_local Arena* task_arena = nullptr;

}  // namespace

Run::~Run() {
    engine_.workspaces().give_back(workspace_);
    if (on_device_ != nullptr) {
        on_device_->give_back_all();
    }
}

View Run::scratch(DataType type, const Dims& shape) {
    const size_t bytes = shape.elements() * size_of(type);
    const auto [data, byte_offset] =
        on_device_ != nullptr ? on_device_->take(bytes) : ScratchPlace{allocate(bytes)};
    if (data == nullptr) {
        fail(ErrorKind::out_of_memory, "cannot allocate ", bytes, " bytes of scratch");
    }
    const View view = {.data = data,
                       .type = type,
                       .shape = shape,
                       .backend = engine_.options().backend,
                       .byte_offset = byte_offset};
    if (on_device_ != nullptr && engine_.options().poison_scratch) {
        queue()->fill_with_nan(view);
    }
    return view;
}

void Run::give_back(const ScratchPlace& scratch) noexcept {
    if (on_device_ != nullptr) {
        on_device_->give_back(scratch);
    } else {
        release(scratch.memory);
    }
}

void Run::call(Kernel kernel, void** arguments) {
    check(kernel(arguments));
}

void Run::check(int status) const {
    if (launch_failure_) {
        std::rethrow_exception(launch_failure_);
    }
    if (status == halide_error_code_out_of_memory) {
        fail(ErrorKind::out_of_memory, "a kernel cannot allocate its scratch or its threads");
    }
    if (status != halide_error_code_success) {
        fail(ErrorKind::device, "a kernel failed with Halide's status ", status, ": ", message_.data());
    }
}

void Run::for_each(int64_t count, bool in_parallel, void (*body)(const void*, int64_t), const void* self) {
    if (!in_parallel || on_device_ != nullptr || count < 2 || count > std::numeric_limits<int>::max()) {
        for (int64_t index = 0; index < count; ++index) {
            body(self, index);
        }
        return;
    }
    struct Loop {
        void (*body)(const void*, int64_t);
        const void* self;
        std::atomic<bool> failed = false;
        std::exception_ptr failure = {};
    } loop{body, self};
    const halide_task_t task = [](void* /*run*/, int index, uint8_t* closure) {
        Loop& shared = *reinterpret_cast<Loop*>(closure);
        try {
            shared.body(shared.self, index);
        } catch (...) {
            if (!shared.failed.exchange(true)) {
                shared.failure = std::current_exception();
            }
        }
        return 0;
    };
    check(parallel_for(task, 0, static_cast<int>(count), reinterpret_cast<uint8_t*>(&loop)));
    if (loop.failure) {
        std::rethrow_exception(loop.failure);
    }
}

void* Run::allocate(size_t bytes) noexcept {
    void* pointer = (task_arena != nullptr ? *task_arena : workspace_.caller).allocate(bytes);
    if (pointer != nullptr && engine_.options().poison_scratch) {
        std::memset(pointer, 0xff, bytes);  // These bytes are NaN in every floating-point type.
    }
    return pointer;
}

void Run::release(void* pointer) noexcept {
    (task_arena != nullptr ? *task_arena : workspace_.caller).release(pointer);
}

int Run::parallel_for(halide_task_t task, int min, int count, uint8_t* closure) noexcept {
    std::atomic<int> status = halide_error_code_success;
    auto body = [&](int worker, int index) {
        // An inner loop runs on its outer task's thread, and stays in that task's arena.
        Arena* const outer = task_arena;
        task_arena = outer != nullptr ? outer : &workspace_.workers[worker];
        if (const int result = task(this, min + index, closure); result != halide_error_code_success) {
            status = result;
        }
        task_arena = outer;
    };
    using Body = decltype(body);
    try {
        if (task_arena == nullptr) {
            engine_.pool().run(
                count, [](void* self, int worker, int index) { (*static_cast<Body*>(self))(worker, index); },
                &body);
        } else {
            for (int index = 0; index < count; ++index) {
                body(0, index);
            }
        }
    } catch (const std::bad_alloc&) {
        return halide_error_code_out_of_memory;
    } catch (...) {
        report("the context's parallel_for threw");
        return halide_error_code_generic_error;
    }
    return status;
}

void Run::report(const char* message) noexcept {
    if (!reported_.exchange(true)) {
        const auto first_line = static_cast<int>(std::strcspn(message, "\n"));
        std::ignore = std::snprintf(message_.data(), message_.size(), "%.*s", first_line, message);
    }
}

int Run::place_stage(halide_buffer_t& stage) noexcept {
    try {
        if (stage.device == 0) {
            const auto bytes = static_cast<int64_t>(stage.size_in_bytes());
            const View room = scratch(DataType::f32, {bytes / 4 + 1});
            stages_.push_front({room.data, room.byte_offset, room.byte_offset + bytes});
            stage.device = reinterpret_cast<uintptr_t>(&stages_.front());
        }
        return halide_error_code_success;
    } catch (...) {
        launch_failure_ = std::current_exception();
        return halide_error_code_device_malloc_failed;
    }
}

int Run::launch(Launch launch) noexcept {
    try {
        launch.source = source_;
        queue()->launch(launch);
        return halide_error_code_success;
    } catch (...) {
        launch_failure_ = std::current_exception();
        return halide_error_code_device_run_failed;
    }
}

}  // namespace saltern::detail

// These replace the weak definitions in Saltern's prefixed copy of Halide's runtime. They stand in this
// file because every program that runs a kernel links it; in a file of their own, an archive would drop them.
extern "C" {

using saltern::detail::Run;

void* saltern_halide_malloc(void* run, size_t bytes) {
    return static_cast<Run*>(run)->allocate(bytes);
}

void saltern_halide_free(void* run, void* pointer) {
    static_cast<Run*>(run)->release(pointer);
}

int saltern_halide_do_par_for(void* run, halide_task_t task, int min, int count, uint8_t* closure) {
    return static_cast<Run*>(run)->parallel_for(task, min, count, closure);
}

void saltern_halide_error(void* run, const char* message) {
    if (run != nullptr) {
        static_cast<Run*>(run)->report(message);
    }
}

}  // extern "C"
