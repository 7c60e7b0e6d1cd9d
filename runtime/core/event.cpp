#include "saltern/event.h"

#include "runtime/device/device.h"

namespace saltern {

void Event::wait() const {
    if (completion_) {
        completion_->wait();
    }
}

double Event::milliseconds() const {
    wait();
    return completion_ ? completion_->milliseconds() : host_milliseconds_;
}

}  // namespace saltern
