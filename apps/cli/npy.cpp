#include "apps/cli/npy.h"

#include <fmt/ranges.h>

#include <bit>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <iterator>
#include <regex>
#include <utility>

#include "apps/cli/reject.h"

namespace saltern::cli {
namespace {

using reference::HostTensor;

constexpr std::string_view magic = "\x93NUMPY";

// A header for eight axes takes under 300 bytes. NumPy itself refuses one above 10000.
constexpr uint64_t max_header_bytes = 4096;

uint64_t unsigned_from(const char* bytes, int count, bool big_endian) {
    uint64_t value = 0;
    for (int i = 0; i < count; ++i) {
        value = value << 8 | static_cast<uint8_t>(bytes[big_endian ? i : count - 1 - i]);
    }
    return value;
}

/// Steps through a row-major tensor's indices in the order that a file holds them.
class Cursor {
public:
    Cursor(const Dims& shape, bool fortran_order)
        : shape_(shape), strides_(dense_strides(shape)), position_(shape), fortran_order_(fortran_order) {
        std::ranges::fill(position_, 0);
    }

    int64_t next() {
        const int64_t current = index_;
        index_ += fortran_order_ ? 0 : 1;
        for (int axis = 0; fortran_order_ && axis < shape_.rank(); ++axis) {
            index_ += strides_[axis];
            if (++position_[axis] < shape_[axis]) {
                break;
            }
            index_ -= std::exchange(position_[axis], 0) * strides_[axis];
        }
        return current;
    }

private:
    Dims shape_;
    Dims strides_;
    Dims position_;
    bool fortran_order_;
    int64_t index_ = 0;
};

}  // namespace

NpyReader::NpyReader(const std::string& path) : path_(path), file_(path, std::ios::binary) {
    try {
        parse_header(read_header());
        data_begin_ = file_.tellg();
        const std::streamoff present = file_.seekg(0, std::ios::end).tellg() - data_begin_;
        const int64_t needed = shape_.elements() * item_bytes_;
        if (!file_.seekg(data_begin_)) {
            reject("it is a pipe, not a file");
        }
        if (present < needed) {
            reject("it is cut short: its shape needs {} bytes of data, and it has {}", needed, present);
        }
    } catch (const Error& error) {
        reject("cannot read {}: {}", path, error.what());
    }
}

std::string NpyReader::read_header() {
    const auto take = [&](size_t count) {
        std::string bytes(count, '\0');
        if (!file_.read(bytes.data(), std::ssize(bytes))) {
            reject("{}", file_.eof() ? "it is too short for a .npy file" : std::strerror(errno));
        }
        return bytes;
    };
    if (const std::string start = take(magic.size()); start != magic) {
        reject("{}", start.starts_with("PK") ? "it is a .npz archive; save one array with numpy.save"
                                             : "it is not a .npy file");
    }
    const int version = static_cast<uint8_t>(take(2)[0]);
    if (version < 1 || version > 3) {
        reject("its format version is {}, and versions 1 to 3 are known", version);
    }
    const int length_bytes = version == 1 ? 2 : 4;
    const uint64_t length = unsigned_from(take(length_bytes).data(), length_bytes, false);
    if (length > max_header_bytes) {
        reject("its header has {} bytes, past the limit of {}", length, max_header_bytes);
    }
    return take(length);
}

void NpyReader::parse_header(const std::string& header) {
    const auto entry = [&](const std::string& key, const std::string& value) {
        std::smatch match;
        if (!std::regex_search(header, match, std::regex(R"(['"])" + key + R"(['"]\s*:\s*)" + value))) {
            reject("its header has no '{}' that describes a plain array", key);
        }
        return match[1].str();
    };

    const std::string descr = entry("descr", R"(['"]([!-&(-~]*?)['"])");
    if (!std::regex_match(descr, std::regex("[<>|=](f[248]|[iu][1248]|b1)"))) {
        reject("it holds '{}', not floats of up to 64 bits, integers or booleans", descr);
    }
    big_endian_ = descr[0] == '>';
    kind_ = descr[1];
    item_bytes_ = descr[2] - '0';
    fortran_order_ = entry("fortran_order", "(True|False)") == "True";

    const std::string extents = entry("shape", R"(\(([\d\s,L]*)\))");
    const std::regex number(R"(\d+)");
    for (std::sregex_iterator match(extents.begin(), extents.end(), number), end; match != end; ++match) {
        const std::string digits = match->str();
        int32_t extent = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), extent).ec != std::errc()) {
            reject("its shape has the extent {}, past the limit of 2147483647", digits);
        }
        shape_.push_back(extent);
    }
}

long double NpyReader::decode(const char* bytes) const {
    const uint64_t bits = unsigned_from(bytes, item_bytes_, big_endian_);
    if (kind_ == 'f') {
        return item_bytes_ == 8   ? std::bit_cast<double>(bits)
               : item_bytes_ == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                  : reference::decode_f16(static_cast<uint16_t>(bits));
    }
    if (kind_ == 'b') {
        return bits != 0 ? 1 : 0;
    }
    const int spare = 64 - 8 * item_bytes_;
    return kind_ == 'i' ? static_cast<long double>(static_cast<int64_t>(bits << spare) >> spare)
                        : static_cast<long double>(bits);
}

template <typename Visit>
bool NpyReader::for_each_value(Visit visit) {
    file_.seekg(data_begin_);
    std::vector<char> chunk(size_t{1} << 16);
    for (int64_t left = shape_.elements() * item_bytes_; left > 0; left -= std::ssize(chunk)) {
        const int64_t count = std::min(left, std::ssize(chunk));
        if (!file_.read(chunk.data(), count)) {
            reject("cannot read {}: {}", path_, std::strerror(errno));
        }
        for (int64_t offset = 0; offset < count; offset += item_bytes_) {
            if (!visit(decode(&chunk[offset]))) {
                return false;
            }
        }
    }
    return true;
}

bool NpyReader::fits(DataType type) {
    if (kind_ == 'f' && type != DataType::bf16 && std::cmp_less_equal(item_bytes_, size_of(type))) {
        return true;
    }
    HostTensor stored(type, {1});
    return for_each_value([&](long double value) {
        stored.set(0, static_cast<double>(value));
        return stored.get(0) == value || std::isnan(value);
    });
}

HostTensor NpyReader::read(DataType type) {
    HostTensor tensor(type, shape_);
    Cursor cursor(shape_, fortran_order_);
    for_each_value([&](long double exact) {
        const auto value = static_cast<double>(exact);
        const int64_t index = cursor.next();
        tensor.set(index, value);
        if (std::isinf(tensor.get(index)) && !std::isinf(value)) {
            reject("{} holds {}, which would overflow {}", path_, value, name_of(type));
        }
        return true;
    });
    return tensor;
}

void write_npy(std::ostream& file, const HostTensor& tensor) {
    if (tensor.type() == DataType::bf16) {
        HostTensor wide(DataType::f32, tensor.shape());
        for (int64_t i = 0; i < tensor.size(); ++i) {
            wide.set(i, tensor.get(i));
        }
        write_npy(file, wide);
        return;
    }
    const auto item_bytes = static_cast<int64_t>(size_of(tensor.type()));
    std::string header = fmt::format("{{'descr': '<f{}', 'fortran_order': False, 'shape': ({},), }}",
                                     item_bytes, fmt::join(tensor.shape(), ", "));
    constexpr size_t preamble = magic.size() + 4;
    header.append(63 - (preamble + header.size()) % 64, ' ').push_back('\n');  // Aligns the data.
    file << magic << '\1' << '\0' << static_cast<char>(header.size() % 256)
         << static_cast<char>(header.size() / 256) << header;
    file.write(static_cast<const char*>(tensor.view().data), tensor.size() * item_bytes);
}

}  // namespace saltern::cli
