// TNArray: Cocoa's methods, and for ... in.
#import "support.h"

// The array has the only reference to each actor.
static TNArray *actors(const char *letters) {
    TNArray *array = [TNArray array];
    for (; *letters; letters++) POOLED([array addObject:[Actor actor:*letters]]);
    return array;
}

// In a pool, since a wrapper that is built with ARC autoreleases what it returns.
static Actor *firstOf(TNArray *array) {
    Actor *first = nil;
    POOLED(first = [array firstObject]);
    return first;
}

static bool spells(TNArray *array, NSString *expected) {
    return [[[array allObjects] componentsJoinedByString:@""] isEqual:expected];
}

static NSString *copyOf(NSString *text) { return [NSMutableString stringWithString:text]; }

TEST(an_array_has_cocoas_methods) {
    NSString *a = copyOf(@"a");
    TNArray *array = [TNArray arrayWithArray:[NSArray arrayWithObjects:a, @"b", nil]];
    [array addObject:copyOf(@"a")];
    [array insertObject:@"c" atIndex:0];
    [array setObject:a atIndexedSubscript:4];
    [array setObject:@"d" atIndexedSubscript:2];
    CHECK([array count] == 5 && spells(array, @"cadaa") && [array objectAtIndexedSubscript:1] == a);
    CHECK([array indexOfObject:@"a"] == 1 && [array indexOfObjectIdenticalTo:a] == 1);
    CHECK([array indexOfObjectIdenticalTo:copyOf(@"a")] == NSNotFound);
    CHECK(![array containsObject:@"b"] && [[array description] length] > 0);
    [array removeObjectIdenticalTo:a];
    [array addObject:a];
    [array exchangeObjectAtIndex:0 withObjectAtIndex:1];
    CHECK(spells(array, @"dcaa") && [array lastObject] == a && [[array firstObject] isEqual:@"d"]);
    [array sortUsingSelector:@selector(compare:)];
    CHECK(spells(array, @"aacd") && [array objectAtIndex:1] == a);
    TNArray *copy = [[array copy] autorelease];
    [array removeObject:[array firstObject]];
    [array removeLastObject];
    CHECK(spells(array, @"c") && spells(copy, @"aacd"));
    [array removeObjectAtIndex:0];
    [array removeLastObject];
    CHECK(![array firstObject] && ![array lastObject]);
#if defined(__clang__) && !defined(__GNU_LIBOBJC__)
    array[0] = a;
    CHECK(array[0] == a);
#endif
}

TEST(an_array_retains_once_and_releases_at_once) {
    TNArray *array = actors("abcd");
    Actor *a = firstOf(array);
    CHECK([a retainCount] == 1);
    [array replaceObjectAtIndex:0 withObject:a];
    [array replaceObjectAtIndex:1 withObject:a];
    [array removeObject:a];
    CHECK(happened("BA"));
    [array removeAllObjects];
    CHECK(happened("CD") && [array count] == 0);
}

TEST(objects_are_found_by_identity_as_thousands_come_and_go) {
    enum { Count = 3000 };
    NSMutableArray *all = [NSMutableArray array];
    for (int i = 0; i < Count; i++) [all addObject:[[NSObject new] autorelease]];
    TNArray *array = [TNArray arrayWithArray:all];
    for (NSUInteger left = Count; left > 0; left--) {
        const NSUInteger index = left * 7919 % Count % left;
        id object = [all objectAtIndex:index];
        CHECK([array indexOfObjectIdenticalTo:object] == index);
        [array removeObjectAtIndex:index];
        CHECK(![array markObject:object]);
        [all removeObjectAtIndex:index];
    }
}

TEST(an_array_raises_for_bad_input) {
    TNArray *array = actors("a");
    id nothing = nil;
    SEL noSelector = NULL;
    CHECK_RAISES(NSRangeException, [array objectAtIndex:1]);
    CHECK_RAISES(NSRangeException, [array insertObject:@"x" atIndex:2]);
    CHECK_RAISES(NSRangeException, [array removeObjectAtIndex:NSNotFound]);
    CHECK_RAISES(NSRangeException, [array markObjectAtIndex:1]);
    CHECK_RAISES(NSInvalidArgumentException, [array addObject:nothing]);
    CHECK_RAISES(NSInvalidArgumentException, [array makeObjectsPerformSelector:noSelector]);
    [array removeObject:nothing];
    CHECK([array count] == 1 && ![array markObject:nothing] && ![array containsObject:nothing]);
}

TEST(a_loop_survives_edits) {
    TNArray *array = actors("abcd");
    for (Actor *actor in array) {
        if (actor->letter == 'a') {
            [array removeObject:actor];
            [array removeObjectAtIndex:0];
            POOLED([array insertObject:[Actor actor:'e'] atIndex:0]);
            [array exchangeObjectAtIndex:1 withObjectAtIndex:2];
            for (Actor *inner in array) [inner act];
        }
        [actor act];
    }
    CHECK(happened("edcacdAB"));

    TNArray *dropped = nil;
    POOLED(dropped = [actors("xy") retain]);
    for (Actor *actor in dropped) {
        if (actor->letter == 'x') [dropped release];
        [actor act];
    }
    CHECK(happened("xyXY"));
}

static Actor *firstByLoop(TNArray *array) {
    for (Actor *actor in array) return actor;
    return nil;
}

TEST(a_loop_that_is_left_ends_with_its_pool_or_its_successor) {
    TNArray *array = actors("abc");
    POOLED({
        Actor *first;
        while ((first = firstByLoop(array)) && first->letter != 'c') {
            note('-');
            [array removeObject:first];
        }
        CHECK(happened("-A-B"));
        [array removeAllObjects];
        CHECK(happened(""));
    });
    CHECK(happened("C"));
}

static void drainUnderLoop(TNArray *array) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    for (Actor *actor in array) {
        [actor act];
        [pool drain];
        pool = nil;
    }
}

TEST(a_loop_that_drains_its_own_pool_raises) {
    CHECK_RAISES(NSGenericException, drainUnderLoop(actors("ab")));
    CHECK(happened("a"));
}

#if defined(__BLOCKS__)
TEST(an_array_takes_blocks) {
    TNArray *array = actors("bca");
    [array sortUsingComparator:^(id first, id second) {
      return ((Actor *)first)->letter < ((Actor *)second)->letter ? NSOrderedAscending
                                                                  : NSOrderedDescending;
    }];
    [array enumerateObjectsUsingBlock:^(id actor, NSUInteger turn, BOOL *stop) {
      [array removeObject:actor];
      [actor act];
      *stop = turn == 1;
    }];
    CHECK(happened("abAB"));
}
#endif

static void runArrayTests(void) {
    RUN(an_array_has_cocoas_methods);
    RUN(an_array_retains_once_and_releases_at_once);
    RUN(objects_are_found_by_identity_as_thousands_come_and_go);
    RUN(an_array_raises_for_bad_input);
    RUN(a_loop_survives_edits);
    RUN(a_loop_that_is_left_ends_with_its_pool_or_its_successor);
    RUN(a_loop_that_drains_its_own_pool_raises);
#if defined(__BLOCKS__)
    RUN(an_array_takes_blocks);
#endif
}
