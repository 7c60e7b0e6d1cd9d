// saltern._core: contexts, plans and tensors. The package's own Python caches them, and names the operators.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <bit>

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
    for (const std::vector<int64_t>& extents : inputs) {
        Dims& shape = shapes.emplace_back();
        for (const int64_t extent : extents) {
            shape.push_back(extent);
        }
    }
    const auto& [op, implementations] = find_operator(problem.name());
    op->complete(problem, shapes, outputs);
    new (self) Plan(place.context, *op, problem, implementations());
}

nb::list output_shapes(const Plan& plan) {
    nb::list shapes;
    for (const TensorSpec& spec : plan.signature().outputs) {
        shapes.append(tuple_of(spec.shape));
    }
    return shapes;
}

std::vector<ConstView> inputs_beside(const Tensors& inputs, const Tensors& outputs) {
    if (!outputs.on_device_of(inputs)) {
        detail::refuse("the outputs are not on the same device as the inputs");
    }
    return {inputs.views().begin(), inputs.views().end()};
}

size_t device_scratch_bytes(const Plan& plan, const Tensors& inputs, const nb::tuple& results) {
    const Tensors outputs(results, true);
    const std::vector<ConstView> views = inputs_beside(inputs, outputs);
    const nb::gil_scoped_release released;
    return plan.device_scratch_bytes(views, outputs.views());
}

DeviceScratch scratch_of(nb::handle object) {
    nb::ndarray<nb::c_contig> memory;
    if (!nb::try_cast(object, memory, false) || (memory.device_type() != nb::device::cuda::value &&
                                                 memory.device_type() != nb::device::cuda_managed::value)) {
        throw nb::type_error("scratch must be a writable, contiguous DLPack tensor in CUDA's memory");
    }
    return {memory.data(), memory.nbytes()};
}

void run(const Plan& plan, const Tensors& inputs, const nb::tuple& results, nb::handle scratch) {
    const Tensors outputs(results, true);
    const std::vector<ConstView> views = inputs_beside(inputs, outputs);
    const Plan supplied = scratch.is_none() ? plan : with_scratch(plan, scratch_of(scratch));
    const nb::gil_scoped_release released;
    supplied.run(views, outputs.views());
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
    nb::class_<Place>(module, "Place")
        .def(nb::init<std::optional<int>, uintptr_t, int, uintptr_t>(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg());
    nb::class_<Tensors>(module, "Tensors")
        .def(nb::init<nb::tuple, bool>())
        .def("description", &Tensors::description);
    nb::class_<Plan>(module, "Plan")
        .def("__init__", make_plan, nb::keep_alive<1, 2>())
        .def("output_shapes", output_shapes)
        .def("device_scratch_bytes", device_scratch_bytes)
        .def("run", run, nb::arg(), nb::arg(), nb::arg().none())
        .def("wait", wait);
}

}  // namespace
}  // namespace saltern::python

NB_MODULE(_core, module) {  // NOLINT
    saltern::python::define(module);
}
