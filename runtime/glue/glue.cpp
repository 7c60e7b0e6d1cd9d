#include "runtime/glue/glue.h"

#include "runtime/core/copy.h"
#include "runtime/core/run.h"
#include "runtime/problem/text.h"

namespace saltern::glue {

using namespace detail;

Glue::Glue(Context context, const Table& table) : context_(std::move(context)) {
    const auto found = std::ranges::find_if(table, [&](const Implementation& row) {
        return row.backend == context_.backend() &&
               context_.engine().obstacle_to(find_target(row.target)).empty();
    });
    if (found == table.end()) {
        fail(ErrorKind::unsupported,
             "this build has no kernels for a model's nodes that this processor runs");
    }
    row_ = *found;
}

void Glue::copy(const ConstView& source, const View& result) const {
    Run run(context_.engine(), nullptr);
    copy_tensor(run, row_, source, result);
}

}  // namespace saltern::glue
