#include "runtime/device/device.h"

namespace saltern::detail {
namespace {

/// The tensor's lowest byte and the one after its highest, as offsets into its memory.
std::pair<int64_t, int64_t> bytes_reached(const void* argument) {
    const auto& buffer = *static_cast<const halide_buffer_t*>(argument);
    const int64_t first = DevicePlace::of(argument).byte_offset;
    return {first + buffer.begin_offset() * buffer.type.bytes(),
            first + buffer.end_offset() * buffer.type.bytes()};
}

bool overlap(const void* one, const void* other) {
    return DevicePlace::of(one).memory == DevicePlace::of(other).memory &&
           bytes_reached(one).first < bytes_reached(other).second &&
           bytes_reached(other).first < bytes_reached(one).second;
}

}  // namespace

bool Launch::is_in_place() const {
    for (size_t output = 0; output < arguments.size(); ++output) {
        if (is_buffer[output] == 0 || !DevicePlace::of(arguments[output]).is_output) {
            continue;
        }
        for (size_t other = 0; other < arguments.size(); ++other) {
            if (other != output && is_buffer[other] != 0 && overlap(arguments[output], arguments[other])) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace saltern::detail
