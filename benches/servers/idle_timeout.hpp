// The idle-timeout pattern: each message moves its connection's 5 min timer and waits again, and
// the old wait's handler runs with operation_aborted. The loop is polled after every 64 messages.
// Two threads take half of the messages each, and both poll the one io_context.
//
// In a round every connection gets one message. The clock skips 200 s between rounds, so old
// deadlines pass and whatever the queue put off is paid for inside the timing.
#pragma once

#include "common.hpp"

#include <thread>

namespace servers {

// A timer and a context as Asio's tutorial makes them.
template <class Steady>
struct PlainLoop {
    using Timer = Steady;
    Timer make_timer() { return Timer(io); }

    boost::asio::io_context io;
};

// A strand for each connection, as servers with several threads usually have.
template <class Steady>
struct StrandLoop {
    using Timer = Steady;
    Timer make_timer() { return Timer(boost::asio::make_strand(io)); }

    boost::asio::io_context io;
};

// The drop-in in the setting that suits Asio's timer best, that of SteadyLoop.
struct TunedLoop {
    using Timer =
        tenure::asio::steady_timer::rebind_executor<boost::asio::io_context::executor_type>::other;
    Timer make_timer() { return Timer(io); }

    boost::asio::io_context io{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};
};

template <class Loop>
class IdleServer {
public:
    explicit IdleServer(size_t count) {
        connections_.reserve(count);
        while (connections_.size() < count) connections_.push_back({loop_.make_timer(), 0});
    }

    // Returns the CPU time of all threads for each message.
    double round(const std::vector<uint32_t> &order, size_t threads) {
        const uint64_t start = bench::now_ns(CLOCK_PROCESS_CPUTIME_ID);
        const size_t share = order.size() / threads;
        std::vector<std::thread> others;
        for (size_t i = 1; i < threads; i++) {
            others.emplace_back([&, i] { receive(&order[i * share], share); });
        }
        receive(order.data(), share);
        for (std::thread &each : others) each.join();
        loop_.io.poll();
        const double time = double(bench::now_ns(CLOCK_PROCESS_CPUTIME_ID) - start);
        for (const Connection &each : connections_) REQUIRE(each.aborts == rounds_);
        rounds_++;
        return time / double(order.size());
    }

private:
    struct Connection {
        typename Loop::Timer timer;
        size_t aborts;
    };

    void receive(const uint32_t *senders, size_t count) {
        for (size_t i = 0; i < count;) {
            Connection *connection = &connections_[senders[i]];
            connection->timer.expires_after(std::chrono::minutes(5));
            connection->timer.async_wait([connection](boost::system::error_code error) {
                REQUIRE(error == boost::asio::error::operation_aborted);
                connection->aborts++;
            });
            if (++i % 64 == 0) loop_.io.poll();
        }
    }

    Loop loop_;
    std::vector<Connection> connections_;
    size_t rounds_ = 0;
};

struct IdleWorkload {
    size_t connections;
    // Connections speak in a new random order in each round or, like heartbeats, in the same one.
    bool is_regular;
    size_t threads;
};

template <class Ours, class Theirs>
void compare_idle_timeout(bench::Table &table, IdleWorkload workload, double target) {
    constexpr size_t WARM_UP = 2;
    const size_t count = workload.connections, rounds = count > 1000 ? 3 : 501;
    IdleServer<Ours> ours(count);
    IdleServer<Theirs> theirs(count);
    bench::Rng random(3);
    std::vector<double> times[2];
    std::vector<uint32_t> order;
    size_t turns = 0;
    bench::interleave(WARM_UP + rounds, 2, [&](size_t round, size_t side) {
        if (turns++ % 2 == 0) {
            if (order.empty() || !workload.is_regular) order = random.permutation(count);
            skipped_seconds += 200;
        }
        const double time =
            side == 0 ? ours.round(order, workload.threads) : theirs.round(order, workload.threads);
        if (round >= WARM_UP) times[side].push_back(time);
    });
    const std::string name = bench::with_commas(count) +
                             (workload.is_regular ? ", heartbeats" : ", random order") +
                             (workload.threads > 1 ? ", 2 threads" : "");
    table.compare(name, "ns", bench::median(times[0]), "steady_timer", bench::median(times[1]),
                  target);
}

inline void measure_idle_timeout(bench::Table &table) {
    using Ours = tenure::asio::steady_timer;
    using Theirs = boost::asio::steady_timer;
    constexpr IdleWorkload few{1000, false, 1}, many{1000000, false, 1};
    constexpr IdleWorkload heartbeats{1000000, true, 1}, shared{1000000, false, 2};

    table.section("Idle timeouts on tenure::asio::steady_timer: CPU time for each message");
    compare_idle_timeout<PlainLoop<Ours>, PlainLoop<Theirs>>(table, few, 1);
    for (const IdleWorkload &workload : {many, heartbeats, shared}) {
        compare_idle_timeout<PlainLoop<Ours>, PlainLoop<Theirs>>(table, workload, 2);
    }

    table.section("The same, with a strand for each connection");
    for (const IdleWorkload &workload : {few, shared}) {
        compare_idle_timeout<StrandLoop<Ours>, StrandLoop<Theirs>>(table, workload, 0);
    }

    table.section("The same, with no locks in Asio and a concrete executor");
    compare_idle_timeout<TunedLoop, SteadyLoop>(table, few, 1);
    compare_idle_timeout<TunedLoop, SteadyLoop>(table, many, 2);

    table.section("The same, on tenure::asio::timer");
    compare_idle_timeout<TenureLoop, SteadyLoop>(table, few, 0);
    compare_idle_timeout<TenureLoop, SteadyLoop>(table, many, 2);
    compare_idle_timeout<TenureLoop, SteadyLoop>(table, heartbeats, 2);
    skipped_seconds = 0;
}

} // namespace servers
