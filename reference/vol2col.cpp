#include <algorithm>

#include "reference/reference.h"

namespace saltern::reference {
namespace {

class Columns {
public:
    explicit Columns(const Keys& keys)
        : volume_(keys.shape()),
          rank_(volume_.rank() - 2),
          channels_last_(keys.text("layout", "nchw") == "nhwc"),
          average_(keys.text("average", "false") == "true"),
          col_({volume_[0], volume_[1]}) {
        for (int axis = 0; axis < rank_; ++axis) {
            const int64_t both = keys.integer("padding", 0, axis);
            Line line{keys.integer("kernel", 0, axis), keys.integer("stride", 1, axis),
                      keys.integer("dilation", 1, axis), keys.integer("pad_begin", both, axis),
                      keys.integer("output_begin", 0, axis)};
            line.outputs = (volume_[2 + axis] + line.before + keys.integer("pad_end", both, axis) -
                            line.dilation * (line.kernel - 1) - 1) /
                               line.stride +
                           1;
            col_.insert(2 + axis, line.kernel);
            col_.push_back(keys.integer("output_count", line.outputs - line.first, axis));
            lines_.push_back(line);
        }
    }

    [[nodiscard]] Expected cut(const HostTensor& vol, int64_t index) const {
        const Dims at = unravel(index, col_);
        Dims source = {at[0]};
        for (int axis = 0; axis < rank_; ++axis) {
            const Line& line = lines_[axis];
            const int64_t position = (line.first + at[2 + rank_ + axis]) * line.stride +
                                     at[2 + axis] * line.dilation - line.before;
            if (position < 0 || position >= volume_[2 + axis]) {
                return {};
            }
            source.push_back(position);
        }
        source.insert(channels_last_ ? source.rank() : 1, at[1]);
        return {vol.get(ravel(source, vol.shape())), 0};
    }

    [[nodiscard]] Expected stitch(std::span<const HostTensor> inputs, int64_t index) const {
        Dims at = unravel(index, physical_shape(volume_, channels_last_ ? Layout::nhwc : Layout::nchw));
        if (channels_last_) {
            std::rotate(at.begin() + 1, at.end() - 1, at.end());
        }
        Dims entry = col_;
        std::copy_n(at.begin(), 2, entry.begin());
        std::vector<double> terms;
        const auto patches = static_cast<double>(collect(inputs[0], at, entry, 0, true, terms));
        Sum sum;
        for (const double term : terms) {
            sum.add(average_ ? term / patches : term);
        }
        sum.add(inputs.size() > 1 ? inputs[1].get(index) : 0);
        const Expected result = sum.scaled(1);
        return {result.value, result.tolerance * (inputs[0].type() == DataType::f64 ? 0x1p-29 : 1)};
    }

private:
    struct Line {
        int64_t kernel;
        int64_t stride;
        int64_t dilation;
        int64_t before;
        int64_t first;
        int64_t outputs = 0;
    };

    /// Appends the entries at that position which col holds, and returns how many the whole problem has.
    int64_t collect(const HostTensor& col, const Dims& at, Dims entry, int axis, bool held,
                    std::vector<double>& terms) const {
        if (axis == rank_) {
            if (held) {
                terms.push_back(col.get(ravel(entry, col_)));
            }
            return 1;
        }
        const Line& line = lines_[axis];
        int64_t found = 0;
        for (int64_t tap = 0; tap < line.kernel; ++tap) {
            const int64_t distance = at[2 + axis] + line.before - tap * line.dilation;
            if (distance >= 0 && distance % line.stride == 0 && distance / line.stride < line.outputs) {
                entry[2 + axis] = tap;
                const int64_t output = entry[2 + rank_ + axis] = distance / line.stride - line.first;
                found += collect(col, at, entry, axis + 1,
                                 held && output >= 0 && output < col_[2 + rank_ + axis], terms);
            }
        }
        return found;
    }

    Dims volume_;
    int rank_;
    bool channels_last_;
    bool average_;
    Dims col_;
    std::vector<Line> lines_;
};

}  // namespace

Oracle vol2col_oracle(const Problem& problem, std::span<const HostTensor> inputs) {
    return [inputs, cuts = problem.name() == "vol2col", definition = Columns(Keys(problem))](
               size_t /*output*/, int64_t index) {
        return cuts ? definition.cut(inputs[0], index) : definition.stitch(inputs, index);
    };
}

}  // namespace saltern::reference
