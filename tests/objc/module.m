// The module map covers the API, as ARC code sees it.
@import TenureKit;

TNTimer *startTimer(TNTimerQueue *queue, NSError **error) {
    return [queue scheduleTimerWithTimeInterval:1
                                        repeats:YES
                                          error:error
                                     usingBlock:^(TNTimer *timer) {
                                       timer.paused = queue.timerCount > 1;
                                     }];
}

void swapEnds(TNArray *array, TNDictionary *dictionary) {
    dictionary[@"first"] = array[0];
    array[0] = array.lastObject;
    for (id key in dictionary) array[array.count - 1] = dictionary[key];
}
