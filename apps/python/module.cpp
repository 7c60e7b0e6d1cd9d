// saltern._core: contexts, plans and tensors. The package's own Python caches them, and names the operators.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <bit>

#include "apps/adapter/fusion.h"
#include "apps/adapter/rules.h"
#include "apps/python/bound_plan.h"
#include "apps/python/fingerprint.h"
#include "apps/python/openmp.h"
#include "apps/python/tensors.h"
#include "runtime/problem/text.h"
#include "saltern/operators.h"
#include "saltern/plan.h"

namespace saltern::python {
namespace {

namespace nb = nanobind;

struct Place {
    Place(std::optional<int> cuda_device, uintptr_t stream, int threads, uintptr_t gomp_parallel)
        : team{gomp_parallel, threads},
          context(cuda_device ? ContextOptions{.backend = Backend::cuda,
                                               .device = *cuda_device,
                                               .handles = {.queue = std::bit_cast<void*>(stream)}}
                              : ContextOptions{.threads = threads,
                                               .parallel_for = gomp_parallel != 0 ? team.parallel_for()
                                                                                  : ParallelFor()}) {}
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place() = default;

    OpenMpTeam team;
    Context context;
};

void make_plan(Plan* self, const Place& place, std::string_view name,
               const std::vector<Problem::Setting>& settings, const std::vector<std::vector<int64_t>>& inputs,
               size_t outputs) {
    Problem problem(name);
    for (const auto& [key, value] : settings) {
        problem.set(key, value);
    }
    std::vector<Dims> shapes;
    std::ranges::transform(inputs, std::back_inserter(shapes), dims_of);
    const auto& [op, implementations] = find_operator(problem.name());
    op->complete(problem, shapes, outputs);
    new (self) Plan(place.context, *op, problem, implementations());
}

nb::list shapes_of(const std::vector<TensorSpec>& specs) {
    nb::list shapes;
    for (const TensorSpec& spec : specs) {
        shapes.append(tuple_of(spec.shape));
    }
    return shapes;
}

std::vector<std::string_view> input_names(const Plan& plan) {
    std::vector<std::string_view> names;
    std::ranges::transform(plan.signature().inputs, std::back_inserter(names), &TensorSpec::name);
    return names;
}

std::vector<ConstView> inputs_beside(const Tensors& inputs, const Tensors& outputs) {
    if (!outputs.on_device_of(inputs)) {
        detail::refuse("the outputs are not on the same device as the inputs");
    }
    return {inputs.views().begin(), inputs.views().end()};
}

size_t device_scratch_bytes(const Plan& plan, const Tensors& inputs, const nb::tuple& results,
                            const PackedWeights* packed) {
    const Tensors outputs(results, true);
    const std::vector<ConstView> views = inputs_beside(inputs, outputs);
    const nb::gil_scoped_release released;
    return packed != nullptr ? plan.device_scratch_bytes(views, *packed, outputs.views())
                             : plan.device_scratch_bytes(views, outputs.views());
}

DeviceScratch scratch_of(nb::handle object) {
    nb::ndarray<nb::c_contig> memory;
    if (!nb::try_cast(object, memory, false) || (memory.device_type() != nb::device::cuda::value &&
                                                 memory.device_type() != nb::device::cuda_managed::value)) {
        throw nb::type_error("scratch must be a writable, contiguous DLPack tensor in CUDA's memory");
    }
    return {memory.data(), memory.nbytes()};
}

void run(const Plan& plan, const Tensors& inputs, const nb::tuple& results, nb::handle scratch,
         const PackedWeights* packed) {
    const Tensors outputs(results, true);
    const std::vector<ConstView> views = inputs_beside(inputs, outputs);
    const Plan supplied = scratch.is_none() ? plan : with_scratch(plan, scratch_of(scratch));
    const nb::gil_scoped_release released;
    if (packed != nullptr) {
        supplied.run(views, *packed, outputs.views());
    } else {
        supplied.run(views, outputs.views());
    }
}

std::optional<PackedWeights> pack(const Plan& plan, const Tensors& weights, size_t most_bytes) {
    const nb::gil_scoped_release released;
    return plan.pack_within(weights.views().front(), most_bytes);
}

std::optional<std::string> method(const Plan& plan, const PackedWeights* packed) {
    return packed != nullptr ? plan.method(*packed) : plan.method();
}

std::vector<uint64_t> fingerprints(const Place& place, const std::vector<uintptr_t>& addresses,
                                   const std::vector<size_t>& sizes) {
    const nb::gil_scoped_release released;
    std::vector<uint64_t> values;
    for (size_t index = 0; index < addresses.size(); ++index) {
        const std::span bytes(std::bit_cast<const std::byte*>(addresses[index]), sizes.at(index));
        values.push_back(fingerprint(bytes, place.team));
    }
    return values;
}

void wait(const Plan& plan) {
    const nb::gil_scoped_release released;
    plan.context().wait();
}

std::vector<std::string_view> operator_names() {
    std::vector<std::string_view> names;
    for (const StockOperator& entry : all_operators()) {
        names.push_back(entry.op->name);
    }
    return names;
}

PyObject* exception_for(ErrorKind kind) {
    switch (kind) {
    case ErrorKind::invalid:
        return PyExc_ValueError;
    case ErrorKind::unsupported:
        return PyExc_NotImplementedError;
    case ErrorKind::out_of_memory:
        return PyExc_MemoryError;
    case ErrorKind::device:
        break;
    }
    return PyExc_RuntimeError;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error& error) {
        PyErr_SetString(exception_for(error.kind()), error.what());
    }
}

void define(nb::module_& module) {
    nb::set_leak_warnings(false);  // The caches last as long as the process.
    nb::register_exception_translator(translate);
    module.def("operators", operator_names);
    nb::enum_<adapter::Use>(module, "Use")
        .value("frozen", adapter::Use::frozen)
        .value("checked", adapter::Use::checked)
        .value("training", adapter::Use::training);
    nb::enum_<adapter::Follower>(module, "Follower")
        .value("norm", adapter::Follower::norm)
        .value("residual", adapter::Follower::residual)
        .value("activation", adapter::Follower::activation);
    module.def("can_fuse", [](const std::vector<adapter::Follower>& fused, adapter::Follower next,
                              int64_t terms) { return adapter::can_fuse(fused, next, terms); });
    nb::class_<Place>(module, "Place")
        .def(nb::init<std::optional<int>, uintptr_t, int, uintptr_t>(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg())
        .def("fingerprints", fingerprints);
    nb::class_<PackedWeights>(module, "PackedWeights").def_prop_ro("bytes", &PackedWeights::bytes);
    nb::class_<Tensors>(module, "Tensors")
        .def(nb::init<nb::tuple, bool>())
        .def("description", &Tensors::description);
    nb::class_<Plan>(module, "Plan")
        .def("__init__", make_plan, nb::keep_alive<1, 2>())
        .def("input_names", input_names)
        .def("input_shapes", [](const Plan& plan) { return shapes_of(plan.signature().inputs); })
        .def("output_shapes", [](const Plan& plan) { return shapes_of(plan.signature().outputs); })
        .def("weights_index", [](const Plan& plan) { return plan.signature().packable(); })
        .def("method", method, nb::arg().none())
        .def("is_too_small_to_share",
             [](const Plan& plan) { return adapter::is_too_small_to_share(plan.signature()); })
        .def("why_it_would_lose", adapter::why_it_would_lose)
        .def("pack", pack)
        .def("device_scratch_bytes", device_scratch_bytes, nb::arg(), nb::arg(), nb::arg().none())
        .def("run", run, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none())
        .def("wait", wait);
    nb::class_<BoundPlan>(module, "BoundPlan")
        .def(nb::init<Plan, const std::vector<std::vector<int64_t>>&>(), nb::keep_alive<1, 2>())
        .def("run", &BoundPlan::run, nb::arg().none(), nb::arg());
}

}  // namespace
}  // namespace saltern::python

NB_MODULE(_core, module) {  // NOLINT
    saltern::python::define(module);
}
