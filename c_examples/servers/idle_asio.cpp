// An echo server on Boost.Asio that drops idle clients. Only the namespace of the timer's type
// differs from a server written for Asio's steady_timer. Two threads run it, with a strand for each
// connection.
#include <tenure/asio.hpp>

#include "clients.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <thread>

namespace net = boost::asio;
using boost::system::error_code;
using net::ip::tcp;

class Connection : public std::enable_shared_from_this<Connection> {
public:
    explicit Connection(tcp::socket socket)
        : socket_(std::move(socket)), idle_(socket_.get_executor()) {}

    void start() {
        const auto self = shared_from_this();
        net::dispatch(socket_.get_executor(), [self] { self->read(); });
    }

private:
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

    void write(size_t length) {
        const auto self = shared_from_this();
        net::async_write(socket_, net::buffer(bytes_, length), [self](error_code error, size_t) {
            error ? self->finish() : self->read();
        });
    }

    void finish() { idle_.cancel(); }

    tcp::socket socket_;
    tenure::asio::steady_timer idle_;
    char bytes_[512];
};

static void accept_clients(tcp::acceptor &acceptor, int count) {
    const auto accepted = [&acceptor, count](error_code error, tcp::socket socket) {
        REQUIRE(!error);
        std::make_shared<Connection>(std::move(socket))->start();
        if (count > 1) accept_clients(acceptor, count - 1);
    };
    acceptor.async_accept(net::make_strand(acceptor.get_executor()), accepted);
}

int main() {
    alarm(TIME_LIMIT);
    net::io_context io;
    tcp::acceptor acceptor(io, tcp::endpoint(net::ip::address_v4::loopback(), 0));
    accept_clients(acceptor, CLIENTS);

    Client clients[CLIENTS];
    start_clients(clients, acceptor.local_endpoint().port());
    std::thread second([&io] { io.run(); });
    io.run();
    second.join();
    join_clients(clients);
    REQUIRE(tn_last_error() == TN_OK);
}
