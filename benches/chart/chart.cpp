// Draws the timer benchmark's results at a million timers.  Usage: chart timers.tsv > chart.svg

#include "../harness.hpp"

#include <fstream>
#include <map>
#include <sstream>

namespace {

const std::string section = "1,000,000 timers";

struct Contender {
    std::string name;
    const char *label;
    const char *role;
};

const std::vector<Contender> contenders = {
    {"owned-lambda", "tenure, owned lambda", "ours"},
    {"plain", "tenure, plain C", "ours"},
    {"wheel", "intrusive wheel", "peer"},
    {"libev", "libev", "peer"},
    {"Asio", "Asio, tuned", "peer"},
};

struct Panel {
    const char *workload;
    const char *title;
    const char *unit;
};

const std::vector<Panel> panels = {
    {"start", "Start", "ns a timer"},     {"cancel", "Cancel", "ns a timer"},
    {"restart", "Restart", "ns a timer"}, {"expire", "Expire", "ns a timer"},
    {"tick mean", "Mean tick", "µs"},     {"tick worst", "Worst tick", "µs"},
};

constexpr int columns = 3;
constexpr int margin = 24, heading_height = 84;
constexpr int panel_width = 350, panel_height = 156;
constexpr int label_width = 156, longest_bar = 124, row_height = 21, bar_height = 14;

// The chart has its own background, so it stays readable where the page's theme is not the
// system's.
const char *const style = R"(<style>
text { font: 13px system-ui, "Segoe UI", Helvetica, Arial, sans-serif; fill: #59636e }
.card { fill: #ffffff; stroke: #d1d9e0 }
.heading { font-size: 19px }
.title { font-size: 15px }
.heading, .title, text.ours { font-weight: 600; fill: #1f2328 }
rect.peer { fill: #b4bdc7 }
rect.ours { fill: #0969da }
@media (prefers-color-scheme: dark) {
  text { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d }
  .heading, .title, text.ours { fill: #f0f6fc }
  rect.peer { fill: #4d5661 }
  rect.ours { fill: #4493f8 }
}
</style>)";

// By workload, then by contender.
using Figures = std::map<std::string, std::map<std::string, double>>;

Figures read(const char *path) {
    enum { section_column, workload, unit, ours, peer, theirs };
    Figures figures;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::vector<std::string> cells;
        std::istringstream stream(line);
        for (std::string cell; std::getline(stream, cell, '\t');) cells.push_back(cell);
        if (cells.size() <= theirs || cells[section_column] != section) continue;
        const size_t colon = cells[workload].find(": ");
        if (colon == std::string::npos) continue;
        auto &row = figures[cells[workload].substr(colon + 2)];
        row[cells[workload].substr(0, colon)] = std::atof(cells[ours].c_str());
        row[cells[peer]] = std::atof(cells[theirs].c_str());
    }
    return figures;
}

void draw_panel(const Panel &panel, const std::map<std::string, double> &times, int x, int y) {
    std::printf("<g transform='translate(%d %d)'>\n", x, y);
    std::printf("<text y='12'><tspan class='title'>%s</tspan><tspan dx='8'>%s</tspan></text>\n",
                panel.title, panel.unit);
    double slowest = 0;
    for (const Contender &each : contenders) slowest = std::max(slowest, times.at(each.name));
    int top = 26;
    for (const auto &[name, label, role] : contenders) {
        const double width = std::max(1.0, longest_bar * times.at(name) / slowest);
        const int baseline = top + bar_height - 2;
        std::printf("<text class='%s' y='%d'>%s</text>", role, baseline, label);
        std::printf("<rect class='%s' x='%d' y='%d' width='%.1f' height='%d' rx='2'/>", role,
                    label_width, top, width, bar_height);
        std::printf("<text class='%s' x='%.1f' y='%d'>%s</text>\n", role, label_width + width + 6,
                    baseline, bench::figure(times.at(name)).c_str());
        top += row_height;
    }
    std::puts("</g>");
}

void draw(const Figures &figures) {
    const int width = margin + columns * panel_width;
    const int height = heading_height + int(panels.size() + columns - 1) / columns * panel_height;
    std::printf("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                "viewBox='0 0 %d %d' role='img'>\n",
                width, height, width, height);
    std::printf("<title>Time taken by tenure and its peers with %s</title>\n%s\n", section.c_str(),
                style);
    std::printf("<rect class='card' x='0.5' y='0.5' width='%d' height='%d' rx='8'/>\n", width - 1,
                height - 1);
    std::printf("<text class='heading' x='%d' y='38'>%s in one queue</text>\n", margin,
                section.c_str());
    std::printf("<text x='%d' y='59'>Shorter is better. Each panel has its own linear scale."
                "</text>\n",
                margin);
    for (int i = 0; i < int(panels.size()); i++) {
        draw_panel(panels[i], figures.at(panels[i].workload), margin + i % columns * panel_width,
                   heading_height + i / columns * panel_height);
    }
    std::puts("</svg>");
}

} // namespace

int main(int argc, char **argv) {
    if (argc != 2) {
        std::fputs("Usage: chart timers.tsv > chart.svg\n", stderr);
        return 2;
    }
    Figures figures = read(argv[1]);
    for (const Panel &panel : panels) {
        for (const auto &[name, label, role] : contenders) {
            if (figures[panel.workload][name] > 0) continue;
            std::fprintf(stderr, "%s has no '%s' for %s at %s; run `make bench/timers` in full\n",
                         argv[1], panel.workload, name.c_str(), section.c_str());
            return 1;
        }
    }
    draw(figures);
}
