#pragma once

#include "generators/common/kernel_generator.h"
#include "generators/common/storage.h"
#include "generators/correlation/stages.h"

namespace saltern::correlation::quads {

Stages forward(const ForwardArguments<generators::InGenerator>& arguments, const Variant& variant,
               const generators::Storage& storage);
Stages backward(const BackwardArguments<generators::InGenerator>& arguments, const Variant& variant,
                const generators::Storage& storage);

/// A work-group fetches eight channels at a time. Each thread has one of them, and every `lanes`-th pixel.
struct Fetcher {
    static constexpr int channels = 8;

    Fetcher(const Block& shape, const Expr& channels_last, const Expr& thread)
        : lanes(shape.threads / channels),
          channel(select(channels_last, thread % channels, thread / lanes)),
          lane(select(channels_last, thread / channels, thread % lanes)) {}

    /// How many of these pixels each thread takes.
    static int share_of(int pixels, const Block& shape) {
        return static_cast<int>(detail::ceil_div(pixels, shape.threads / channels));
    }

    int lanes;
    Expr channel;
    Expr lane;
};

/// The length of a staged row that holds at least these elements, and puts the quads of eight successive rows
/// on different banks of local memory.
constexpr int pitch_for(int elements) {
    return static_cast<int>(detail::ceil_div(elements, quad) | 1) * quad;
}

}  // namespace saltern::correlation::quads
