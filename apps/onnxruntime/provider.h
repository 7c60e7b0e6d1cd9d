#pragma once

#include "apps/onnxruntime/report.h"

namespace saltern::onnx {

/// The execution provider of one session.
class Provider : public OrtEp {
public:
    /// Throws if one of the provider's options is not valid.
    explicit Provider(const OrtSessionOptions* session);

private:
    struct Options {
        int threads;
        Policy policy;
        std::string report;
    };

    static Options read_options(const OrtSessionOptions* session);
    explicit Provider(const Options& options);

    void claim(Ort::ConstGraph original, OrtEpGraphSupportInfo* claims);
    void compile(std::span<const OrtGraph*> graphs, const OrtNode** fused, OrtNodeComputeInfo** stretches);

    const Policy policy_;
    Resources resources_;
    Report report_;
};

}  // namespace saltern::onnx
