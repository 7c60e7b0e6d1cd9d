#include "apps/onnxruntime/report.h"

#include <algorithm>
#include <fstream>
#include <iomanip>

#include "runtime/problem/text.h"

namespace saltern::onnx {

void Report::update(const std::string& graph, std::vector<Verdict> verdicts) {
    if (path_.empty()) {
        return;
    }
    for (Verdict& verdict : verdicts) {
        // What Saltern declined last time has been assigned since, and the first reason is the real one.
        const auto earlier = std::ranges::find(latest_[graph], verdict.place, &Verdict::place);
        if (verdict.reason == already_assigned && earlier != latest_[graph].end() &&
            !earlier->reason.empty()) {
            verdict = *earlier;
        }
    }
    latest_[graph] = std::move(verdicts);
    std::ofstream file(path_);
    file << "node,type,weights,runner,method,reason\n";
    for (auto [name, rows] : latest_) {
        if (name.empty()) {
            rows.insert(rows.end(), compiled_.begin(), compiled_.end());
        }
        std::ranges::sort(rows, {}, &Verdict::place);
        for (const Verdict& row : rows) {
            file << std::quoted(row.node, '"', '"') << ',' << row.type << ',' << row.weights << ','
                 << (row.reason.empty() ? "Saltern" : "ONNX Runtime") << ',' << std::quoted(row.method) << ','
                 << std::quoted(row.reason, '"', '"') << '\n';
        }
    }
    if (!file.flush()) {
        detail::refuse("cannot write report=", path_);
    }
}

void Report::note_compiled() {
    const auto is_taken = [](const Verdict& verdict) { return verdict.reason.empty(); };
    std::ranges::copy_if(latest_[""], std::back_inserter(compiled_), is_taken);
    std::erase_if(latest_[""], is_taken);
}

}  // namespace saltern::onnx
