#include <algorithm>
#include <iomanip>

#include "autoscheduler/record.h"

namespace saltern::lab {
namespace {

using detail::concat;

constexpr std::string_view head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Saltern tuning report</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
code, td:last-child { font: 13px ui-monospace, monospace; overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100% }
th, td { padding: .2rem .6rem; text-align: right; border-bottom: 1px solid #e3e7ec; vertical-align: top }
th:last-child, td:last-child { text-align: left }
small { color: #a2372c }
svg { width: 100%; font-size: 12px; fill: #5b6675 }
.grid { stroke: #e3e7ec } .shipped { stroke: #c2571a; stroke-dasharray: 6 4 }
.roofline { stroke: #2e7d32; stroke-width: 2; stroke-dasharray: 2 4 }
.best { stroke: #1565c0; stroke-width: 2; fill: none } circle { fill: #1565c066 }
</style>
<h1>Saltern tuning report</h1>
)";

std::string escaped(std::string_view text) {
    std::string safe;
    for (const char letter : text) {
        safe += letter == '<'   ? "&lt;"
                : letter == '>' ? "&gt;"
                : letter == '&' ? "&amp;"
                                : std::string(1, letter);
    }
    return safe;
}

std::string fixed(double value, int places) {
    return concat(std::fixed, std::setprecision(places), value);
}

/// Times are put on the final round's scale, since the machine's speed drifts during a search.
std::string chart(const Entry& entry) {
    constexpr double left = 70;
    constexpr double right = 880;
    constexpr double top = 30;
    constexpr double bottom = 250;
    const double most_ms = 2 * entry.shipped_ms;
    const auto x = [&](double seconds) { return fixed(left + (right - left) * seconds / entry.seconds, 1); };
    const auto y = [&](double ms) { return fixed(bottom - (bottom - top) * std::min(ms / most_ms, 1.0), 1); };
    const auto rule = [&](const char* style, double ms) {
        return concat("<path class=", style, " d='M", left, " ", y(ms), "H", right, "'/>");
    };

    std::string svg = "<svg viewBox='0 0 900 280' role=img aria-label='The best time over the search'>";
    svg += concat("<text x=", left,
                  " y=14>Circles are candidates, the line the best so far, the dashes the shipped kernel and "
                  "the green dots the "
                  "roofline. Slower ones sit at the top.</text>");
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
        svg += concat(rule("grid", share * most_ms), "<text text-anchor=end dy=4 x=", left - 6,
                      " y=", y(share * most_ms), ">", concat(std::setprecision(3), share * most_ms),
                      " ms</text><text text-anchor=middle y=270 x=", x(share * entry.seconds), ">",
                      fixed(share * entry.seconds, 0), " s</text>");
    }
    double best = entry.shipped_ms;
    std::string line = concat("M", left, " ", y(best));
    for (const Candidate& candidate : entry.candidates) {
        if (candidate.score.speedup > 0) {
            const double ms = entry.shipped_ms / candidate.score.speedup;
            best = std::min(best, ms);
            line += concat("H", x(candidate.seconds), "V", y(best));
            svg += concat("<circle r=4 cx=", x(candidate.seconds), " cy=", y(ms), "><title>",
                          escaped(candidate.schedule.label()), "</title></circle>");
        }
    }
    svg += entry.roofline_ms > 0 ? rule("roofline", entry.roofline_ms) : "";
    return concat(svg, rule("shipped", entry.shipped_ms), "<path class=best d='", line, "H", right,
                  "'/></svg>\n");
}

std::string table(const Entry& entry) {
    std::string rows = "<table><tr><th>Speed-up<th>ms<th>At<th>Candidate\n";
    for (const Candidate& candidate : entry.ranking()) {
        rows += concat("<tr><td>", fixed(candidate.score.speedup, 2), "&times;<td>",
                       fixed(candidate.score.ms, 3), "<td>", fixed(candidate.seconds, 0), "&nbsp;s<td>",
                       escaped(candidate.schedule.label()), "\n");
    }
    for (const auto& [schedule, score, seconds, plugin] : entry.candidates) {
        if (!score.fault.empty()) {
            rows += concat("<tr><td><td><td>", fixed(seconds, 0), "&nbsp;s<td>", escaped(schedule.label()),
                           "<br><small>", escaped(score.fault), "</small>\n");
        }
    }
    return rows + "</table>\n";
}

}  // namespace

std::string html_report(const Record& record) {
    std::string page(head);
    for (const Entry& entry : record.entries) {
        page += concat("<h2>", escaped(entry.name.empty() ? entry.target : entry.name), "</h2><p><code>",
                       escaped(entry.problem), "</code><br>",
                       escaped(concat(entry.target, " on ", entry.machine, ". ", entry.versions)), ".<p><b>",
                       fixed(entry.speedup, 2), "&times; the shipped kernel</b> in the final round, at best ",
                       fixed(entry.ms, 3), " ms against ", fixed(entry.shipped_ms, 3), " ms: <code>",
                       escaped(entry.schedule.label()), "</code><br>", entry.roofline_summary(), "\n",
                       chart(entry), table(entry));
    }
    return page;
}

}  // namespace saltern::lab
