#pragma once

#include <list>
#include <map>
#include <mutex>

namespace saltern::onnx {

/// Keeps the items that were used last, up to a number. Any number of threads may use it.
template <typename Key, typename Item>
class Recent {
public:
    explicit Recent(size_t capacity) : capacity_(capacity) {}

    /// Calls `make` if the item is not kept. No lock is held meanwhile, so two threads may both make it.
    template <typename Make>
    Item get(const Key& key, const Make& make) {
        std::unique_lock lock(mutex_);
        if (const auto found = index_.find(key); found != index_.end()) {
            items_.splice(items_.begin(), items_, found->second);
            return found->second->second;
        }
        lock.unlock();
        Items made = {{key, make()}};
        Item item = made.front().second;
        lock.lock();
        if (index_.try_emplace(key, made.begin()).second) {
            items_.splice(items_.begin(), made);
        }
        if (items_.size() > capacity_) {
            index_.erase(items_.back().first);
            items_.pop_back();
        }
        return item;
    }

private:
    using Items = std::list<std::pair<Key, Item>>;

    const size_t capacity_;
    std::mutex mutex_;
    Items items_;  // The latest comes first.
    std::map<Key, typename Items::iterator> index_;
};

}  // namespace saltern::onnx
