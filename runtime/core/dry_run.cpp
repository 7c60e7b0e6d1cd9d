#include "runtime/core/dry_run.h"

#include "runtime/problem/text.h"

namespace saltern::detail {

void DryRun::launch(const Launch& launch) {
    const auto& [x, y, z] = launch.threads;
    const auto& [most_x, most_y, most_z] = limits_.threads_by_axis;
    if (x * y * z > limits_.threads || x > most_x || y > most_y || z > most_z) {
        objection_ =
            concat("the kernel needs work-groups of ", Dims{x, y, z}, " threads, and the device allows ",
                   limits_.threads, " within ", Dims{most_x, most_y, most_z});
    } else if (launch.local_bytes > limits_.local_bytes) {
        objection_ = concat("the kernel needs ", launch.local_bytes,
                            " bytes of local memory, and the device has ", limits_.local_bytes);
    } else {
        is_preparing_ = true;
        const int64_t most = device_.prepare(launch);
        is_preparing_ = false;
        if (x * y * z > most) {
            objection_ = concat("the kernel needs work-groups of ", x * y * z,
                                " threads, and its registers leave the device room for ", most);
        }
    }
}

}  // namespace saltern::detail
