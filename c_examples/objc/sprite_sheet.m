// A sprite sheet asks each child whether it is dirty, and updates those that are. Subclasses
// override both methods, and each child gets its own.
#import <TenureKit.h>

static int quadsWritten;

@interface Sprite : NSObject {
    BOOL _hasMoved;
}
- (void)move;
- (BOOL)isDirty;
- (void)updateQuad;
@end

@implementation Sprite

- (void)move {
    _hasMoved = YES;
}

- (BOOL)isDirty {
    return _hasMoved;
}

- (void)updateQuad {
    _hasMoved = NO;
    quadsWritten++;
}

@end

// Flickers in every frame, and has a glow to draw as well.
@interface Torch : Sprite
@end

@implementation Torch

- (BOOL)isDirty {
    return YES;
}

- (void)updateQuad {
    [super updateQuad];
    quadsWritten++;
}

@end

// Burns for two frames, and then takes itself off the sheet in the middle of the pass.
@interface Spark : Sprite {
@public
    TNArray *sheet;
    int age;
}
@end

@implementation Spark

- (BOOL)isDirty {
    return age < 2;
}

- (void)updateQuad {
    [super updateQuad];
    if (++age == 2) [sheet removeObjectIdenticalTo:self];
}

@end

static int reportFrame(const char *name, TNArray *sheet) {
    const int written = quadsWritten;
    printf("%s: %d quads for %d sprites\n", name, written, (int)[sheet count]);
    quadsWritten = 0;
    return written;
}

int main(void) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    TNArray *sheet = [TNArray array];
    Sprite *hero = [[Sprite new] autorelease];
    Spark *spark = [[Spark new] autorelease];
    spark->sheet = sheet;
    [sheet addObject:hero];
    [sheet addObject:spark];
    [sheet addObject:[[Torch new] autorelease]];
    [sheet addObject:[[Sprite new] autorelease]];

    [hero move];
    [sheet makeObjectsPerformSelector:@selector(updateQuad) ifSelector:@selector(isDirty)];
    BOOL isRight = reportFrame("in order", sheet) == 4;

    // Faster where classes are mixed and the order does not matter.
    [sheet makeObjectsPerformSelectorInAnyOrder:@selector(updateQuad)
                                     ifSelector:@selector(isDirty)];
    isRight &= reportFrame("class by class", sheet) == 3 && [sheet count] == 3;

    // Where few sprites change, mark those and ask none.
    [hero move];
    [sheet markObject:hero];
    [sheet makeMarkedObjectsPerformSelector:@selector(updateQuad)];
    isRight &= reportFrame("marked", sheet) == 1;

    [pool drain];
    return isRight ? 0 : 1;
}
