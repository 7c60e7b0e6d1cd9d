#include "autoscheduler/drafts.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ranges>
#include <thread>
#include <tuple>
#include <vector>

#include "autoscheduler/output_files.h"

namespace saltern::lab {
namespace {

std::atomic<int> received_signal = 0;
sem_t signal_arrived;

/// Few calls are safe in a signal handler, so this one only wakes a thread that does the rest.
void note_signal(int number) {
    received_signal = number;
    sem_post(&signal_arrived);
}

void watch_signals() {
    sem_init(&signal_arrived, 0, 0);
    std::thread([] {
        while (sem_wait(&signal_arrived) != 0) {
        }
        std::ignore = hold_signals();
    }).detach();
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
        if (std::signal(number, note_signal) == SIG_IGN) {  // A signal ignored by nohup stays ignored.
            std::ignore = std::signal(number, SIG_IGN);
        }
    }
    std::ignore =
        std::signal(SIGXFSZ, SIG_IGN);  // A limit on a file's size then fails the write, as a full disk does.
}

struct Registry {
    Registry() { watch_signals(); }

    std::mutex mutex;
    std::vector<const Draft*> drafts;
};

/// The registry is never destroyed, since a signal may arrive while the program exits.
Registry& registry() {
    static auto& instance = *new Registry;
    return instance;
}

}  // namespace

std::unique_lock<std::mutex> hold_signals() {
    std::unique_lock lock(registry().mutex);
    if (const int number = received_signal; number != 0) {
        for (const Draft* draft : std::views::reverse(registry().drafts)) {
            draft->remove();
        }
        std::ignore = std::signal(number, SIG_DFL);
        std::ignore = std::raise(number);
    }
    return lock;
}

Draft::Draft(const std::function<Path()>& make, Removal removal) : removal_(removal) {
    const auto held = hold_signals();
    path_ = make();
    registry().drafts.push_back(this);
}

Draft::~Draft() {
    const auto held = hold_signals();
    remove();
    std::erase(registry().drafts, this);
}

void Draft::remove() const {
    std::error_code error;
    if (removal_ == Removal::if_empty) {
        std::filesystem::remove(path_, error);
        return;
    }
    // A compiler may still be adding files.
    do {
        std::filesystem::remove_all(path_, error);
    } while (error == std::errc::directory_not_empty);
}

Draft work_folder() {
    return Draft([] {
        std::string name = std::filesystem::temp_directory_path() / "saltern-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) {
            fail_to_write(name);
        }
        return name;
    });
}

}  // namespace saltern::lab
