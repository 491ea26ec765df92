// tenure against itself at ten times the load, and the longest pause while it grows.
// Each measurement has a process of its own, so that none finds memory that another has grown.

#include "timers/tenure.hpp"
#include "timers/trial.hpp"

namespace {

using timers::Plain;

constexpr size_t base_count = 1000000;
constexpr size_t large_count = 10000000;
constexpr size_t object_bytes = 32;

struct Row {
    const char *title;
    const char *unit;
};

// `figures(count)` returns one figure for each row.
template <class Figures>
void compare_sizes(bench::Table &table, const std::vector<Row> &rows, Figures figures) {
    constexpr size_t counts[] = {base_count, large_count};
    std::vector<std::vector<double>> samples[2];
    for (auto &by_row : samples) by_row.resize(rows.size());
    bench::interleave(3, 2, [&](size_t, size_t size) {
        const auto round = bench::in_child(rows.size(), [&] { return figures(counts[size]); });
        for (size_t row = 0; row < rows.size(); row++) samples[size][row].push_back(round[row]);
    });
    for (size_t row = 0; row < rows.size(); row++) {
        table.compare(rows[row].title, rows[row].unit, bench::median(samples[1][row]),
                      "at " + bench::with_commas(base_count), bench::median(samples[0][row]));
    }
}

const std::vector<Row> timer_rows = {
    {"one-shot, allocated", "bytes"},
    {"one-shot, resident", "bytes"},
    {"repeating, allocated", "bytes"},
    {"start, new queue", "ns"},
    {"start", "ns"},
    {"cancel", "ns"},
    {"restart", "ns"},
    {"expire", "ns"},
    {"tick mean, for each 1M timers", "us"},
};

std::vector<double> timer_figures(size_t count) {
    using namespace timers;
    const Inputs in(count, 1);
    const auto run = [&](auto workload, Age age = Age::any) {
        return measure(among<Plain>(workload), in, age, 1)[0].mean;
    };
    const auto resident = [](Plain &queue, const Inputs &inputs) {
        const double before = bench::resident_bytes();
        fill(queue, inputs.delays);
        return Sample{(bench::resident_bytes() - before) / double(inputs.count)};
    };
    return {
        run(one_shot_bytes) - Plain::embedded_bytes,
        run(resident),
        run(repeating_bytes) - Plain::embedded_bytes,
        run(start),
        run(start, Age::used),
        run(cancel),
        run(restart),
        run(expire),
        run(tick) / microsecond * base_count / double(count),
    };
}

const std::vector<Row> object_rows = {
    {"alloc, new table", "ns"},
    {"allocated, with the data", "bytes"},
    {"resident, with the data", "bytes"},
    {"retain + release, in order", "ns"},
    {"retain + release, random order", "ns"},
    {"autorelease + drain", "ns"},
    {"alloc", "ns"},
    {"last release, random order", "ns"},
};

std::vector<double> object_figures(size_t count) {
    static size_t destroyed;
    const tn_class cls = tn_class_create("Counted", 0, [](void *) { destroyed++; });
    const std::vector<uint32_t> order = bench::Rng(1).permutation(count);
    std::vector<tn_ref> objects(count), shuffled(count);
    std::vector<double> figures;
    const auto note = [&](double total) { figures.push_back(total / double(count)); };
    const auto allocate = [&] {
        note(bench::time_ns([&] {
            for (tn_ref &object : objects) object = tn_object_alloc(cls, object_bytes);
        }));
        for (size_t i = 0; i < count; i++) shuffled[i] = objects[order[i]];
    };

    const double heap = bench::heap_bytes(), resident = bench::resident_bytes();
    allocate();
    note(bench::heap_bytes() - heap);
    note(bench::resident_bytes() - resident);
    for (const auto *handles : {&objects, &shuffled}) {
        note(bench::time_ns([&] {
            for (tn_ref object : *handles) tn_release(tn_retain(object));
        }));
    }
    REQUIRE(destroyed == 0);
    note(bench::time_ns([&] {
        for (tn_ref object : objects) tn_autorelease(object);
        tn_pool_drain();
    }));
    allocate();
    note(bench::time_ns([&] {
        for (tn_ref object : shuffled) tn_release(object);
    }));
    REQUIRE(destroyed == 2 * count && tn_last_error() == TN_OK);
    return figures;
}

template <class Add>
std::vector<float> time_every_call(Add add) {
    std::vector<float> times(large_count);
    for (float &time : times) time = float(bench::time_ns(add));
    REQUIRE(tn_last_error() == TN_OK);
    return times;
}

std::vector<float> time_every_start() {
    const tn_ref queue = tn_timers_create(0);
    bench::Rng rng(1);
    const auto times = time_every_call([&] {
        const uint64_t delay = rng.between(timers::millisecond, timers::horizon);
        tn_timer_after(
            queue, delay, [](void *, const tn_timer_event *) {}, nullptr);
    });
    REQUIRE(tn_timers_count(queue) == large_count);
    return times;
}

std::vector<float> time_every_alloc() {
    const tn_class cls = tn_class_create("Plain", 0, nullptr);
    const auto times = time_every_call([&] { tn_object_alloc(cls, object_bytes); });
    REQUIRE(tn_live_count() == large_count);
    return times;
}

// A stall in the library comes at the same call in every run, and a preemption does not. So each
// call's quickest time over a few runs is the library's own.
template <class TimeEveryCall>
void report_longest(bench::Table &table, const std::string &call, TimeEveryCall time_all,
                    double limit_us) {
    std::vector<float> quickest = bench::in_child(large_count, time_all);
    float longest_seen = *std::max_element(quickest.begin(), quickest.end());
    for (int again = 0; again < 4; again++) {
        const std::vector<float> times = bench::in_child(large_count, time_all);
        for (size_t i = 0; i < large_count; i++) {
            quickest[i] = std::min(quickest[i], times[i]);
            longest_seen = std::max(longest_seen, times[i]);
        }
    }
    const auto longest = std::max_element(quickest.begin(), quickest.end());
    table.value(call + ", recurring", "us", *longest / 1e3, limit_us);
    table.value("  which is call number", "", double(longest - quickest.begin() + 1));
    table.value(call + ", with preemptions", "us", longest_seen / 1e3);
}

} // namespace

int main() {
    bench::Table table("scale");
    const std::string large = bench::with_commas(large_count);

    table.section("The longest single call while growing to " + large + ", over five runs");
    report_longest(table, "timer start", time_every_start, 1000);
    report_longest(table, "object alloc", time_every_alloc, 0);

    table.section(large + " timers");
    compare_sizes(table, timer_rows, timer_figures);

    table.section(large + " objects of " + std::to_string(object_bytes) + " bytes");
    compare_sizes(table, object_rows, object_figures);
}
