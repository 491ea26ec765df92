// The table from objects to their handles. Only TNObject.m imports it, and has its lock. Not API.
//
// Marking looks a value up, and an NSMapTable takes four cache misses for that where this takes
// one. It is probed linearly, and is between an eighth and a half full unless it is small.
#import "TNPrivate.h"
#include <stdlib.h>

typedef struct {
    const void *value;
    tn_ref handle;
} Listing;

enum { SmallestList = 16 };

static Listing *listings;
static size_t listSize, listCount;

static size_t firstIndexFor(const void *value) {
    return (size_t)((uint64_t)(uintptr_t)value * 0x9e3779b97f4a7c15 >> 32) & (listSize - 1);
}

// The value's listing, or else the empty one where it would go.
static Listing *listingFor(const void *value) {
    size_t index = firstIndexFor(value);
    while (listings[index].value && listings[index].value != value)
        index = (index + 1) & (listSize - 1);
    return &listings[index];
}

static tn_ref listedHandle(const void *value) {
    return listings ? listingFor(value)->handle : TN_NULL;
}

static BOOL resizeList(size_t size) {
    Listing *const old = listings, *const fresh = calloc(size, sizeof *fresh);
    size_t left = listSize;
    if (!fresh) return NO;
    listings = fresh;
    listSize = size;
    while (left-- > 0)
        if (old[left].value) *listingFor(old[left].value) = old[left];
    free(old);
    return YES;
}

static BOOL listValue(const void *value, tn_ref handle) {
    if (2 * listCount >= listSize && !resizeList(MAX(2 * listSize, SmallestList))) return NO;
    Listing *listing = listingFor(value);
    listCount += !listing->value;
    *listing = (Listing){value, handle};
    return YES;
}

// The listings that follow are put back, since a search for them would stop at the gap.
static void unlistValue(const void *value) {
    size_t index = (size_t)(listingFor(value) - listings);
    do {
        const Listing taken = listings[index];
        listings[index] = (Listing){NULL, TN_NULL};
        if (taken.value != value) *listingFor(taken.value) = taken;
        index = (index + 1) & (listSize - 1);
    } while (listings[index].value);
    if (--listCount < listSize / 8 && listSize > SmallestList) resizeList(listSize / 2);
}
