/* The examples check themselves, and end at the first thing that goes wrong. */
#ifndef TENURE_EXAMPLES_REQUIRE_H
#define TENURE_EXAMPLES_REQUIRE_H

#include <stdio.h>
#include <stdlib.h>
#include <tenure.h>
#include <unistd.h>

#define MILLISECOND UINT64_C(1000000)

/* For alarm(): an example that hangs is killed after this many seconds. */
#define TIME_LIMIT 120

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), abort()))

#endif
