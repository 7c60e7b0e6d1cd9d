// A .npy file. What is read must be written so that it reads the same.

#include "apps/cli/npy.h"

#include <sstream>

#include "tests/fuzz/target.h"

void fuzz(std::string_view input) {
    using namespace saltern;
    const reference::HostTensor tensor =
        cli::NpyReader(file_of(input)).read(input.size() % 2 == 0 ? DataType::f16 : DataType::f64);
    std::ostringstream written;
    cli::write_npy(written, tensor);
    require(cli::NpyReader(file_of(written.view())).read(tensor.type()) == tensor,
            "it reads back differently");
}
