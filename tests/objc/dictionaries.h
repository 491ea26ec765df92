// TNDictionary.
#import "arrays.h"

static TNDictionary *actorsByLetter(const char *letters) {
    TNDictionary *dictionary = [TNDictionary dictionary];
    for (; *letters; letters++)
        POOLED([dictionary setObject:[Actor actor:*letters]
                              forKey:[NSString stringWithFormat:@"%c", *letters]]);
    return dictionary;
}

TEST(a_dictionary_copies_its_keys_and_keeps_their_order) {
    TNDictionary *dictionary = actorsByLetter("zb");
    NSMutableString *key = [NSMutableString stringWithString:@"m"];
    [dictionary setObject:@"text" forKey:key];
    [key setString:@"changed"];
    [dictionary setObject:key forKeyedSubscript:[NSNumber numberWithInt:7]];
    POOLED([dictionary setObject:[dictionary objectForKey:@"b"] forKey:@"b"]);
    [dictionary addEntriesFromDictionary:[NSDictionary dictionaryWithObject:@"new" forKey:@"z"]];
    CHECK(happened("Z") && [dictionary count] == 4 && ![dictionary objectForKey:key]);
    CHECK([[[dictionary allKeys] componentsJoinedByString:@""] isEqual:@"zbm7"]);
    POOLED(CHECK([[dictionary allValues] lastObject] == key));
    CHECK([dictionary objectForKeyedSubscript:[NSNumber numberWithInt:7]] == key);

    id nothing = nil;
    CHECK_RAISES(NSInvalidArgumentException, [dictionary setObject:nothing forKey:@"k"]);
    CHECK_RAISES(NSInvalidArgumentException, [dictionary setObject:key forKey:nothing]);
    [dictionary setObject:nil forKeyedSubscript:@"b"];
    [dictionary removeObjectForKey:@"absent"];
    CHECK(happened("B") && [dictionary count] == 3 && ![dictionary objectForKey:nothing]);
    TNDictionary *copy = [[dictionary copy] autorelease];
    [dictionary removeAllObjects];
    CHECK([dictionary count] == 0 && ![dictionary objectForKey:@"m"]);
    CHECK([[[copy allKeys] componentsJoinedByString:@""] isEqual:@"zm7"]);
}

TEST(a_loop_over_keys_survives_edits) {
    TNDictionary *dictionary = actorsByLetter("abcd");
    for (NSString *key in dictionary) {
        [dictionary removeObjectForKey:key];
        [dictionary removeObjectForKey:@"b"];
        [dictionary setObject:@"replaced" forKey:@"c"];
        [dictionary setObject:@"added" forKey:@"e"];
        note((char)[key characterAtIndex:0]);
    }
    CHECK(happened("adABDC") && [dictionary count] == 2);
}

// Puts something under its own key as it goes.
@interface Phoenix : Actor {
@public
    TNDictionary *home;
}
@end

@implementation Phoenix
- (void)dealloc {
    [home setObject:@"ashes" forKey:@"nest"];
    [super dealloc];
}
@end

TEST(a_value_may_edit_the_dictionary_from_its_dealloc) {
    TNDictionary *dictionary = [TNDictionary dictionary];
    for (int clears = 0; clears < 2; clears++) {
        Phoenix *phoenix = [Phoenix newWithLetter:'p'];
        phoenix->home = dictionary;
        [dictionary setObject:phoenix forKey:@"nest"];
        [phoenix release];
        clears ? [dictionary removeAllObjects] : [dictionary removeObjectForKey:@"nest"];
        CHECK(happened("P") && [dictionary count] == 1);
        CHECK([[dictionary objectForKey:@"nest"] isEqual:@"ashes"]);
    }
}

#if defined(__BLOCKS__)
TEST(a_dictionary_takes_a_block) {
    TNDictionary *dictionary = actorsByLetter("abc");
    [dictionary enumerateKeysAndObjectsUsingBlock:^(id key, id actor, BOOL *stop) {
      [dictionary removeObjectForKey:key];
      [actor act];
      *stop = [key isEqual:@"b"];
    }];
    CHECK(happened("abAB"));
}
#endif

static void runDictionaryTests(void) {
    RUN(a_dictionary_copies_its_keys_and_keeps_their_order);
    RUN(a_loop_over_keys_survives_edits);
    RUN(a_value_may_edit_the_dictionary_from_its_dealloc);
#if defined(__BLOCKS__)
    RUN(a_dictionary_takes_a_block);
#endif
}
