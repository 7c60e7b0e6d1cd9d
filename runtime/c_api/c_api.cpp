#include "saltern/c_api.h"

#include <array>
#include <cstdio>
#include <tuple>

#include "runtime/c_api/dlpack_views.h"
#include "runtime/c_api/handles.h"
#include "runtime/problem/text.h"

namespace {

using namespace saltern;
using detail::refuse;

// The buffer is fixed, so that reporting a lack of memory needs no allocation.
thread_local std::array<char, 2048> last_error{};

saltern_status report(saltern_status status, const char* message) {
    std::ignore = std::snprintf(last_error.data(), last_error.size(), "%s", message);
    return status;
}

saltern_status status_of(ErrorKind kind) {
    switch (kind) {
    case ErrorKind::invalid:
        return SALTERN_INVALID;
    case ErrorKind::unsupported:
        return SALTERN_UNSUPPORTED;
    case ErrorKind::out_of_memory:
        return SALTERN_OUT_OF_MEMORY;
    case ErrorKind::device:
        break;
    }
    return SALTERN_DEVICE_FAILED;
}

template <typename Work>
saltern_status guarded(Work work) noexcept {
    try {
        work();
        return SALTERN_OK;
    } catch (const Error& error) {
        return report(status_of(error.kind()), error.what());
    } catch (const std::bad_alloc&) {
        return report(SALTERN_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception& error) {
        return report(SALTERN_DEVICE_FAILED, error.what());
    }
}

template <typename Value>
Value& required(Value* pointer, const char* name) {
    if (pointer == nullptr) {
        refuse("the argument ", name, " is a null pointer");
    }
    return *pointer;
}

template <typename Handle, typename Make>
saltern_status create(Handle** handle, const char* name, Make make) {
    return guarded([&] {
        required(handle, name) = nullptr;
        *handle = new Handle{make()};
    });
}

ContextOptions options_from(const saltern_context_options& given) {
    if (given.size != sizeof(given)) {
        refuse("options.size=", given.size, " must be sizeof(saltern_context_options), which is ",
               sizeof(given));
    }
    return {.backend = detail::backend_of(given.device),
            .threads = given.threads,
            .device = given.device.device_id,
            .handles = {given.device_context, given.device_queue},
            .parallel_for = {given.parallel_for, given.user},
            .allocator = {given.allocate, given.release, given.user}};
}

/// The views stay on the stack, since a warm run must not allocate.
template <typename AnyView>
class Views {
public:
    Views(const DLTensor* tensors, size_t count, const char* name) : count_(count) {
        if (count > views_.size()) {
            refuse(count, " ", name, " were given, which is more than any operator has");
        }
        for (size_t i = 0; i < count; ++i) {
            views_[i] = detail::view_of((&required(tensors, name))[i]);
        }
    }

    [[nodiscard]] std::span<const AnyView> all() const { return {views_.data(), count_}; }

private:
    std::array<AnyView, 8> views_;
    size_t count_;
};

}  // namespace

const char* saltern_last_error() {
    return last_error.data();
}

saltern_status saltern_context_create(const saltern_context_options* options, saltern_context** context) {
    return create(context, "context",
                  [&] { return Context(options != nullptr ? options_from(*options) : ContextOptions()); });
}

void saltern_context_destroy(saltern_context* context) {
    delete context;
}

saltern_status saltern_context_wait(const saltern_context* context) {
    return guarded([&] { required(context, "context").context.wait(); });
}

saltern_status saltern_plan_create(const saltern_context* context, const saltern_operators* operators,
                                   const char* problem, saltern_plan** plan) {
    return create(plan, "plan", [&] {
        const Problem parsed = Problem::parse(&required(problem, "problem"));
        const auto& [op, implementations] = required(operators, "operators").find(parsed.name());
        return Plan(required(context, "context").context, *op, parsed, implementations());
    });
}

void saltern_plan_destroy(saltern_plan* plan) {
    delete plan;
}

const saltern_plan_info* saltern_plan_describe(const saltern_plan* plan) {
    return plan != nullptr ? &plan->info : nullptr;
}

saltern_status saltern_plan_run(const saltern_plan* plan, const DLTensor* inputs, size_t input_count,
                                const DLTensor* outputs, size_t output_count) {
    return guarded([&] {
        required(plan, "plan")
            .plan.run(Views<ConstView>(inputs, input_count, "inputs").all(),
                      Views<View>(outputs, output_count, "outputs").all());
    });
}

saltern_status saltern_plan_pack(const saltern_plan* plan, const DLTensor* weights,
                                 saltern_weights** packed) {
    return create(packed, "packed", [&] {
        return required(plan, "plan").plan.pack(detail::view_of(required(weights, "weights")));
    });
}

void saltern_weights_destroy(saltern_weights* packed) {
    delete packed;
}

saltern_status saltern_plan_run_packed(const saltern_plan* plan, const DLTensor* inputs, size_t input_count,
                                       const saltern_weights* packed, const DLTensor* outputs,
                                       size_t output_count) {
    return guarded([&] {
        required(plan, "plan")
            .plan.run(Views<ConstView>(inputs, input_count, "inputs").all(),
                      required(packed, "packed").weights,
                      Views<View>(outputs, output_count, "outputs").all());
    });
}

saltern_status saltern_plan_device_scratch(const saltern_plan* plan, const DLTensor* inputs,
                                           size_t input_count, const saltern_weights* packed,
                                           const DLTensor* outputs, size_t output_count, size_t* bytes) {
    return guarded([&] {
        const Plan& asked = required(plan, "plan").plan;
        const Views<ConstView> read(inputs, input_count, "inputs");
        const Views<View> written(outputs, output_count, "outputs");
        required(bytes, "bytes") =
            packed != nullptr ? asked.device_scratch_bytes(read.all(), packed->weights, written.all())
                              : asked.device_scratch_bytes(read.all(), written.all());
    });
}

saltern_status saltern_plan_run_in(const saltern_plan* plan, const DLTensor* inputs, size_t input_count,
                                   const saltern_weights* packed, const DLTensor* outputs,
                                   size_t output_count, void* scratch, size_t scratch_bytes) {
    return guarded([&] {
        const Plan supplied = with_scratch(required(plan, "plan").plan, {scratch, scratch_bytes});
        const Views<ConstView> read(inputs, input_count, "inputs");
        const Views<View> written(outputs, output_count, "outputs");
        packed != nullptr ? supplied.run(read.all(), packed->weights, written.all())
                          : supplied.run(read.all(), written.all());
    });
}
