// The two functions that ONNX Runtime looks for in a plug-in, and the factory that they hand it.

#include <memory>

#include "apps/onnxruntime/provider.h"
#include "runtime/problem/text.h"

namespace saltern::onnx {
namespace {

/// Offers the provider once, however many sockets the machine has.
void offer_the_cpu(OrtEpFactory* factory, std::span<const OrtHardwareDevice* const> devices,
                   std::span<OrtEpDevice*> offers, size_t& count) {
    count = 0;
    for (const OrtHardwareDevice* device : devices) {
        if (count == 0 && !offers.empty() &&
            Ort::ConstHardwareDevice(device).Type() == OrtHardwareDeviceType_CPU) {
            Ort::ThrowOnError(
                Ort::GetEpApi().CreateEpDevice(factory, device, nullptr, nullptr, &offers[count++]));
        }
    }
}

OrtEpFactory* make_factory() {
    auto* factory = new OrtEpFactory{};
    factory->ort_version_supported = api_version;
    factory->GetName = [](const OrtEpFactory* /*self*/) noexcept { return provider_name; };
    factory->GetVendor = [](const OrtEpFactory* /*self*/) noexcept { return "Saltern"; };
    factory->GetVendorId = [](const OrtEpFactory* /*self*/) noexcept { return uint32_t{0}; };
    factory->GetVersion = [](const OrtEpFactory* /*self*/) noexcept { return SALTERN_VERSION; };
    factory->GetSupportedDevices = [](OrtEpFactory* self, const OrtHardwareDevice* const* devices,
                                      size_t device_count, OrtEpDevice** offers, size_t room,
                                      size_t* count) noexcept {
        return status_of([&] { offer_the_cpu(self, {devices, device_count}, {offers, room}, *count); });
    };
    factory->CreateEp = [](OrtEpFactory* /*self*/, const OrtHardwareDevice* const* /*devices*/,
                           const OrtKeyValuePairs* const* /*metadata*/, size_t /*count*/,
                           const OrtSessionOptions* session, const OrtLogger* /*logger*/,
                           OrtEp** provider) noexcept {
        return status_of([&] { *provider = std::make_unique<Provider>(session).release(); });
    };
    factory->ReleaseEp = [](OrtEpFactory* /*self*/, OrtEp* provider) noexcept {
        delete static_cast<Provider*>(provider);
    };

    // Tensors lie in the host's own memory, so there is nothing to allocate, copy or queue.
    factory->CreateAllocator = [](OrtEpFactory* /*self*/, const OrtMemoryInfo* /*memory*/,
                                  const OrtKeyValuePairs* /*options*/,
                                  OrtAllocator** allocator) noexcept -> OrtStatus* {
        *allocator = nullptr;
        return nullptr;
    };
    factory->ReleaseAllocator = [](OrtEpFactory* /*self*/, OrtAllocator* /*allocator*/) noexcept {};
    factory->CreateDataTransfer = [](OrtEpFactory* /*self*/,
                                     OrtDataTransferImpl** transfer) noexcept -> OrtStatus* {
        *transfer = nullptr;
        return nullptr;
    };
    factory->IsStreamAware = [](const OrtEpFactory* /*self*/) noexcept { return false; };
    return factory;
}

}  // namespace
}  // namespace saltern::onnx

// NOLINTBEGIN(readability-identifier-naming): ONNX Runtime names them.
extern "C" {

OrtStatus* CreateEpFactories(const char* /*name*/, const OrtApiBase* runtime, const OrtLogger* /*logger*/,
                             OrtEpFactory** factories, size_t room, size_t* count) {
    using namespace saltern::onnx;
    const OrtApi* api = runtime->GetApi(api_version);
    if (api == nullptr) {
        const std::string message =
            saltern::detail::concat("Saltern needs ONNX Runtime 1.", api_version, " or later, and this is ",
                                    runtime->GetVersionString());
        return runtime->GetApi(1)->CreateStatus(ORT_FAIL, message.c_str());
    }
    Ort::InitApi(api);
    return status_of([&] {
        *count = std::min<size_t>(room, 1);
        std::generate_n(factories, *count, make_factory);
    });
}

OrtStatus* ReleaseEpFactory(OrtEpFactory* factory) {
    delete factory;
    return nullptr;
}
}
// NOLINTEND(readability-identifier-naming)
