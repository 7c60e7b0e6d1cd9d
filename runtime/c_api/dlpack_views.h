#pragma once

#include "saltern/c_api.h"
#include "saltern/view.h"

namespace saltern::detail {

Dims dims_of(const int64_t* values, int count);
DLDataType dlpack_type(DataType type);

/// These throw for a device or a type that Saltern does not support.
Backend backend_of(const DLDevice& device);
View view_of(const DLTensor& tensor);

}  // namespace saltern::detail
