#pragma once

#include <dlfcn.h>

#include "runtime/problem/text.h"
#include "saltern/view.h"

namespace saltern::detail {

/// A driver that is loaded when a context first asks for it, so that programs start without one. It stays
/// loaded: drivers do not survive being closed.
class DriverLibrary {
public:
    DriverLibrary(Backend backend, const char* file) : backend_(backend) {
        if (dlopen(file, RTLD_NOW | RTLD_GLOBAL) == nullptr) {
            fail(ErrorKind::device, "backend=", name_of(backend),
                 " needs a driver, and none loads: ", dlerror());
        }
    }

    template <typename Function>
    [[nodiscard]] Function* find(const char* name) const {
        // The search is process-wide, since tools such as Oclgrind preload their own functions.
        void* address = dlsym(RTLD_DEFAULT, name);
        if (address == nullptr) {
            fail(ErrorKind::device, "backend=", name_of(backend_), ": the driver is too old to have ", name);
        }
        return reinterpret_cast<Function*>(address);
    }

private:
    Backend backend_;
};

}  // namespace saltern::detail
