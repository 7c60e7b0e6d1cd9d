#include <cstdlib>
#include <vector>

#include "runtime/correlation/blocking.h"
#include "runtime/correlation/pieces.h"

namespace saltern::correlation {
namespace {

using namespace detail;

// Packing copies whole runs of a lattice. Past these, most of what it copies would go unused.
constexpr int64_t max_spacing = 64;
constexpr int64_t max_stride_in_windows = 2;

// Tiles overhang the image, and their coordinates must still fit 32 bits.
constexpr int64_t max_position = int64_t{1} << 29;

std::string_view name_of(Metric metric) {
    return name_in(metric_names, metric);
}

std::string_view lattice_objection(const Axis& axis) {
    const Axis lattice = on_lattice(axis);
    if (lattice.pitch > max_spacing || lattice.step > max_spacing || lattice.dilation > max_spacing ||
        lattice.stride > max_stride_in_windows * axis.window) {
        return "the strides or steps are too sparse to pack";
    }
    const int64_t reach =
        std::abs(axis.origin) + std::abs(axis.first) + axis.input + axis.output * axis.stride;
    return reach > max_position ? "the problem reaches past pixel 2^29" : "";
}

/// The percentage of the tiles' arithmetic that the problem needs.
int64_t fill(const Variant& variant, Pass pass, const Geometry& piece) {
    const auto share = [](int64_t needed, int64_t done) {
        return static_cast<double>(needed) / static_cast<double>(done);
    };
    const double used =
        pass == Pass::forward
            ? share(piece.x.count, round_up(piece.x.count, variant.tile_v)) *
                  share(piece.y.count, round_up(piece.y.count, int64_t{variant.tile_u} * variant.group_z))
            : share(piece.y.count, piece.y.count + variant.tile_u - 1) *
                  share(piece.channels, round_up(piece.channels, int64_t{variant.tile_c} * variant.group_z));
    return static_cast<int64_t>(100 * used);
}

}  // namespace

std::optional<double> Variant::microseconds(const Spec& spec, int multiprocessors) const {
    return method == Method::by_quads ? std::optional(quads::microseconds_for(*this, spec, multiprocessors))
                                      : std::nullopt;
}

std::string Variant::describe() const {
    if (method == Method::by_quads) {
        return "product, 1x1 window, steps of whole strides; ranked by its estimated time";
    }
    std::vector<std::string> limits;
    if (metric != Metric::either) {
        limits.emplace_back(name_of(metric));
    }
    if (method != Method::direct) {
        limits.emplace_back(method == Method::banded ? "1x1 window" : "any window");
        limits.push_back(pitch == 0 ? concat("strides to ", max_spacing) : concat("stride ", pitch));
    }
    if (min_fill > 0) {
        limits.push_back(concat("tiles ", min_fill, "% full"));
    }
    return limits.empty() ? "every problem" : join(limits);
}

std::string Variant::objection(const Spec& spec, const TargetInfo& target) const {
    if (method == Method::by_quads) {
        return target.backend == Backend::cpu ? "the method is for GPUs" : quads::objection_to(*this, spec);
    }
    const Geometry& geometry = spec.geometry;
    if (metric != Metric::either && metric != geometry.metric) {
        return concat("the kernel computes the ", name_of(metric), ", not the ", name_of(geometry.metric));
    }
    if (method == Method::banded && !geometry.pointwise()) {
        return "the kernel needs a window of one pixel";
    }
    if (method != Method::direct) {
        for (const Axis& axis : {geometry.y, geometry.x}) {
            if (const std::string_view reason = lattice_objection(axis); !reason.empty()) {
                return std::string(reason);
            }
            if (pitch != 0 && pitch != on_lattice(axis).pitch) {
                return concat("the kernel needs a stride of ", pitch);
            }
        }
    }
    const Pieces pieces(spec, *this, target);
    if (!pieces.indexable()) {
        return concat("one group of one image has more than the ", max_extent,
                      " elements that a kernel can index");
    }
    if (const int64_t used = fill(*this, spec.pass, pieces.largest()); used < min_fill) {
        return concat("the problem fills ", used, "% of the kernel's tiles, which asks for ", min_fill, "%");
    }
    if (target.backend == Backend::cpu &&
        !Blocking(spec.pass, pieces.largest(), *this, target.lanes, 1).within_budget()) {
        return "the kernel's smallest block would need too much scratch";
    }
    return {};
}

}  // namespace saltern::correlation
