#pragma once

// NumPy's .npy files.

#include <fstream>
#include <string>

#include "reference/host_tensor.h"

namespace saltern::cli {

/// Reads format versions 1 to 3 in either byte order, in C or Fortran order, with
/// floats, integers or booleans.
class NpyReader {
public:
    /// Reads the header, and checks that the data are all there.
    explicit NpyReader(const std::string& path);

    [[nodiscard]] const Dims& shape() const { return shape_; }

    [[nodiscard]] const std::string& path() const { return path_; }

    /// Whether the type holds every one of the file's values exactly.
    bool fits(DataType type);

    /// Rounds to the type. A finite value that would overflow it is refused.
    reference::HostTensor read(DataType type);

private:
    std::string read_header();
    void parse_header(const std::string& header);
    /// A long double holds every 64-bit integer.
    [[nodiscard]] long double decode(const char* bytes) const;

    /// Visits the values in the file's order until `visit` returns false. Returns whether it visited all.
    template <typename Visit>
    bool for_each_value(Visit visit);

    std::string path_;
    std::ifstream file_;
    std::streamoff data_begin_ = 0;
    Dims shape_;
    char kind_ = 'f';
    int item_bytes_ = 4;
    bool big_endian_ = false;
    bool fortran_order_ = false;
};

/// NumPy has no bfloat16, so that is written as float32.
void write_npy(std::ostream& file, const reference::HostTensor& tensor);

}  // namespace saltern::cli
