#pragma once

#include <memory>

namespace saltern {

namespace detail {
class Completion;
}

/// Marks the end of one run. On the CPU, the run has already ended when `run` returns.
class Event {
public:
    Event() = default;
    explicit Event(double host_milliseconds) : host_milliseconds_(host_milliseconds) {}
    explicit Event(std::shared_ptr<const detail::Completion> completion)
        : completion_(std::move(completion)) {}

    /// Returns when the outputs are complete. Throws if the device failed.
    void wait() const;

    /// Waits, and tells how long the run took on its device. A caller's OpenCL queue needs profiling enabled.
    [[nodiscard]] double milliseconds() const;

private:
    std::shared_ptr<const detail::Completion> completion_;
    double host_milliseconds_ = 0;
};

}  // namespace saltern
