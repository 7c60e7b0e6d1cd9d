#pragma once

#include "saltern/c_api.h"
#include "saltern/view.h"

namespace saltern::detail {

DLDataType dlpack_type(DataType type);

/// These throw for what Saltern has no name for.
Backend backend_of(const DLDevice& device);
View view_of(const DLTensor& tensor);

}  // namespace saltern::detail
