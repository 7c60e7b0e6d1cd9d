#pragma once

#include <atomic>
#include <cstdint>
#include <span>

namespace saltern::detail {

struct alignas(64) Share {
    std::atomic<int64_t> next;
    int64_t end;
};

/// A worker starts on the same run of tasks each time, which finds its data still in that core's cache. When
/// it has finished those, it takes the others'.
class Shares {
public:
    explicit Shares(std::span<Share> shares) : shares_(shares) {}

    void deal(int count) {
        const auto workers = std::ssize(shares_);
        for (int64_t worker = 0; worker < workers; ++worker) {
            shares_[worker].next = count * worker / workers;
            shares_[worker].end = count * (worker + 1) / workers;
        }
    }

    void work(int worker, const auto& task) {
        for (size_t offset = 0; offset < shares_.size(); ++offset) {
            Share& share = shares_[(worker + offset) % shares_.size()];
            for (int64_t index = share.next++; index < share.end; index = share.next++) {
                task(static_cast<int>(index));
            }
        }
    }

private:
    std::span<Share> shares_;
};

}  // namespace saltern::detail
