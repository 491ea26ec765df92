/* Loopback clients for the servers that drop idle connections, in C and C++. Each client talks for
 * a while and falls silent, and checks that it was dropped, and not too soon. */
#ifndef TENURE_EXAMPLES_CLIENTS_H
#define TENURE_EXAMPLES_CLIENTS_H

#include "require.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

#define CLIENTS 8
#define IDLE_LIMIT (100 * MILLISECOND)

static inline struct sockaddr_in loopback(uint16_t port) {
    struct sockaddr_in address;
    memset(&address, 0, sizeof address);
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(port);
    return address;
}

typedef struct Client {
    pthread_t thread;
    uint16_t port;
    int messages;
} Client;

static inline void *run_client(void *argument) {
    const Client *client = (const Client *)argument;
    struct sockaddr_in server = loopback(client->port);
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    uint64_t last_heard = tn_now();
    REQUIRE(connect(connection, (struct sockaddr *)&server, sizeof server) == 0);

    /* An echo shows that the server heard the message. On a stalled machine it may rightly drop
     * a client that still has more to say. */
    char byte = '.';
    int echoes = 0;
    for (; echoes < client->messages; echoes++) {
        poll(NULL, 0, 25);
        uint64_t sent_at = tn_now();
        if (send(connection, &byte, 1, MSG_NOSIGNAL) != 1) break;
        if (recv(connection, &byte, 1, 0) != 1) break;
        last_heard = sent_at;
    }
    REQUIRE(recv(connection, &byte, 1, 0) <= 0);
    uint64_t silence = tn_now() - last_heard;
    REQUIRE(silence >= IDLE_LIMIT);
    printf("dropped after %d messages and %d ms of silence\n", echoes,
           (int)(silence / MILLISECOND));
    close(connection);
    return NULL;
}

static inline void start_clients(Client *clients, uint16_t port) {
    for (int i = 0; i < CLIENTS; i++) {
        clients[i].port = port;
        clients[i].messages = i;
        REQUIRE(pthread_create(&clients[i].thread, NULL, run_client, &clients[i]) == 0);
    }
}

static inline void join_clients(Client *clients) {
    for (int i = 0; i < CLIENTS; i++) REQUIRE(pthread_join(clients[i].thread, NULL) == 0);
}

#endif
