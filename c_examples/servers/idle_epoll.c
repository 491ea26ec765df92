/* An echo server on epoll that drops idle clients. The queue is one more descriptor to poll. */
#define _GNU_SOURCE
#include "clients.h"

#include <sys/epoll.h>

/* Epoll holds each connection's handle, so an event for one that has gone finds nothing. */
typedef struct Connection {
    int socket;
    tn_timer idle_timer;
} Connection;

static tn_class connection_class;
static tn_ref queue;
static int poller, closed;

static void close_connection(void *data) {
    close(((Connection *)data)->socket);
    closed++;
}

static void drop_idle(void *context, const tn_timer_event *event) {
    (void)context;
    tn_release(event->target);
}

static void watch(int descriptor, tn_ref about) {
    struct epoll_event interest = {.events = EPOLLIN, .data.u64 = about};
    REQUIRE(epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &interest) == 0);
}

static void accept_client(int listener) {
    int accepted = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (accepted < 0) return;
    tn_ref handle = tn_object_alloc(connection_class, sizeof(Connection));
    REQUIRE(handle);
    Connection *connection = tn_object_data(handle);
    connection->socket = accepted;
    /* The timer ends with its target, so a client that hangs up needs no cancel. */
    tn_timer_spec idle = {
        .size = sizeof idle, .delay = IDLE_LIMIT, .target = handle, .callback = drop_idle};
    connection->idle_timer = tn_timer_start(queue, &idle);
    REQUIRE(connection->idle_timer);
    watch(accepted, handle);
}

static void echo(tn_ref handle) {
    Connection *connection = tn_object_data(handle);
    char bytes[512];
    ssize_t length = recv(connection->socket, bytes, sizeof bytes, 0);
    if (length > 0 && send(connection->socket, bytes, (size_t)length, MSG_NOSIGNAL) == length) {
        tn_timer_restart(queue, connection->idle_timer, IDLE_LIMIT);
    } else {
        tn_release(handle);
    }
}

static int listen_on_loopback(uint16_t *port) {
    struct sockaddr_in address = loopback(0);
    socklen_t length = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    REQUIRE(bind(listener, (struct sockaddr *)&address, length) == 0);
    REQUIRE(listen(listener, CLIENTS) == 0);
    REQUIRE(getsockname(listener, (struct sockaddr *)&address, &length) == 0);
    *port = ntohs(address.sin_port);
    return listener;
}

int main(void) {
    alarm(TIME_LIMIT);
    connection_class = tn_class_create("Connection", 0, close_connection);
    queue = tn_timers_create_realtime();
    poller = epoll_create1(EPOLL_CLOEXEC);
    uint16_t port;
    int listener = listen_on_loopback(&port);
    watch(listener, TN_NULL);
    watch(tn_timers_fd(queue), queue);

    Client clients[CLIENTS];
    start_clients(clients, port);
    while (closed < CLIENTS) {
        struct epoll_event events[64];
        int count = epoll_wait(poller, events, 64, -1);
        for (int i = 0; i < count; i++) {
            tn_ref about = events[i].data.u64;
            if (about == TN_NULL) {
                accept_client(listener);
            } else if (about == queue) {
                tn_timers_advance_within(queue, tn_now(), 0, 5 * MILLISECOND);
            } else if (tn_is_alive(about)) {
                echo(about);
            }
        }
    }
    join_clients(clients);

    close(listener);
    close(poller);
    tn_release(queue);
    REQUIRE(tn_live_count() == 0 && tn_last_error() == TN_OK);
    return 0;
}
