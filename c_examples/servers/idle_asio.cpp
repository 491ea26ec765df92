// An echo server on Boost.Asio that drops idle clients. Only the timer's type, and what it is
// constructed from, differ from a server written for steady_timer.
#include <tenure/asio.hpp>

#include "clients.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>

namespace net = boost::asio;
using boost::system::error_code;
using net::ip::tcp;

class Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(tcp::socket socket, tenure::asio::queue &timers)
        : socket_(std::move(socket)), idle_(timers) {}

    void read() {
        const auto self = shared_from_this();
        idle_.expires_after(std::chrono::nanoseconds(IDLE_LIMIT));
        // Success means that nothing has moved the expiry, so there is no need to check it again.
        idle_.async_wait([self](error_code error) {
            if (!error) self->socket_.close();
        });
        socket_.async_read_some(net::buffer(bytes_), [self](error_code error, size_t length) {
            error ? self->finish() : self->write(length);
        });
    }

private:
    void write(size_t length) {
        const auto self = shared_from_this();
        net::async_write(socket_, net::buffer(bytes_, length), [self](error_code error, size_t) {
            error ? self->finish() : self->read();
        });
    }

    void finish() { idle_.cancel(); }

    tcp::socket socket_;
    tenure::asio::timer idle_;
    char bytes_[512];
};

static void accept_clients(tcp::acceptor &acceptor, tenure::asio::queue &timers, int count) {
    acceptor.async_accept([&acceptor, &timers, count](error_code error, tcp::socket socket) {
        REQUIRE(!error);
        std::make_shared<Connection>(std::move(socket), timers)->read();
        if (count > 1) accept_clients(acceptor, timers, count - 1);
    });
}

int main() {
    alarm(TIME_LIMIT);
    net::io_context io;
    tenure::asio::queue timers(io);
    tcp::acceptor acceptor(io, tcp::endpoint(net::ip::address_v4::loopback(), 0));
    accept_clients(acceptor, timers, CLIENTS);

    Client clients[CLIENTS];
    start_clients(clients, acceptor.local_endpoint().port());
    io.run();
    join_clients(clients);
    REQUIRE(tn_timers_count(timers.get()) == 0 && tn_last_error() == TN_OK);
}
