// What tracking costs, and how long a report on a million live objects takes.

#include "memory.hpp"

#include <execinfo.h>
#include <tenure/object.hpp>

namespace {

constexpr size_t million = 1000000;
constexpr int depth = 20;

struct Node : tenure::Object {
    Node *next = nullptr;
    void list_held(const tenure::Lister &list) const override { list(next); }
};

void ignore(void *, const char *text) { bench::keep(text); }

// Unwinding is most of the cost, so the work runs under as many frames as are recorded.
template <class Work>
__attribute__((noinline)) double under_frames(int frames, Work &&work) {
    const double result = frames ? under_frames(frames - 1, work) : work();
    bench::keep(result);
    return result;
}

template <class Work>
std::function<double()> ns_each(const char *tracking, Work work) {
    return [=] {
        constexpr int repeats = 20000;
        REQUIRE(tn_track(tracking) == TN_OK);
        // In any long session the quarantine is full, so that each death frees a cold zombie.
        for (int i = 0; i < 70000; i++) (new Node)->release();
        const auto timed = [&] {
            const uint64_t start = bench::now_ns(CLOCK_THREAD_CPUTIME_ID);
            for (int i = 0; i < repeats; i++) work();
            return double(bench::now_ns(CLOCK_THREAD_CPUTIME_ID) - start);
        };
        return under_frames(depth, timed) / repeats;
    };
}

// What a tracker that is built on the C library pays for each event, before it records anything.
void call_backtrace() {
    void *frames[depth];
    REQUIRE(backtrace(frames, depth) == depth);
}

void tracking_costs(bench::Table &table) {
    table.section("The cost of tracking a C++ object");
    Node kept;
    const auto count = [&] {
        kept.retain();
        kept.release();
    };
    const auto create = [] { (new Node)->release(); };
    const auto row = [&](const char *name, const std::function<double()> &ours, int backtraces,
                         double target) {
        const auto peer = ns_each("0", [=] {
            for (int i = 0; i < backtraces; i++) call_backtrace();
        });
        const auto ns = bench::medians(5, {ours, peer});
        table.compare(name, "ns", ns[0], std::to_string(backtraces) + " x backtrace(3)", ns[1],
                      target);
    };
    const auto alone = [&](const char *name, const std::function<double()> &ours) {
        table.value(name, "ns", bench::medians(5, {ours})[0]);
    };
    alone("retain and release, off", ns_each("0", count));
    alone("create and destroy, off", ns_each("0", create));
    alone("retain and release, another type", ns_each("Other", count));
    row("create and destroy, another type", ns_each("Other", create), 1, 6.5);
    row("retain and release, on", ns_each("1", count), 2, 5);
    row("create and destroy, on", ns_each("1", create), 2, 0);
}

// Returns the bytes that each object took.
double reports(bench::Table &table, const std::string &title, const char *tracking) {
    table.section("Reports on 1,000,000 C++ objects in one cycle, " + title);
    REQUIRE(tn_track("0") == TN_OK && tn_track(tracking) == TN_OK);
    std::vector<Node *> nodes(million);
    const double empty = bench::heap_bytes();
    for (Node *&node : nodes) node = new Node;
    const double bytes = (bench::heap_bytes() - empty) / million;
    for (size_t i = 0; i < million; i++) nodes[i]->next = nodes[(i + 1) % million];

    const auto row = [&](const char *name, const std::function<bool()> &report) {
        const auto once = [&] { return bench::time_ns([&] { REQUIRE(report()); }); };
        table.value(name, "ms", bench::medians(3, {once})[0] / 1e6, 1000);
    };
    size_t found = 0;
    row("mark", [] { return tn_release(tn_live_mark()) == TN_OK; });
    row("table", [] { return tn_report_live(TN_NULL, ignore, nullptr) == TN_OK; });
    row("leaks",
        [&] { return !tn_report_leaks(TN_NULL, ignore, nullptr, &found) && found == million; });
    row("cycles",
        [&] { return !tn_report_cycles(TN_NULL, ignore, nullptr, &found) && found == 1; });
    row("graph", [] { return tn_report_graph(TN_NULL, ignore, nullptr) == TN_OK; });

    tn_track("0");
    for (Node *node : nodes) node->release();
    return bytes;
}

} // namespace

// With the argument `tracking`, it leaves out the reports.
int main(int argc, char **argv) {
    bench::Table table("diagnostics");
    tracking_costs(table);
    if (argc > 1 && std::string(argv[1]) == "tracking") return 0;
    reports(table, "untracked", "0");
    // The handle table has grown by now, so the object itself is all there is to take off.
    const double tracked = reports(table, "tracked", "1");
    table.value("history of each new object", "bytes", tracked - sizeof(Node));
}
