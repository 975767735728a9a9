# Replay of recorded calls.
