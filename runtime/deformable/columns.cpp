#include "runtime/deformable/columns.h"

namespace saltern::deformable {
namespace {

using namespace detail;

/// A bound on the scratch elements for one of a piece's pixels.
double elements_for_a_pixel(const Spec& spec) {
    // The offset and the mask, the places, and in a gradient the cells and the fields that come from them.
    constexpr int64_t for_a_sample = 3 + place_fields + 4 + gradient_fields;
    return static_cast<double>(spec.taps()) *
               static_cast<double>(2 * spec.in_channels + for_a_sample * spec.offset_groups) +
           2.0 * static_cast<double>(spec.out_channels) + 32;
}

double elements_for_an_image(const Spec& spec) {
    return static_cast<double>(spec.offset_groups *
                               sampling::pitch_for(spec.in_channels / spec.offset_groups)) *
           static_cast<double>((spec.input.height + 2 * corners.height) *
                               (spec.input.width + 2 * corners.width));
}

Pieces pieces_for(const Spec& spec, int64_t elements, int64_t least_pixels) {
    const int64_t wanted = std::max(elements / spec.taps() / spec.in_channels, least_pixels);
    // Few channels in and many out must not make a piece huge.
    const double most = std::max(16.0 * static_cast<double>(elements), 0x1p22);
    const int64_t pixels = std::min(wanted, static_cast<int64_t>(most / elements_for_a_pixel(spec)));
    Pieces pieces = Pieces::of_at_most(pixels, spec.batch, spec.output.height, spec.output.width);
    pieces.take_at_most_images(most / elements_for_an_image(spec));
    return pieces;
}

Deformation<OnHost> staged(Staging& staging, const Piece& piece, const Deformations& all) {
    const auto read = [&](const ConstView& view) { return joined(staging.read(piece.of(view)), 5); };
    const ConstView offset = read(all.offset);
    return {.has_mask = all.mask.has_value(), .offset = offset, .mask = all.mask ? read(*all.mask) : offset};
}

TapLine<int64_t> line_of(const Taps& taps, const Range& outputs, int64_t extent) {
    return {outputs.begin * taps.stride - taps.pad, outputs.count > 1 ? taps.stride : 0,
            taps.count > 1 ? taps.dilation : 0, extent};
}

Dims room_for_columns(const Spec& spec, const Piece& piece, Backend backend) {
    const int64_t pixels = piece.pixels_in_an_image();
    return backend == Backend::cpu
               ? Dims{piece.images.count, pixels, sampling::pitch_for(spec.taps() * spec.in_channels)}
               : Dims{piece.images.count, spec.in_channels, spec.taps(), pixels};
}

}  // namespace

ColumnsLauncher::ColumnsLauncher(const Setup<Variant>& setup, int64_t elements, int64_t least_pixels)
    : spec_(setup.spec),
      row_(setup.row),
      arrangement_(row_.backend),
      windows_(row_, sampling_slots(row_.backend), corners),
      multiplier_(setup),
      pieces_(pieces_for(spec_, elements, least_pixels)) {}

std::string ColumnsLauncher::objection() const {
    const double weights =
        static_cast<double>(spec_.taps()) * static_cast<double>(spec_.in_channels) *
        static_cast<double>(round_up(spec_.out_channels / spec_.groups, multiplier_.tile_width()));
    return std::max({elements_for_an_image(spec_), elements_for_a_pixel(spec_), weights}) >
                   sampling::most_indexed
               ? concat("one image, or the weights, would be more than the ", sampling::most_indexed,
                        " elements that a kernel can index")
               : "";
}

KernelNeeds ColumnsLauncher::with_pixels_joined() const {
    return {.joined =
                row_.backend == Backend::cpu ? KernelNeeds::Joined::all : KernelNeeds::Joined::last_two};
}

Dims ColumnsLauncher::bordered_shape(int64_t images) const {
    return windows_.bordered({images, spec_.offset_groups, spec_.input.height, spec_.input.width,
                              spec_.in_channels / spec_.offset_groups});
}

int64_t ColumnsLauncher::bordered_elements(int64_t images) const {
    return arrangement_.room_for(bordered_shape(images)).elements();
}

int64_t ColumnsLauncher::piece_elements() const {
    return pieces_.most_pixels() * static_cast<int64_t>(elements_for_a_pixel(spec_)) +
           int64_t{Staging::overhead_bytes};
}

ColumnsLauncher::Samples::Samples(const ColumnsLauncher& launcher, Run& run, const Piece& piece,
                                  const Deformations& all)
    : staging_(run, launcher.row_, {.joined = KernelNeeds::Joined::last_two}),
      deformation_(staged(staging_, piece, all)) {
    const Spec& spec = launcher.spec_;
    places_ = staging_.scratch(
        {place_fields, piece.images.count, spec.offset_groups, spec.taps(), piece.pixels_in_an_image()});
    call_kernel(run, launcher.row_, locate_kernel,
                {.down = line_of(spec.down, piece.rows, spec.input.height),
                 .across = line_of(spec.across, piece.columns, spec.input.width),
                 .row_of_pixels = divisor_of(piece.columns.count),
                 .row_of_taps = divisor_of(spec.across.count),
                 .deformation = deformation_,
                 .places = places_});
}

ConstView ColumnsLauncher::Samples::origins() const {
    return slice(places_, 0, {0, origin_fields});
}

ConstView ColumnsLauncher::Samples::cells() const {
    return split_axis(slice(places_, 0, {origin_fields, place_fields - origin_fields}), 0, corners.height);
}

ColumnsLauncher::Columns::Columns(const ColumnsLauncher& launcher, Run& run, const Piece& piece)
    : room_(run, room_for_columns(launcher.spec_, piece, launcher.row_.backend)) {
    const Spec& spec = launcher.spec_;
    view_ = launcher.row_.backend == Backend::cpu
                ? swap_axes(
                      split_axis(slice(room_.view(), 2, {0, spec.taps() * spec.in_channels}), 2, spec.taps()),
                      1, 2)
                : move_axis(room_.view(), 1, 3);
}

ColumnsLauncher::Bordered::Bordered(const ColumnsLauncher& launcher, Run& run, int64_t images)
    : room_(run, {launcher.bordered_elements(images)}),
      view_(launcher.arrangement_.in(room_.view(), launcher.bordered_shape(images))) {
    launcher.windows_.fill(run, room_.view(), 0);
}

}  // namespace saltern::deformable
