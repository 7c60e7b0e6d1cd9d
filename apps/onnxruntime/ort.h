#pragma once

// ONNX Runtime's C++ wrappers, over the table of functions that it hands the library. So nothing is linked.

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <exception>

#include "saltern/error.h"

namespace saltern::onnx {

/// That of ONNX Runtime 1.24, whatever the headers' is. Every later release serves it.
inline constexpr uint32_t api_version = 24;

inline constexpr const char* provider_name = "SalternExecutionProvider";

/// Calls `body`, and returns what it throws as a status, since nothing may be thrown into ONNX Runtime.
template <typename Body>
OrtStatus* status_of(const Body& body) noexcept {
    try {
        body();
        return nullptr;
    } catch (const Error& error) {
        return Ort::GetApi().CreateStatus(
            error.kind() == ErrorKind::invalid ? ORT_INVALID_ARGUMENT : ORT_FAIL, error.what());
    } catch (const std::exception& error) {
        return Ort::GetApi().CreateStatus(ORT_FAIL, error.what());
    }
}

}  // namespace saltern::onnx
