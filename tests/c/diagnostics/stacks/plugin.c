/* Built twice. The call is at the same offset in both, under frames of different sizes. */
void NAME(void (*callback)(void));

void NAME(void (*callback)(void)) {
    volatile char frame[FRAME_BYTES];
    frame[0] = 1;
    callback();
    frame[0] = frame[0] + 1;
}
