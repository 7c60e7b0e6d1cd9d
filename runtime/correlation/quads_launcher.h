#pragma once

#include "runtime/core/family_operation.h"
#include "runtime/correlation/contract.h"

namespace saltern::correlation::quads {

/// Runs a whole problem as one launch.
class Launcher final : public detail::Launcher {
public:
    explicit Launcher(const detail::Setup<Variant>& setup)
        : spec_(setup.spec), row_(setup.row), grid_(grid_of(spec_, Block(setup.variant, spec_.pass))) {}

    [[nodiscard]] size_t scratch_bytes() const override { return 0; }
    void launch(detail::Run& run, std::span<const ConstView> inputs,
                std::span<const View> outputs) const override;

private:
    Spec spec_;
    Implementation row_;
    Grid grid_;
};

}  // namespace saltern::correlation::quads
